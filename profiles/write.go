package profiles

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/supervise/supervise/internal/paths"
	"github.com/supervise/supervise/profiles/action"
	"github.com/supervise/supervise/profiles/internal/config"
	"github.com/supervise/supervise/profiles/internal/glob"
)

// target is the file that a write is judged as.
type target struct {
	path string
	temp bool   // the write is to a temp file that will become path
	root string // of its area
	in   area
}

func (p *Policy) target(path string) target {
	t := target{path: action.FinalName(path)}
	t.temp = t.path != path
	t.root, t.in = p.area(t.path)
	if t.temp && t.in == outside {
		if root, in := p.area(path); in != outside {
			t.root, t.in = root, in
		}
	}
	return t
}

func (j *judge) write(a *action.Action) action.Decision {
	t := j.target(a.Path)
	if a.Type == action.Directory && t.temp {
		t.path, t.temp = a.Path, false
		t.root, t.in = j.area(t.path)
	}
	guard := j.guard(a, t)
	if d, refused := j.refuseHidden(a.Path); refused {
		d.Serious, d.Remedy = true, byHand
		if guard.verdict == action.Deny && d.Rule == hiddenState {
			return refuseProtected(guard.Guard, nil)
		}
		return d
	}
	d := j.ordinaryWrite(a, t)
	if err := j.protected().Incomplete; err != nil && d.Verdict != action.Deny && (t.in == project || t.in == outside) {
		return refuseBlind(err)
	}
	if guard.verdict != action.Allow {
		return j.guardedWrite(a, guard, d)
	}
	if !d.Allowed() {
		d.Serious = t.in == project
		if j.inBackground(a, t) {
			d.Verdict, d.Quiet = action.Deny, true
		}
	}
	return d
}

// ordinaryWrite applies the profile, trust, the mode and the approval level.
func (j *judge) ordinaryWrite(a *action.Action, t target) action.Decision {
	switch {
	case t.in == plan && !j.m.Plans && !j.Observe && a.Type != action.Directory:
		return j.m.refuses("write", "writes nothing, not even a plan", j.switchTo(Plan))
	case t.in != project && t.in != outside:
		return allowed("private", "it is the session's own", builtInSource)
	case j.trust == Untrusted:
		return j.distrusted("nothing is written")
	}
	if !j.Observe {
		if d, refused := j.refuseByMode(a, t); refused {
			return d
		}
	}
	switch {
	case t.in == outside && j.trust == Restricted:
		return action.Decision{
			Verdict: action.Deny, Rule: "trust.restricted", Source: j.trustSource(), Remedy: j.rootRemedy(t.path),
			Reason: "this folder is restricted, so only the workspace and the user's writable roots are written",
		}
	case j.Observe:
		return observed()
	case t.in == outside && !j.unasked(AutoEdit):
		return ask("ask.write", "a write outside the workspace", j.rootRemedy(t.path))
	case !j.Approved && !j.m.Alone && !j.unasked(Workspace):
		return ask("ask.edit", "this edit", "supervise approval "+string(Workspace))
	}
	return j.byMode()
}

// rootRemedy is the narrowest way to write a path outside the workspace.
func (j *judge) rootRemedy(path string) string {
	for _, e := range j.aside {
		if e.Name == config.FilesWritable && e.why == j.profile.barred && paths.Within(j.abs(e.Text), path) {
			return j.trustRemedy(Trusted) + ", which accepts " + e.Source()
		}
	}
	return "start with --writable " + j.typed(j.rootFor(path))
}

// rootFor is the folder of path, unless that is the home folder or above it.
func (p *Policy) rootFor(path string) string {
	if dir := filepath.Dir(path); !paths.Within(dir, p.options.Home) {
		return dir
	}
	return path
}

func (j *judge) refuseByMode(a *action.Action, t target) (d action.Decision, refused bool) {
	m := j.m
	if e := j.protectedByProfile(a, t); e != nil {
		return deniedBy(e, "is never written"), true
	}
	if !m.Acts {
		kind := j.dependency(a, t)
		switch {
		case !m.Edits && kind == nil:
			return m.refuses("write", "does not change files", j.switchTo(Guarded)), true
		case !m.Edits:
			return m.refuses("write", "does not change files", j.switchTo(Working)), true
		case kind != nil:
			return m.refuses(kind.rule, "does not write "+kind.plural, j.switchTo(Working)), true
		}
	}
	for _, only := range m.only {
		if !j.within(only, a, t) {
			e := only.entries[0]
			return action.Decision{
				Verdict: action.Deny, Rule: action.Rule(e.Name), Source: e.Source(),
				Reason: fmt.Sprintf("%s writes only %s", m.name, listed(only.entries)),
				Remedy: fmt.Sprintf("add %q to %s at %s", j.short(t.path), e.Name, e.Source()),
			}, true
		}
	}
	return d, false
}

// dependency finds what guarded has against any of the file's names.
func (j *judge) dependency(a *action.Action, t target) *dependency {
	for _, name := range append([]string{t.path}, a.Via...) {
		if slices.Contains(j.envTargets, name) {
			name = "/.env"
		}
		name = paths.Fold(name)
		for i, kinds := 0, j.dependencies(); i < len(kinds); i++ {
			if kinds[i].names.Match(name) {
				return &kinds[i]
			}
		}
	}
	return nil
}

func (j *judge) protectedByProfile(a *action.Action, t target) *config.Entry {
	if len(j.m.protect.patterns) == 0 {
		return nil
	}
	// A link in the place of a folder would give the files below it other names.
	redirects := a.Type == action.Symlink || (a.Type == action.Directory && (a.Op == action.MoveFrom || a.Op == action.MoveTo))
	for _, name := range append([]string{t.path}, a.Via...) {
		name = paths.Fold(name)
		if e := j.m.protect.first(func(g glob.Glob) bool { return g.Covers(name) || (redirects && g.Leads(name, false)) }); e != nil {
			return e
		}
	}
	return nil
}

// within reports whether files.only lets the write pass. A mode with commands must be able to commit.
func (j *judge) within(only list[glob.Glob], a *action.Action, t target) bool {
	if j.m.Acts && paths.Within(j.protected().Repository.Common, t.path) {
		return true
	}
	folder := a.Type == action.Directory
	return only.first(func(g glob.Glob) bool { return g.Covers(t.path) || (folder && g.Leads(t.path, true)) }) != nil
}
