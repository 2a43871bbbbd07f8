// Package box opens a sandbox for a test.
package box

import (
	"errors"
	"os"
	"testing"

	"github.com/supervise/supervise/internal/testing/rig"
	"github.com/supervise/supervise/sandbox"
)

// Open gives a sandbox that is closed with the test, and a spec that lacks only a command and a gate.
// Temp is made. All output goes to the file "out" in the world's root.
func Open(t *testing.T, w *rig.World, backend sandbox.Backend, temp string) (*sandbox.Sandbox, sandbox.Spec) {
	t.Helper()
	w.Sh("mkdir -p " + temp)
	out, err := os.Create(w.Root + "/out")
	if err != nil {
		t.Fatal(err)
	}
	s, err := sandbox.Open(sandbox.Options{Backend: backend})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := errors.Join(s.Close(), out.Close()); err != nil {
			t.Error(err)
		}
	})
	return s, sandbox.Spec{Env: w.Env, Dir: w.Dir, Workspace: w.Dir, Home: w.Home, Temp: w.Path(temp), Stdout: out, Stderr: out}
}
