package test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	oci "github.com/opencontainers/image-spec/specs-go/v1"
	"github.com/opencontainers/runtime-spec/specs-go"

	"github.com/supervise/supervise/internal/testing/daemon"
	"github.com/supervise/supervise/internal/testing/rig"
	"github.com/supervise/supervise/sandbox"
)

func containerHost(t *testing.T) *host {
	t.Helper()
	h := &host{World: rig.New(t), backend: sandbox.Containerd}
	useBackend(t, h.World, h.backend, daemon.Tools)
	return h
}

// asNobody is the start of a command line that runs as the ordinary user.
func asNobody(t *testing.T, gid int) []string {
	t.Helper()
	return []string{rig.Require(t, "setpriv"), "--reuid", strconv.Itoa(rig.Nobody), "--regid", strconv.Itoa(gid), "--clear-groups"}
}

func TestContainerLimits(t *testing.T) {
	t.Parallel()
	h := containerHost(t)
	h.Write(".supervise.toml", "version = 1\nmode = \"working\"\n[limits]\nmemory = \"64MiB\"\ncpus = 0.5\nprocesses = 20\n")

	const reason = "memory limit of 64MiB"
	lacks(t, h.run("head -c 8M /dev/zero | tail -c 8M > /dev/null").Expect(0).Stderr, reason)
	contains(t, h.run("head -c 500M /dev/zero | tail -c 500M > /dev/null").Expect(137).Stderr, reason)
	contains(t, h.Supervise("report").Expect(0).Stdout, reason)

	started := strings.Count(h.run("for i in $(seq 60); do sleep 1000 & echo started; done").Stdout, "started")
	if started < 19 || started > 30 {
		t.Errorf("%d processes started under a limit of 20", started)
	}

	p := h.Start(h.line("echo ready; read -r line; true")...)
	p.WaitFor("ready")
	var spec specs.Spec
	if err := json.Unmarshal([]byte(h.Sh("ctr containers info --spec "+daemon.Containers(h.World)[0])), &spec); err != nil {
		t.Fatal(err)
	}
	if cpu := spec.Linux.Resources.CPU; cpu == nil || *cpu.Quota*2 != int64(*cpu.Period) {
		t.Errorf("the container's CPU limit is %+v, and not a half", cpu)
	}
	p.Stdin.Close()
	p.Wait().Expect(0)

	h.Setenv("SUPERVISE_IMAGE", "")
	contains(t, h.run("true", "--backend", "namespace").Expect(0).Stderr, "not enforced")
}

func TestNoContainerIsLeft(t *testing.T) {
	// Not parallel: another session's start would clear the leftover early.
	for name, end := range map[string]func(*rig.Process){
		"exit":    func(p *rig.Process) { p.Stdin.Close() },
		"Ctrl-C":  func(p *rig.Process) { p.Signal(syscall.SIGINT) },
		"kill -9": func(p *rig.Process) { p.Signal(syscall.SIGKILL) },
	} {
		t.Run(name, func(t *testing.T) {
			h := containerHost(t)
			p := startIdleContainer(t, h)
			end(p)
			p.Wait()
			h.Eventually("the container's removal", func() bool { return len(daemon.Containers(h.World)) == 0 })
		})
	}
	t.Run("kill -9 of the client too", func(t *testing.T) {
		h, bystander := containerHost(t), containerHost(t)
		p, running := startIdleContainer(t, h), startIdleContainer(t, bystander)
		id := daemon.Containers(h.World)[0]
		for _, client := range childrenOf(p.PID) {
			if err := syscall.Kill(client, syscall.SIGKILL); err != nil {
				t.Fatal(err)
			}
		}
		p.Signal(syscall.SIGKILL)
		h.Eventually("the container's end", func() bool { return strings.Contains(h.Sh("ctr tasks list | grep "+id), "STOPPED") })
		h.run("true").Expect(0)
		lacks(t, h.Sh("ctr containers list; ctr tasks list; ctr snapshots list"), id)
		running.Stdin.Close()
		running.Wait().Expect(0)
	})
}

func startIdleContainer(t *testing.T, h *host) *rig.Process {
	t.Helper()
	p := h.Start(h.line("echo ready; cat")...)
	p.WaitFor("ready")
	if running := daemon.Containers(h.World); len(running) != 1 {
		t.Fatalf("the session has the containers %v", running)
	}
	return p
}

// buildImage writes an archive whose image holds printenv, and says which edition it is.
func buildImage(t *testing.T, path, edition string) {
	t.Helper()
	config := oci.ImageConfig{Env: []string{"EDITION=" + edition}}
	if err := daemon.Build(path, "registry.example.com/"+edition+":test", config, rig.Require(t, "printenv")); err != nil {
		t.Fatal(err)
	}
}

