package gateway

import (
	"bufio"
	"compress/gzip"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"github.com/supervise/supervise/hooks"
)

func TestCredentials(t *testing.T) {
	subscription := func(c *Config) { c.Route.Key, c.Route.StandIn = "", "" }
	for name, c := range map[string]struct {
		vendor               hooks.Vendor
		adjust               func(*Config)
		line                 string
		headers              []string
		path, key, authority string
	}{
		"key":              {hooks.Anthropic, nil, claudePath + "?beta=true", []string{"X-Api-Key: " + standIn}, "/base/v1/messages?beta=true", realKey, ""},
		"token":            {hooks.Anthropic, nil, claudePath, []string{"Authorization: Bearer " + standIn}, "/base/v1/messages", "", "Bearer " + realKey},
		"another account":  {hooks.Anthropic, nil, claudePath, []string{"Authorization: Bearer other"}, "/base/v1/messages", realKey, ""},
		"none":             {hooks.OpenAI, nil, "POST /v1/responses", nil, "/base/responses", "", "Bearer " + realKey},
		"key stays on API": {hooks.OpenAI, nil, codexPath, []string{"Chatgpt-Account-Id: a"}, "/base/responses", "", "Bearer " + realKey},
		"subscription":     {hooks.OpenAI, subscription, codexPath, []string{"Authorization: Bearer own", "Chatgpt-Account-Id: a"}, "/login/responses", "", "Bearer own"},
	} {
		t.Run(name, func(t *testing.T) {
			if c.adjust == nil {
				c.adjust = func(*Config) {}
			}
			b := newBench(t, c.vendor, say("{}"), c.adjust)
			b.send(c.line, "{}", append(c.headers, "Anthropic-Beta: "+standIn)...)
			r := b.seen().upstream[0]
			if r.RequestURI != c.path || r.Header.Get("X-Api-Key") != c.key || r.Header.Get("Authorization") != c.authority || r.Header.Get("Anthropic-Beta") != standIn {
				t.Errorf("upstream got %s %v", r.RequestURI, r.Header)
			}
		})
	}
}

func TestEchoedKeyIsHidden(t *testing.T) {
	b := newBench(t, hooks.Anthropic, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Seen", r.Header.Get("X-Api-Key"))
		w.Header().Set("Content-Encoding", "gzip")
		w.WriteHeader(http.StatusUnauthorized)
		zip := gzip.NewWriter(w)
		_, _ = io.WriteString(zip, "bad key "+r.Header.Get("X-Api-Key")+".")
		zip.Close()
	})
	got := b.send(claudePath, "{}", "Accept-Encoding: gzip, zstd")
	if got.status != http.StatusUnauthorized || got.body != "bad key "+standIn+"." || got.header.Get("X-Seen") != standIn {
		t.Errorf("got %+v", got)
	}
}

func TestReplacerIgnoresChunking(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		chunks := rapid.SliceOf(rapid.StringOfN(rapid.RuneFrom([]rune("abc")), 0, 6, -1)).Draw(t, "chunks")
		var readers []io.Reader
		for _, chunk := range chunks {
			readers = append(readers, strings.NewReader(chunk))
		}
		source := io.NopCloser(iotest.DataErrReader(io.MultiReader(readers...)))
		got, _ := io.ReadAll(&replacer{ReadCloser: source, from: []byte("aba"), to: []byte("Xa")})
		if want := strings.ReplaceAll(strings.Join(chunks, ""), "aba", "Xa"); string(got) != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestOnlyTheModelAPI(t *testing.T) {
	b := newBench(t, hooks.Anthropic, say("{}"))
	for _, line := range []string{
		"POST /v1/files", "POST /v1/messages/batches", "GET /v1/messages", "DELETE /v1/models/x", "GET /v1/models/../files",
		"GET /v1/models/%2e%2e", "POST /v1/messages/", "TRACE /v1/messages", "POST /responses",
	} {
		before := len(b.seen().refused)
		if got := b.send(line, "{}"); got.status != http.StatusNotFound || len(b.seen().refused) != before+1 {
			t.Errorf("%s: %+v", line, got)
		}
	}
	for _, c := range []struct {
		line, body, header string
		status             int
	}{
		{"GET /v1/responses", "", "Upgrade: websocket", http.StatusUpgradeRequired},
		{"HEAD /api/hello", "", "A: b", http.StatusOK},
		{claudePath, "{}", "Content-Encoding: zstd", http.StatusUnsupportedMediaType},
		{claudePath, `{"model":`, "A: b", http.StatusBadRequest},
		{claudePath, `[]`, "A: b", http.StatusBadRequest},
		{claudePath, `{"tools":[],"t\u006fols":[]}`, "A: b", http.StatusBadRequest},
		{claudePath, `{"a":` + strings.Repeat("[", 2*maxBrackets), "A: b", http.StatusBadRequest},
	} {
		if got := b.send(c.line, c.body, c.header); got.status != c.status {
			t.Errorf("%s %.30s: status %d, want %d", c.line, c.body, got.status, c.status)
		}
	}
	if n := len(b.seen().upstream); n != 0 {
		t.Fatalf("%d requests reached the upstream", n)
	}
	for _, line := range []string{claudePath, claudePath + "/count_tokens", "GET /v1/models", "GET /v1/models/claude-opus-5-6"} {
		b.send(line, "{}")
	}
	if s := b.seen(); len(s.upstream) != 4 || len(s.requests) != 1 {
		t.Errorf("%d requests upstream and %d admitted, want 4 and 1", len(s.upstream), len(s.requests))
	}
}

func TestErrorsPassAsSent(t *testing.T) {
	const text = `{"type":"error","error":{"type":"rate_limit_error","message":"later"},"request_id":"req_1"}`
	for _, status := range []int{http.StatusTooManyRequests, http.StatusInternalServerError, 529, http.StatusTemporaryRedirect} {
		b := newBench(t, hooks.Anthropic, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Retry-After", "7")
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(status)
			say(text)(w, r)
		})
		got := b.send(claudePath, "{}")
		b.gateway.Close()
		if s := b.seen(); got.status != status || got.body != text || got.header.Get("Retry-After") != "7" || len(s.upstream) != 1 || !slices.Equal(s.used, []Usage{{}}) {
			t.Errorf("status %d: got %+v, used %v", status, got, s.used)
		}
	}
}

