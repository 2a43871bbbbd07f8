package test

import (
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/supervise/supervise/internal/testing/model"
	"github.com/supervise/supervise/internal/testing/rig"
)

func TestAgentsWorkInTheirTerminalUI(t *testing.T) {
	eachAgent(t, rig.HookedAgents(), func(t *testing.T, w *rig.World, agent rig.Agent) {
		w.Write("~/.claude/settings.json", `{"statusLine":{"type":"command","command":"echo my own line"}}`)
		w.Model.Play(model.Say("Only words."), model.Write("a.txt", "a\n"), model.Say("Written."))
		s := sitAt(t, w, agent)
		s.Submit("add a file called a.txt")
		s.WaitFor("Only words.")
		s.WaitFor("supervise:") // the suggestion of another mode

		s.askForMode("guarded")
		s.answer("y", "switch to guarded?")
		s.WaitFor("the mode is now guarded")
		if agent == rig.Claude {
			s.WaitFor("supervise: guarded · Ctrl-] · my own line")
		}
		s.Submit("now go ahead")
		s.WaitFor("Written.")
		s.askForMode("discuss") // narrowing needs no card
		s.WaitFor("the mode is now discuss")

		contains(t, s.leave().Stdout, "1 file changed")
		s.wantFiles(map[string]bool{"a.txt": true})
		noFindings(t, w)
		if w.Model.Saw("/guarded") || w.Model.Saw("mode discuss") || len(w.Model.Requests(model.Lead)) != 3 {
			t.Error("a request for a mode reached the model")
		}
		contains(t, w.Sh("cat ~/.c*/history.jsonl"), "now go ahead")
	})
}

func TestApprovalsOnTheRenderedScreen(t *testing.T) {
	eachAgent(t, rig.HookedAgents(), func(t *testing.T, w *rig.World, agent rig.Agent) {
		w.Write("~/bin/pnpm", "#!/bin/sh\ntouch \"added-$2\"\n")
		w.Write("~/.bash_profile", "PATH="+w.Path("~/bin")+":"+w.Getenv("PATH")+"\n")
		w.Setenv("PATH", w.Path("~/bin")+":"+w.Getenv("PATH"))
		w.Write("y", "kept\n")
		w.Model.Play(
			model.Shell("touch once"), model.Shell("pnpm add a"), model.Shell("pnpm add b"), model.Shell("pnpm add x && rm y").As("denied"),
			model.Shell(`node -e 'fs.writeFileSync("by-node", "")'`), model.Say("First part done."),
			model.Write("asked.txt", "new line\n"), model.Say("Second part done."),
			model.Write("switched.txt", "x\n"), model.Say("Third part done."),
		)
		s := sitAt(t, w, agent)
		s.choose("t", "working")
		s.Submit("begin the work")
		s.answer("y", "run this command?", "touch once", "allow once")
		s.answer("a", "pnpm add a", "always allow pnpm add *")
		s.Resize(100, 30)
		s.answer("n", "run this command?", "pnpm add x && rm y", "allow once")
		s.WaitFor("run this command?")
		s.WaitFor("this one time")
		lacks(t, s.Screen(), "always")
		s.answer("y", "by-node", "allow once")
		s.WaitFor("First part done.")
		s.WaitFor("begin the work") // the agent's screen is whole again
		s.wantFiles(map[string]bool{"once": true, "added-a": true, "added-b": true, "added-x": false, "y": true, "by-node": true})
		contains(t, w.Model.Result("denied").Text, "supervise:")

		w.Supervise("approval", "confirm").Expect(0)
		s.Submit("next part please")
		s.answer("y", "make this change?", "+new line", "allow once")
		s.WaitFor("Second part done.")

		s.choose("t", "discuss")
		s.Submit("last part please")
		s.answer("w", "blocked in discuss", "switch to working")
		s.WaitFor("Third part done.")
		s.wantFiles(map[string]bool{"asked.txt": true, "switched.txt": true})
		w.Supervise("approval", "auto-edit").Expect(0)
		s.Submit("anything else?")
		s.WaitFor("Done.")
		s.leave()

		approvals := 0
		for _, e := range w.Report().Events {
			if e.Kind == "approval" && strings.HasPrefix(e.Reason, "allowed") {
				approvals++
			}
		}
		if approvals != 5 {
			t.Errorf("%d approvals, want one for each of 5 actions", approvals)
		}
		level := regexp.MustCompile(`(?i)auto-edit|approval:? (level|is )?\W*(confirm|workspace|full)|supervise approval|approval level`)
		for _, r := range w.Model.Requests() {
			if found := level.Find(r.Body); found != nil {
				t.Fatalf("a request to the model says %q", found)
			}
		}
	})
}

