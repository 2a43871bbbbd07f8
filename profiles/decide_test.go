package profiles_test

import (
	"strings"
	"testing"

	"github.com/supervise/supervise/profiles"
	"github.com/supervise/supervise/profiles/action"
)

var (
	ladder = []profiles.Mode{profiles.Discuss, profiles.Plan, profiles.Review, profiles.Guarded, profiles.Working, profiles.Autopilot}
	trusts = []profiles.Trust{profiles.Untrusted, profiles.Restricted, profiles.Trusted}
)

// Each row has a group for each mode of the ladder, and in it a mark for each approval level,
// strictest first: + allows, ? asks and - denies.
const (
	never       = "---- ---- ---- ---- ---- ----"
	always      = "++++ ++++ ++++ ++++ ++++ ++++"
	fromPlan    = "---- ++++ ++++ ++++ ++++ ++++"
	edits       = "---- ---- ---- ?+++ ?+++ ++++"
	dependency  = "---- ---- ---- ---- ?+++ ++++"
	elsewhere   = "---- ---- ---- ??++ ??++ ----"
	inspection  = "---- ---- ++++ ---- ++++ ++++"
	listed      = "---- ---- ---- ---- ++++ ++++"
	unlisted    = "---- ---- ---- ---- ???+ ----"
	oneByOne    = "---- ---- ---- ---- ???? ----"
	anyCommand  = "---- ---- ---- ---- ???+ ++++"
	listedRules = `
		files = { protect = ["db/**"], writable = ["~/shared"] }
		commands = { allow = ["go test *"], deny = ["terraform apply *"], inspect = ["lint *"] }
		network = { allow = ["*.example.com"], deny = ["bad.example.com"] }
		mcp = { read = ["tracker/search"], allow = ["tracker/*"], deny = ["tracker/drop"] }`
)

func (s *site) agent(readsByShell bool) profiles.Agent {
	return profiles.Agent{ReadsByShell: readsByShell, PlanDir: s.path("~/plans"), Scratch: []string{s.path("~/temp")}, LoginHosts: []string{"login.example.net"}}
}

type row struct {
	action                         action.Action
	untrusted, restricted, trusted string
}

func (s *site) rows() []row {
	return []row{
		{s.read("main.go"), always, always, always},
		{s.read("~/.ssh/id_ed25519"), never, never, never},
		{s.read("~/.local/state/supervise/trust"), never, never, never},

		{s.create("~/temp/scratch"), always, always, always},
		{s.create("~/plans/plan.md"), fromPlan, fromPlan, fromPlan},
		{s.create("main.go"), never, edits, edits},
		{s.create("~/shared/lib.go"), never, edits, edits},
		{s.create("web/package.json"), never, dependency, dependency},
		{s.create("a/b/Cargo.lock"), never, dependency, dependency},
		{s.create("a/b/.env.local"), never, dependency, dependency},
		{s.create("~/notes.txt"), never, never, elsewhere},
		{s.create("db/schema.sql"), never, never, never},
		{s.create(".git/hooks/pre-commit"), never, never, never},
		{s.create(".supervise.toml"), never, never, never},
		{s.create(".claude/settings.json"), never, never, never},
		{s.create("~/.bashrc"), never, never, never},

		{command("git log | head"), inspection, inspection, inspection},
		{command("lint ./..."), inspection, inspection, inspection},
		{command("go test ./..."), never, listed, listed},
		{command("go test ./... && make"), never, anyCommand, anyCommand},
		{command("export A=1; go test ./..."), never, listed, listed},
		{command("export A=1; ls"), never, anyCommand, anyCommand},
		{command("terraform apply -auto-approve"), never, never, never},
		{command("git push --force"), never, never, never},
		{action.Action{Kind: action.Program, Layer: action.Sandbox, Argv: []string{"make"}}, never, anyCommand, anyCommand},

		{connect("login.example.net"), always, always, always},
		{connect("api.example.com"), never, listed, listed},
		{connect("bad.example.com"), never, never, never},
		{connect("example.org"), never, oneByOne, unlisted},
		{action.Action{Kind: action.Connect, Layer: action.Sandbox, Path: "/run/docker.sock"}, never, never, never},

		{tool(action.Harmless, "TodoWrite"), always, always, always},
		{tool(action.Subagent, "Agent"), always, always, always},
		{tool(action.MCP, "tracker/search"), always, always, always},
		{tool(action.MCP, "tracker/close"), never, listed, listed},
		{tool(action.MCP, "tracker/drop"), never, never, never},
		{tool(action.MCP, "mail/send"), never, unlisted, unlisted},
		{tool(action.Plugin, "Memory"), never, unlisted, unlisted},
		{tool(action.Web, "WebSearch"), never, unlisted, unlisted},

		{action.Action{}, never, never, never},
	}
}

