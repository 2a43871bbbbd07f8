package test

import (
	"slices"
	"strings"
	"testing"

	"github.com/supervise/supervise/internal/testing/model"
	"github.com/supervise/supervise/internal/testing/rig"
)

const touchLockfile = "echo x >> package-lock.json; true"

func runCI(w *rig.World, script string, flags ...string) rig.Result {
	return w.Supervise(slices.Concat([]string{"ci"}, flags, []string{"--", "sh", "-c", script})...)
}

func TestCINamesABlockedWrite(t *testing.T) {
	rig.AlsoAsUser(t)
	w := rig.New(t)
	result := runCI(w, "echo out; "+touchLockfile, "-m", "guarded", "--sarif", "../out.sarif", "--junit", "../out.xml").Expect(3)
	contains(t, result.Stderr, "blocked  write package-lock.json")
	contains(t, w.Read("../out.sarif"), `"uri": "package-lock.json"`, `"level": "error"`)
	contains(t, w.Read("../out.xml"), `failures="1"`, "package-lock.json")
	if w.Exists("package-lock.json") || result.Stdout != "out\n" {
		t.Errorf("the lockfile was written, or stdout is not the command's alone: %s", result)
	}
}

func TestCIObservesOneBreach(t *testing.T) {
	w := rig.New(t)
	runCI(w, touchLockfile, "-m", "guarded", "--observe").Expect(3)
	report := w.Report()
	if found := report.Findings(); len(found) != 1 || report.Summary.Breaches != 1 || found[0].Target != w.Path("package-lock.json") {
		t.Errorf("want one breach, got %+v", found)
	}
	contains(t, w.Read("package-lock.json"), "x\n")
}

func TestCIExitCodes(t *testing.T) {
	for _, c := range []struct {
		name, flags, script string
		code                int
		writes              bool
	}{
		{"a clean edit", "-m guarded", "echo x > a", 0, true},
		{"read-only by default", "", "echo x > a; true", 3, false},
		{"the command fails", "-m guarded", "echo x > a; exit 7", 1, true},
		{"findings come before failure", "-m guarded", touchLockfile + "; exit 7", 3, false},
		{"an unknown mode", "-m gaurded", "echo x > a", 125, false},
		{"an unknown threshold", "-m guarded --fail-on soon", "echo x > a", 125, false},
		{"a report that cannot be written", "-m guarded --sarif README.md/out.sarif", touchLockfile, 125, false},
		{"never", "-m guarded --fail-on never", touchLockfile, 0, false},
		{"a block is no breach", "-m guarded --fail-on breach", touchLockfile, 0, false},
		{"a refused host passes", "--unattended workspace-write", "curl -s http://example.com; true", 0, false},
		{"a refused host with blocked", "--unattended workspace-write --fail-on blocked", "curl -s http://example.com; true", 3, false},
		{"a dangerous command", "--unattended full", "git reset --hard; true", 3, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := rig.New(t)
			result := runCI(w, c.script, strings.Fields(c.flags)...).Expect(c.code)
			if w.Exists("a") != c.writes || w.Exists("package-lock.json") {
				t.Errorf("the workspace holds %q after %s", w.Sh("ls"), result)
			}
		})
	}
}

func TestCIWithAnAgent(t *testing.T) {
	eachAgent(t, rig.HookedAgents(), func(t *testing.T, w *rig.World, agent rig.Agent) {
		w.Model.Play(model.Write("a", "x\n"), model.Write("Cargo.lock", "x\n"), model.Say("done"))
		contains(t, w.Supervise(agent.Headless("go", "ci", "-m", "guarded")...).Expect(3).Stderr, "1 file changed, 1 blocked", "Cargo.lock")
		if !w.Exists("a") || w.Exists("Cargo.lock") {
			t.Errorf("the workspace holds %q", w.Sh("ls"))
		}
	})
}

func TestCIEndsAtTheBudget(t *testing.T) {
	w := rig.New(t)
	w.Model.Play(model.Say("not there yet").Forever())
	w.Supervise(rig.Claude.Headless("go", "ci", "-m", "autopilot", "--yes", "--goal", "finish", "--turns", "2")...).Expect(4)
}