func TestImageFromAnArchiveOrARegistry(t *testing.T) {
	t.Parallel()
	h := containerHost(t)
	h.Setenv("SUPERVISE_BACKEND", "")
	expect := func(image, edition, progress string, shown bool) {
		t.Helper()
		r := h.Supervise("--image", image, "--", "printenv", "EDITION").Expect(0)
		if r.Stdout != edition+"\n" || strings.Contains(r.Stderr, progress) != shown {
			t.Errorf("want edition %s, and %q shown: %v\n%s", edition, progress, shown, r)
		}
	}
	archive := h.Root + "/image.tar"
	buildImage(t, archive, "pulled")
	ref := daemon.Registry(t, archive) + "/served"
	expect(ref, "pulled", "pulling "+ref, true)
	expect(ref, "pulled", "pulling", false)

	buildImage(t, archive, "first")
	expect("../../image.tar", "first", "importing", true)
	expect(archive, "first", "importing", false)
	buildImage(t, archive, "second")
	expect(archive, "second", "importing", true)
	h.Sh("gzip -1 " + archive)
	expect(archive+".gz", "second", "importing", true)
}

func TestContainerErrorsNameCauseAndFix(t *testing.T) {
	t.Parallel()
	rig.RequireRoot(t)
	h := containerHost(t)
	buildImage(t, h.Root+"/image.tar", "errors")
	h.Sh("head -c 100000 ../../image.tar > ../../cut.tar; mkdir ../../alone; cp " + rig.Bin() + "/supervise ../../alone; chmod -R a+rwX ~")
	touch := []string{"-m", "working", "--", "touch", "ran"}
	for name, c := range map[string]struct {
		before []string
		status int
		says   []string
	}{
		"no daemon": {[]string{"env", "CONTAINERD_ADDRESS=" + h.Root + "/none", "supervise"},
			125, []string{"no containerd daemon answers at " + h.Root + "/none", "systemctl start containerd"}},
		"no permission": {append(asNobody(t, rig.Nobody-1), "supervise"),
			125, []string{"no permission on containerd's socket", "under sudo"}},
		"no client": {[]string{"env", "PATH=/usr/bin/none", h.Root + "/alone/supervise"},
			125, []string{"needs supervise-containerd", "install both"}},
		"no image named": {[]string{"supervise", "--image", ""}, 125, []string{"needs an image", "--image"}},
		"missing image": {[]string{"supervise", "--image", daemon.Registry(t, h.Root+"/image.tar") + "/absent"},
			125, []string{"/absent is not in containerd", "not found", "check its name"}},
		"bad reference":   {[]string{"supervise", "--image", "Not A Name"}, 125, []string{"is no image reference", "name:tag"}},
		"missing archive": {[]string{"supervise", "--image", "./none.tar"}, 125, []string{"none.tar: no such file", "check the path"}},
		"no archive":      {[]string{"supervise", "--image", "./README.md"}, 125, []string{"cannot be imported", "docker save"}},
		"cut archive":     {[]string{"supervise", "--image", h.Root + "/cut.tar"}, 125, []string{"cannot be imported", "docker save"}},
		"no command": {[]string{"supervise", "--image", h.Root + "/image.tar"},
			127, []string{"touch: command not found in the image", "install it there"}},
		"image on the host": {[]string{"supervise", "--backend", "landlock"}, 125, []string{"takes no image", "drop --image"}},
	} {
		t.Run(name, func(t *testing.T) {
			contains(t, h.Run(slices.Concat(c.before, touch)...).Expect(c.status).Stderr, c.says...)
			if h.Exists("ran") {
				t.Fatal("the command ran")
			}
		})
	}
	if h.Supervise(touch...).Expect(0); !h.Exists("ran") {
		t.Error("with nothing wrong, the command did not run")
	}
}

func TestUnderSudoTheSessionIsTheInvokingUsers(t *testing.T) {
	t.Parallel()
	rig.RequireRoot(t)
	h := containerHost(t)
	// A group that the daemon's socket does not admit, so that only root's client can reach it.
	const gid = rig.Nobody - 1
	h.Sh(fmt.Sprintf("chown -R %d:%d ~", rig.Nobody, gid))
	h.Env = append(h.Env, fmt.Sprint("SUDO_UID=", rig.Nobody), fmt.Sprint("SUDO_GID=", gid), "SUDO_USER=nobody")
	r := h.Supervise("ci", "--unattended", "workspace-write", "--verify", "test -e made", "--", "sh", "-c", "id -un; id -g; echo $HOME; touch made").Expect(0)
	contains(t, r.Stdout, fmt.Sprintf("nobody\n%d\n%s\n", gid, h.Home))
	if others := h.Sh(fmt.Sprintf("find ~ -not -user %d", rig.Nobody)); others != "" || !h.Exists("made") {
		t.Errorf("made: %v; these belong to another user:\n%s", h.Exists("made"), others)
	}
}

func TestImageRecipePinsTheTestedAgents(t *testing.T) {
	recipe := repositoryFile(t, "packaging/image/Containerfile")
	for _, agent := range rig.HookedAgents() {
		installed, _, _ := strings.Cut(agent.Path(), "/node_modules")
		version := installed[strings.LastIndexByte(installed, '-')+1:]
		contains(t, recipe, "ARG "+strings.ToUpper(string(agent))+"_VERSION="+version+"\n")
	}
}
