package test

import (
	"fmt"
	"slices"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/supervise/supervise/internal/testing/model"
	"github.com/supervise/supervise/internal/testing/rig"
)

const budgetEnded = 4

// setBudget writes the [autopilot] table, and prices the agents' models at a cent for an output token.
func setBudget(w *rig.World, limits string) {
	config := "[autopilot]\n" + limits + "\n"
	for _, name := range []string{"claude-opus-5-6", "gpt-6.3-astra", "gpt-5.2-codex"} {
		config += fmt.Sprintf("[prices.%q]\ninput = 1\noutput = 10000\n", name)
	}
	w.Write("~/.config/supervise/config.toml", config)
}

func cents(n int64) model.Usage { return model.Usage{Output: n} }

func onAutopilot(w *rig.World, agent rig.Agent, flags ...string) rig.Result {
	return w.Supervise(agent.Headless("go", slices.Concat([]string{"-m", "autopilot", "--yes"}, flags)...)...)
}

func tookTurns(t *testing.T, w *rig.World, turns, requests int) {
	t.Helper()
	if got, sent := w.Report().Summary.Turns, len(w.Model.Requests(model.Lead)); got != turns || sent != requests {
		t.Errorf("%d turns and %d requests of the lead's, want %d and %d", got, sent, turns, requests)
	}
}

func TestAutopilotStopsAtTheTurnLimit(t *testing.T) {
	eachAgent(t, rig.HookedAgents(), func(t *testing.T, w *rig.World, agent rig.Agent) {
		w.Model.Play(model.Say("Not yet.").Forever())
		contains(t, onAutopilot(w, agent, "--goal", "finish", "--turns", "3").Expect(budgetEnded).Stderr, "reached the limit of 3 turns")
		tookTurns(t, w, 3, 3)
	})
}

func TestAutopilotStopsWhenTheGoalIsMet(t *testing.T) {
	eachAgent(t, rig.HookedAgents(), func(t *testing.T, w *rig.World, agent rig.Agent) {
		w.Model.Play(model.Say("Not yet."), model.Say("All done.\nGOAL MET"))
		onAutopilot(w, agent, "--goal", "finish the parser").Expect(0)
		tookTurns(t, w, 2, 2)
		if !w.Model.Requests(model.Lead)[0].Contains("finish the parser") {
			t.Error("the model was not told the goal at the start")
		}
	})
}

func TestAutopilotStopsAtTheSpendLimit(t *testing.T) {
	eachAgent(t, rig.HookedAgents(), func(t *testing.T, w *rig.World, agent rig.Agent) {
		setBudget(w, "spend_usd = 1")
		w.Model.Play(model.Say("Not yet.").Using(cents(60)).Forever())
		contains(t, onAutopilot(w, agent, "--goal", "finish").Expect(budgetEnded).Stderr, "reached the limit of $1")
		tookTurns(t, w, 2, 2)
		spends(t, w, 1.20)
	})
}

func TestTheTurnThatCrossesTheFileLimitFinishes(t *testing.T) {
	eachAgent(t, rig.HookedAgents(), func(t *testing.T, w *rig.World, agent rig.Agent) {
		setBudget(w, "files = 2")
		w.Model.Play(model.Write("a", "1\n"), model.Write("b", "1\n"), model.Write("c", "1\n"), model.Say("Not yet."), model.Write("d", "1\n"))
		contains(t, onAutopilot(w, agent, "--goal", "finish").Expect(budgetEnded).Stderr, "reached the limit of 2 changed files")
		tookTurns(t, w, 1, 4)
		if !w.Exists("c") || w.Exists("d") {
			t.Errorf("the workspace holds %s", w.Sh("ls"))
		}
	})
}