func TestRefusalHasTheVendorsForm(t *testing.T) {
	for vendor, c := range map[hooks.Vendor]struct {
		line, kind string
		status     int
	}{
		hooks.Anthropic: {claudePath, "billing_error", http.StatusPaymentRequired},
		hooks.OpenAI:    {codexPath, "invalid_request_error", http.StatusBadRequest},
	} {
		b := newBench(t, vendor, say("{}"))
		b.answer(Answer{Refusal: "used up"})
		got := b.send(c.line, "{}")
		e := gjson.Get(got.body, "error")
		if got.status != c.status || e.Get("type").Str != c.kind || e.Get("message").Str != "supervise: used up" || len(b.seen().upstream) != 0 {
			t.Errorf("%s: %+v", vendor, got)
		}
	}
}

func TestDroppedStreamStillCounts(t *testing.T) {
	sent := events(started, `{"type":"content_block_delta","delta":{"text":"`+strings.Repeat("word", 50)+`"}}`)
	b := newBench(t, hooks.Anthropic, func(w http.ResponseWriter, r *http.Request) {
		say(sent)(w, r)
		panic(http.ErrAbortHandler)
	})
	got := b.send(claudePath, "{}")
	if got.body != sent || got.err == nil {
		t.Errorf("the agent got %+v, want what was sent and then an error", got)
	}
	if used := b.seen().used; !slices.Equal(used, []Usage{{Input: 1000, Output: 50, SpendUSD: 0.005}}) {
		t.Errorf("used %+v", used)
	}
}

func readUntil(lines *bufio.Scanner, line string) {
	for lines.Scan() {
		if lines.Text() == line {
			return
		}
	}
}

func TestEventsAreNotHeldAndUsageComesFirst(t *testing.T) {
	next := make(chan string)
	b := newBench(t, hooks.Anthropic, func(w http.ResponseWriter, r *http.Request) {
		say("\n")(w, r)
		for event := range next {
			say("data: "+event+"\n\n")(w, r)
		}
	})
	defer close(next)
	lines := bufio.NewScanner(b.open(t.Context(), claudePath, "{}").Body) //nolint:bodyclose // in Cleanup
	for _, event := range []string{started, `{"type":"message_stop"}`} {
		next <- event
		readUntil(lines, "data: "+event)
		readUntil(lines, "")
	}
	if used := b.seen().used; len(used) != 1 || used[0].Input != 1000 {
		t.Errorf("with the stream still open, used %+v", used)
	}
}

func TestHangingUpIsNotFree(t *testing.T) {
	b := newBench(t, hooks.OpenAI, func(w http.ResponseWriter, r *http.Request) {
		say(events(`{"type":"response.output_text.delta","delta":"`+strings.Repeat("word", 100)+`"}`))(w, r)
		<-r.Context().Done()
	})
	reply := b.open(t.Context(), codexPath, `{"model":"gpt-5.5","input":"`+strings.Repeat("word", 1000)+`"}`) //nolint:bodyclose // in Cleanup
	readUntil(bufio.NewScanner(reply.Body), "")
	b.gateway.Close()
	if used := b.seen().used; len(used) != 1 || used[0].Output != 100 || used[0].CacheRead < 1000 {
		t.Errorf("used %+v", used)
	}
}

func TestUsersProxyIsHonoured(t *testing.T) {
	b := newBench(t, hooks.Anthropic, say("{}"), func(c *Config) {
		c.HostEnv = []string{"http_proxy=http://" + c.Route.Upstream.Host}
		c.Route.Upstream = &url.URL{Scheme: "http", Host: "model.example.com"}
	})
	b.send(claudePath, "{}")
	if got := b.seen().upstream[0].RequestURI; got != "http://model.example.com/v1/messages" {
		t.Errorf("the proxy got %s", got)
	}
}
