package test

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"

	"golang.org/x/net/dns/dnsmessage"
)

// greeter is a server of the host's that says its name, and counts who came.
type greeter struct {
	net.Listener
	visits atomic.Int32
}

func greet(t *testing.T, network, address, name string) *greeter {
	t.Helper()
	listener, err := net.Listen(network, address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	g := &greeter{Listener: listener}
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			g.visits.Add(1)
			fmt.Fprintln(conn, name)
			conn.Close()
		}
	}()
	return g
}

func (g *greeter) port() string { return fmt.Sprint(g.Addr().(*net.TCPAddr).Port) }

// unusedPort gives a port of the host's that was free a moment ago.
func unusedPort(t *testing.T) string {
	t.Helper()
	g := greet(t, "tcp", "127.0.0.1:0", "")
	g.Close()
	return g.port()
}

// site is a web server on the host's loopback.
type site struct {
	port   string
	visits atomic.Int32
}

func newSite(t *testing.T) *site {
	t.Helper()
	s := &site{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.visits.Add(1)
		fmt.Fprintln(w, "answered", r.URL.Path)
	}))
	t.Cleanup(server.Close)
	_, s.port, _ = net.SplitHostPort(server.Listener.Addr().String())
	return s
}

// resolver answers every name with 127.0.0.1, and keeps the names.
type resolver struct {
	mu    sync.Mutex
	names []string
}

func (r *resolver) serve(conn net.PacketConn) {
	for packet := make([]byte, 1500); ; {
		n, from, err := conn.ReadFrom(packet)
		var m dnsmessage.Message
		if err != nil || m.Unpack(packet[:n]) != nil {
			return
		}
		m.Response, m.RecursionAvailable, m.Additionals = true, true, nil
		if q := m.Questions[0]; q.Type == dnsmessage.TypeA {
			r.mu.Lock()
			r.names = append(r.names, q.Name.String())
			r.mu.Unlock()
			m.Answers = []dnsmessage.Resource{{Header: dnsmessage.ResourceHeader{Name: q.Name, Class: q.Class}, Body: &dnsmessage.AResource{A: [4]byte{127, 0, 0, 1}}}}
		}
		reply, _ := m.Pack()
		_, _ = conn.WriteTo(reply, from)
	}
}
