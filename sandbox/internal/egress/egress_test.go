package egress

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"

	"golang.org/x/net/proxy"

	"github.com/supervise/supervise/profiles/action"
)

func readAll(conn net.Conn) string {
	text, _ := io.ReadAll(conn)
	return string(text)
}

const get = "GET /a HTTP/1.0\r\n\r\n"

func connect(target string) string { return "CONNECT " + target + " HTTP/1.1\r\n\r\n" }

func TestHTTP(t *testing.T) {
	reached := []string{"resolve listed.example.com", "dial 192.0.2.1:80", "serve GET /a"}
	through := []string{"HTTPS_PROXY=http://u:p@proxy.example.com:3128", "http_proxy=u:p@proxy.example.com:3128"}
	for name, c := range map[string]struct {
		env            []string
		request, reply string
		log            []string
	}{
		"tunnel":          {nil, connect("LISTED.example.com.:80") + get, "hello", reached},
		"plain":           {nil, "GET http://listed.example.com/a HTTP/1.1\r\nProxy-Authorization: x\r\n\r\n", "hello", reached},
		"unlisted":        {nil, connect("other.example.com:443"), `403 Forbidden (supervise refused other.example.com:443: not\r\nlisted)`, nil},
		"host header":     {nil, "GET http://other.example.com/ HTTP/1.1\r\nHost: listed.example.com\r\n\r\n", "403", nil},
		"private":         {nil, connect("private.example.com:80"), "private", []string{"resolve private.example.com"}},
		"number":          {nil, connect("2130706433:80"), "400", nil},
		"hex":             {nil, connect("0x7f.1:80"), "400", nil},
		"port":            {nil, connect("listed.example.com:65616"), "400", nil},
		"no proxy client": {nil, get, "400", nil},
		"noise":           {nil, "\x16\x03\x01\n\n", "400", nil},
		"upstream tunnel": {through, connect("listed.example.com:22"), "\r\n\r\nbanner",
			[]string{reached[0], "dial proxy.example.com:3128", "serve CONNECT listed.example.com:22 Basic dTpw"}},
		"upstream gets one request": {through, "GET http://listed.example.com/a HTTP/1.1\r\n\r\nGET http://other.example.com/ HTTP/1.1\r\nHost: x\r\n\r\n", "hello",
			[]string{reached[0], "dial proxy.example.com:3128", "serve GET http://listed.example.com/a Basic dTpw"}},
		"upstream unlisted": {through, connect("other.example.com:22"), "403", nil},
		"upstream bypassed": {append([]string{"no_proxy=.example.com"}, through...), connect("listed.example.com:80") + get, "hello", reached},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, c.env...)
			if got := readAll(b.send(c.request)); !strings.Contains(got, c.reply) {
				t.Errorf("got %q, want %q in it", got, c.reply)
			}
			b.expect(c.log...)
		})
	}
}

func TestSOCKS(t *testing.T) {
	b := newBench(t)
	dialer, _ := proxy.SOCKS5("tcp", b.address, nil, nil)
	for _, target := range []string{"other.example.com:80", "192.0.2.1:80", "[2001:db8::1]:80"} {
		if _, err := dialer.Dial("tcp", target); err == nil || !strings.Contains(err.Error(), "not allowed") {
			t.Errorf("%s: %v", target, err)
		}
	}
	conn, err := dialer.Dial("tcp", "listed.example.com:80")
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	fmt.Fprint(conn, get)
	readAll(conn)
	b.expect("resolve listed.example.com", "dial 192.0.2.1:80", "serve GET /a")
}

func TestAsking(t *testing.T) {
	for verdict, want := range map[action.Verdict]string{action.Allow: "hello", action.Deny: "403"} {
		b := newBench(t)
		conn := b.send(connect("asked.example.com:80") + get)
		<-b.asked
		b.expect() // not even a lookup yet
		b.answers <- verdict
		if got := readAll(conn); !strings.Contains(got, want) {
			t.Errorf("after %s: %q", verdict, got)
		}
	}
}

func TestAQuestionEndsWithItsClient(t *testing.T) {
	b := newBench(t)
	conn := b.send(connect("asked.example.com:80"))
	question := <-b.asked
	conn.Close()
	<-question.Done()
	b.expect()
}

func TestRecheckCutsOnlyWhatIsNoLongerAllowed(t *testing.T) {
	b := newBench(t)
	b.set("asked.example.com", action.Allow)
	kept, cut := b.send(connect("listed.example.com:80")), b.send(connect("asked.example.com:80"))
	for _, conn := range []net.Conn{kept, cut} {
		if _, err := bufio.NewReader(conn).ReadString('\n'); err != nil {
			t.Fatal(err)
		}
	}
	b.set("asked.example.com", action.Deny)
	b.proxy.Recheck()
	if _, err := cut.Read(make([]byte, 1)); err == nil || errors.Is(err, io.EOF) {
		t.Errorf("the cut tunnel gave %v, want a reset", err)
	}
	fmt.Fprint(kept, get)
	if got := readAll(kept); !strings.HasSuffix(got, "hello") {
		t.Errorf("the other tunnel gave %q", got)
	}
}
