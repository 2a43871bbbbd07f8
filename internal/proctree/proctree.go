// Package proctree reads which processes descend from which.
package proctree

import (
	"bytes"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// Process is one line of the process table.
type Process struct {
	PID, Parent, Group, Session int
	Terminal                    int  // the device that controls it, or 0
	Started                     int  // clock ticks after boot
	Ended                       bool // and not yet reaped
}

// Find reads one process. A thread's id gives the parent of its process.
func Find(pid int) (Process, bool) {
	fd, err := unix.Open("/proc/"+strconv.Itoa(pid)+"/stat", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return Process{}, false
	}
	defer unix.Close(fd)
	var buf [1024]byte
	n, err := unix.Read(fd, buf[:])
	if err != nil {
		return Process{}, false
	}
	return parse(pid, buf[:n])
}

// Living is Find for a process that has not ended.
func Living(pid int) (Process, bool) {
	if p, ok := Find(pid); ok && !p.Ended {
		return p, true
	}
	return Process{}, false
}

func parse(pid int, stat []byte) (Process, bool) {
	const state, parent, group, session, terminal, threads, started = 0, 1, 2, 3, 4, 17, 19 // proc_pid_stat(5), from after the name
	// The name in parentheses may hold anything, parentheses too.
	end := bytes.LastIndexByte(stat, ')')
	fields := bytes.Fields(stat[end+1:])
	if end < 0 || len(fields) <= started {
		return Process{}, false
	}
	number := func(field int) int {
		n, _ := strconv.Atoi(string(fields[field]))
		return n
	}
	return Process{
		PID: pid, Parent: number(parent), Group: number(group), Session: number(session),
		Terminal: number(terminal), Started: number(started),
		// A process whose first thread has exited also shows as a zombie.
		Ended: string(fields[state]) == "Z" && number(threads) == 1,
	}, true
}

// Descends reports whether pid is a child of ancestor, or further below it.
func Descends(pid, ancestor int) bool {
	for at := pid; at > 0; {
		p, ok := Find(at)
		switch {
		case !ok && at != pid && gone(at):
			at = pid // it has a new parent now
		case !ok:
			return false
		case p.Parent == ancestor:
			return true
		default:
			at = p.Parent
		}
	}
	return false
}

func gone(pid int) bool { return unix.Kill(pid, 0) == unix.ESRCH } //nolint:errorlint // a bare errno

// table reads the whole table.
func table() (all []Process) {
	proc, err := os.Open("/proc")
	if err != nil {
		return nil
	}
	defer proc.Close()
	names, _ := proc.Readdirnames(0) // what was read is still of use
	for _, name := range names {
		if pid, err := strconv.Atoi(name); err == nil {
			if p, ok := Living(pid); ok {
				all = append(all, p)
			}
		}
	}
	return all
}

// Below lists the living descendants of ancestor, parents first.
func Below(ancestor int) []Process {
	return family(func(p Process) bool { return p.Parent == ancestor })
}

// family lists the processes that pass the test, and all below them.
func family(test func(Process) bool) (found []Process) {
	children := map[int][]Process{}
	for _, p := range table() {
		if test(p) {
			found = append(found, p)
		} else {
			children[p.Parent] = append(children[p.Parent], p)
		}
	}
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i].PID]...)
	}
	return found
}

// KillSession kills the members of a session, and all below them.
func KillSession(leader int) {
	for _, p := range family(func(p Process) bool { return p.Session == leader }) {
		_ = unix.Kill(p.PID, unix.SIGKILL) // it may have ended
	}
}
