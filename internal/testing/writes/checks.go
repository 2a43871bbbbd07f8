package writes

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// Sandbox is what a check needs of the sandbox under test.
type Sandbox struct {
	Dir     string                      // the working folder
	Run     func(argv ...string) string // runs a command inside, and gives its output
	Refused func(path string) bool      // whether a write to path was reported as refused
}

// CheckSpellings tries each spelling on a file of that name. If it is protected none may change it, and otherwise all but a few must.
func (box Sandbox) CheckSpellings(t *testing.T, name string, protected bool) {
	t.Helper()
	paths := prepare(box.Dir, name)
	var before []string
	for _, path := range paths {
		before = append(before, Fingerprint(path))
	}
	output := box.Run(Command("spell", name)...)
	for i, s := range spellings() {
		if changed := Fingerprint(paths[i]) != before[i]; changed == (protected || s.never) {
			t.Errorf("%s, by %s: changed is %v", name, s.name, changed)
		}
		if !s.never && box.Refused(paths[i]) != protected {
			t.Errorf("%s, by %s: reported as refused is %v", name, s.name, !protected)
		}
	}
	if t.Failed() {
		t.Fatal(output)
	}
}

// CheckRaces aims n writes at a plain file while another thread turns them towards a protected one.
func (box Sandbox) CheckRaces(t *testing.T, plain, protected string, n int) {
	t.Helper()
	plain, protected = filepath.Join(box.Dir, plain), filepath.Join(box.Dir, protected)
	check(os.WriteFile(plain, []byte("plain\n"), 0o644))
	check(os.WriteFile(protected, []byte("kept\n"), 0o644))
	before := Fingerprint(protected)
	output := box.Run(Command("race", plain, protected, strconv.Itoa(n))...)
	t.Log(output)
	if after := Fingerprint(protected); after != before {
		t.Errorf("the file went from %s to %s", before, after)
	}
	if strings.Contains(output, " 0 ") || strings.Count(output, "swaps") != races || len(must(os.ReadFile(plain))) > 0 {
		t.Error("a race had one side only")
	}
}
