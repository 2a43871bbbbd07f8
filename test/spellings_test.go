package test

import (
	"strings"
	"testing"

	"github.com/supervise/supervise/internal/testing/rig"
	"github.com/supervise/supervise/internal/testing/writes"
)

// Inside the sandbox, this binary is the program that tries the writes.
func init() { writes.Main() }

func guarded(w *rig.World, backend string) writes.Sandbox {
	var report rig.Report
	return writes.Sandbox{
		Dir: w.Dir,
		Run: func(argv ...string) string {
			output := w.Supervise(append([]string{"-m", "guarded", "--backend", backend, "--"}, argv...)...).Expect(0).Stdout
			report = w.Report()
			return output
		},
		Refused: func(path string) bool { return report.Find("blocked", strings.TrimPrefix(path, w.Dir+"/")) != nil },
	}
}

func TestNoSpellingOfAWriteReachesAProtectedFile(t *testing.T) {
	rig.AlsoAsUser(t)
	onHostBackends(t, func(t *testing.T, w *rig.World, backend string) {
		for name, protected := range map[string]bool{"Cargo.lock": true, ".env.local": true, ".envrc": true, "notes.txt": false} {
			guarded(w, backend).CheckSpellings(t, name, protected)
		}
	})
}

func TestSwappingThePathOrALinkReachesNoProtectedFile(t *testing.T) {
	onHostBackends(t, func(t *testing.T, w *rig.World, backend string) {
		guarded(w, backend).CheckRaces(t, "notes.txt", "Cargo.lock", 100_000)
	})
}
