package profiles_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/supervise/supervise/profiles"
	"github.com/supervise/supervise/profiles/action"
)

// randomAction mixes the table's actions with other paths, operations and lines.
func (s *site) randomAction(r *rand.Rand) action.Action {
	rows := s.rows()
	a := pick(r, rows...).action
	switch {
	case a.Kind == action.Write && r.IntN(2) == 0:
		a.Path = s.path(pick(r, "", "~/", "~/shared/", ".git/", "db/", "docs/", "__pycache__/") + pick(r, "a.md", "go.sum", ".env", ".envrc", "hooks", "index.lock"))
		a.Op = pick(r, action.Create, action.Overwrite, action.Modify, action.Metadata, action.Remove, action.MoveFrom, action.MoveTo, action.LinkFrom)
		a.Type, a.Exists = pick(r, action.Regular, action.Directory, action.Symlink), a.Op != action.Create
	case a.Kind == action.Command && r.IntN(2) == 0:
		a.Line += pick(r, " && ", " | ", "; ") + pick(r, "ls", "pnpm add x", "rm -rf ~", "go test .", "cat > f", "'")
	}
	return a
}

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

// position is a place on the three controls, each counted from its strictest value.
type position struct{ mode, level, trust int }

// tightened moves one of the controls towards its strictest value, or leaves it.
func (p position) tightened(r *rand.Rand) position {
	control := pick(r, &p.mode, &p.level, &p.trust)
	*control = r.IntN(*control + 1)
	return p
}

func TestTighteningOneControlNeverAllowsMore(t *testing.T) {
	r, s := rand.New(rand.NewPCG(1, 2)), newSite(t)
	s.write(userConfig, listedRules)
	s.write(profiles.ProfileName, "files = { protect = ['*.md'], writable = ['~'] }\ncommands.allow = ['make']\nnetwork.allow = ['example.org']")
	var policies [2][]*profiles.Policy
	for _, trust := range trusts {
		s.Trust = trust
		policies[0], policies[1] = append(policies[0], s.load().With(s.agent(false))), append(policies[1], s.load().With(s.agent(true)))
	}
	rank := func(d action.Decision) int {
		return slices.Index([]action.Verdict{action.Ask, action.Allow}, d.Verdict)
	}
	defaultLevel := slices.Index(profiles.Approvals(), profiles.Workspace)
	var tighter int
	for range 50_000 {
		byTrust, a := pick(r, policies[:]...), s.randomAction(r)
		base := profiles.Situation{Approved: r.IntN(4) == 0, Grants: pick(r, profiles.Grants{}, profiles.Grants{Commands: []string{"pnpm add *"}, Tools: []string{"mail/send"}})}
		at := func(p position) action.Decision {
			base.Mode, base.Approval = ladder[p.mode], profiles.Approvals()[p.level]
			return byTrust[p.trust].Decide(a, base)
		}
		wide := position{r.IntN(len(ladder)), r.IntN(len(profiles.Approvals())), r.IntN(len(trusts))}
		narrow := wide.tightened(r)
		before, after := at(wide), at(narrow)
		guardedHasNoShell := ladder[wide.mode] == profiles.Guarded && ladder[narrow.mode] == profiles.Review && after.Class == action.Inspect
		// What Autopilot refuses is what the default level would ask about.
		autopilotNeverAsks := ladder[wide.mode] == profiles.Autopilot && narrow.mode != wide.mode && at(position{narrow.mode, defaultLevel, narrow.trust}).Verdict == action.Ask
		if rank(after) > rank(before) && !guardedHasNoShell && !autopilotNeverAsks {
			t.Fatalf("%+v\nat %v: %+v\nat %v: %+v", a, wide, before, narrow, after)
		}
		if rank(after) < rank(before) {
			tighter++
		}
	}
	if tighter < 1000 {
		t.Errorf("only %d cases were decided differently", tighter)
	}
}
