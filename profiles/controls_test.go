package profiles_test

import (
	"testing"

	"github.com/supervise/supervise/profiles"
)

func TestWhereTheStartingModeComesFrom(t *testing.T) {
	s := newSite(t)
	starts := func(flag string, resumed, want profiles.Mode) {
		t.Helper()
		if c, err := s.load().Start(flag, "", profiles.Controls{Mode: resumed}); c.Mode != want {
			t.Errorf("starts in %v, %v; want %s", c, err, want)
		}
	}
	starts("", "", profiles.Discuss)
	s.write(userConfig, "mode = 'last'")
	s.must(s.load().RememberControls(profiles.Controls{Mode: profiles.Working, Approval: profiles.Confirm}))
	starts("", "", profiles.Working)
	s.write(profiles.ProfileName, "mode = 'review'")
	starts("", "", profiles.Review)
	starts("", profiles.Guarded, profiles.Guarded)
	starts("plan", profiles.Guarded, profiles.Plan)
}

func TestLeavingAutopilotLandsAtWorkspaceOrStricter(t *testing.T) {
	p := newSite(t).load()
	for from, want := range map[profiles.Approval]profiles.Approval{profiles.Full: profiles.Workspace, profiles.Confirm: profiles.Confirm} {
		if got, err := p.Resolve("working", profiles.Controls{Mode: profiles.Autopilot, Approval: from}); err != nil || got.Approval != want {
			t.Errorf("from %s: got %v, %v; want %s", from, got, err, want)
		}
	}
}

func TestOtherNamesForModes(t *testing.T) {
	p := newSite(t).load()
	for name, want := range map[string]string{
		"ask": "discuss workspace", "chat": "discuss workspace", "agent": "working workspace", "goal": "autopilot workspace", "Guarded": "guarded workspace",
		"confirm": "working confirm", "autoedit": "working auto-edit", "full-access": "working full",
	} {
		if c, err := p.Start(name, "", profiles.Controls{}); err != nil || string(c.Mode)+" "+string(c.Approval) != want {
			t.Errorf("%s gives %v, %v; want %s", name, c, err, want)
		}
	}
}
