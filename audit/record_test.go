package audit_test

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/supervise/supervise/audit"
	"github.com/supervise/supervise/profiles/action"
)

func (s *session) verify(ref string) error {
	report, err := audit.Open(s.state, s.dir, ref)
	if err == nil {
		_, err = report.Verify()
	}
	return err
}

func TestVerifyNoticesEveryAlteration(t *testing.T) {
	s := newSession(t)
	s.write("a", "old\n")
	s.start().write("a", "new\n")
	s.refuse("go.sum", action.Breach)
	s.end()
	path := s.Dir() + "/events.jsonl"
	whole := s.sh("cat " + path)
	lines := slices.Collect(strings.Lines(whole))
	altered := []string{"", whole + lines[1], whole + "x", strings.ReplaceAll(whole, "\n", "\r\n"), whole[:len(whole)-1]}
	for i := range lines {
		swapped := slices.Clone(lines)
		swapped[i], swapped[(i+1)%len(lines)] = swapped[(i+1)%len(lines)], swapped[i]
		for _, changed := range [][]string{lines[:i], slices.Concat(lines[:i], lines[i+1:]), swapped} {
			altered = append(altered, strings.Join(changed, ""))
		}
	}
	for i := range len(whole) {
		altered = append(altered, whole[:i]+string(whole[i]^1)+whole[i+1:])
	}
	for _, text := range altered {
		must(t, os.WriteFile(path, []byte(text), 0o600))
		ref := ""
		if !strings.Contains(text, `"workspace":"`+s.dir+`"`) {
			ref = s.id() // it may now be another workspace's
		}
		if err := s.verify(ref); !errors.Is(err, audit.ErrAltered) {
			t.Fatalf("%v for:\n%s", err, text)
		}
	}
	must(t, os.WriteFile(path, []byte(whole), 0o600))
	must(t, s.verify(""))
	for _, name := range []string{"/seal", "/saved.pack"} {
		must(t, os.Rename(s.Dir()+name, s.path("aside")))
		if err := s.verify(""); !errors.Is(err, audit.ErrAltered) {
			t.Errorf("without %s: %v", name, err)
		}
		must(t, os.Rename(s.path("aside"), s.Dir()+name))
	}
}

func TestAckAddsToTheRecord(t *testing.T) {
	s := newSession(t).start()
	s.refuse("go.sum", action.Blocked)
	s.refuse("go.mod", action.Blocked)
	report := s.end()
	before := s.sh("cat " + s.Dir() + "/events.jsonl")
	if err := report.Ack("", 1); err == nil {
		t.Error("event 1 is no finding, and was marked")
	}
	must(t, s.open().Ack("meant", 2))
	expect(t, "unreviewed", s.open().Unreviewed(), []int64{3})
	must(t, report.Ack("", 3)) // read before the other ack
	must(t, s.verify(""))
	if !strings.HasPrefix(s.sh("cat "+s.Dir()+"/events.jsonl"), before) {
		t.Error("earlier lines changed")
	}
	if text := render(t, s.open(), audit.Text); !strings.Contains(text, "reviewed: meant") || !s.open().Fails(audit.Serious) {
		t.Errorf("the finding should stay, with its note:\n%s", text)
	}
}

func TestChoosingASession(t *testing.T) {
	s := newSession(t)
	if _, err := audit.Open(s.state, s.dir, ""); !errors.Is(err, audit.ErrNoSession) {
		t.Errorf("before any session: %v", err)
	}
	first := *s.start()
	second := *s.start()
	if _, err := audit.Open(s.state, s.dir, ""); err == nil || !strings.Contains(err.Error(), first.id()) || !strings.Contains(err.Error(), second.id()) {
		t.Errorf("with two running: %v", err)
	}
	expect(t, "the running one", second.end().Session().ID, first.id())
	expect(t, "the latest", first.end().Session().ID, second.id())
	report, err := audit.Open(s.state, "/elsewhere", first.id()[:8])
	must(t, err)
	expect(t, "by the start of its id", report.Session().ID, first.id())
}

func TestPrune(t *testing.T) {
	s := newSession(t)
	var ids []string
	for days := 4; days > 0; days-- {
		if s.start(); days < 4 {
			_, err := s.Close(audit.End{})
			must(t, err)
		} else {
			defer s.Close(audit.End{}) //nolint:errcheck // the oldest still runs
		}
		then := time.Now().AddDate(0, 0, -days)
		must(t, os.Chtimes(s.Dir()+"/events.jsonl", then, then))
		ids = append(ids, s.id())
	}
	prune := func(o audit.PruneOptions) (gone []string) {
		pruned, err := audit.Prune(s.state, o)
		must(t, err)
		for _, p := range pruned {
			gone = append(gone, p.ID)
		}
		return gone
	}
	expect(t, "a dry run", prune(audit.PruneOptions{MaxBytes: 1, DryRun: true}), ids[1:])
	expect(t, "within the size", prune(audit.PruneOptions{MaxBytes: 1 << 20}), nil)
	expect(t, "by age", prune(audit.PruneOptions{Before: time.Now().Add(-60 * time.Hour)}), ids[1:2])
	expect(t, "by size", prune(audit.PruneOptions{MaxBytes: 1}), ids[2:])
	expect(t, "left", s.sh("ls ../state/sessions"), ids[0]+"\n")
}

func TestReviewStoresNothingAndShowsDiffs(t *testing.T) {
	r := audit.Review(audit.Session{Workspace: "/project", Mode: "guarded", Limits: []string{"a branch shows no commands"}})
	must(t, r.Changed("a", &audit.Blob{Mode: 0o644, Data: []byte("old\n")}, &audit.Blob{Mode: 0o755, Data: []byte("new\n")}))
	report, err := r.Close(audit.End{})
	must(t, err)
	expect(t, "diff", diffOf(t, report, audit.DiffOptions{}), "diff --git a/a b/a\nold mode 100644\nnew mode 100755\n--- a/a\n+++ b/a\n@@ -1 +1 @@\n-old\n+new\n")
	for _, f := range []audit.Format{audit.Text, audit.JSON, audit.Markdown, audit.HTML, audit.SARIF, audit.JUnit} {
		if !strings.Contains(render(t, report, f), "a branch shows no commands") {
			t.Errorf("%s does not say what the evidence cannot show", f)
		}
	}
}

func TestSecretsNeverReachTheRecord(t *testing.T) {
	const secret = "hunter2hunter2"
	argv := []string{"deploy", "--token", secret, "--password=" + secret + " " + secret, "https://me:" + secret + "@example.com"}
	s := newSession(t).start(argv...)
	line := fmt.Sprintf("API_KEY=%s curl -H 'Authorization: Bearer %[1]s' example.com", secret)
	d := action.Decision{Reason: line, Remedy: line}
	must(t, s.Action(action.Action{Kind: action.Command, Line: line}, d, action.Blocked, line))
	must(t, s.Action(action.Action{Kind: action.Program, Argv: argv}, d, action.Allowed, ""))
	must(t, s.Note(audit.Note{Kind: audit.Verify, Target: line, Reason: line}))
	s.end()
	if stored := s.sh("cat " + s.Dir() + "/*"); strings.Contains(stored, "hunter2") || !strings.Contains(stored, "API_KEY=*** curl") {
		t.Errorf("the record:\n%s", stored)
	}
}
