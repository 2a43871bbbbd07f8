package gateway

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/supervise/supervise/hooks"
)

const (
	realKey = "sk-made-up-0123456789abcdefghij"
	standIn = "sk-supervise-STANDIN"
)

// bench is a gateway before a scripted upstream.
type bench struct {
	t       *testing.T
	gateway *Gateway
	url     string

	mu  sync.Mutex
	got seen
}

type seen struct {
	answer         Answer
	upstream       []*http.Request
	bodies         []string
	requests       []Request
	used           []Usage
	tools, refused []string
}

func newBench(t *testing.T, vendor hooks.Vendor, reply http.HandlerFunc, adjust ...func(*Config)) *bench {
	t.Helper()
	b := &bench{t: t}
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		b.with(func(s *seen) { s.upstream, s.bodies = append(s.upstream, r), append(s.bodies, string(body)) })
		reply(w, r)
	}))
	t.Cleanup(upstream.Close)
	base, _ := url.Parse(upstream.URL + "/base")
	login, _ := url.Parse(upstream.URL + "/login")
	config := Config{
		Route: hooks.Route{Vendor: vendor, Upstream: base, LoginUpstream: login, Key: realKey, StandIn: standIn},
		Admit: func(r Request) Answer {
			return b.with(func(s *seen) { s.requests = append(s.requests, r) }).answer
		},
		Used:         func(_ Request, u Usage) { b.with(func(s *seen) { s.used = append(s.used, u) }) },
		ProviderTool: func(name string) { b.with(func(s *seen) { s.tools = append(s.tools, name) }) },
		Refused:      func(_, path string) { b.with(func(s *seen) { s.refused = append(s.refused, path) }) },
	}
	for _, f := range adjust {
		f(&config)
	}
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	b.gateway, b.url = New(config), "http://"+l.Addr().String()
	go b.gateway.Serve(l)
	t.Cleanup(b.gateway.Close)
	return b
}

func (b *bench) with(change func(*seen)) seen {
	b.mu.Lock()
	defer b.mu.Unlock()
	change(&b.got)
	return b.got
}

func (b *bench) seen() seen { return b.with(func(*seen) {}) }

func (b *bench) answer(a Answer) { b.with(func(s *seen) { s.answer = a }) }

// open sends "METHOD PATH" with headers given as "Name: value".
func (b *bench) open(ctx context.Context, line, body string, headers ...string) *http.Response {
	b.t.Helper()
	method, path, _ := strings.Cut(line, " ")
	r, _ := http.NewRequestWithContext(ctx, method, b.url+path, strings.NewReader(body))
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		r.Header.Set(name, value)
	}
	reply, err := http.DefaultTransport.RoundTrip(r)
	if err != nil {
		b.t.Fatal(err)
	}
	b.t.Cleanup(func() { reply.Body.Close() })
	return reply
}

type result struct {
	status int
	header http.Header
	body   string
	err    error
}

func (b *bench) send(line, body string, headers ...string) result {
	b.t.Helper()
	reply := b.open(b.t.Context(), line, body, headers...) //nolint:bodyclose // in Cleanup
	text, err := io.ReadAll(reply.Body)
	return result{reply.StatusCode, reply.Header, string(text), err}
}

func say(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, text)
		_ = http.NewResponseController(w).Flush()
	}
}

func events(data ...string) string {
	return "event: x\r\ndata: " + strings.Join(data, "\r\n\r\n: ping\n\ndata: ") + "\n\n"
}

const (
	claudePath = "POST /v1/messages"
	codexPath  = "POST /responses"
	started    = `{"type":"message_start","message":{"model":"claude-opus-5-6","usage":{"input_tokens":1000,"output_tokens":1}}}`
)

func vendorOf(line string) hooks.Vendor {
	if line == claudePath {
		return hooks.Anthropic
	}
	return hooks.OpenAI
}
