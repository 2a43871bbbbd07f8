// Package test holds the end-to-end tests: the real binary, the real kernel and
// the real agents, against a scripted model.
package test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/supervise/supervise/internal/testing/rig"
)

// needs are met before the network is gone. A file adds its own with `var _ = need(...)`.
var needs = []rig.Need{rig.NeedAgents, rig.NeedSupervise}

func need(more ...rig.Need) bool { //nolint:unparam // a declaration needs a value
	needs = append(needs, more...)
	return true
}

func TestMain(m *testing.M) { os.Exit(rig.Main(m, needs...)) }

// eachAgent runs test in parallel for the agents, each in a world of its own.
func eachAgent(t *testing.T, agents []rig.Agent, test func(*testing.T, *rig.World, rig.Agent)) {
	t.Helper()
	for _, agent := range agents {
		t.Run(string(agent), func(t *testing.T) {
			t.Parallel()
			test(t, rig.New(t), agent)
		})
	}
}

// contains fails the test for each text that got lacks.
func contains(t *testing.T, got string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(got, text) {
			t.Errorf("want %q in:\n%s", text, got)
		}
	}
}

// lacks fails the test for each text that got holds.
func lacks(t *testing.T, got string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if strings.Contains(got, text) {
			t.Errorf("want no %q in:\n%s", text, got)
		}
	}
}

// noFindings fails the test if the latest session has a block or a breach.
func noFindings(t *testing.T, w *rig.World) {
	t.Helper()
	for _, e := range w.Report().Findings() {
		t.Errorf("%s %s %s: %s", e.Outcome, e.Kind, e.Target, e.Reason)
	}
}

// repositoryFile reads a file of this checkout.
func repositoryFile(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("..", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}
