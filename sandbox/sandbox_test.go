package sandbox_test

import (
	"errors"
	"strings"
	"syscall"
	"testing"

	"github.com/supervise/supervise/internal/testing/rig"
	"github.com/supervise/supervise/profiles/action"
	"github.com/supervise/supervise/sandbox"
)

func TestWritesGoThroughTheGate(t *testing.T) {
	onHostBackends(t, func(t *testing.T, f *fixture) {
		f.start(`echo a > allowed; (echo b > refused) 2>/dev/null; echo c > "$TMPDIR/refused"; exit 7`)
		f.expect(sandbox.Exit{Status: 7}, "")
		if f.Read("allowed") != "a\n" || f.Exists("refused") || f.Read("~/state/tmp/refused") != "c\n" {
			t.Error("the disk does not show what the gate decided")
		}
		if first := f.gate.seen[0]; first.Kind != action.Program || first.Argv[0] != "sh" || first.Process.PID == 0 {
			t.Errorf("the first action is %+v, and not the command's own exec", first)
		}
	})
}

func TestCommandsThatCannotStart(t *testing.T) {
	for name, c := range map[string]struct {
		content, says string
		status        int
	}{
		"absent":   {"", "command not found", 127},
		"plain":    {"text\n", "chmod +x", 126},
		"orphaned": {"#!/no/such/interpreter\n", "interpreter", 126},
		"refused":  {"#!/bin/sh\necho ran\n", "it has the wrong name", 126},
	} {
		t.Run(name, func(t *testing.T) {
			onHostBackends(t, func(t *testing.T, f *fixture) {
				if c.content != "" {
					f.Write(name, c.content)
				}
				f.spec.Argv = []string{"./" + name}
				err := f.box.Start(f.spec)
				exec, ok := errors.AsType[*sandbox.ExecError](err)
				if !ok || exec.Status != c.status || !strings.Contains(err.Error(), c.says) || f.output() != "" {
					t.Errorf("got %#v and output %q; want status %d and %q", err, f.output(), c.status, c.says)
				}
			})
		})
	}
}

func TestStopsAndSignalsAreReported(t *testing.T) {
	onHostBackends(t, func(t *testing.T, f *fixture) {
		f.start(`kill -TSTP $$; echo resumed; exec sleep 1000`)
		f.expect(sandbox.Exit{Status: 128 + int(syscall.SIGTSTP), Stopped: true}, "")
		if err := f.box.Signal(syscall.SIGCONT); err != nil {
			t.Fatal(err)
		}
		f.Eventually("the command to resume", func() bool { return f.output() != "" })
		if err := f.box.Signal(syscall.SIGTERM); err != nil {
			t.Fatal(err)
		}
		f.expect(sandbox.Exit{Status: 128 + int(syscall.SIGTERM)}, "resumed\n")
	})
}

func TestCloseEndsWhatTheCommandLeft(t *testing.T) {
	onHostBackends(t, func(t *testing.T, f *fixture) {
		f.start(`setsid sleep 1000 3> held &`)
		f.expect(sandbox.Exit{}, "")
		f.Eventually("the writer", func() bool {
			writers := f.box.Writers()
			return len(writers) == 1 && writers[0].Process.Name == "sleep" && writers[0].Path == f.Path("held")
		})
		left := f.box.Processes()
		if err := f.box.Close(); err != nil || len(left) != 1 {
			t.Fatalf("Close gave %v, with %v inside", err, left)
		}
		if syscall.Kill(left[0].PID, 0) == nil {
			t.Errorf("%v is still there", left[0])
		}
	})
}

func TestHiddenStoresStayHiddenWhileTheHostChangesThem(t *testing.T) {
	onHostBackends(t, func(_ *testing.T, f *fixture) {
		f.Sh(`mkdir -p ~/.config/cloud ~/dotfiles/ssh; echo open > ~/.config/cloud/region; echo secret > ~/.config/cloud/key
			echo secret > ~/dotfiles/ssh/id; ln -s dotfiles/ssh ~/.ssh; ln -s .config/cloud/key ~/link; echo secret > ~/state/record`)
		f.spec.Hidden = append(f.spec.Hidden, f.Path("~/.later"))
		f.start(`until [ -e go ]; do sleep 0.02; done
			cat ~/.config/cloud/* ~/.ssh/id ~/dotfiles/ssh/id ~/link ~/state/record ~/.later/key 2>/dev/null`)
		f.Sh(`echo secret > ~/new; mv ~/new ~/.config/cloud/key; mkdir ~/.later; echo secret > ~/.later/key; touch go`)
		f.expect(sandbox.Exit{Status: 1}, "open\n")
	})
}

func TestScreenedHomeIsKeptCurrent(t *testing.T) {
	rig.AlsoAsUser(t)
	f := open(t, sandbox.Namespace)
	f.Write("~/theirs", "old\n")
	f.start(`cd; echo mine > a; mv a b; mkdir c; echo deep > c/d; cat b c/d; rm -r b c; ls -d a b c 2>/dev/null
		touch project/ready; until grep -qs new theirs; do sleep 0.02; done; cat theirs`)
	f.Eventually("the command's own changes", func() bool { return f.Exists("ready") })
	f.Sh("echo new > ~/next; mv ~/next ~/theirs")
	f.expect(sandbox.Exit{}, "mine\ndeep\nnew\n")
}

func TestMountsNeedNoMountPoint(t *testing.T) {
	rig.AlsoAsUser(t)
	f := open(t, sandbox.Namespace)
	f.Write("~/state/managed/settings", "managed\n")
	f.spec.Mounts = []sandbox.Mount{{Source: f.Path("~/state/managed"), Target: "/etc/supervise-test/agent"}}
	f.start(`cat /etc/supervise-test/agent/settings; head -c 5 /etc/passwd`)
	f.expect(sandbox.Exit{}, "managed\nroot:")
	if f.Exists("/etc/supervise-test") {
		t.Error("the mount point was made on the host")
	}
}

func TestInsideIsFalseOutside(t *testing.T) {
	if sandbox.Inside() {
		t.Error("the tests seem to run in a sandbox")
	}
}
