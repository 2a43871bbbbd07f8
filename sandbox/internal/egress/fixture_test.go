package egress

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/supervise/supervise/internal/environ"
	"github.com/supervise/supervise/profiles/action"
)

// bench is a proxy with a gate, a resolver and a network of the test's own:
// whatever address it dials, it reaches one server on loopback.
type bench struct {
	t       *testing.T
	proxy   *Proxy
	address string
	asked   chan context.Context
	answers chan action.Verdict

	mu       sync.Mutex
	verdicts map[string]action.Verdict // by host
	log      []string
}

func newBench(t *testing.T, env ...string) *bench {
	t.Helper()
	b := &bench{t: t, asked: make(chan context.Context), answers: make(chan action.Verdict), verdicts: map[string]action.Verdict{
		"listed.example.com": action.Allow, "private.example.com": action.Allow, "asked.example.com": action.Ask,
	}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		b.note("serve %s %s %s", r.Method, r.RequestURI, r.Header.Get("Proxy-Authorization"))
		if r.Method != http.MethodConnect {
			fmt.Fprint(w, "hello")
			return
		}
		conn, _, _ := http.NewResponseController(w).Hijack()
		fmt.Fprint(conn, "HTTP/1.1 200 OK\r\n\r\nbanner")
		conn.Close()
	}))
	t.Cleanup(server.Close)
	b.proxy = New(Config{
		Gate: b, Upstream: environ.Proxy(env),
		Resolve: func(_ context.Context, host string) ([]netip.Addr, error) {
			b.note("resolve %s", host)
			if host == "private.example.com" {
				return []netip.Addr{netip.MustParseAddr("::ffff:127.0.0.1")}, nil
			}
			return []netip.Addr{netip.MustParseAddr("192.0.2.1")}, nil
		},
		Dial: func(ctx context.Context, network, address string) (net.Conn, error) {
			b.note("dial %s", address)
			return new(net.Dialer).DialContext(ctx, network, server.Listener.Addr().String())
		},
	})
	t.Cleanup(b.proxy.Close)
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { l.Close() })
	b.address = l.Addr().String()
	go func() {
		for conn, err := l.Accept(); err == nil; conn, err = l.Accept() {
			go b.proxy.Serve(conn, action.Process{})
		}
	}()
	return b
}

func (b *bench) note(format string, args ...any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.log = append(b.log, strings.TrimSpace(fmt.Sprintf(format, args...)))
}

func (b *bench) set(host string, v action.Verdict) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.verdicts[host] = v
}

func (b *bench) Admit(actions ...action.Action) action.Decision {
	b.mu.Lock()
	defer b.mu.Unlock()
	if actions[0].Addr == loopback4() {
		return action.Decision{Verdict: action.Deny, Reason: "private"}
	}
	return action.Decision{Verdict: b.verdicts[actions[0].Host], Reason: "not\r\nlisted"}
}

func (b *bench) Await(ctx context.Context, actions ...action.Action) action.Decision {
	b.asked <- ctx
	select {
	case v := <-b.answers:
		b.set(actions[0].Host, v)
	case <-ctx.Done():
	}
	return b.Admit(actions...)
}

func (b *bench) Permits(a action.Action) bool { return b.Admit(a).Allowed() }

func (b *bench) send(text string) net.Conn {
	b.t.Helper()
	conn, err := net.Dial("tcp", b.address)
	if err != nil {
		b.t.Fatal(err)
	}
	b.t.Cleanup(func() { conn.Close() })
	fmt.Fprint(conn, text)
	return conn
}

func (b *bench) expect(want ...string) {
	b.t.Helper()
	b.mu.Lock()
	defer b.mu.Unlock()
	if !slices.Equal(b.log, want) {
		b.t.Errorf("got %q\nwant %q", b.log, want)
	}
}