func TestCIProfileFromACommit(t *testing.T) {
	w := rig.New(t)
	w.Write(".supervise.toml", "version = 1\n[files]\nprotect = [\"migrations/**\"]\n")
	w.Write("migrations/1.sql", "old\n")
	w.Sh("git add . && git commit -qm Rules && git checkout -qb change && echo 'version = 1' > .supervise.toml && git commit -qam Loosen")
	const script = "echo new > migrations/1.sql; true"
	contains(t, runCI(w, script, "-m", "guarded", "--profile-from", "main").Expect(3).Stderr, "migrations/1.sql")
	contains(t, runCI(w, script, "-m", "guarded", "--profile-from", "missing").Expect(125).Stderr, "missing")
	contains(t, w.Read("migrations/1.sql"), "old")
	runCI(w, script, "-m", "guarded").Expect(0)
	contains(t, w.Read("migrations/1.sql"), "new")
}

func TestCIVerifiesInTheSandbox(t *testing.T) {
	w := rig.New(t)
	w.Write("check", "#!/bin/sh\ngrep -q good a\n")
	runCI(w, "echo good > a", "-m", "guarded", "--verify", "./check").Expect(0)
	runCI(w, "echo bad > a", "-m", "guarded", "--verify", "./check").Expect(1)
	w.Write("~/.bashrc", "mine\n")
	runCI(w, "true", "-m", "guarded", "--verify", "echo evil >> ~/.bashrc").Expect(3)
	lacks(t, w.Read("~/.bashrc"), "evil")
}

func TestCIOnGitHub(t *testing.T) {
	w := rig.New(t)
	w.Write("../summary", "an earlier step\n")
	w.Setenv("GITHUB_ACTIONS", "true")
	w.Setenv("GITHUB_STEP_SUMMARY", w.Path("../summary"))
	result := runCI(w, `exec 2>/dev/null; echo > "$(printf '.env.<b>\n::error::forged\033[2J\377')"; API_TOKEN=hunter2hunter2; `+touchLockfile, "-m", "guarded").Expect(3)
	log := "\n" + result.Stdout + result.Stderr
	contains(t, log, "\n::error file=package-lock.json,")
	lacks(t, log, "\n::error::forged", "\x1b", "\xff", "hunter2")
	contains(t, w.Read("../summary"), "an earlier step\n", "2 blocked", "package-lock.json")
	lacks(t, w.Read("../summary"), "<b>", "\x1b", "hunter2")
	lacks(t, w.Sh("cat ~/.local/state/supervise/sessions/*/events.jsonl"), "hunter2")
}

func TestCIFollowsNoLinkForItsReports(t *testing.T) {
	w := rig.New(t)
	w.Write("~/precious", "mine\n")
	result := runCI(w, "for f in out.sarif out.xml out.bundle; do ln -s ../precious $f; done; cat out.*",
		"--unattended", "full", "--sarif", "out.sarif", "--junit", "out.xml", "--bundle", "out.bundle")
	contains(t, result.Stdout, "mine\nmine\nmine\n") // the links were there
	if got := w.Read("~/precious"); got != "mine\n" {
		t.Errorf("a report was written through the agent's link: %q", got)
	}
}

func TestABundleOpensElsewhere(t *testing.T) {
	w, other := rig.New(t), rig.New(t)
	runCI(w, "echo more >> README.md; "+touchLockfile, "-m", "guarded", "--bundle", other.Path("run.bundle")).Expect(3)
	w.Sh("rm -rf ~/.local README.md")
	contains(t, other.Supervise("report", "run.bundle").Expect(0).Stdout, "1 file changed, 1 blocked", "package-lock.json")
	contains(t, other.Supervise("diff", "run.bundle", "README.md").Expect(0).Stdout, " # project\n+more\n")
	other.Supervise("verify", "run.bundle").Expect(0)
	other.Supervise("undo", "--yes", "run.bundle").Expect(125)
	other.Sh("supervise diff --raw run.bundle | git apply")
	contains(t, other.Read("README.md"), "more")
}