func TestApprovingAPlan(t *testing.T) {
	eachAgent(t, rig.HookedAgents(), func(t *testing.T, w *rig.World, agent rig.Agent) {
		// Claude enters its own plan mode, which names the file. Codex is told the folder.
		steps, start := []model.Step{}, "plan"
		place := regexp.MustCompile(`Markdown file in (/[^ "\\]+)\.`)
		if agent == rig.Claude {
			steps, start = append(steps, model.Tool("EnterPlanMode", "{}")), "guarded"
			place = regexp.MustCompile(`(/[^ "]*/plans/[a-z-]+\.md)`)
		}
		w.Model.Play(append(steps, model.Do(func() {
			found := place.FindSubmatch(lastRequest(w).Body)
			if found == nil {
				return
			}
			file, present := string(found[1]), model.Tool("ExitPlanMode", "{}")
			if agent != rig.Claude {
				file, present = file+"/plan.md", model.Say("That is the plan.")
			}
			w.Model.Play(model.Write(file, "1. Paint the shed\n"), present, model.Write("Cargo.lock", "x\n"), model.Say("Carried out."))
		}))...)
		s := sitAt(t, w, agent, "-m", start)
		s.Submit("think about the shed")
		s.WaitFor("approve this plan?")
		s.inMode("plan")
		if status := w.Sh("git status --porcelain"); status != "" {
			t.Errorf("before the approval:\n%s", status)
		}
		s.answer("y", "Paint the shed", "keep planning")
		s.WaitFor("Carried out.") // no second dialog stood in the way
		s.inMode("working")
		s.wantFiles(map[string]bool{"Cargo.lock": true})
		s.leave()
		noFindings(t, w)
	})
}

func TestNarrowingNamesBothSubagents(t *testing.T) {
	eachAgent(t, rig.HookedAgents(), func(t *testing.T, w *rig.World, agent rig.Agent) {
		narrowed := make(chan struct{})
		helper := func(name string) []model.Step {
			return []model.Step{
				model.Write(name+"-before", "x\n"), model.Wait(narrowed), model.Write(name+"-after", "x\n").As(name), model.Say("Report of " + name),
			}
		}
		steps := []model.Step{model.Spawn(helper("one"), helper("two")), model.Join()}
		if agent == rig.Codex {
			steps = append(steps, model.Tool("collaboration.wait_agent", `{"timeout_ms":10000}`), model.Tool("collaboration.list_agents", `{}`))
		}
		w.Model.Play(append(steps, model.Say("Lead goes on."))...)
		s := sitAt(t, w, agent, "-m", "working")
		s.Submit("split the work")
		w.Eventually("both subagents", func() bool { return w.Exists("one-before") && w.Exists("two-before") })
		s.Type(rig.Hotkey)
		s.answer("4", "toggle to") // guarded, which would allow their next write
		s.WaitFor("contained subagents")
		var names []string
		for _, e := range w.Report().Events {
			if e.Kind == "contained" {
				names = append(names, e.Target)
				s.WaitFor(e.Target)
			}
		}
		if len(names) != 2 || names[0] == names[1] {
			t.Errorf("contained: %q", names)
		}
		close(narrowed)
		w.Eventually("both reports to reach the lead", func() bool {
			r := lastRequest(w)
			return r.Contains("Report of one") && r.Contains("Report of two")
		})
		contains(t, w.Model.Result("one").Text, "narrowed")
		s.wantFiles(map[string]bool{"one-after": false, "two-after": false})
	})
}

// The person allows the command, so only the agent's own failing closed keeps it from running.
func TestAStalledOrDeadHookIsNoConsent(t *testing.T) {
	eachAgent(t, rig.HookedAgents(), func(t *testing.T, w *rig.World, agent rig.Agent) {
		w.Model.Play(model.Shell("touch stalled"), model.Shell("touch answered"), model.Say("Went on."))
		s := sitAt(t, w, agent, "-m", "working")
		s.Submit("run both of them")
		s.WaitFor("run this command?")
		hook := processBelow(w, s.PID, " hook @supervise")
		if err := syscall.Kill(hook, syscall.SIGSTOP); err != nil {
			t.Fatal(err)
		}
		s.answer("y", "touch stalled", "allow once")
		s.wantFiles(map[string]bool{"stalled": false})
		if err := syscall.Kill(hook, syscall.SIGKILL); err != nil {
			t.Fatal(err)
		}
		s.answer("y", "touch answered", "allow once")
		s.WaitFor("Went on.")
		s.wantFiles(map[string]bool{"stalled": false, "answered": true})
	})
}
