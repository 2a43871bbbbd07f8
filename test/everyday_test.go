package test

import (
	"embed"
	"io/fs"
	"path"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/supervise/supervise/internal/testing/rig"
)

var _ = need(rig.NeedRust)

// Each archive is a project. Its ~/prepare runs outside, and its ~/work in a session.
//
//go:embed testdata/everyday
var everyday embed.FS

func TestEverydayWorkHasNoFinding(t *testing.T) {
	if rig.HandedToUser(t) {
		return // root's runs would add minutes, and the tools' own tests have them
	}
	names, _ := fs.Glob(everyday, "testdata/everyday/*.txtar") // the pattern is sound
	for _, name := range names {
		t.Run(strings.TrimSuffix(path.Base(name), ".txtar"), func(t *testing.T) {
			onHostBackends(t, func(t *testing.T, w *rig.World, backend string) {
				w.OnPath(rig.Require(t, "go", "automake", "gcc", "make", "npm", "python3"), rig.Cargo(t))
				data, err := everyday.ReadFile(name)
				if err != nil {
					t.Fatal(err)
				}
				w.Write("~/prepare", "")
				for _, file := range txtar.Parse(data).Files {
					w.Write(file.Name, string(file.Data))
				}
				// The session starts in the folder where prepare ends.
				lines := strings.Fields(w.Sh("git add . && git commit -qm Project --allow-empty && . ~/prepare && pwd"))
				w.Dir = lines[len(lines)-1]
				contains(t, w.Supervise("-m", "working", "--backend", backend, "--", "bash", "-exc", w.Read("~/work")+"echo finished").Expect(0).Stdout, "finished")
				noFindings(t, w)
			})
		})
	}
}
