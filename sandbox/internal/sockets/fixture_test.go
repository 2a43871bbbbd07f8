package sockets_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/supervise/supervise/internal/testing/box"
	"github.com/supervise/supervise/internal/testing/rig"
	"github.com/supervise/supervise/profiles/action"
	"github.com/supervise/supervise/sandbox"
)

const envNoCopy = "SOCKETS_TEST_NO_COPY"

func TestMain(m *testing.M) {
	sandbox.Init()
	if os.Getenv(envNoCopy) != "" {
		refuseCopies()
	}
	os.Exit(rig.Main(m))
}

// refuseCopies makes pidfd_getfd fail, as Docker's default filter does.
func refuseCopies() {
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS},
		{Code: unix.BPF_JMP | unix.BPF_JEQ, K: unix.SYS_PIDFD_GETFD, Jf: 1},
		{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)},
		{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW},
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	_ = unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_TSYNC, uintptr(unsafe.Pointer(&program))); errno != 0 {
		panic(errno)
	}
}

func TestEverythingWhereDescriptorsCannotBeCopied(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.skip", t.Name())
	cmd.Env = append(os.Environ(), envNoCopy+"=1")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

// listGate allows all but the connections that it does not list.
type listGate struct {
	mu      sync.Mutex
	listed  []string // targets
	refused []string // with "quiet " before a probe
}

func (g *listGate) Permits(a action.Action) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return a.Kind != action.Connect || slices.ContainsFunc(g.listed, func(target string) bool {
		return target == a.Target() || a.Port == 0 && strings.HasPrefix(target, a.Host+":")
	})
}

func (g *listGate) Await(context.Context, ...action.Action) action.Decision { return action.Decision{} }

func (g *listGate) Admit(actions ...action.Action) action.Decision {
	a := actions[0]
	if g.Permits(a) {
		return action.Decision{Verdict: action.Allow}
	}
	entry := a.Target()
	if a.Op == action.Probe {
		entry = "quiet " + entry
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.refused = append(g.refused, entry)
	return action.Decision{Verdict: action.Deny}
}

func (g *listGate) list(targets ...string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.listed = targets
}

type fixture struct {
	*rig.World
	t          *testing.T
	box        *sandbox.Sandbox
	spec       sandbox.Spec
	gate       *listGate
	ownNetwork bool
}

func onBackends(t *testing.T, test func(*testing.T, *fixture)) {
	t.Helper()
	backends := []sandbox.Backend{sandbox.Landlock}
	if os.Getenv(envNoCopy) == "" {
		rig.AlsoAsUser(t)
		backends = append(backends, sandbox.Namespace)
	}
	for _, backend := range backends {
		t.Run(string(backend), func(t *testing.T) {
			f := &fixture{World: rig.New(t), t: t, gate: &listGate{}, ownNetwork: backend == sandbox.Namespace}
			f.box, f.spec = box.Open(t, f.World, backend, "~/tmp")
			f.spec.Gate = f.gate
			test(t, f)
		})
	}
}

// prelude is what every script may use.
const prelude = `
import errno, os, select, sys, threading
from socket import *
def fails(name, call, *args):
    try: call(*args)
    except OSError as e: assert errno.errorcode.get(e.errno, 'EAI') == name, (args, e)
    else: raise AssertionError(('worked', args))
def dial(to, family=AF_INET):
    s = socket(AF_UNIX if isinstance(to, str) else family); s.connect(to); return s
def greets(to, family=AF_INET):
    with dial(to, family) as s: assert s.recv(5) == b'hello', to
def serve(at, family=AF_INET):
    s = socket(AF_UNIX if isinstance(at, str) else family); s.bind(at); s.listen()
    def loop():
        while True: c, _ = s.accept(); c.send(b'hello'); c.close()
    threading.Thread(target=loop, daemon=True).start()
    return s.getsockname()
`

// start runs a Python script, formatted with args, which asserts what it sees.
func (f *fixture) start(script string, args ...any) {
	f.t.Helper()
	f.spec.Argv = []string{"python3", "-BSuc", prelude + fmt.Sprintf(script, args...)}
	if err := f.box.Start(f.spec); err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) waitFor(text string) {
	f.t.Helper()
	f.Eventually(text, func() bool {
		out := f.Read(f.Root + "/out")
		return strings.Contains(out, text) || strings.Contains(out, "Traceback")
	})
}

// finish expects the script to succeed, and the gate to have refused exactly these.
func (f *fixture) finish(refused ...string) {
	f.t.Helper()
	if exit, err := f.box.Wait(); err != nil || exit.Status != 0 {
		f.t.Fatalf("%+v, %v\n%s", exit, err, f.Read(f.Root+"/out"))
	}
	f.gate.mu.Lock()
	defer f.gate.mu.Unlock()
	if !slices.Equal(f.gate.refused, refused) {
		f.t.Errorf("refused %q, want %q", f.gate.refused, refused)
	}
}

// server greets each visitor and then echoes.
type server struct {
	address string
	port    int
	visits  atomic.Int32
}

func (f *fixture) serve(network, address string) *server {
	f.t.Helper()
	l, err := net.Listen(network, address)
	if err != nil {
		f.t.Fatal(err)
	}
	return f.greet(l)
}

func (f *fixture) greet(l net.Listener) *server {
	f.t.Cleanup(func() { l.Close() })
	s := &server{address: l.Addr().String()}
	if tcp, ok := l.Addr().(*net.TCPAddr); ok {
		s.port = tcp.Port
	}
	go func() {
		for conn, err := l.Accept(); err == nil; conn, err = l.Accept() {
			s.visits.Add(1)
			go func() {
				defer conn.Close()
				_, _ = io.Copy(conn, io.MultiReader(strings.NewReader("hello"), conn))
			}()
		}
	}()
	return s
}

func (f *fixture) unvisited(servers ...*server) {
	f.t.Helper()
	for _, s := range servers {
		if n := s.visits.Load(); n != 0 {
			f.t.Errorf("%s had %d visits", s.address, n)
		}
	}
}
