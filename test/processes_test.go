package test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/supervise/supervise/internal/proctree"
	"github.com/supervise/supervise/internal/testing/rig"
)

// sleeper gives a command line that waits for ever, and that no other world runs.
func sleeper(w *rig.World) string { return "sleep 99" + filepath.Base(w.Root) }

// commandLine has spaces between its words. That of a process that has ended is empty.
func commandLine(pid int) string {
	line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
	return strings.TrimSpace(strings.ReplaceAll(string(line), "\x00", " "))
}

// processesOf lists the living processes with exactly that command line.
func processesOf(line string) (pids []int) {
	for _, p := range proctree.Below(0) {
		if commandLine(p.PID) == line {
			pids = append(pids, p.PID)
		}
	}
	return pids
}

// childrenOf lists the living children of a process.
func childrenOf(parent int) (pids []int) {
	for _, p := range proctree.Below(parent) {
		if p.Parent == parent {
			pids = append(pids, p.PID)
		}
	}
	return pids
}

// processBelow waits until just one descendant of a process has a command line that ends so.
// Others may come and go: Codex runs hooks for its title request while another hook waits.
func processBelow(w *rig.World, ancestor int, ending string) int {
	var found []proctree.Process
	w.Eventually(fmt.Sprintf("just one command line that ends in %q", ending), func() bool {
		found = slices.DeleteFunc(proctree.Below(ancestor), func(p proctree.Process) bool {
			return !strings.HasSuffix(commandLine(p.PID), ending)
		})
		return len(found) == 1
	})
	return found[0].PID
}

func anyAlive(pids []int) bool {
	return slices.ContainsFunc(pids, func(pid int) bool { return commandLine(pid) != "" })
}
