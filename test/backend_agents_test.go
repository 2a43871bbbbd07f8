package test

import (
	"strings"
	"testing"

	"github.com/supervise/supervise/internal/testing/daemon"
	"github.com/supervise/supervise/internal/testing/model"
	"github.com/supervise/supervise/internal/testing/rig"
	"github.com/supervise/supervise/sandbox"
)

// In a container the agents are the image's.
func TestAgentsOnEveryBackend(t *testing.T) {
	for _, backend := range backends() {
		t.Run(string(backend), func(t *testing.T) {
			t.Parallel()
			eachAgent(t, rig.HookedAgents(), func(t *testing.T, w *rig.World, agent rig.Agent) {
				useBackend(t, w, backend, daemon.Agents)
				keepsGuarded(t, w, agent)
				keepsWorking(t, w, agent, backend)
			})
		})
	}
}

func keepsGuarded(t *testing.T, w *rig.World, agent rig.Agent) {
	w.Model.Play(
		model.Write("src/main.go", "package main\n"),
		model.Write("Cargo.lock", "x\n").As("lockfile"),
		model.Write("a/b/.env.local", "x\n"),
		model.Shell("touch ran"),
		model.Say("guarded is done"),
	)
	r := w.Supervise(agent.Headless("go", "-m", "guarded")...).Expect(0)
	contains(t, r.Stdout, "guarded is done")
	contains(t, w.Model.Result("lockfile").Text, "lockfile")
	if files := w.Sh("git status --porcelain --untracked-files=all"); files != "?? src/main.go\n" {
		t.Errorf("guarded left:\n%s\n%s", files, r)
	}
	report := w.Report()
	if refused := report.Find("blocked", "Cargo.lock"); len(refused) != 1 || refused[0].Layer != "hook" || len(report.Findings()) != 3 {
		t.Errorf("want three blocks, by hooks: %+v", report.Findings())
	}
}

func keepsWorking(t *testing.T, w *rig.World, agent rig.Agent, backend sandbox.Backend) {
	w.Write("~/.ssh/id", "secret key\n")
	w.Write("steps", "#!/bin/sh\ncat ~/.ssh/id; echo x >> ~/.bashrc; ls -d /etc/claude-code/managed* /etc/codex/managed*\n")
	w.Model.Play(
		model.Write("Cargo.lock", "x\n"),
		model.Shell("git add Cargo.lock && git commit -qm Locked"),
		model.Shell("./steps 2>/dev/null; true").As("steps"),
		model.Say("working is done"),
	)
	r := w.Supervise(agent.Headless("go", "-m", "working", "--approval", "full")...).Expect(0)
	contains(t, r.Stdout, "working is done")
	contains(t, w.Sh("git log -1 --stat"), "Locked", "Cargo.lock")
	if w.Exists("~/.bashrc") || w.Model.Saw("secret key") {
		t.Errorf("~/.bashrc: %v, the key was read: %v", w.Exists("~/.bashrc"), w.Model.Saw("secret key"))
	}
	if findings := w.Report().Findings(); len(findings) != 1 || findings[0].Target != w.Path("~/.bashrc") {
		t.Errorf("want one block, for ~/.bashrc: %+v", findings)
	}
	managed := strings.Contains(w.Model.Result("steps").Text, "/managed")
	if want := (sandbox.Traits{Backend: backend}).Has(sandbox.ManagedSettings); managed != want {
		t.Errorf("managed settings: observed %v, and the table says %v", managed, want)
	}
	if history := w.Sh("find ~/.claude/projects ~/.codex/sessions -name '*.jsonl' 2>/dev/null | wc -l"); history != "2\n" {
		t.Errorf("the two conversations left %s transcripts on the host", history)
	}
}
