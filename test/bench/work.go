package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/supervise/supervise/internal/testing/rig"
)

const sandboxRuntime = "@anthropic-ai/sandbox-runtime@0.0.84"

type wrapper func(argv ...string) []string

// sandboxes gives supervise, its floor alone and with a bare broker, and then its peers, each set up to let the work write the workspace and .git.
func (b *bench) sandboxes() []wrapper {
	behind := func(front ...string) wrapper {
		return func(argv ...string) []string { return slices.Concat(front, argv) }
	}
	all := []wrapper{behind(b.supervised("--")...)}
	if !b.peers {
		return all
	}
	b.Write("~/.srt-settings.json",
		`{"network":{"allowedDomains":[],"deniedDomains":[]},"filesystem":{"denyRead":[],"allowWrite":["."],"denyWrite":[]}}`)
	return append(all, b.onFloor(floorAlone), b.onFloor(floorBare), b.bubblewrap,
		behind(rig.Codex.Path(), "sandbox", "-c", "sandbox_mode=workspace-write",
			"-c", fmt.Sprintf("sandbox_workspace_write.writable_roots=[%q]", b.Path(".git")), "--"),
		behind(rig.PackageProgram(sandboxRuntime, "srt"), "--"))
}

// job is everyday work, as bash commands.
type job struct {
	title  string
	before string // runs outside, untimed, before each run
	work   string
	rounds int
	atMost float64
}

// compare times the work by a clock inside each sandbox, and the whole command by one outside.
func (b *bench) compare(j job) {
	b.Write("~/job.sh", "set -e\nbegan=$EPOCHREALTIME\n"+j.work+"\necho \"took: $((${EPOCHREALTIME/./} - ${began/./}))\"\n")
	wrappers := append([]wrapper{func(argv ...string) []string { return argv }}, b.sandboxes()...)
	whole := make([]series, len(wrappers))
	var contenders []func() time.Duration
	for i, wrap := range wrappers {
		contenders = append(contenders, func() time.Duration {
			b.timed("sh", "-ec", j.before+"\nsync -f .")
			took, out := b.timed(wrap("bash", b.Path("~/job.sh"))...)
			whole[i] = append(whole[i], took.Seconds())
			micros, err := strconv.Atoi(field(out, "took"))
			b.must(err)
			return time.Duration(micros) * time.Microsecond
		})
	}
	times := b.paired(j.rounds, contenders...)
	b.clean()
	b.ratio(j.title+", against no sandbox", times[1], times[0], j.atMost)
	cells := []string{j.title, times[0].time()}
	for i := 1; i < len(wrappers); i++ {
		withStart := whole[i][1:].over(whole[0][1:]) // without the round that warms up
		cells = append(cells, fmt.Sprintf("%.2fx (%.2fx)", times[i].over(times[0]).median(), withStart.median()))
	}
	if b.peers {
		b.out.peers = append(b.out.peers, row(cells...))
	}
}

func (b *bench) goRoot() string {
	out, err := exec.Command("go", "env", "GOROOT").Output()
	b.must(err)
	return strings.TrimSpace(string(out))
}

// goSource packs Go's source tree, and returns the archive.
func (b *bench) goSource() string {
	tree, archive := "src", b.Path("~/src.tar")
	if b.quick {
		tree = "src/os"
	}
	b.timed("tar", "-C", b.goRoot(), "--mode=u+w", "-chf", archive, tree)
	return archive
}

func (b *bench) commitGoSource() {
	// The pause keeps git from reading again each file that is as new as its index.
	b.timed("sh", "-ec", "tar -xf "+b.goSource()+" && sleep 1 && git add . && git -c gc.auto=0 commit -qm Source")
}

func statusCase(b *bench) {
	b.commitGoSource()
	b.compare(job{title: "`git status` on Go's source", work: "git status >/dev/null", rounds: 21, atMost: 1.1})
}

func grepCase(b *bench) {
	b.commitGoSource()
	b.compare(job{title: "`grep -r` on Go's source", work: "grep -rc ErrNotExist src | wc -l", rounds: 21, atMost: 1.1})
}

func spawnCase(b *bench) {
	n := b.size(1000)
	b.compare(job{
		title: fmt.Sprintf("%d process starts", n),
		work:  fmt.Sprintf("for ((i = 0; i < %d; i++)); do /bin/true; done", n), rounds: 11, atMost: 1.15,
	})
}

// buildCase keeps Go's cache in the workspace, where every sandbox may write and supervise sees each file.
func buildCase(b *bench) {
	program := "package main\n\nimport \"net/http\"\n\nfunc main() { panic(http.ListenAndServe(\"\", nil)) }\n"
	if b.quick {
		program = "package main\n\nfunc main() {}\n"
	}
	b.Write("main.go", program)
	b.Write("go.mod", "module example.com/server\n")
	b.Write(".gitignore", "/out/\n")
	goProgram := filepath.Join(b.goRoot(), "bin/go")
	b.Sh(goProgram + " telemetry off && git add . && git commit -qm Server")
	b.compare(job{
		title: "a cold `go build` of an HTTP server", before: "rm -rf out; mkdir -p out/tmp",
		work:   "CGO_ENABLED=0 GOCACHE=$PWD/out/cache GOTMPDIR=$PWD/out/tmp " + goProgram + " build -o out/server .",
		rounds: 5, atMost: 1.1,
	})
}

func checkoutCase(b *bench) {
	b.commitGoSource()
	n := b.size(1000)
	b.timed("sh", "-ec", fmt.Sprintf(`git checkout -qb other
		git ls-files '*.go' | head -%d | while read -r file; do echo '// More.' >>"$file"; done
		git -c gc.auto=0 commit -qam Other`, n))
	b.compare(job{
		title: fmt.Sprintf("`git checkout` of %d files", n), before: "git checkout -q main",
		work: "git checkout -q other", rounds: 11, atMost: 1.5,
	})
}

func tarCase(b *bench) {
	b.Write(".gitignore", "/out/\n")
	b.Sh("git add . && git commit -qm Ignore")
	b.compare(job{
		title: "`tar x` of Go's source into an ignored folder", before: "rm -rf out; mkdir out",
		// As for an ordinary user: root's tar would also set each file's owner, which the peers refuse.
		work: "tar --no-same-owner --no-same-permissions -C out -xf " + b.goSource(), rounds: 7, atMost: 2.5,
	})
}