func TestEveryControlAndKindOfAction(t *testing.T) {
	s := newSite(t)
	s.write(userConfig, listedRules)
	marks := map[action.Verdict]string{action.Allow: "+", action.Ask: "?", action.Deny: "-"}
	for i, trust := range trusts {
		s.Trust = trust
		p := s.load().With(s.agent(false))
		for _, r := range s.rows() {
			var groups []string
			for _, mode := range ladder {
				group := ""
				for _, level := range profiles.Approvals() {
					d := p.Decide(r.action, profiles.Situation{Controls: profiles.Controls{Mode: mode, Approval: level}})
					group += marks[d.Verdict]
					if !d.Allowed() && r.action.Kind != "" && (d.Rule == "" || d.Reason == "" || d.Source == "" || d.Remedy == "") {
						t.Errorf("a refusal lacks its rule, source or remedy: %+v", d)
					}
					if strings.Contains(d.Reason, "approval "+string(level)) {
						t.Errorf("a reason, which the model reads, names the level: %s", d.Reason)
					}
				}
				groups = append(groups, group)
			}
			if got, want := strings.Join(groups, " "), []string{r.untrusted, r.restricted, r.trusted}[i]; got != want {
				t.Errorf("%s %s, %s:\n got %s\nwant %s", r.action.Kind, r.action.Target(), trust, got, want)
			}
		}
	}
}

func TestAnAgentThatReadsByShellKeepsInspection(t *testing.T) {
	s := newSite(t)
	p := s.load().With(s.agent(true))
	for _, mode := range ladder[:4] {
		expect(t, p, mode, command("cat main.go"), action.Allow)
		expect(t, p, mode, command("make"), action.Deny)
	}
}

func TestHooksAreFoundBehindAllThatGitReads(t *testing.T) {
	for _, above := range []string{"", "[url \"\"]\n", "[url.]\n", "[.a]\n", "# \x00\n"} {
		s := newSite(t)
		s.write(".git/config", above+"[core]\n\thooksPath = ci/hooks\n")
		p := s.load()
		expect(t, p, profiles.Working, s.create("ci/hooks/pre-commit"), action.Deny)
		expect(t, p, profiles.Working, s.create("ci/build"), action.Allow)
	}
}

func TestAFaultInJudgingDenies(t *testing.T) {
	s := newSite(t)
	p, a := s.load(), s.create(".git/config")
	a.Content = func() (action.Content, error) { return action.Content{}, nil }
	expect(t, p, profiles.Working, a, action.Allow)
	a.Content = func() (action.Content, error) { panic("out of order") }
	contains(t, expect(t, p, profiles.Working, a, action.Deny).Reason, "out of order")
}

// With nothing listed, only inspection runs unasked.
func FuzzDecide(f *testing.F) {
	for _, line := range []string{"ls | wc -l", "export A=1", "A=1 make", "env -i sh -c 'cat a; pnpm add b'", "find . -exec rm {} +"} {
		f.Add(line)
	}
	p := newSite(f).load()
	f.Fuzz(func(t *testing.T, line string) {
		if d := decide(p, profiles.Working, command(line)); d.Rule == "fault" || d.Allowed() != (d.Class == action.Inspect) {
			t.Errorf("%+v", d)
		}
	})
}

func TestUnattendedTiersDecideByPathAndNeverAsk(t *testing.T) {
	s := newSite(t)
	s.Trust = profiles.Trusted
	s.write(profiles.ProfileName, `files.writable = ["~/shared"]`)
	actions := []action.Action{command("ls"), s.create("main.go"), s.create("~/shared/a"), command("make"), tool(action.MCP, "mail/send")}
	for tier, allowed := range map[profiles.Tier]int{profiles.ReadOnly: 1, profiles.WorkspaceWrite: 2, profiles.FullTier: 5} {
		s.Unattended = tier
		p := s.load()
		for i, a := range actions {
			// The tier is a cap on the widest controls.
			d := p.Decide(a, profiles.Situation{Controls: profiles.Controls{Mode: profiles.Working, Approval: profiles.Full}})
			if d.Verdict == action.Ask || d.Allowed() != (i < allowed) {
				t.Errorf("%s, %s: %+v", tier, a.Target(), d)
			}
		}
	}
}
