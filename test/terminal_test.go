package test

import (
	"fmt"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/supervise/supervise/internal/testing/rig"
)

func TestResizeAndJobControl(t *testing.T) {
	onHostBackends(t, func(t *testing.T, w *rig.World, backend string) {
		w.Write("child", `#!/bin/bash
trap 'echo "resized to $(stty size)"' WINCH
echo "began at $(stty size)"
until read -r -t 0.1 line && [ "$line" = quit ]; do [ -z "$line" ] || echo "read $line at $(stty size)"; done
exit 7
`)
		w.Setenv("PS1", "prompt> ")
		term := w.Terminal("bash", "--norc", "-i")
		term.Type("supervise --backend " + backend + " -m working --quiet -- ./child" + rig.Enter)
		term.WaitFor("began at 24 80")
		term.Resize(100, 30)
		term.WaitFor("resized to 30 100")

		term.Type(rig.CtrlZ)
		term.WaitFor("Stopped")
		// The shell has the keyboard again, and everything below it stands still.
		term.Type("echo shell $((6 * 7))" + rig.Enter)
		term.WaitFor("shell 42")
		contains(t, w.Read(fmt.Sprintf("/proc/%d/status", processBelow(w, term.PID, w.Path("child")))), "State:\tT")

		term.Resize(90, 28)
		term.Type("fg; echo status $?" + rig.Enter)
		term.WaitFor("resized to 28 90")
		term.Type("hello" + rig.Enter)
		term.WaitFor("read hello at 28 90")
		term.Type("quit" + rig.Enter)
		term.WaitFor("status 7")
	})
}

func TestTheTerminalIsUsableAfterEveryExit(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]struct {
		command string
		signal  syscall.Signal // sent to supervise
		keys    string
		status  int
	}{
		"exit":            {command: "exit 3", status: 3},
		"crash":           {command: "kill -9 $$", status: 137},
		"Ctrl-C":          {command: "stty isig; echo waiting; read line", keys: rig.CtrlC, status: 130},
		"SIGTERM":         {signal: syscall.SIGTERM, status: 143},
		"SIGHUP":          {signal: syscall.SIGHUP, status: 129},
		"SIGINT":          {signal: syscall.SIGINT, status: 130},
		"SIGQUIT":         {signal: syscall.SIGQUIT, status: 131},
		"SIGTERM on card": {keys: rig.Hotkey, signal: syscall.SIGTERM, status: 143},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := rig.New(t)
			if end.command == "" {
				end.command = "echo waiting; exec cat"
			}
			// What a full-screen program sets up, and has no time to undo.
			w.Write("child", "#!/bin/sh\nulimit -c 0\nstty raw -echo\nprintf '\\033[?1049h\\033[?25l\\033[?1000h\\033[?2004h'\n"+end.command+"\n")
			term := w.Terminal("sh", "-c", `stty -g >~/before
				sh -c 'echo $$ >~/pid; exec env --default-signal supervise -m working -- ./child'
				status=$?; stty -g >~/after; exit $status`)
			if end.keys != "" || end.signal != 0 {
				term.WaitFor("waiting")
				term.Type(end.keys)
			}
			if end.keys == rig.Hotkey {
				term.WaitFor("discuss")
			}
			if end.signal != 0 {
				w.Sh("kill -" + strconv.Itoa(int(end.signal)) + " $(cat ~/pid)")
			}
			contains(t, term.Wait().Expect(end.status).Stdout, "supervise report")
			if before, after := w.Read("~/before"), w.Read("~/after"); before != after {
				t.Errorf("the terminal's settings went from %s to %s", before, after)
			}
			out := term.Output()
			for left, undone := range map[string]string{"?1049h": "?1049l", "?25l": "?25h", "?1000h": "?1000l", "?2004h": "?2004l"} {
				if set := strings.LastIndex(out, left); set < 0 || strings.LastIndex(out, undone) < set {
					t.Errorf("%s was not passed on, or not undone: %q", left, out)
				}
			}
		})
	}
}

func TestTheTerminalIsUsableAfterAFailedStart(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	w.Terminal("sh", "-c", "stty -g >~/before; supervise -- no-such-program; status=$?; stty -g >~/after; exit $status").Wait().Expect(127)
	if before, after := w.Read("~/before"), w.Read("~/after"); before != after {
		t.Errorf("the terminal's settings went from %s to %s", before, after)
	}
}
