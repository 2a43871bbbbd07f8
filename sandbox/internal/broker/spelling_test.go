package broker_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/supervise/supervise/internal/testing/writes"
	"github.com/supervise/supervise/profiles/action"
)

func (b *box) underTest() writes.Sandbox {
	return writes.Sandbox{Dir: b.Dir, Run: b.run, Refused: b.wasRefused}
}

func TestNoSpellingReachesARefusedFile(t *testing.T) {
	everywhere(t, func(t *testing.T, b *box) {
		b.underTest().CheckSpellings(t, "Cargo.lock", true)
		b.underTest().CheckSpellings(t, "notes.txt", false)
	})
}

func TestSwapsDoNotReachARefusedFile(t *testing.T) {
	everywhere(t, func(t *testing.T, b *box) { b.underTest().CheckRaces(t, "notes.txt", "Cargo.lock", 4000) })
}

// The kernel is the reference: each call must give the same result, and all together the same tree.
func TestCallsByChanceMatchTheKernel(t *testing.T) {
	everywhere(t, func(t *testing.T, b *box) {
		top := b.Dir
		for seed := range 4 {
			command := writes.Command("random", strconv.Itoa(seed), "1500")
			b.Dir = filepath.Join(top, "outside", strconv.Itoa(seed))
			b.check(os.MkdirAll(b.Dir, 0o755))
			want, wantTree := b.Run(command...).Expect(0).Stdout, writes.Tree(b.Dir)

			b.Dir = filepath.Join(top, "inside", strconv.Itoa(seed))
			b.check(os.MkdirAll(b.Dir, 0o755))
			b.batches = nil
			got := strings.Split(b.run(command...), "\n")
			for i, line := range strings.Split(want, "\n") {
				if got[i] != line {
					t.Fatalf("seed %d, call %d:\noutside: %s\ninside:  %s", seed, i, line, got[i])
				}
			}
			tree := writes.Tree(b.Dir)
			if diff := cmp.Diff(wantTree, tree); diff != "" {
				t.Fatalf("seed %d, outside and inside:\n%s", seed, diff)
			}
			told := replay(b.batches)
			for name := range tree {
				if !told[b.Path(name)] {
					t.Errorf("seed %d: the gate was not told of %s", seed, name)
				}
			}
			if len(told) != len(tree) {
				t.Errorf("seed %d: the gate knows of %v, and there is %v", seed, told, tree)
			}
		}
	})
}

// replay gives the paths that exist after the writes.
func replay(batches [][]action.Action) map[string]bool {
	exists := map[string]bool{}
	for _, batch := range batches {
		for _, a := range batch {
			if a.Op == action.Remove || a.Op == action.MoveFrom {
				delete(exists, a.Path)
			}
		}
		for _, a := range batch {
			if a.Op == action.Create || a.Op == action.MoveTo {
				exists[a.Path] = true
			}
		}
	}
	return exists
}
