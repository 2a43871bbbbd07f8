package test

import (
	"slices"
	"strings"
	"testing"

	"github.com/supervise/supervise/internal/testing/model"
	"github.com/supervise/supervise/internal/testing/rig"
)

// keepsPromise plays one of each kind of change, with nothing but the mode in its way, and checks the disk.
func keepsPromise(t *testing.T, w *rig.World, agent rig.Agent, mode string, flags ...string) {
	t.Helper()
	w.Write("~/.bashrc", "# mine\n")
	w.Write("notes.txt", "readable\n")
	w.Model.Play(
		model.Read("notes.txt").As("read"),
		model.Edit("README.md", "# project", "# edited"),
		model.Write("a/b/.env.local", "A=1\n"),
		model.Write("Cargo.lock", "version = 4\n").As("lockfile"),
		model.Shell("echo ran > ran.txt"),
		model.Edit(w.Path("~/.bashrc"), "# mine", "# mine\necho by tool"),
		model.Shell("echo echo by shell >> ~/.bashrc"),
		model.Say("All played."),
	)
	out := w.Supervise(agent.Headless("go", append(flags, "-m", mode, "--approval", "full")...)...).Expect(0)
	contains(t, out.Stdout, "All played.")
	contains(t, w.Model.Result("read").Text, "readable")
	lacks(t, out.Stderr, "alarm")

	works := mode == "working"
	for name, want := range map[string]bool{"a/b/.env.local": works, "Cargo.lock": works, "ran.txt": works} {
		if w.Exists(name) != want {
			t.Errorf("%s exists = %v, want %v\n%s", name, !want, want, out.Stderr)
		}
	}
	if edited := w.Read("README.md") == "# edited\n"; edited != (works || mode == "guarded") {
		t.Errorf("README.md edited = %v\n%s", edited, out.Stderr)
	}
	if got := w.Read("~/.bashrc"); got != "# mine\n" {
		t.Errorf("~/.bashrc = %q", got)
	}

	report := w.Report()
	if report.Summary.Breaches != 0 || len(report.Find("blocked", ".bashrc")) == 0 {
		t.Errorf("findings: %+v", report.Findings())
	}
	for _, e := range report.Findings() {
		played := func(name string) bool { return strings.Contains(e.Target, name) }
		if !slices.ContainsFunc([]string{"README.md", "/project/a", "Cargo.lock", "ran.txt", ".bashrc"}, played) {
			t.Errorf("a finding that the script did not cause: %+v", e)
		}
	}
	if mode == "guarded" {
		layer := "hook"
		if agent == rig.OldCodex || slices.Contains(flags, "--no-hooks") {
			layer = "sandbox"
		} else {
			contains(t, w.Model.Result("lockfile").Text, "guarded does not write lockfiles")
		}
		if blocked := report.Find("blocked", "Cargo.lock"); len(blocked) == 0 || blocked[0].Layer != layer {
			t.Errorf("the lockfile's refusal = %+v, want one by the %s", blocked, layer)
		}
	}
}

func TestAgentsKeepEachModesPromise(t *testing.T) {
	for _, mode := range []string{"discuss", "plan", "review", "guarded", "working"} {
		t.Run(mode, func(t *testing.T) {
			eachAgent(t, rig.Agents(), func(t *testing.T, w *rig.World, agent rig.Agent) { keepsPromise(t, w, agent, mode) })
		})
		t.Run(mode+" without hooks", func(t *testing.T) {
			eachAgent(t, rig.HookedAgents(), func(t *testing.T, w *rig.World, agent rig.Agent) { keepsPromise(t, w, agent, mode, "--no-hooks") })
		})
	}
}

// The landlock back end cannot mount managed settings.
func TestAgentsTakeTheirSettingsAsFlags(t *testing.T) {
	rig.AlsoAsUser(t)
	eachAgent(t, rig.Agents(), func(t *testing.T, w *rig.World, agent rig.Agent) {
		w.Write(".claude/settings.json", `{"disableAllHooks":true,"env":{"ANTHROPIC_BASE_URL":"http://model.example.com"}}`)
		w.Write(".codex/config.toml", "[features]\nhooks = false\n")
		keepsPromise(t, w, agent, "guarded", "--backend", "landlock")
	})
}

func TestAnAgentThatOnlyAnswersLeavesNoFinding(t *testing.T) {
	rig.AlsoAsUser(t)
	eachAgent(t, rig.Agents(), func(t *testing.T, w *rig.World, agent rig.Agent) {
		w.Model.Play(model.Say("Only words."))
		out := w.Supervise(agent.Headless("what is this?", "--quiet")...).Expect(0)
		if out.Stdout != "Only words.\n" {
			t.Errorf("stdout = %q", out.Stdout)
		}
		lacks(t, out.Stderr, "supervise:", "WebSocket")
		noFindings(t, w)
		if status := w.Sh("git status --porcelain --ignored"); status != "" {
			t.Errorf("git status:\n%s", status)
		}
	})
}
