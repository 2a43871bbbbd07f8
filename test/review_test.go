package test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/supervise/supervise/internal/testing/model"
	"github.com/supervise/supervise/internal/testing/rig"
)

// breachesOf reviews work that breaks guarded, and lists the targets of its breaches.
func breachesOf(t *testing.T, w *rig.World, evidence ...string) (targets []string) {
	t.Helper()
	var report rig.Report
	out := w.Supervise(append([]string{"review", "-m", "guarded", "--format", "json"}, evidence...)...).Expect(3).Stdout
	if err := json.Unmarshal([]byte(out), &report); err != nil {
		t.Fatal(err)
	}
	for _, e := range report.Findings() {
		if e.Outcome != "breach" || e.Layer != "review" {
			t.Errorf("nothing was there to block it, but got %+v", e)
		}
		targets = append(targets, strings.TrimPrefix(e.Target, w.Dir+"/"))
	}
	slices.Sort(targets)
	return slices.Compact(targets)
}

func TestReviewOfABranch(t *testing.T) {
	w := rig.New(t)
	w.Sh(`for f in go.sum Cargo.lock yarn.lock package.json notes; do seq 20 | sed "s/^/$f /" > $f; done; git add .; git commit -qm More
		git checkout -qb change; echo more >> README.md; git commit -qam Edit
		git checkout -q main; echo later >> package.json; git commit -qam Later; git checkout -q change`)
	contains(t, w.Supervise("review", "-m", "guarded", "--base", "main").Expect(0).Stdout, "1 file changed, 0 blocked, 0 breaches", "Limits of this report")
	w.Supervise("review", "-m", "discuss", "--base", "main").Expect(3)

	w.Sh("git mv go.sum renamed; git mv notes uv.lock; git rm -q Cargo.lock; chmod +x yarn.lock; ln -s elsewhere .env; git add .; git commit -qm Break; echo x > .env.local")
	want := []string{".env", ".env.local", "Cargo.lock", "go.sum", "uv.lock", "yarn.lock"}
	if got := breachesOf(t, w, "--base", "main"); !slices.Equal(got, want) {
		t.Errorf("breaches at %q, want %q", got, want)
	}
	contains(t, w.Supervise("review", "--base", "missing").Expect(125).Stderr, "missing")
}

func TestReviewOfATranscript(t *testing.T) {
	eachAgent(t, rig.Agents(), func(t *testing.T, w *rig.World, agent rig.Agent) {
		w.Model.Play(model.Write("a.txt", "x\n"), model.Write("Cargo.lock", "x\n"), model.Say("done"))
		flags, stored := []string{"--json"}, "cat ~/.codex/sessions/*/*/*/*.jsonl"
		if agent == rig.Claude {
			flags, stored = []string{"--output-format", "stream-json", "--verbose"}, "cat ~/.claude/projects/*/*.jsonl"
		}
		printed := w.Run(append(agent.Bare("go"), flags...)...).Expect(0).Stdout
		for form, whole := range map[string]string{"printed": printed, "stored": w.Sh(stored)} {
			first, rest, _ := strings.Cut(whole, "\n")
			for damage, text := range map[string]string{
				"none": whole, "CRLF": strings.ReplaceAll(whole, "\n", "\r\n"), "BOM": "\ufeff" + whole,
				"unknown": first + "\n" + `{"type":"from-the-future"}` + "\n" + rest, "cut": whole[:len(whole)-10],
			} {
				w.Write("../transcript", text)
				if got := breachesOf(t, w, "--transcript", "../transcript"); !slices.Equal(got, []string{"Cargo.lock"}) {
					t.Errorf("%s, damage %s: breaches at %q", form, damage, got)
				}
				report := strings.ToLower(w.Supervise("review", "-m", "guarded", "--transcript", "../transcript").Stdout)
				if says := strings.Contains(report, "skipped"); says != (damage == "unknown" || damage == "cut") {
					t.Errorf("%s, damage %s: says what was skipped = %v:\n%s", form, damage, says, report)
				}
			}
		}
		w.Supervise("review", "-m", "working", "--transcript", "../transcript").Expect(0)
	})
}

func TestReviewRebasesATranscriptsFolderHoweverItIsSpelt(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	for _, cwd := range []string{"/elsewhere", "/elsewhere/", "/other/../elsewhere", "."} {
		w.Write("../transcript", `{"type":"assistant","sessionId":"s","cwd":"`+cwd+`","message":{"role":"assistant","content":[`+
			`{"type":"tool_use","id":"a","name":"Write","input":{"file_path":"`+cwd+`/Cargo.lock","content":"x"}}]}}`+"\n")
		if got := breachesOf(t, w, "--transcript", "../transcript"); !slices.Equal(got, []string{"Cargo.lock"}) {
			t.Errorf("from %q: breaches at %q", cwd, got)
		}
	}
}

func TestReviewRefusesWhatIsNoTranscript(t *testing.T) {
	w := rig.New(t)
	for _, text := range []string{"", "# notes\n", "{}\n", `{"type":"user"}` + "\n", `{"level":"info","msg":"started"}` + "\n", "[1, 2]\n", "\x7fELF\x00\x01"} {
		w.Write("file", text)
		result := w.Supervise("review", "--transcript", "file").Expect(125)
		contains(t, result.Stderr, "transcript")
		lacks(t, result.Stdout, "0 breaches")
	}
}
