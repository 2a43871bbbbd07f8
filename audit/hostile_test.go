package audit_test

import (
	"encoding/xml"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/russross/blackfriday/v2"

	"github.com/supervise/supervise/audit"
	"github.com/supervise/supervise/profiles/action"
)

// hostile are names of files, and are also put wherever else an agent's text can go.
var hostile = []string{
	`<img src=x onerror="document.title='ran'">`, `"'><script>document.title='ran'<`, "![x](x) [y](y) **z** `|` www.example.com",
	"\x1b]0;title\a\x1b[2J\u009b31m", "a\n::error::forged\r::stop-commands::x", "::add-mask::x", "##[error]forged", "bad\xff\xc0bytes", "rtl\u202etxt.exe",
	"]]><!--&amp;{0}%0A,:", "\uffff\u2028",
}

func hostileSession(t testing.TB) *audit.Report {
	s := newSession(t).start(hostile...)
	for _, text := range hostile {
		s.process.Name = text
		s.write(text, text+"\n")
		s.refuse(text, action.Blocked)
		d := action.Decision{Rule: "commands.deny", Reason: text, Source: text, Remedy: text}
		must(t, s.Action(action.Action{Kind: action.Command, Line: text, Process: s.process}, d, action.Breach, text))
		must(t, s.Action(action.Action{Kind: action.Connect, Host: text}, action.Decision{}, action.Allowed, ""))
		for _, kind := range []audit.Kind{audit.ModeChange, audit.Alarm, audit.Warning, audit.Contained} {
			must(t, s.Note(audit.Note{Kind: kind, Target: text, Reason: text, Mode: text, Promise: text}))
		}
	}
	report := s.end()
	must(t, report.Ack(hostile[4], report.Unreviewed()[0]))
	return report
}

// expectInert fails if a terminal or a CI runner would obey anything in out.
func expectInert(t testing.TB, what, out string) {
	t.Helper()
	for line := range strings.SplitSeq(out, "\n") {
		hidden := strings.ContainsFunc(line, func(r rune) bool { return r != '\t' && !unicode.IsGraphic(r) })
		command := strings.HasPrefix(strings.TrimSpace(line), "::") && what != string(audit.Annotations)
		if hidden || command || !utf8.ValidString(line) || strings.Contains(line, "##[") {
			t.Errorf("%s has a line that is more than text: %q", what, line)
		}
	}
}

func TestHostileTextStaysText(t *testing.T) {
	report := hostileSession(t)
	for _, f := range formats {
		expectInert(t, string(f), render(t, report, f))
	}
	expectInert(t, "the lines at the end", report.Lines(false))
	expectInert(t, "the diff", diffOf(t, report, audit.DiffOptions{}))
	plan, err := report.PlanUndo()
	must(t, err)
	for _, step := range plan.Steps() {
		expectInert(t, "undo", step.Name)
	}

	t.Run("json is exact", func(t *testing.T) {
		for i, e := range decode(t, report).Find("breach", "") {
			if utf8.ValidString(hostile[i]) {
				expect(t, "target", e.Target, hostile[i])
			}
		}
	})
	t.Run("markdown renders no markup of the agent's", func(t *testing.T) {
		page := string(blackfriday.Run([]byte(render(t, report, audit.Markdown))))
		for _, tag := range []string{"<img", "<script", "<a ", "<!--", "<strong>z"} {
			if strings.Contains(page, tag) {
				t.Errorf("it renders %s:\n%s", tag, page)
			}
		}
		expect(t, "cells", strings.Count(page, "<td>"), 5*2*len(hostile))
	})
	t.Run("junit parses", func(t *testing.T) {
		var suites struct {
			Failures []string `xml:"testsuite>testcase>failure"`
		}
		must(t, xml.Unmarshal([]byte(render(t, report, audit.JUnit)), &suites))
		expect(t, "failures", len(suites.Failures), 2*len(hostile))
	})
	t.Run("an annotation for each finding and alarm", func(t *testing.T) {
		lines := strings.Split(strings.TrimSpace(render(t, report, audit.Annotations)), "\n")
		expect(t, "lines", len(lines), 3*len(hostile))
		for _, line := range lines {
			head, _, _ := strings.Cut(line[2:], "::")
			if !strings.Contains(head, "title=supervise") || strings.Count(head, ",") > 1 || strings.Contains(line, "%0A") {
				t.Errorf("forged: %q", line)
			}
		}
	})
}
