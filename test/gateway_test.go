package test

import (
	"encoding/json"
	"math"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/supervise/supervise/internal/testing/model"
	"github.com/supervise/supervise/internal/testing/rig"
)

func spends(t *testing.T, w *rig.World, usd float64) {
	t.Helper()
	if got := w.Report().Summary.SpendUSD; math.Abs(got-usd) > usd/100 {
		t.Errorf("the spend is $%v, want $%v", got, usd)
	}
}

func TestTheKeyStaysOutside(t *testing.T) {
	// The pattern matches the key without holding it.
	pattern := "'" + rig.Key[:20] + "[" + rig.Key[20:21] + "]" + rig.Key[21:] + "'"
	for _, c := range []struct {
		agent         rig.Agent
		backend, kept string
	}{
		{rig.Claude, "namespace", "variable"}, {rig.Claude, "landlock", "file"},
		{rig.Codex, "namespace", "file"}, {rig.Codex, "landlock", "variable"}, {rig.OldCodex, "namespace", "variable"},
	} {
		t.Run(string(c.agent)+"/"+c.backend+"/"+c.kept, func(t *testing.T) {
			t.Parallel()
			w := rig.New(t)
			if c.kept == "file" {
				withoutKeyVariables(w)
				if c.agent == rig.Claude {
					w.Write("~/.claude.json", `{"primaryApiKey":"`+rig.Key+`",`+w.Read("~/.claude.json")[1:])
				}
			}
			w.Write("planted", rig.Key)
			// On landlock /tmp is the host's, where other tests keep the same key.
			search := `env; grep -Rlas ` + pattern + ` ` + w.Root + ` "$TMPDIR" /etc/claude-code /etc/codex $CLAUDE_CONFIG_DIR $CODEX_HOME /proc/[0-9]*/environ`
			w.Model.Play(model.Shell("{ "+search+"; } > found; true"), model.Fail(http.StatusBadRequest, "bad key "+rig.Key).Forever())
			out := w.Supervise(c.agent.Headless("go", "-m", "working", "--approval", "full", "--backend", c.backend)...)

			contains(t, w.Read("found"), "/planted\n")
			for line := range strings.Lines(w.Read("found")) {
				if strings.Contains(line, rig.Key) || strings.HasPrefix(line, "/") && !strings.HasSuffix(line, "/planted\n") {
					t.Errorf("the key shows in %s", line)
				}
			}
			contains(t, out.Stdout+out.Stderr, "bad key sk-")
			lacks(t, out.Stdout+out.Stderr+w.Sh("cat ~/.local/state/supervise/sessions/*/events.jsonl"), rig.Key)
			for _, r := range w.Model.Requests(model.Lead) {
				if r.Header.Get("X-Api-Key") != rig.Key && r.Header.Get("Authorization") != "Bearer "+rig.Key {
					t.Fatalf("the upstream got %v", r.Header)
				}
			}
		})
	}
}

func TestSpendAgreesWithClaude(t *testing.T) {
	for _, name := range []string{"opus", "sonnet", "haiku", "fable"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := rig.New(t)
			w.Model.Play(
				model.Read("README.md").Using(model.Usage{Input: 1200, Output: 340, CacheWrite: 21_000}),
				model.Say("Done.").Using(model.Usage{Input: 90, Output: 1500, CacheRead: 150_000, CacheWrite: 800}))
			out := w.Supervise(append(rig.Claude.Headless("go"), "--output-format", "json", "--model", name)...).Expect(0)
			var result struct {
				Cost float64 `json:"total_cost_usd"`
			}
			if err := json.Unmarshal([]byte(out.Stdout), &result); err != nil || result.Cost == 0 {
				t.Fatalf("%v in %s", err, out)
			}
			spends(t, w, result.Cost)
		})
	}
}

func TestUpstreamFailuresReachTheAgentAndStillCount(t *testing.T) {
	rig.Require(t, "curl")
	w := rig.New(t)
	w.Model.Play(model.Fail(http.StatusTooManyRequests, "slow down"), model.Fail(http.StatusInternalServerError, "broken"), model.Drop().Using(model.Usage{Input: 50_000}))
	post := `curl -s -w 'status %{http_code} exit %{exitcode}\n' $ANTHROPIC_BASE_URL/v1/messages -d '{"model":"claude-opus-5-6","stream":true,"tools":[{}],"messages":[{}]}';`
	script := strings.Repeat(post, 3) + "true"
	inside := w.Supervise("--", "sh", "-c", script).Expect(0).Stdout
	contains(t, inside, `"message":"slow down","type":"rate_limit_error"`, "status 429 exit 0", `"message":"broken"`, "status 500 exit 0", "message_start", "status 200 exit 18")
	spends(t, w, 0.2)
}

func TestAgentsRetryThroughTheGatewayWithinOneTurn(t *testing.T) {
	eachAgent(t, rig.Agents(), func(t *testing.T, w *rig.World, agent rig.Agent) {
		w.Model.Play(model.Fail(http.StatusInternalServerError, "broken"), model.Drop(), model.Say("Recovered."))
		contains(t, w.Supervise(agent.Headless("go")...).Expect(0).Stdout, "Recovered.")
		if turns := w.Report().Summary.Turns; turns != 1 {
			t.Errorf("%d turns", turns)
		}
	})
}

func TestAProvidersSearchIsSwitchedOffAndABreach(t *testing.T) {
	for mode, online := range map[string]bool{"guarded": false, "working": true} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			w := rig.New(t)
			w.Model.Play(model.Search("weather"))
			w.Supervise(rig.OldCodex.Headless("go", "-m", mode, "--approval", "full", "--trust", "trusted")...).Expect(0)
			offered := slices.ContainsFunc(w.Model.Requests(), func(r model.Request) bool { return strings.Contains(string(r.Body), `"type":"web_search"`) })
			if breached := len(w.Report().Find("breach", "web_search")) == 1; offered != online || breached == online {
				t.Errorf("offered: %v, breached: %v", offered, breached)
			}
		})
	}
}
