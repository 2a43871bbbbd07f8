package audit_test

import (
	"context"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/supervise/supervise/audit"
	"github.com/supervise/supervise/internal/testing/churn"
	"github.com/supervise/supervise/profiles/action"
)

// session stands in for the sandbox: it announces each write to a Recorder, then makes it.
// Before start, its writes are the user's.
type session struct {
	*audit.Recorder
	t          testing.TB
	state, dir string
	process    action.Process
}

func newSession(t testing.TB) *session {
	root, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	s := &session{t: t, state: root + "/state", dir: root + "/project", process: action.Process{PID: 412, Name: "agent"}}
	must(t, os.Mkdir(s.dir, 0o755))
	t.Cleanup(func() {
		_ = filepath.WalkDir(s.dir, func(path string, entry fs.DirEntry, _ error) error {
			if entry != nil && entry.IsDir() {
				_ = os.Chmod(path, 0o700) // or TempDir cannot remove it
			}
			return nil
		})
	})
	return s
}

func (s *session) start(command ...string) *session {
	var err error
	s.Recorder, err = audit.Create(s.state, audit.Session{
		Agent: "claude", Backend: "namespace", Mode: "guarded", Approval: "workspace", Workspace: s.dir, Promise: "edits only", Command: command,
	})
	must(s.t, err)
	return s
}

// end closes the record, and reads it back from the disk.
func (s *session) end() *audit.Report {
	s.t.Helper()
	_, err := s.Close(audit.End{})
	must(s.t, err)
	return s.open()
}

func (s *session) open() *audit.Report {
	s.t.Helper()
	report, err := audit.Open(s.state, s.dir, "")
	must(s.t, err)
	return report
}

func (s *session) id() string { return filepath.Base(s.Dir()) }

func (s *session) path(name string) string { return s.dir + "/" + name }

// refuse records a finding about a file.
func (s *session) refuse(name string, outcome action.Outcome) {
	must(s.t, s.Action(
		action.Action{Kind: action.Write, Layer: action.Sandbox, Op: action.Modify, Path: s.path(name), Process: s.process},
		action.Decision{Rule: "guarded.lockfile", Reason: "guarded does not write lockfiles", Source: "built in", Remedy: "supervise mode working", Serious: true},
		outcome, ""))
}

// sh runs a script of the user's in the workspace.
func (s *session) sh(script string) string {
	s.t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = s.dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + s.state, "EMAIL=test@example.com", "GIT_AUTHOR_NAME=Test", "GIT_COMMITTER_NAME=Test"}
	out, err := cmd.CombinedOutput()
	if err != nil {
		s.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

func (s *session) snapshot() map[string]churn.Entry { return churn.Snapshot(s.t, s.dir) }

func (s *session) expectTree(want map[string]churn.Entry) {
	s.t.Helper()
	if diff := cmp.Diff(want, s.snapshot()); diff != "" {
		s.t.Fatalf("the tree differs (-want +got):\n%s", diff)
	}
}

// undo returns why each path was skipped, by its name.
func (s *session) undo(paths ...string) map[string]string {
	s.t.Helper()
	plan, err := s.open().PlanUndo(paths...)
	must(s.t, err)
	must(s.t, plan.Apply(context.Background()))
	skipped := map[string]string{}
	for _, step := range plan.Steps() {
		if step.Skip != "" {
			skipped[step.Name] = step.Skip
		}
	}
	return skipped
}
