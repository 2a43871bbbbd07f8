package test

import (
	"testing"

	"github.com/supervise/supervise/internal/testing/daemon"
	"github.com/supervise/supervise/internal/testing/rig"
	"github.com/supervise/supervise/sandbox"
)

var _ = need(rig.NeedContainerd)

func backends() []sandbox.Backend {
	return []sandbox.Backend{sandbox.Namespace, sandbox.Landlock, sandbox.Containerd}
}

// eachBackend runs test in parallel on each back end, in a world where plain
// `supervise` uses that one. A container holds a shell, the common file tools, git, socat and curl.
func eachBackend(t *testing.T, test func(*testing.T, *rig.World, sandbox.Backend)) {
	t.Helper()
	for _, backend := range backends() {
		t.Run(string(backend), func(t *testing.T) {
			t.Parallel()
			w := rig.New(t)
			useBackend(t, w, backend, daemon.Tools)
			test(t, w, backend)
		})
	}
}

// hostBackends are those that need no daemon, as --backend names them.
func hostBackends() []string { return []string{"namespace", "landlock"} }

// onHostBackends makes the test a parallel one, and runs it on each of hostBackends.
func onHostBackends(t *testing.T, test func(t *testing.T, w *rig.World, backend string)) {
	t.Parallel()
	for _, backend := range hostBackends() {
		t.Run(backend, func(t *testing.T) {
			t.Parallel()
			test(t, rig.New(t), backend)
		})
	}
}

// useBackend makes the world's sessions use a back end. Only containerd uses the image.
func useBackend(t *testing.T, w *rig.World, backend sandbox.Backend, image string) {
	t.Helper()
	w.Setenv("SUPERVISE_BACKEND", string(backend))
	if backend != sandbox.Containerd {
		return
	}
	if !daemon.Running() {
		rig.RequireRoot(t)
		rig.Require(t, "containerd", "ctr", "runc", "socat", "curl")
	}
	daemon.Image(t, w, image)
	w.Setenv("SUPERVISE_IMAGE", image)
}
