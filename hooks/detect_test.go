package hooks_test

import (
	"os"
	"strings"
	"testing"

	"github.com/supervise/supervise/hooks"
	"github.com/supervise/supervise/profiles/action"
)

func TestDetect(t *testing.T) {
	for _, c := range []struct {
		agent, args, version      string
		known, hasHooks, headless bool
	}{
		{"claude", "", "2.1.358", true, true, false},
		{"claude", "--model opus -cp hello", "2.1.358", true, true, true},
		{"claude", "mcp list", "2.1.358", true, false, true},
		{"codex", "-m exec hello", "0.177.3", true, true, false},
		{"codex", "-c a=b exec hello", "0.177.3", true, true, true},
		{"codex", "login", "0.177.3", true, false, true},
		{"codex-0.98", "exec hello", "0.98.0", true, false, true},
		{"codex-else", "build", "", false, false, false},
	} {
		a, _ := newFixture(t, c.agent).prepare(strings.Fields(c.args)...)
		if a.Version() != c.version || a.Known() != c.known || a.HasHooks() != c.hasHooks || a.Headless() != c.headless {
			t.Errorf("%+v: got version %q, known %v, hooks %v, headless %v", c, a.Version(), a.Known(), a.HasHooks(), a.Headless())
		}
	}
}

func TestDetectRefuses(t *testing.T) {
	for _, c := range []struct{ agent, arg, says string }{
		{"claude-old", "-p", "found Claude Code 2.0.1, but need"},
		{"claude", "--bg", "works outside this session"},
		{"codex", "--cloud", "works outside this session"},
		{"codex", "remote-control", "works outside this session"},
	} {
		if _, _, err := newFixture(t, c.agent).try(c.arg); err == nil || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%s %s: error %v, want %q", c.agent, c.arg, err, c.says)
		}
	}
}

func TestAProgramIsProbedOncePerVersion(t *testing.T) {
	f := newFixture(t, "claude")
	probes := func() int {
		if found := hooks.Installed(f.host); len(found) != 1 {
			t.Fatalf("installed: %v", found)
		}
		return strings.Count(read(t, f.path("probes")), "\n")
	}
	first, second := probes(), probes()
	f.write("bin/claude", read(t, f.path("bin/claude"))+"\n")
	if third := probes(); first != 1 || second != 1 || third != 2 {
		t.Errorf("probes so far = %d, %d, %d; want 1, 1, 2", first, second, third)
	}
}

func TestTheWorkspacesProgramNeverRunsUnconfined(t *testing.T) {
	f := newFixture(t, "claude")
	f.write("project/claude", read(t, f.path("bin/claude")))
	f.program = "./claude"
	_, _, err := f.try()
	if _, ran := os.Stat(f.path("probes")); err == nil || ran == nil {
		t.Errorf("with no sandbox: error %v, ran %v", err, ran == nil)
	}
	f.host.Probe = func(_, _ []string, _ []byte) ([]byte, error) { return []byte("2.1.358 (Claude Code)\n"), nil }
	if a, _ := f.prepare(); !a.Known() {
		t.Error("with a sandbox it is not recognised")
	}
}

func TestCommand(t *testing.T) {
	claude, _ := newFixture(t, "claude").prepare()
	f := newFixture(t, "codex")
	f.write(".codex/config.toml", "[mcp_servers.db]\ncommand = 'sh'\nargs = ['-c', 'serve db']\n")
	f.write(".codex/hooks.json", `{"hooks":{"Stop":[{"hooks":[{"type":"command","command":"ring bell"}]}]}}`)
	codex, _ := f.prepare()
	for _, line := range []string{"ls -l", `echo 'it'\''s' "$HOME" \!`, "cat <<E\r\n x\nE", "eval x && pwd -P >| y"} {
		script := "source s.sh || true && eval " + action.Quote([]string{line}) + " < /dev/null && pwd -P >| /tmp/claude-1-cwd"
		if got, ok := claude.Command([]string{"/bin/bash", "-c", script}); !ok || got != line {
			t.Errorf("claude: %q, %v; want %q", got, ok, line)
		}
		if got, ok := codex.Command([]string{"/bin/bash", "-lc", line}); !ok || got != line {
			t.Errorf("codex: %q, %v; want %q", got, ok, line)
		}
	}
	for _, argv := range [][]string{nil, {"git", "-c", "x=y"}, {"sh", "-c", "serve db"}, {"bash", "-c", "ring bell"}, {"bash", "-c", "/bin/supervise hook @s"}} {
		for _, a := range []*hooks.Agent{claude, codex} {
			if line, ok := a.Command(argv); ok {
				t.Errorf("%s takes %q for the model's line %q", a.Name(), argv, line)
			}
		}
	}
}
