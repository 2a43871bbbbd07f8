package test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/supervise/supervise/internal/testing/rig"
)

var _ = conforms("one process is refused, allowed and refused again as the mode moves", func(t *testing.T, h *host) {
	p := startPuppet(h.World)
	for i, step := range []struct {
		mode             string
		source, lockfile bool
	}{{"discuss", false, false}, {"working", true, true}, {"guarded", true, false}, {"discuss", false, false}, {"working", true, true}, {"review", false, false}} {
		h.Supervise("mode", step.mode, "--reason", fmt.Sprint("step ", i)).Expect(0)
		for name, want := range map[string]bool{"main.go": step.source, "go.sum": step.lockfile} {
			mark := fmt.Sprint("mark", i)
			if got := p.try("echo " + mark + " >> " + name); got != want || strings.Contains(h.Read(name), mark) != want {
				t.Errorf("in %s, a write to %s gave %v and left %q; want %v", step.mode, name, got, h.Read(name), want)
			}
		}
	}
	contains(t, p.end().Expect(0).Stderr, "working · ", "guarded · ")
	contains(t, h.Supervise("report").Stdout, "step 1", "step 2", "step 3")
})

func TestApprovalAndTrustApplyAtOnce(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	w.Write("~/elsewhere/keep", "")
	p := startPuppet(w, "-m", "working")
	for i, step := range []struct {
		command           []string
		inside, elsewhere bool
	}{
		{[]string{"approval", "auto-edit"}, true, false},
		{[]string{"trust", "trusted"}, true, true},
		{[]string{"approval", "workspace"}, true, false},
		{[]string{"trust", "untrusted"}, false, false},
	} {
		w.Supervise(step.command...).Expect(0)
		for name, want := range map[string]bool{fmt.Sprint("a", i): step.inside, fmt.Sprint("~/elsewhere/a", i): step.elsewhere} {
			if p.try("echo > " + name); w.Exists(name) != want {
				t.Errorf("after %v, %s exists: %v", step.command, name, !want)
			}
		}
	}
	contains(t, w.Supervise("approval").Expect(0).Stdout, "* workspace", "  full")
}

func TestSeveralSessionsMustBeToldApart(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	contains(t, w.Supervise("mode", "working").Expect(125).Stderr, "no session is running")
	first, second := startPuppet(w), startPuppet(w)
	var listed []struct {
		ID, Mode string
		Running  bool
	}
	if err := json.Unmarshal([]byte(w.Supervise("sessions", "--json").Expect(0).Stdout), &listed); err != nil || len(listed) != 2 {
		t.Fatalf("sessions gave %v, %v", listed, err)
	}
	contains(t, w.Supervise("mode", "working").Expect(125).Stderr, listed[0].ID, listed[1].ID, "--session")

	w.Supervise("mode", "working", "--session", listed[0].ID[:6]).Expect(0)
	if first.try("echo > first") || !second.try("echo > second") || w.Exists("first") || !w.Exists("second") {
		t.Error("the switch did not reach the newest session alone")
	}
	second.Signal(syscall.SIGKILL)
	second.Wait()
	contains(t, w.Supervise("mode").Expect(0).Stdout, "* discuss", "  autopilot")
}

func TestAModeThatCannotBeEnteredChangesNothing(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	p := startPuppet(w)
	contains(t, w.Supervise("mode", "workng").Expect(125).Stderr, `"working"`)
	contains(t, w.Supervise("mode", "autopilot").Expect(125).Stderr, "30 turns, $5 and 20 changed files", "--yes")
	if p.try("echo > early"); w.Exists("early") {
		t.Fatal("the mode moved")
	}
	w.Supervise("approval", "full").Expect(0)
	w.Supervise("mode", "goal", "--yes").Expect(0)
	if p.try("echo > late"); !w.Exists("late") {
		t.Error("autopilot did not start")
	}
	w.Supervise("mode", "working").Expect(0)
	contains(t, w.Supervise("approval").Stdout, "* workspace")
}

func TestAnUnattendedTierCapsALiveSwitch(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	p := startPuppet(w, "--unattended", "read-only")
	contains(t, w.Supervise("mode", "working").Expect(125).Stderr, "--unattended read-only")
	contains(t, w.Supervise("approval", "full").Expect(125).Stderr, "--unattended read-only")
	if p.try("echo > a"); w.Exists("a") {
		t.Error("the tier was passed")
	}
	w.Supervise("mode", "discuss").Expect(0)
}

func TestResumeAndLastCarryTheControlsOn(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	p := startPuppet(w)
	w.Supervise("mode", "guarded").Expect(0)
	w.Supervise("audience", "work").Expect(0)
	p.end().Expect(0)
	earlier := w.Report().Session.ID

	p = startPuppet(w, "--resume", earlier)
	contains(t, w.Supervise("mode").Stdout, "* guarded")
	contains(t, w.Supervise("audience").Stdout, "* work")
	p.end()
	starts := func(want string, flags ...string) {
		t.Helper()
		w.Supervise(append(flags, "--", "true")...).Expect(0)
		if got := w.Report().Session.Mode; got != want {
			t.Errorf("with %v the session started in %s, want %s", flags, got, want)
		}
	}
	starts("review", "--resume", earlier, "-m", "review")
	starts("discuss")

	w.Write("~/.config/supervise/config.toml", "version = 1\nmode = \"last\"\n")
	p = startPuppet(w)
	w.Supervise("mode", "working").Expect(0)
	p.end()
	starts("working")
}

func TestASessionLeavesNoFolderAndClearsAKilledOne(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	killed := startPuppet(w)
	killed.try(`mkdir -p "$TMPDIR/a/b" && chmod 500 "$TMPDIR/a"`)
	killed.Signal(syscall.SIGKILL)
	killed.Wait()
	left := w.Path("~/.local/state/supervise/run/" + w.Report().Session.ID)
	if err := os.Chtimes(left, time.Time{}, time.Now().Add(-time.Hour)); err != nil {
		t.Fatal(err)
	}
	p := startPuppet(w)
	w.Eventually("the killed session's folder to go", func() bool { return !w.Exists(left) })
	p.end()
	if entries, _ := os.ReadDir(w.Path("~/.local/state/supervise/run")); len(entries) > 0 {
		t.Errorf("left behind: %v", entries)
	}
}
