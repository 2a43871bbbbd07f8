package test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/supervise/supervise/internal/testing/rig"
)

func TestNoPlaceholdersAppear(t *testing.T) {
	onHostBackends(t, func(t *testing.T, w *rig.World, backend string) {
		w.Write("untracked.txt", "mine\n")
		const look = "git --no-optional-locks status --porcelain --ignored; find . | sort"
		const lookAtHome = "ls -A ~ | grep -v -x -e .cache -e .local" // supervise's own state
		before, home := w.Sh(look), w.Sh(lookAtHome)
		session := w.Start("supervise", "--backend", backend, "-m", "guarded", "--quiet", "--", "sh", "-c", look+"; echo looked; read line")
		session.WaitFor("looked")
		seen := map[string]string{"outside": w.Sh(look)}
		session.Signal(syscall.SIGKILL)
		seen["inside"] = strings.TrimSuffix(session.Wait().Stdout, "looked\n")
		seen["after kill -9"] = w.Sh(look)
		for when, got := range seen {
			if got != before {
				t.Errorf("%s the workspace is\n%s\nwant\n%s", when, got, before)
			}
		}
		if after := w.Sh(lookAtHome); after != home {
			t.Errorf("home holds\n%s\nwant\n%s", after, home)
		}
	})
}

func TestStartUpIgnoresTheSizeOfTheTree(t *testing.T) {
	t.Parallel()
	rig.Require(t, "strace")
	w := rig.New(t)
	w.Write(".supervise.toml", "version = 1\n[files]\nprotect = [\"**/*.pem\"]\n")
	w.Sh("git add . && git commit -qm Profile")
	call := regexp.MustCompile(`(?m)^\d+ +\w+\(`)
	trace := func(backend string) (calls int, log string) {
		w.Run("strace", "-f", "-y", "-e", "trace=%file,getdents64", "-o", w.Root+"/trace",
			"supervise", "--backend", backend, "-m", "guarded", "--", "true").Expect(0)
		log = w.Read(w.Root + "/trace")
		return len(call.FindAllString(log, -1)), log
	}
	small := map[string]int{}
	for _, backend := range hostBackends() {
		trace(backend) // the first start makes the state folders
		small[backend], _ = trace(backend)
	}

	var index strings.Builder
	empty := strings.TrimSpace(w.Sh("git hash-object -w /dev/null"))
	for dir := range 1000 {
		first := fmt.Sprintf("crowd/%d/0", dir)
		w.Write(first, "")
		for file := range 100 {
			name := fmt.Sprintf("crowd/%d/%d", dir, file)
			fmt.Fprintf(&index, "100644 %s\t%s\n", empty, name)
			// Links are much quicker to make than files.
			if err := os.Link(w.Path(first), w.Path(name)); err != nil && name != first {
				t.Fatal(err)
			}
		}
	}
	w.Write(w.Root+"/index", index.String())
	w.Sh("LC_ALL=C sort " + w.Root + "/index | git update-index --index-info && git update-ref HEAD $(git commit-tree -m Crowd $(git write-tree))")

	for backend, want := range small {
		calls, log := trace(backend)
		t.Logf("%s: %d calls on files in a small tree, %d among 100,000 files", backend, want, calls)
		if want < 20 || calls > want+want/10 {
			t.Errorf("%s: %d calls among 100,000 files, and %d without them", backend, calls, want)
		}
		for line := range strings.Lines(log) {
			lacks(t, line, "crowd/", ".git/index")
		}
	}
}
