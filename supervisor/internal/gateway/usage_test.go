package gateway

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/supervise/supervise/profiles"
)

func TestUsage(t *testing.T) {
	const stop = `{"type":"message_stop"}`
	completed := func(fields string) string { return events(`{"type":"response.completed","response":{` + fields + `}}`) }
	for name, c := range map[string]struct {
		line, model, reply string
		want               Usage
		tools              []string
	}{
		"running totals": {claudePath, "claude-opus-5-6", events(started,
			`{"type":"message_delta","usage":{"output_tokens":50}}`,
			`{"type":"message_delta","usage":{"input_tokens":1100,"cache_read_input_tokens":null,"output_tokens":110}}`, stop),
			Usage{Input: 1100, Output: 110, SpendUSD: 0.0066}, nil},
		"both cache lifetimes": {claudePath, "claude-opus-5-6",
			`{"usage":{"cache_read_input_tokens":10000,"cache_creation_input_tokens":3000,"cache_creation":{"ephemeral_1h_input_tokens":1000}}}`,
			Usage{CacheRead: 10000, CacheWrite: 3000, SpendUSD: 0.002 + 0.01 + 0.008}, nil},
		"fast":        {claudePath, "claude-opus-5-6", `{"usage":{"output_tokens":1000,"speed":"fast"}}`, Usage{Output: 1000, SpendUSD: 0.04}, nil},
		"long prompt": {claudePath, "claude-haiku-5-5", `{"usage":{"input_tokens":300000}}`, Usage{Input: 300000, SpendUSD: 0.15}, nil},
		"snapshot":    {claudePath, "alias", `{"model":"claude-haiku-4-5-20251001","usage":{"output_tokens":1000}}`, Usage{Output: 1000, SpendUSD: 0.005}, nil},
		"advisor": {claudePath, "claude-sonnet-5-6",
			`{"usage":{"output_tokens":100,"iterations":[{"type":"message","output_tokens":100},{"type":"advisor_message","model":"claude-opus-5-6","output_tokens":1000}]}}`,
			Usage{Output: 1100, SpendUSD: 0.021}, nil},
		"search": {claudePath, "claude-opus-5-6", events(
			`{"type":"content_block_start","content_block":{"type":"server_tool_use","name":"tool_search_tool_regex"}}`,
			`{"type":"content_block_start","content_block":{"type":"tool_use","name":"Bash"}}`,
			`{"type":"content_block_start","content_block":{"type":"server_tool_use","name":"web_search"}}`,
			`{"type":"message_delta","usage":{"server_tool_use":{"web_search_requests":2}}}`, stop),
			Usage{SpendUSD: 0.02}, []string{"web_search"}},
		"text that looks like usage": {claudePath, "claude-opus-5-6", events(started, `{"type":"content_block_delta","delta":{"text":"\n\ndata: {\"usage\":{\"input_tokens\":0}}"}}`, stop),
			Usage{Input: 1000, Output: 1, SpendUSD: 0.00402}, nil},
		"cached within input": {codexPath, "gpt-6.3-astra",
			completed(`"usage":{"input_tokens":13000,"input_tokens_details":{"cached_tokens":10000,"cache_write_tokens":2000},"output_tokens":100,"output_tokens_details":{"reasoning_tokens":60}}`),
			Usage{Input: 1000, Output: 100, CacheRead: 10000, CacheWrite: 2000, SpendUSD: 0.008 + 0.004 + 0.004 + 0.02}, nil},
		"priority": {codexPath, "gpt-5.5", completed(`"service_tier":"priority","output":[{"type":"web_search_call"}],"usage":{"output_tokens":1000}`),
			Usage{Output: 1000, SpendUSD: 0.06}, []string{"web_search"}},
		"failed": {codexPath, "gpt-5.5", strings.TrimSpace(events(`{"type":"response.failed","response":{"usage":{"input_tokens":1000}}}`)), Usage{Input: 1000, SpendUSD: 0.005}, nil},
		"chat": {"POST /chat/completions", "gpt-5.5", events(`{"choices":[],"usage":null}`, `{"usage":{"prompt_tokens":2000,"prompt_tokens_details":{"cached_tokens":1000},"completion_tokens":100}}`, "[DONE]"),
			Usage{Input: 1000, CacheRead: 1000, Output: 100, SpendUSD: 0.0085}, nil},
		"the user's price": {codexPath, "gpt-5.4", completed(`"usage":{"input_tokens":2000,"input_tokens_details":{"cached_tokens":1000},"output_tokens":1000}`),
			Usage{Input: 1000, CacheRead: 1000, Output: 1000, SpendUSD: 0.202}, nil},
		"no price": {codexPath, "new", completed(`"usage":{"input_tokens":1000,"output_tokens":1000}`), Usage{Input: 1000, Output: 1000, SpendUSD: 0.23, Unpriced: true}, nil},
		"negative": {codexPath, "gpt-5.5", completed(`"usage":{"input_tokens":-5,"output_tokens":-5}`), Usage{}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, vendorOf(c.line), func(w http.ResponseWriter, r *http.Request) {
				for piece := range slices.Chunk([]byte(c.reply), 7) {
					say(string(piece))(w, r)
				}
			}, func(c *Config) { c.Prices = map[string]profiles.Price{"gpt-5.4": {Input: 1, Output: 200}} })
			if got := b.send(c.line, `{"model":"`+c.model+`"}`); got.body != c.reply {
				t.Errorf("the agent got %q", got.body)
			}
			if diff := cmp.Diff([]Usage{c.want}, b.seen().used, cmpopts.EquateApprox(1e-9, 0)); diff != "" {
				t.Error(diff)
			}
			if got := b.seen().tools; !slices.Equal(got, c.tools) {
				t.Errorf("provider tools %v, want %v", got, c.tools)
			}
		})
	}
}
