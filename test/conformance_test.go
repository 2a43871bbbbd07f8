package test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/supervise/supervise/internal/testing/daemon"
	"github.com/supervise/supervise/internal/testing/rig"
	"github.com/supervise/supervise/sandbox"
)

// The conformance suite is what every back end promises. A file adds a case with
// `var _ = conforms("name", test)`. Where the back ends may differ, sandbox.Differences says how.
var conformance []conformanceCase

type conformanceCase struct {
	name string
	test func(*testing.T, *host)
}

func conforms(name string, test func(*testing.T, *host)) bool { //nolint:unparam // a declaration needs a value
	conformance = append(conformance, conformanceCase{name, test})
	return true
}

// host is a world whose sessions use one back end.
type host struct {
	*rig.World
	backend sandbox.Backend
	abi     int // the cap on Landlock, or 0
}

// line is supervise's command line for a shell script.
func (h *host) line(script string, flags ...string) []string {
	return slices.Concat([]string{"supervise"}, flags, []string{"--", "sh", "-c", script})
}

// run runs a shell script in a session, to its end.
func (h *host) run(script string, flags ...string) rig.Result {
	return h.Run(h.line(script, flags...)...)
}

func runConformance(t *testing.T, asked, picked sandbox.Backend, abi int) {
	for _, c := range conformance {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			h := &host{World: rig.New(t), backend: picked, abi: abi}
			useBackend(t, h.World, asked, daemon.Tools)
			if abi > 0 {
				h.Setenv("SUPERVISE_LANDLOCK_ABI", strconv.Itoa(abi))
			}
			c.test(t, h)
		})
	}
}

func TestConformance(t *testing.T) {
	for _, backend := range backends() {
		for _, abi := range []int{0, 3, 4} {
			name := string(backend)
			if abi > 0 {
				name += fmt.Sprintf("-abi%d", abi)
			}
			t.Run(name, func(t *testing.T) {
				useBackend(t, rig.New(t), backend, daemon.Tools) // only root can start the daemon
				if !rig.HandedToUser(t) || abi == 0 {            // a cap changes nothing that is particular to root
					runConformance(t, backend, backend, abi)
				}
			})
		}
	}
}

// envRefused tells the tests that they run again, on a host that refuses user namespaces.
const envRefused = "SUPERVISE_TEST_NAMESPACES_REFUSED"

// againWithoutNamespaces runs the calling test again inside what wrap gives, and there runs the suite with auto.
func againWithoutNamespaces(t *testing.T, wrap func(w *rig.World, env []string) []string) {
	if os.Getenv(envRefused) == "" {
		w := rig.New(t)
		env := []string{envRefused + "=1"}
		for _, entry := range os.Environ() {
			if strings.HasPrefix(entry, "SUPERVISE_TEST_") && !strings.HasPrefix(entry, "SUPERVISE_TEST_UID=") {
				env = append(env, entry)
			}
		}
		argv := append(wrap(w, env), os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
		contains(t, w.Run(argv...).Expect(0).Stdout, "--- PASS: "+t.Name()+"/"+strings.ReplaceAll(conformance[0].name, " ", "_"))
		return
	}
	if status := rig.New(t).Read("/proc/self/status"); os.Geteuid() == 0 || !strings.Contains(status, "CapEff:\t0000000000000000") {
		t.Fatalf("this is no ordinary user:\n%s", status)
	}
	w := rig.New(t)
	contains(t, w.Supervise("--", "true").Expect(0).Stderr, "landlock back end", "refuses user namespaces")
	contains(t, w.Supervise("--backend", "namespace", "-m", "working", "--", "touch", "ran").Expect(125).Stderr, "--backend landlock")
	if w.Exists("ran") {
		t.Error("the command ran without its back end")
	}
	contains(t, w.Supervise("doctor").Expect(0).Stdout, "missing  namespaces", "auto takes landlock")
	runConformance(t, sandbox.Auto, sandbox.Landlock, 0)
}

func TestConformanceWithUserNamespacesRefused(t *testing.T) {
	againWithoutNamespaces(t, func(_ *rig.World, env []string) (argv []string) {
		if os.Geteuid() == 0 {
			argv = asNobody(t, rig.Nobody)
		}
		return slices.Concat(argv, []string{rig.Require(t, "bwrap"), "--dev-bind", "/", "/", "--unshare-user", "--disable-userns", "env"}, env)
	})
}

func TestConformanceInsideAContainer(t *testing.T) {
	againWithoutNamespaces(t, func(w *rig.World, env []string) []string {
		useBackend(t, w, sandbox.Containerd, daemon.Pod)
		argv := []string{"ctr", "run", "--rm", "--seccomp", "--net-host", "--fifo-dir", w.Root}
		for name := range strings.FieldsSeq(`CHOWN DAC_OVERRIDE FSETID FOWNER MKNOD NET_RAW SETGID SETUID
			SETFCAP SETPCAP NET_BIND_SERVICE SYS_CHROOT KILL AUDIT_WRITE`) {
			argv = append(argv, "--cap-drop", "CAP_"+name)
		}
		for _, dir := range []string{filepath.Dir(w.Root), rig.Bin()} {
			argv = append(argv, "--mount", "type=bind,options=rbind,src="+dir+",dst="+dir)
		}
		argv = append(argv, "--mount", "type=tmpfs,src=tmpfs,dst=/tmp,options=mode=1777")
		return slices.Concat(argv, []string{daemon.Pod, "pod-" + filepath.Base(w.Root), "env"}, env)
	})
}
