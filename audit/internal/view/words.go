package view

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/supervise/supervise/audit/internal/record"
	"github.com/supervise/supervise/profiles/action"
)

// The texts made here are still untrusted: each format escapes them in its own way.

// Clip cuts text to about limit bytes, and marks the cut.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for back := 0; back < utf8.UTFMax && !utf8.RuneStart(text[limit]); back++ {
		limit--
	}
	return text[:limit] + "…"
}

// Line makes text safe for a line of a terminal or of a CI log.
func Line(untrusted string) string { return Defused(action.Printable(untrusted)) }

// Defused escapes what a CI runner obeys: :: at the start of a line, and ##[ anywhere in it.
func Defused(line string) string {
	text := strings.ReplaceAll(line, "##[", `##\x5b`)
	if strings.HasPrefix(strings.TrimSpace(text), "::") {
		return strings.Replace(text, "::", `\x3a:`, 1)
	}
	return text
}

// Plural gives "1 file" or "2 files".
func Plural(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return strconv.Itoa(n) + " " + many
}

// Join joins the parts that are not empty.
func Join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

// Labelled puts label before text, unless text is empty.
func Labelled(label, text string) string {
	if text == "" {
		return ""
	}
	return label + text
}

// Headline gives "3 files changed, 1 blocked, 0 breaches".
func (r *Report) Headline() string {
	return fmt.Sprintf("%s changed, %d blocked, %s", Plural(r.Changed, "file", "files"), r.Blocked, Plural(r.Breaches, "breach", "breaches"))
}

// Target is what e was aimed at, with a path made relative.
func (r *Report) Target(e *record.Event) string {
	if IsPath(e) {
		return r.Relative(e.Target)
	}
	return e.Target
}

// What gives "write web/package-lock.json".
func (r *Report) What(e *record.Event) string {
	verb := string(e.Kind)
	switch {
	case e.Op == action.Remove:
		verb = "remove"
	case e.Op == action.MoveFrom:
		verb = "move"
	case e.Kind == record.Kind(action.Command), e.Kind == record.Kind(action.Program):
		verb = "run"
	}
	return Join(" ", verb, r.Target(e))
}

// Who gives "by npm (pid 412), 3 times".
func (f *Finding) Who() string {
	times := ""
	if f.Count > 1 {
		times = strconv.Itoa(f.Count) + " times"
	}
	return Join(", ", Labelled("by ", f.Actor().String()), times)
}

// Why gives the grounds and the remedy.
func (f *Finding) Why() string {
	return Join(". ", f.Grounds(), Labelled("To allow it: ", f.Remedy))
}

// Grounds gives the reason, and where its rule is set.
func (f *Finding) Grounds() string {
	why := strings.TrimSuffix(cmp.Or(f.Reason, string(f.Rule)), ".")
	if f.Source != "" {
		why += " (" + f.Source + ")"
	}
	return why
}

// Proof says how a breach is known.
func (f *Finding) Proof() string {
	if f.Evidence == "" && f.Outcome == action.Breach {
		return Labelled("seen at layer ", string(f.Layer))
	}
	return f.Evidence
}

// Review says whether a person has acknowledged the finding.
func (f *Finding) Review() string {
	if !f.Acked {
		return ""
	}
	return Join(": ", "reviewed", f.Note)
}

// Reference gives the finding's number, rule and layer, and its review.
func (f *Finding) Reference() string {
	return Join(" · ", fmt.Sprintf("finding %d", f.Seq), "rule "+f.RuleID(), Labelled("layer ", string(f.Layer)), f.Review())
}

// Message tells a finding in full, for formats that have one text for it.
func (r *Report) Message(f *Finding) string {
	return Join(". ", Join(" ", string(f.Outcome)+":", r.What(f.Event), f.Who()), f.Why(), Labelled("Evidence: ", f.Proof()))
}

// RuleID is never empty.
func (f *Finding) RuleID() string { return cmp.Or(string(f.Rule), string(f.Kind)) }

// Remark tells a note.
func Remark(e *record.Event) string { return Join(": ", e.Target, e.Reason) }

// Controls tells what a mode change led to, and why.
func Controls(e *record.Event) string {
	return Join(" · ", Join(", ", e.Mode, Labelled("approval ", e.Approval)), e.Reason, e.Promise)
}

// Fact is a labelled line at the head of a report.
type Fact struct{ Label, Text string }

// Facts says what ran, under which promise, and how it ended.
func (r *Report) Facts() []Fact {
	s := r.Session
	observed := ""
	if s.Observe {
		observed = "observed, not enforced"
	}
	facts := []Fact{
		{"Promise", Join(" · ", s.Mode, s.Promise, observed)},
		{"Controls", Join(", ", Labelled("approval ", s.Approval), Labelled("trust ", s.Trust), Labelled("back end ", s.Backend))},
		{"Agent", s.Agent},
		{"Command", Clip(action.Quote(s.Command), 400)},
		{"Workspace", s.Workspace},
		{"Resumes", s.Resumes},
		{"Time", Join(", ", r.Started.Local().Format("2006-01-02 15:04:05 MST"), r.ending())},
	}
	return slices.DeleteFunc(facts, func(f Fact) bool { return f.Text == "" })
}

func (r *Report) ending() string {
	switch {
	case r.Reviewed:
		return ""
	case r.Running:
		return "still running"
	case r.End == nil || r.End.Recovered:
		return "ended without closing its record"
	}
	return Join(": ", fmt.Sprintf("ran %s, exit status %d", r.Last.Sub(r.Started).Round(100*time.Millisecond), r.End.Status), r.Reason)
}

// Alerts lists what makes the rest of the report less certain.
func (r *Report) Alerts() []string {
	var alerts []string
	if r.Integrity.Altered != "" {
		alerts = append(alerts, "the record was altered: "+r.Integrity.Altered)
	}
	for _, e := range r.Alarms {
		alerts = append(alerts, Remark(e))
	}
	return alerts
}

// Limits lists what this evidence cannot show.
func (r *Report) Limits() []string {
	if r.End == nil && !r.Running {
		return append(slices.Clone(r.Session.Limits), "no final state was noted, so files are compared with what is on disk now")
	}
	return r.Session.Limits
}

// Spend gives "$0.42 · 3 turns · ...", or "" if no model was used.
func (r *Report) Spend() string {
	if r.Turns == 0 && r.SpendUSD == 0 && r.Tokens == (record.Tokens{}) {
		return ""
	}
	t := r.Tokens
	return fmt.Sprintf("$%.2f · %s · %s · tokens: %d in, %d out, %d read from cache, %d written to cache", r.SpendUSD,
		Plural(r.Turns, "turn", "turns"), Plural(r.Subagents, "subagent", "subagents"), t.Input, t.Output, t.CacheRead, t.CacheWrite)
}
