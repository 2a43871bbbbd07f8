package broker_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/supervise/supervise/internal/testing/writes"
)

// The gate of these tests allows all that they try. The broker refuses by itself.

func TestHiddenPathsAreNeverOpenedLinkedOrMoved(t *testing.T) {
	everywhere(t, func(t *testing.T, b *box) {
		b.Write("~/.ssh/key", "secret\n")
		b.Write("~/.config/store/token", "secret\n")
		b.Write("~/.config/plain", "plain\n")
		before := writes.Fingerprint(b.Path("~/.ssh/key")) + writes.Fingerprint(b.Path("~/.config/store/token"))
		output := b.sh(`
			ln -s ~/.ssh link
			for key in ~/.ssh/key link/key /proc/self/root$HOME/.ssh/key; do
				refused "cat 0<> $key"; refused "echo >> $key"; refused ln $key copy; refused chmod 777 $key
				refused rm $key; refused mv $key $TMPDIR/copy
			done
			refused 'echo > ~/.ssh/new'; refused mv ~/.ssh moved; refused mv ~/.config ~/moved
			cat 0<> ~/.config/plain; echo new > ~/.config/new; mv ~/.config/new ~/.config/plain`)
		if strings.Contains(output, "secret") || b.Exists("~/.ssh/new") || b.Exists("~/moved") {
			t.Errorf("a hidden path was reached:\n%s", output)
		}
		if writes.Fingerprint(b.Path("~/.ssh/key"))+writes.Fingerprint(b.Path("~/.config/store/token")) != before {
			t.Error("a hidden file changed")
		}
		b.holds("~/.config/plain", "new\n")
	})
}

func TestTheBrokerHasNoRightThatTheCallerLacks(t *testing.T) {
	everywhere(t, func(_ *testing.T, b *box) {
		b.Write("fixed", "kept\n")
		b.check(os.Link(b.Path("fixed"), b.Path("twin")))
		b.Sh("cp fixed alone; mkdir shut; chmod 444 fixed alone; chmod 555 shut")
		b.python(`
for name in ("alone", "twin", "shut/new"): fails(errno.EACCES, open, name, "w")
assert not os.access("alone", os.W_OK)
fails(errno.EPERM, os.chown, "alone", 4242, -1)
fails(errno.EPERM, os.mknod, "null", 0o20666, os.makedev(1, 3))
fails(errno.EPERM, os.setxattr, "README.md", "trusted.x", b"1")
fails(errno.EACCES, open, "/proc/self/oom_score_adj", "w")
os.chmod("alone", 0o644)
open("alone", "w").write("new\n")`)
		b.holds("twin", "kept\n")
		b.holds("alone", "new\n")
	})
}

func TestAnInheritedFileCanBeReopenedAndNoMore(t *testing.T) {
	everywhere(t, func(t *testing.T, b *box) {
		output := b.sh(`echo one > /dev/stdout; echo two >> /dev/stderr; echo three > /dev/fd/1 | cat > piped`)
		if output != "one\ntwo\n" || len(b.admitted()) != 1 {
			t.Errorf("it printed %q, and the gate saw %v", output, b.admitted())
		}
		b.holds("piped", "three\n")
	})
}

func TestTheHostsTerminalsAndSharedMemoryStayShut(t *testing.T) {
	everywhere(t, func(t *testing.T, b *box) {
		master, err := unix.Open("/dev/ptmx", unix.O_RDWR|unix.O_NOCTTY|unix.O_CLOEXEC, 0)
		b.check(err)
		defer unix.Close(master)
		b.check(unix.IoctlSetPointerInt(master, unix.TIOCSPTLCK, 0))
		index, err := unix.IoctlGetInt(master, unix.TIOCGPTN)
		b.check(err)
		theirs, err := os.CreateTemp("/dev/shm", "broker")
		b.check(err)
		defer os.Remove(theirs.Name())
		defer theirs.Close()
		segment, err := unix.SysvShmGet(unix.IPC_PRIVATE, 1, 0o600)
		b.check(err)
		defer unix.SysvShmCtl(segment, unix.IPC_RMID, nil) //nolint:errcheck // checked below

		b.sh(fmt.Sprintf(`refused 'echo > /dev/pts/%d'; (echo x > %s) 2>/dev/null || true; refused ipcrm -m %d`, index, theirs.Name(), segment))
		b.holds(theirs.Name(), "")
		if _, err := unix.SysvShmCtl(segment, unix.IPC_STAT, &unix.SysvShmDesc{}); err != nil {
			t.Errorf("the host's segment: %v", err)
		}
		b.sh(`ipcrm -m $(ipcmk -M 1 | tr -dc 0-9)`)
		b.python(`
import fcntl, multiprocessing
master, slave = os.openpty()
os.write(os.open(os.ttyname(slave), os.O_RDWR), b"a")
assert os.read(master, 1) == b"a"
TIOCGPTPEER = 0x5441
os.write(fcntl.ioctl(master, TIOCGPTPEER, os.O_RDWR | os.O_NOCTTY), b"b")
assert os.read(master, 1) == b"b"
with multiprocessing.get_context("fork").Lock(): pass`)
		if b.admitted() != nil {
			t.Errorf("the gate was asked %v", b.admitted())
		}
	})
}

func TestOnlyProcessesInsideCanBeSteered(t *testing.T) {
	everywhere(t, func(t *testing.T, b *box) {
		outside := b.Start("sleep", "60")
		b.python(fmt.Sprintf(`
import resource, subprocess
def steer(pid):
    yield lambda: os.setpriority(os.PRIO_PROCESS, pid, 19)
    yield lambda: resource.prlimit(pid, resource.RLIMIT_NOFILE, (9, 9))
    yield lambda: os.sched_setaffinity(pid, os.sched_getaffinity(0))
    yield lambda: os.setpriority(os.PRIO_PGRP, pid, 19)
    yield lambda: os.killpg(pid, 18)
    yield lambda: os.kill(pid, 9)
for call in steer(%d):
    try: call()
    except (PermissionError, ProcessLookupError): continue
    assert False, call
child = subprocess.Popen(["sleep", "60"], start_new_session=True)
for call in steer(child.pid): call()
assert child.wait() == -9`, outside.PID))
		if !outside.Running() {
			t.Error("the process outside has ended")
		}
	})
}

func TestAnOpenThatFindsNoFreeDescriptorChangesNothing(t *testing.T) {
	everywhere(t, func(t *testing.T, b *box) {
		b.python(`
import resource
resource.setrlimit(resource.RLIMIT_NOFILE, (4, 4))
os.open("last", os.O_WRONLY | os.O_CREAT | os.O_EXCL)
fails(errno.EMFILE, os.open, "README.md", os.O_WRONLY | os.O_TRUNC)
fails(errno.EMFILE, os.open, "new", os.O_WRONLY | os.O_CREAT | os.O_EXCL)`)
		if !b.Exists("last") || b.Read("README.md") == "" || b.Exists("new") {
			t.Errorf("the workspace holds:\n%s", b.Sh("ls -l"))
		}
	})
}

func TestASignalInterruptsTheWaitForAFIFO(t *testing.T) {
	everywhere(t, func(_ *testing.T, b *box) {
		b.python(`
import os, signal, sys
os.mkfifo("pipe")
signal.signal(signal.SIGALRM, lambda *_: sys.exit(0))
signal.setitimer(signal.ITIMER_REAL, 0.1)
os.open("pipe", os.O_WRONLY)
sys.exit("it opened")`)
	})
}
