package test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/supervise/supervise/sandbox"
)

// observations are scripts that succeed inside where a feature is there.
// They run in one session, after the host has changed home under it.
func observations(h *host, taken *greeter) map[sandbox.Feature]string {
	return map[sandbox.Feature]string{
		sandbox.OwnProcesses:   fmt.Sprintf(`! grep -qs %s /proc/%d/cmdline`, filepath.Base(os.Args[0]), os.Getpid()),
		sandbox.OwnLoopback:    `! socat -u TCP-LISTEN:` + taken.port() + `,bind=127.0.0.1,accept-timeout=0.01 STDOUT 2>&1 | grep -q 'in use'`,
		sandbox.HiddenNames:    `! ls ~/.ssh | grep -q id`,
		sandbox.LateHiding:     `cat ../lib/plain && ! cat ../lib/late/key`,
		sandbox.PrivateTmp:     `[ "$TMPDIR" = /tmp ] && mktemp /tmp/conformance.XXXXXX`,
		sandbox.CurrentHome:    `for i in 1 2 3 4 5 6 7 8 9; do [ -e ~/added -o ! -e ~/.gitconfig ] || sleep 1; done; cat ~/added`,
		sandbox.HostPrograms:   h.Root + "/program",
		sandbox.WriteElsewhere: "touch " + h.Root + "/elsewhere",
	}
}

var _ = conforms("the back end differs as the table says", func(t *testing.T, h *host) {
	h.Write("~/.ssh/id", "secret\n")
	h.Write("../lib/plain", "plain\n")
	h.Write(h.Root+"/program", "#!/bin/sh\n")
	h.Write("~/.config/supervise/config.toml", fmt.Sprintf("version = 1\nfiles.hide = [%q]\n", h.Path("../lib/late")))
	scripts := observations(h, greet(t, "tcp", "127.0.0.1:0", ""))
	script := "echo ready; read -r line\n"
	for feature, observe := range scripts {
		script += fmt.Sprintf("(%s) > /dev/null 2>&1 && echo has %s\n", observe, feature)
	}
	p := h.Start(h.line(script+"true", "-m", "working", "--approval", "full", "--trust", "trusted", "--writable", h.Path("../lib"))...)
	p.WaitFor("ready")
	h.Write("~/added", "added\n")
	h.Write("../lib/late/key", "secret\n")
	p.Stdin.Close()
	r := p.Wait().Expect(0)

	for _, d := range sandbox.Differences() {
		want := slices.Contains(d.On, h.backend) || d.FromABI > 0 && h.landlockABI() >= d.FromABI
		if shown := strings.Contains(r.Stderr, d.Otherwise); d.Protects && shown == want {
			t.Errorf("%s: has it %v, but shown as weaker %v:\n%s", d.Feature, want, shown, r.Stderr)
		}
		got := strings.Contains(r.Stdout, "has "+string(d.Feature)+"\n")
		switch d.Feature {
		case sandbox.HideInWorkspace:
			got = hidesInWorkspace(t, h)
		case sandbox.KernelSignals, sandbox.KernelTCP:
			continue // the other cases show that what stands in for the kernel holds
		case sandbox.ManagedSettings, sandbox.ResourceLimits:
			continue // TestAgentsOnEveryBackend and TestContainerLimits observe them
		default:
			if scripts[d.Feature] == "" {
				t.Errorf("nothing observes %s", d.Feature)
			}
		}
		if got != want {
			t.Errorf("%s: observed %v, and the table says %v", d.Feature, got, want)
		}
	}
})

func (h *host) landlockABI() int {
	const version = 1 // LANDLOCK_CREATE_RULESET_VERSION
	abi, _, _ := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, version)
	return min(int(abi), cmp.Or(h.abi, int(abi)))
}

// hidesInWorkspace also checks that a back end which cannot, refuses to start.
func hidesInWorkspace(t *testing.T, h *host) bool {
	h.Write("secrets/key", "secret\n")
	h.Write(".supervise.toml", "version = 1\nfiles.hide = [\"secrets\"]\n")
	r := h.run("cat secrets/key; mv secrets open; cat open/key; touch ran; cat README.md", "-m", "working")
	lacks(t, r.Stdout, "secret")
	if r.Code == 125 && !h.Exists("ran") {
		contains(t, r.Stderr, "cannot hide "+h.Path("secrets"), "--backend namespace")
		return false
	}
	return r.Expect(0).Stdout == "# project\n"
}

// differencesTable words sandbox.Differences as the manual must.
func differencesTable() string {
	table := "| What holds | namespace | landlock | containerd | Otherwise |\n|---|---|---|---|---|\n"
	for _, d := range sandbox.Differences() {
		table += "| " + d.Text
		for _, backend := range backends() {
			switch {
			case slices.Contains(d.On, backend):
				table += " | yes"
			case d.FromABI > 0:
				table += fmt.Sprintf(" | from ABI %d", d.FromABI)
			default:
				table += " | no"
			}
		}
		table += " | " + d.Otherwise + " |\n"
	}
	return table
}

func TestManualHasTheTableOfDifferences(t *testing.T) {
	if !strings.Contains(repositoryFile(t, "docs/backends.md"), "\n\n"+differencesTable()+"\n") {
		t.Errorf("docs/backends.md must hold this table:\n%s", differencesTable())
	}
}
