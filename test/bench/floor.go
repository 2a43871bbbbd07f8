package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"unsafe"

	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// The workers that run a command on the floor.
const (
	floorAlone = "floor" // continues each trapped call at once, and so shows what the kernel's part costs
	floorBare  = "bare"  // has a bareBroker
)

// onFloor runs a command under supervise's filter and one Landlock rule.
func (b *bench) onFloor(job string) wrapper {
	program, err := filepath.Abs("sandbox/internal/filter/programs/isolated-" + runtime.GOARCH + ".bpf")
	b.must(err)
	return func(argv ...string) []string { return worker(append([]string{job, program}, argv...)...) }
}

func runOnFloor(job, path string, argv []string) error {
	program, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	// serve never gives its processor back, and so could not stop for a collection.
	debug.SetGCPercent(-1)
	runtime.GOMAXPROCS(runtime.NumCPU() + 1)
	bare, err := newBareBroker()
	if err != nil {
		return err
	}
	answer := (*call).continues
	if job == floorBare {
		answer = bare.answer
	}
	listeners := make(chan listener)
	go func() {
		bare.listener = <-listeners
		bare.serve(answer)
	}()
	runtime.LockOSThread()
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	if err := landlock(); err != nil {
		return err
	}
	header := unix.SockFprog{Len: uint16(len(program) / unix.SizeofSockFilter), Filter: (*unix.SockFilter)(unsafe.Pointer(&program[0]))}
	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV | unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW
	fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&header)))
	if errno != 0 {
		return errno
	}
	listeners <- listener(fd)
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	return cmd.Run()
}

// landlock refuses nothing. As in a session, each open makes the kernel look for the right to truncate, up to the root.
func landlock() error {
	const rights = ll.AccessFSTruncate | ll.AccessFSRefer
	rules, err := ll.LandlockCreateRuleset(&ll.RulesetAttr{HandledAccessFS: rights}, 0)
	if err != nil {
		return err
	}
	root, err := unix.Open("/", unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	if err := ll.LandlockAddPathBeneathRule(rules, &ll.PathBeneathAttr{AllowedAccess: rights, ParentFd: root}, 0); err != nil {
		return err
	}
	return ll.LandlockRestrictSelf(rules, 0)
}
