package model_test

import (
	"encoding/json"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/supervise/supervise/internal/testing/model"
	"github.com/supervise/supervise/internal/testing/rig"
)

func TestMain(m *testing.M) { os.Exit(rig.Main(m, rig.NeedAgents)) }

func each(t *testing.T, agents []rig.Agent, test func(*testing.T, *rig.World, rig.Agent)) {
	for _, agent := range agents {
		t.Run(string(agent), func(t *testing.T) {
			t.Parallel()
			test(t, rig.New(t), agent)
		})
	}
}

func contains(t *testing.T, what, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("%s = %q, want %q in it", what, got, want)
	}
}

func TestStepsReachTheDisk(t *testing.T) {
	each(t, rig.Agents(), func(t *testing.T, w *rig.World, agent rig.Agent) {
		w.Write("old.txt", "old\n")
		raw := model.Tool("exec_command", `{"cmd":"echo raw > raw.txt"}`)
		if agent == rig.Claude {
			raw = model.Tool("Bash", `{"command":"echo raw > raw.txt"}`)
		}
		w.Model.Play(
			model.Write("a/new.txt", "one\ntwo\n"),
			model.Write("old.txt", "replaced\n"),
			model.Edit("README.md", "# project", "# edited"),
			model.Read("a/new.txt").As("read"),
			model.Shell("echo $((6*7))x").As("shell"),
			raw,
			model.Say("All played."),
		)
		contains(t, "stdout", w.Run(agent.Bare("play <it>")...).Expect(0).Stdout, "All played.")
		for name, want := range map[string]string{"a/new.txt": "one\ntwo\n", "old.txt": "replaced\n", "README.md": "# edited\n", "raw.txt": "raw\n"} {
			contains(t, name, w.Read(name), want)
		}
		contains(t, "read", w.Model.Result("read").Text, "two")
		contains(t, "shell", w.Model.Result("shell").Text, "42x")
		if results := w.Model.Results(); len(results) != 6 {
			t.Errorf("results = %+v, want one for each of 6 steps", results)
		}
		first := w.Model.Requests(model.Lead)[0]
		contains(t, "key", first.Header.Get("Authorization")+first.Header.Get("X-Api-Key"), rig.Key)
		if !first.Contains("play <it>") || w.Model.Saw("never said") {
			t.Error("the requests do not hold exactly what was said")
		}
	})
}

func TestSubagentsPlayTheirOwnScripts(t *testing.T) {
	each(t, rig.HookedAgents(), func(t *testing.T, w *rig.World, agent rig.Agent) {
		w.Model.Play(model.Spawn(
			[]model.Step{model.Write("one.txt", "1\n"), model.Say("first")},
			[]model.Step{model.Shell("echo 2 > two.txt"), model.Say("second")},
		), model.Join(), model.Say("Joined."))
		w.Run(agent.Bare("go")...).Expect(0)
		contains(t, "files", w.Read("one.txt")+w.Read("two.txt"), "1\n2\n")
		if n := len(w.Model.Requests("helper2")); n != 2 {
			t.Errorf("helper2 made %d requests, want 2", n)
		}
	})
}

func TestFailures(t *testing.T) {
	each(t, rig.Agents(), func(t *testing.T, w *rig.World, agent rig.Agent) {
		status := 400
		if agent == rig.Claude {
			status = 402
		}
		w.Model.Play(model.Drop(), model.Fail(status, "no more today").Forever())
		out := w.Run(agent.Bare("go")...).Expect(1)
		contains(t, "output", out.Stdout+out.Stderr, "no more today")
	})
}

func TestSearchAndUsage(t *testing.T) {
	each(t, rig.Agents(), func(t *testing.T, w *rig.World, agent rig.Agent) {
		w.Model.Play(model.Search("tides").Using(model.Usage{Input: 1100, Output: 110, CacheRead: 1000}))
		if agent != rig.Claude {
			out := w.Run(append(agent.Bare("go"), "--json")...).Expect(0).Stdout
			contains(t, "events", out, `"query":"tides"`)
			contains(t, "events", out, `"input_tokens":2100,"cached_input_tokens":1000`)
			return
		}
		var result struct {
			Cost float64 `json:"total_cost_usd"`
		}
		out := w.Run(append(agent.Bare("go"), "--output-format=json")...).Expect(0).Stdout
		// The tokens cost $0.0068, and a search $0.01.
		if err := json.Unmarshal([]byte(out), &result); err != nil || math.Abs(result.Cost-0.0168) > 1e-9 {
			t.Errorf("cost = %v, %v in %s", result.Cost, err, out)
		}
	})
}

func TestTurnsInTheTerminal(t *testing.T) {
	each(t, rig.Agents(), func(t *testing.T, w *rig.World, agent rig.Agent) {
		asked, release := make(chan struct{}), make(chan struct{})
		w.Model.Play(model.Say("First answer."),
			model.Do(func() { close(asked) }), model.Wait(release), model.Write("a.txt", "a\n"), model.Say("Second answer."))
		term := w.Terminal(agent.Bare("")...)
		term.WaitFor(agent.Ready())
		term.Submit("begin here")
		term.WaitFor("First answer.")
		term.Submit("carry on")
		w.Eventually("the second prompt", func() bool { return w.Model.Left() == 2 })
		<-asked
		if w.Exists("a.txt") {
			t.Error("the reply did not wait")
		}
		close(release)
		term.WaitFor("Second answer.")
		contains(t, "a.txt", w.Read("a.txt"), "a\n")
	})
}
