package test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/supervise/supervise/internal/testing/churn"
	"github.com/supervise/supervise/internal/testing/model"
	"github.com/supervise/supervise/internal/testing/rig"
)

// freely is supervise's arguments for a script that may change the whole workspace.
func freely(script string) []string {
	return []string{"-m", "working", "--approval", "full", "--", "sh", "-c", script}
}

func expectTree(t *testing.T, dir string, want map[string]churn.Entry) {
	t.Helper()
	if diff := cmp.Diff(want, churn.Snapshot(t, dir)); diff != "" {
		t.Fatalf("the tree differs (-want +got):\n%s", diff)
	}
}

// randomTree fills a new folder, and returns it with a script of n random changes to it.
func randomTree(w *rig.World, seed uint64, n int) (dir, script string) {
	r, dir := rand.New(rand.NewPCG(seed, 0)), "tree"+strconv.FormatUint(seed, 10)
	w.Sh("mkdir " + dir + "; cd " + dir + "\n" + churn.Script(churn.Start(r)))
	return w.Path(dir), "cd " + dir + "\n" + churn.Script(churn.Ops(r, n))
}

func TestUndoRestoresRandomChanges(t *testing.T) {
	rig.AlsoAsUser(t)
	w, changed := rig.New(t), 0
	for seed := range uint64(8) {
		dir, script := randomTree(w, seed, 50)
		before := churn.Snapshot(t, dir)
		w.Supervise(freely(script)...).Expect(0)
		changed += w.Report().Summary.ChangedFiles
		t.Logf("seed %d:\n%s", seed, w.Supervise("undo", "--yes").Expect(0).Stdout)
		expectTree(t, dir, before)
	}
	if changed < 25 {
		t.Errorf("only %d files changed, so little was tested", changed)
	}
}

func TestUndoOfAnAgentsWork(t *testing.T) {
	eachAgent(t, rig.HookedAgents(), func(t *testing.T, w *rig.World, agent rig.Agent) {
		w.Sh("echo staged >> README.md; git add README.md; echo unstaged >> README.md; mkdir notes; echo mine > notes/untracked")
		before := churn.Snapshot(t, w.Dir)
		w.Model.Play(model.Edit("README.md", "unstaged", "rewritten"), model.Write("src/new.go", "package src\n"), model.Shell("mv notes old"), model.Say("done"))
		w.Supervise(agent.Headless("go", "-m", "working", "--approval", "full")...).Expect(0)
		contains(t, w.Supervise("diff").Expect(0).Stdout, "-unstaged\n+rewritten\n", "+++ b/src/new.go", "--- a/notes/untracked")
		if files := w.Report().Summary.ChangedFiles; files != 4 {
			t.Errorf("%d files changed, want 4", files)
		}
		w.Supervise("undo", "--yes").Expect(0)
		expectTree(t, w.Dir, before)
	})
}

func TestUndoLeavesGitAlone(t *testing.T) {
	for name, layout := range map[string]struct{ setup, repository, workspace string }{
		"plain":                        {"", ".git", "."},
		"a worktree":                   {"git worktree add -q ../linked", ".git", "../linked"},
		"a bare repository's worktree": {"git clone -q --bare . ../bare; git -C ../bare worktree add -q ../linked", "../bare", "../linked"},
	} {
		t.Run(name, func(t *testing.T) {
			w := rig.New(t)
			w.Sh(layout.setup)
			repository := w.Path(layout.repository)
			w.Dir = w.Path(layout.workspace)
			contains(t, w.Supervise(freely("echo new > README.md; git commit -qam Second; git gc -q")...).Expect(0).Stderr, "1 file changed")
			committed := churn.Snapshot(t, repository)
			w.Supervise("undo", "--yes").Expect(0)
			expectTree(t, repository, committed)
			contains(t, w.Read("README.md"), "# project")
		})
	}
}

func TestUndoAsks(t *testing.T) {
	w := rig.New(t)
	w.Supervise(freely("echo new > a")...).Expect(0)
	refused := w.Supervise("undo").Expect(125)
	contains(t, refused.Stdout+refused.Stderr, "remove   a", "--yes")
	for _, answer := range []string{"n", "y"} {
		term := w.Terminal("supervise", "undo")
		term.WaitFor("Go ahead?")
		term.Submit(answer)
		term.Wait()
		if w.Exists("a") != (answer == "n") {
			t.Errorf("after %q:\n%s", answer, term.Screen())
		}
	}
}

func TestAKilledUndoCanRunAgain(t *testing.T) {
	w := rig.New(t)
	for i := range 150 {
		w.Write(fmt.Sprintf("d/%d/f", i), strconv.Itoa(i))
	}
	before := churn.Snapshot(t, w.Dir)
	w.Write("~/.config/supervise/config.toml", "[files]\nbudget = 1000\n")
	w.Supervise(freely("mv d moved")...).Expect(0)
	for _, reached := range []string{"d", "d/120", "d/50"} {
		undo := w.Start("supervise", "undo", "--yes")
		for undo.Running() && !w.Exists(reached) {
			continue
		}
		if p, err := os.FindProcess(undo.PID); err == nil && undo.Running() {
			_ = p.Signal(syscall.SIGKILL) // it may just have finished
		}
		undo.Wait()
	}
	w.Supervise("undo", "--yes").Expect(0)
	expectTree(t, w.Dir, before)
	w.Supervise("verify").Expect(0)
}

func TestAnEditorMeanwhileIsNotBlamed(t *testing.T) {
	w := rig.New(t)
	session := w.Start("supervise", "-m", "guarded", "--", "sh", "-c", "echo by the agent > a; echo ready; read x")
	session.WaitFor("ready\n")
	w.Eventually("the session to note what it made of a", func() bool {
		return w.Run("grep", "-rq", "by the agent$", w.Path("~/.local/state/supervise/sessions"), "--include=saved.pack").Code == 0
	})
	w.Sh("echo by the user | tee -a a README.md package-lock.json")
	fmt.Fprintln(session.Stdin)
	contains(t, session.Wait().Expect(0).Stderr, "1 file changed, 0 blocked, 0 breaches")
	lacks(t, w.Supervise("diff").Expect(0).Stdout, "by the user")
	contains(t, w.Supervise("undo", "--yes").Expect(0).Stdout, "skip     a")
	for _, name := range []string{"a", "README.md", "package-lock.json"} {
		contains(t, w.Read(name), "by the user")
	}
}