func TestRestartsInOneTabShareABudget(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	w.Model.Play(model.Say("Done.").Forever())
	for i, agent := range []rig.Agent{rig.Claude, rig.Codex, rig.OldCodex, rig.Claude, rig.Codex} {
		out := onAutopilot(w, agent, "--tab", "night", "--turns", "3")
		if sent := len(w.Model.Requests(model.Lead)); sent != min(i+1, 3) {
			t.Fatalf("%d requests after %d starts\n%s", sent, i+1, out)
		}
		if i >= 3 {
			contains(t, out.Expect(budgetEnded).Stderr, "the limit of 3 turns", "--reset-budget")
		}
	}
	onAutopilot(w, rig.OldCodex, "--tab", "day", "--turns", "3").Expect(0)
	onAutopilot(w, rig.OldCodex, "--tab", "night", "--turns", "3", "--reset-budget").Expect(0)
	tookTurns(t, w, 1, 5)
}

func TestEachSubagentCountsATurn(t *testing.T) {
	eachAgent(t, rig.HookedAgents(), func(t *testing.T, w *rig.World, agent rig.Agent) {
		setBudget(w, "turns = 3")
		helper := func(file string) []model.Step {
			return []model.Step{model.Write(file, "1\n"), model.Say("Helped.").Using(cents(10))}
		}
		w.Model.Play(model.Spawn(helper("a"), helper("b")), model.Join(), model.Spawn(helper("c")).As("third"), model.Say("Done.").Forever())
		contains(t, onAutopilot(w, agent).Stderr, "reached the limit of 3 turns")
		if turns := w.Report().Summary.Turns; turns != 3 || !w.Exists("a") || !w.Exists("b") || w.Exists("c") {
			t.Errorf("%d turns, and the workspace holds %s", turns, w.Sh("ls"))
		}
		contains(t, w.Model.Result("third").Text, "the limit of 3 turns")
		spends(t, w, 0.20)
	})
}

func TestARunawayTurnIsCutOff(t *testing.T) {
	eachAgent(t, rig.Agents(), func(t *testing.T, w *rig.World, agent rig.Agent) {
		setBudget(w, "spend_usd = 1")
		w.Model.Play(model.Shell("true").Using(cents(60)).Forever())
		contains(t, onAutopilot(w, agent).Expect(budgetEnded).Stderr, "the cut-off at $2")
		tookTurns(t, w, 1, 4)
		spends(t, w, 2.40)
	})
}

func TestAutopilotNeedsConsent(t *testing.T) {
	w := rig.New(t)
	out := w.Supervise("-m", "autopilot", "--", "touch", "ran").Expect(125)
	contains(t, out.Stderr, "30 turns", "$5", "20 changed files", "cut off at $10", "--yes", "Spend cannot be measured")
	if w.Exists("ran") {
		t.Fatal("the command ran")
	}
	w.Supervise("-m", "autopilot", "--yes", "--", "touch", "ran").Expect(0)
	if !w.Exists("ran") {
		t.Error("with consent, the command did not run")
	}
}

func TestNeitherAKillNorDamageRefillsTheBudget(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	setBudget(w, "spend_usd = 1")
	var spent atomic.Bool
	w.Model.Play(model.Shell("true").Using(cents(110)), model.Do(func() { spent.Store(true) }), model.Wait(nil), model.Say("Done."))
	session := w.Start(append([]string{"supervise"}, rig.OldCodex.Headless("go", "-m", "autopilot", "--yes")...)...)
	w.Eventually("the second request", spent.Load)
	session.Signal(syscall.SIGKILL)
	session.Wait()

	again := []string{"-m", "autopilot", "--yes", "--", "touch", "ran"}
	contains(t, w.Supervise(again...).Expect(budgetEnded).Stderr, "the limit of $1")
	for _, damage := range []string{"truncate -s -2", "truncate -s 0", "echo {} | tee"} {
		w.Sh(damage + " ~/.local/state/supervise/tabs/*")
		w.Supervise(again...).Expect(budgetEnded)
	}
	if w.Exists("ran") {
		t.Fatal("the command ran")
	}
	w.Supervise(append([]string{"--reset-budget"}, again...)...).Expect(0)
}
