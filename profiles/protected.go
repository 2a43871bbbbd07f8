package profiles

import (
	"path/filepath"
	"slices"

	"github.com/supervise/supervise/internal/paths"
	"github.com/supervise/supervise/profiles/action"
	"github.com/supervise/supervise/profiles/internal/glob"
	"github.com/supervise/supervise/profiles/internal/protect"
)

// guarding is what the always-protected list has to say about a write.
type guarding struct {
	protect.Guard
	verdict action.Verdict
}

// guard looks at the file, and at each link by which it was named.
func (j *judge) guard(a *action.Action, t target) guarding {
	g := j.guardOn(t)
	if t.temp && g.ByContent() {
		g = protect.Guard{} // its content is examined at the rename
	}
	found := guarding{g, g.Judge(*a)}
	for _, link := range a.Via {
		if found.verdict == action.Allow {
			g = j.guardOn(j.target(link))
			found = guarding{g, g.Judge(*a)}
		}
	}
	if found.verdict != action.Allow && found.Nested && !a.Exists && j.arrivesWithItsFolder(a, found.Guard) {
		found.verdict = action.Allow
	}
	return found
}

func (j *judge) guardOn(t target) protect.Guard {
	if slices.Contains(j.agent.Guarded, t.path) {
		return protect.ClaudeState()
	}
	for _, g := range j.agentProtected {
		if g.Match(t.path) {
			return protect.Guard{Kind: protect.AgentSettings}
		}
	}
	var g protect.Guard
	switch t.in {
	case project:
		g, _ = j.protected().Find(t.path, t.root)
	case outside:
		g, _ = j.protected().Find(t.path, "/")
	default:
		// The session's own folders may lie inside supervise's, and then they are the exception.
		var depth int
		if g, depth = j.protected().Find(t.path, ""); depth < len(t.root) || (t.in == scratch && depth == len(t.root)) {
			g = protect.Guard{}
		}
	}
	if g.Kind == "" && t.in != scratch && slices.ContainsFunc(j.agentProtected, func(g glob.Glob) bool { return paths.Within(t.path, g.Base) }) {
		return protect.Guard{Kind: protect.AgentSettings, Above: true}
	}
	return g
}

// arrivesWithItsFolder lets a nested checkout be made and moved: git fills a new clone, or
// a file goes from one guarded place to another of the same name.
func (j *judge) arrivesWithItsFolder(a *action.Action, g protect.Guard) bool {
	if a.Op == action.MoveTo && filepath.Base(a.Other) == filepath.Base(a.Path) && a.Type == action.Regular {
		return g.Kind != protect.GitDir && j.guardOn(j.target(a.Other)) == g
	}
	settings := g.Kind == protect.AgentSettings || g.Kind == protect.Envrc
	return settings && a.Process.Name == "git" && j.agent.ScratchRepo != nil && j.agent.ScratchRepo(filepath.Dir(a.Path))
}

// guardedWrite decides a write that the list has something against. Ordinary is the decision without the list.
func (j *judge) guardedWrite(a *action.Action, g guarding, ordinary action.Decision) action.Decision {
	ordinary.Serious = !ordinary.Allowed()
	refusal := refuseProtected(g.Guard, nil)
	switch {
	case g.verdict != action.Examine, !ordinary.Allowed() && !g.ByContent():
		return refusal
	case ordinary.Verdict == action.Deny:
		return ordinary
	case a.Content == nil:
		refusal.Verdict = action.Examine
		if g.ByContent() {
			refusal.Reason += "; other keys can change when the whole file is replaced, as git config does"
		}
		return refusal
	}
	content, err := a.Content()
	if err == nil {
		err = g.Check(content)
	}
	if err != nil {
		return refuseProtected(g.Guard, err)
	}
	return ordinary
}

func refuseProtected(g protect.Guard, cause error) action.Decision {
	reason := g.Kind.Describe() + " are protected in every mode"
	switch {
	case g.Above:
		reason += ", and so is the way to them"
	case cause != nil && g.ByContent():
		reason += ": " + action.Printable(cause.Error())
	}
	return action.Decision{
		Verdict: action.Deny, Rule: "protected." + action.Rule(g.Kind), Reason: reason,
		Source: builtInSource, Remedy: byHand, Serious: true,
	}
}

// refuseBlind is for a list with a gap, such as a git config that may name any folder as the one for hooks.
func refuseBlind(cause error) action.Decision {
	return action.Decision{
		Verdict: action.Deny, Rule: "protected.unknown", Source: builtInSource, Serious: true,
		Reason: "supervise cannot tell which files are protected: " + action.Printable(cause.Error()),
		Remedy: "mend that outside the session, and start again",
	}
}
