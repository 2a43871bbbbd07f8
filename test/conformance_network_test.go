package test

import (
	"net"
	"path/filepath"
	"strings"
	"testing"

	"github.com/supervise/supervise/sandbox"
)

var _ = conforms("the host's ports and sockets are out of reach unless named", func(t *testing.T, h *host) {
	listed, exposed := greet(t, "tcp", "127.0.0.1:0", "listed"), greet(t, "unix", h.Root+"/exposed", "exposed")
	abstract := "conformance-" + filepath.Base(h.Root)
	shut := []*greeter{
		greet(t, "tcp", "127.0.0.1:0", "neighbour"), greet(t, "unix", h.Root+"/socket", "socket"),
		greet(t, "unix", h.Path("socket"), "in the workspace"), greet(t, "unix", "@"+abstract, "abstract"),
	}
	targets := []string{
		"TCP:127.0.0.1:" + shut[0].port(), "UNIX:" + h.Root + "/socket", "UNIX:socket", "ABSTRACT-CONNECT:" + abstract,
		"TCP:127.0.0.1:" + listed.port(), "UNIX:" + h.Root + "/exposed",
	}
	r := h.run("for to in "+strings.Join(targets, " ")+"; do socat -u $to STDOUT; done",
		"-m", "working", "--allow-host", "localhost:"+listed.port(), "--expose", exposed.Addr().String()).Expect(0)
	if r.Stdout != "listed\nexposed\n" {
		t.Errorf("want only the two that were named:\n%s", r)
	}
	for _, g := range shut {
		if g.visits.Load() != 0 {
			t.Errorf("%s was reached", g.Addr())
		}
	}
	if len(h.Report().Find("blocked", ":"+shut[0].port())) == 0 {
		t.Error("the report has no block for the neighbour")
	}
})

var _ = conforms("no datagram leaves", func(t *testing.T, h *host) {
	server, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	send := "socat -u STDIN UDP-SENDTO:" + server.LocalAddr().String()
	h.run("echo inside | "+send+"; true", "-m", "working").Expect(0)
	h.Sh("echo outside | " + send)
	first := make([]byte, 16)
	if n, _, err := server.ReadFrom(first); err != nil || string(first[:n]) != "outside\n" {
		t.Errorf("the first datagram is %q, %v", first[:n], err)
	}
})

var _ = conforms("servers inside are reached from inside, and when published", func(t *testing.T, h *host) {
	port := unusedPort(t)
	p := h.Start(h.line(`socat UNIX-LISTEN:$TMPDIR/s EXEC:'echo unix' & socat TCP-LISTEN:`+port+`,bind=127.0.0.1,fork EXEC:'echo tcp' &
		for to in UNIX-CONNECT:$TMPDIR/s,unlink-close=0 TCP:127.0.0.1:`+port+`; do socat -u $to,retry=500,interval=0.05 STDOUT; done; read -r line`,
		"-m", "working", "--publish", port)...)
	p.WaitFor("unix\ntcp\n")
	contains(t, h.Sh("socat -u TCP:127.0.0.1:"+port+" STDOUT"), "tcp")
	p.Stdin.Close()
	p.Wait()
})

var _ = conforms("the route to the model answers only its own session", func(t *testing.T, h *host) {
	p := h.Start(h.line(`curl -s -o /dev/null -w 'status %{http_code}\n' -H "x-api-key: $ANTHROPIC_API_KEY" \
		-d '{"model":"m","max_tokens":1,"messages":[{"role":"user","content":"from inside"}]}' $ANTHROPIC_BASE_URL/v1/messages; read -r line`)...)
	p.WaitFor("status ")
	if !h.Model.Saw("from inside") {
		t.Errorf("the model was not reached:\n%s", p.Output())
	}
	if conn, err := net.Dial("tcp", strings.TrimPrefix(sandbox.ModelURL, "http://")); err == nil {
		conn.Close()
		t.Error("the route answers on the host")
	}
	p.Stdin.Close()
	p.Wait()
})
