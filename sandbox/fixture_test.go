package sandbox_test

import (
	"context"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/supervise/supervise/internal/testing/box"
	"github.com/supervise/supervise/internal/testing/rig"
	"github.com/supervise/supervise/profiles/action"
	"github.com/supervise/supervise/sandbox"
)

func TestMain(m *testing.M) {
	sandbox.Init()
	os.Exit(rig.Main(m))
}

// nameGate allows everything but what is called "refused".
type nameGate struct {
	mu   sync.Mutex
	seen []action.Action
}

func (g *nameGate) Permits(a action.Action) bool { return filepath.Base(a.Path) != "refused" }

func (g *nameGate) Await(context.Context, ...action.Action) action.Decision { return action.Decision{} }

func (g *nameGate) Admit(actions ...action.Action) action.Decision {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.seen = append(g.seen, actions...)
	for _, a := range actions {
		if !g.Permits(a) {
			return action.Decision{Verdict: action.Deny, Reason: "it has the wrong name"}
		}
	}
	return action.Decision{Verdict: action.Allow}
}

// fixture is an open sandbox, with a spec that a test may change before it starts.
type fixture struct {
	*rig.World
	t    *testing.T
	box  *sandbox.Sandbox
	spec sandbox.Spec
	gate *nameGate
}

func onHostBackends(t *testing.T, test func(*testing.T, *fixture)) {
	t.Helper()
	rig.AlsoAsUser(t)
	for _, backend := range []sandbox.Backend{sandbox.Namespace, sandbox.Landlock} {
		t.Run(string(backend), func(t *testing.T) { test(t, open(t, backend)) })
	}
}

func open(t *testing.T, backend sandbox.Backend) *fixture {
	t.Helper()
	f := &fixture{World: rig.New(t), t: t, gate: &nameGate{}}
	f.box, f.spec = box.Open(t, f.World, backend, "~/state/tmp")
	f.spec.Gate = f.gate
	f.spec.Hidden = []string{f.Path("~/state"), f.Path("~/.ssh"), f.Path("~/.config/cloud/key")}
	return f
}

func (f *fixture) start(script string) {
	f.t.Helper()
	f.spec.Argv = []string{"sh", "-c", script}
	if err := f.box.Start(f.spec); err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) output() string { return f.Read(f.Root + "/out") }

func (f *fixture) expect(want sandbox.Exit, output string) {
	f.t.Helper()
	if got, err := f.box.Wait(); err != nil || got != want || f.output() != output {
		f.t.Fatalf("got %+v, %v and output\n%s\nwant %+v and\n%s", got, err, f.output(), want, output)
	}
}
