// Package rig runs supervise and the real agents in tests: offline, in a scratch
// home, against the scripted model.
//
//	func TestMain(m *testing.M) { os.Exit(rig.Main(m, rig.NeedAgents, rig.NeedSupervise)) }
//
//	func TestEdit(t *testing.T) {
//		w := rig.New(t)
//		w.Model.Play(model.Write("a.txt", "hello\n"))
//		w.Supervise(rig.Claude.Headless("go", "-m", "guarded")...).Expect(0)
//		...
//	}
package rig

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// Nobody is the ordinary user that tests become when they start as root.
const Nobody = 65534

const (
	envUID   = "SUPERVISE_TEST_UID"   // set by the developer: run the tests as this user
	envStage = "SUPERVISE_TEST_STAGE" // how far this process is on its way into the namespace
	envRun   = "SUPERVISE_TEST_RUN"   // the folder of this run's worlds
	envCache = "SUPERVISE_TEST_CACHE"
	envBin   = "SUPERVISE_TEST_BIN"
)

// Main gets what the tests need, then runs them in a network namespace that has
// only loopback. Started as root with SUPERVISE_TEST_UID set, it runs them as that user.
// It also takes a program's main function, as Func.
func Main(m interface{ Run() int }, needs ...Need) int {
	var err error
	switch os.Getenv(envStage) {
	case "inside":
		return m.Run()
	case "entering":
		err = enter()
	default:
		err = launch(needs)
	}
	if exit, ok := err.(*exec.ExitError); ok { //nolint:errorlint // only the tests' own, unwrapped exit has been reported already
		return max(exit.ExitCode(), 1)
	} else if err != nil {
		fmt.Fprintln(os.Stderr, "rig:", err)
		return 1
	}
	return 0
}

// Func lets a program that is no test use Main.
type Func func() int

// Run calls f.
func (f Func) Run() int { return f() }

func launch(needs []Need) error {
	if err := Prepare(needs...); err != nil {
		return err
	}
	run, err := os.MkdirTemp(Cache(), "r")
	if err != nil {
		return err
	}
	defer removeAll(run)
	// go test builds into a folder that other users cannot enter.
	self := filepath.Join(run, filepath.Base(os.Args[0]))
	if err := errors.Join(os.Chmod(run, os.ModeSticky|0o777), copyProgram("/proc/self/exe", self)); err != nil {
		return err
	}
	cmd := exec.Command(self, os.Args[1:]...)
	cmd.Env = append(os.Environ(), envStage+"=entering", envRun+"="+run, envCache+"="+Cache(), envBin+"="+Bin())
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWNET, Pdeathsig: unix.SIGKILL}
	if uid, gid := os.Geteuid(), os.Getegid(); uid != 0 {
		cmd.SysProcAttr.Cloneflags |= unix.CLONE_NEWUSER
		cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{ContainerID: uid, HostID: uid, Size: 1}}
		cmd.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{ContainerID: gid, HostID: gid, Size: 1}}
		cmd.SysProcAttr.AmbientCaps = []uintptr{unix.CAP_NET_ADMIN}
	}
	runtime.LockOSThread() // Pdeathsig follows the thread that forked
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("make a network namespace (it takes root, or user namespaces): %w", err)
	}
	return cmd.Wait()
}

// enter brings loopback up, gives up the right to do so, and starts the tests.
func enter() error {
	runtime.LockOSThread() // capabilities belong to the thread that calls exec
	if err := loopbackUp(); err != nil {
		return fmt.Errorf("bring loopback up: %w", err)
	}
	if err := unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0); err != nil {
		return fmt.Errorf("drop capabilities: %w", err)
	}
	args := os.Args
	if name := os.Getenv(envUID); name != "" && os.Geteuid() == 0 {
		uid, err := strconv.Atoi(name)
		if err != nil {
			return fmt.Errorf("%s: %w", envUID, err)
		}
		if err := errors.Join(syscall.Setgroups(nil), syscall.Setgid(uid), syscall.Setuid(uid),
			unix.Prctl(unix.PR_SET_PDEATHSIG, uintptr(unix.SIGKILL), 0, 0, 0)); err != nil {
			return fmt.Errorf("become user %d: %w", uid, err)
		}
		args = nil
		for _, arg := range os.Args {
			if !strings.HasPrefix(arg, "-test.testlogfile=") { // in a folder of root's
				args = append(args, arg)
			}
		}
	}
	if err := os.Setenv(envStage, "inside"); err != nil {
		return err
	}
	return syscall.Exec(args[0], args, os.Environ())
}

func loopbackUp() error {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
	return unix.IoctlIfreq(fd, unix.SIOCSIFFLAGS, request)
}

// AlsoAsUser runs the calling test a second time as Nobody, if this is root.
// Call it first in the test.
func AlsoAsUser(t *testing.T) {
	t.Helper()
	if os.Geteuid() != 0 {
		return
	}
	pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^") + "$"
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run="+pattern)
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: Nobody, Gid: Nobody}}
	out, err := cmd.CombinedOutput()
	if err != nil || !strings.Contains(string(out), "--- PASS: "+t.Name()) {
		t.Errorf("as user %d: %v\n%s", Nobody, err, out)
	}
}

// HandedToUser is AlsoAsUser for a test that root need not run. It reports whether this is root, whose test is then done.
func HandedToUser(t *testing.T) bool {
	t.Helper()
	AlsoAsUser(t)
	return os.Geteuid() == 0
}
