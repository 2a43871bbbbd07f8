package hooks_test

import (
	"bytes"
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"net"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/supervise/supervise/hooks"
)

type called struct {
	status         int
	stdout, stderr string
	events         []hooks.Event
}

// hook runs the client against a server that gives every event the same reply.
func hook(t *testing.T, a *hooks.Agent, reply hooks.Reply, payload string, args ...string) (c called) {
	t.Helper()
	address := "@" + rand.Text()
	listener, err := net.Listen("unix", address)
	if err != nil {
		t.Fatal(err)
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		if conn, err := listener.Accept(); err == nil {
			defer conn.Close()
			a.Serve(conn, conn, func(e hooks.Event) hooks.Reply { c.events = append(c.events, e); return reply })
		}
	}()
	var stdout, stderr strings.Builder
	status := hooks.CallWith(address, args, strings.NewReader(payload), &stdout, &stderr)
	listener.Close()
	<-done
	c.status, c.stdout, c.stderr = status, stdout.String(), stderr.String()
	return c
}

func toolCall(name, input string) string {
	return fmt.Sprintf(`{"hook_event_name":"PreToolUse","tool_name":%q,"tool_input":%s,"cwd":"/p","tool_use_id":"1"}`, name, input)
}

func prompt(text string) string {
	return fmt.Sprintf(`{"hook_event_name":"UserPromptSubmit","transcript_path":"/t","prompt":%q}`, text)
}

func patch(body string) string {
	return fmt.Sprintf(`{"command":%q}`, "*** Begin Patch\n"+body+"*** End Patch")
}

func agents(t testing.TB) map[string]*hooks.Agent {
	claude, _ := newFixture(t, "claude").prepare("-p")
	codex, _ := newFixture(t, "codex").prepare()
	return map[string]*hooks.Agent{"claude": claude, "codex": codex}
}

func TestToolsBecomeActions(t *testing.T) {
	all := agents(t)
	for _, c := range []struct{ agent, tool, input, want string }{
		{"claude", "Bash", `{"command":"ls -l"}`, "command ls -l"},
		{"claude", "Monitor", `{"command":"tail -f log"}`, "command tail -f log"},
		{"claude", "Write", `{"file_path":"a/../b","content":"x"}`, "write create /p/b"},
		{"claude", "NotebookEdit", `{"notebook_path":"/p/n.ipynb"}`, "write create /p/n.ipynb"},
		{"claude", "Glob", `{"pattern":"/srv/keys/**/*.pem"}`, "read /srv/keys"},
		{"claude", "WebFetch", `{"url":"http://Example.com/x"}`, "connect example.com:443"},
		{"claude", "mcp__db__drop__all", `{}`, "tool mcp db/drop__all"},
		{"claude", "Agent", `{"isolation":"remote"}`, "tool plugin Agent"},
		{"claude", "Novel", `{}`, "tool plugin Novel"},
		{"codex", "apply_patch", patch("  *** Add File: a \r\n+*** Add File: text\n*** Delete File: /q/b\n"), "write create /p/a|write remove /q/b"},
		{"codex", "apply_patch", patch("*** Update File: a\n*** Move to: .env\n@@\n *** Add File: context\n"), "write move-from /p/a|write move-to /p/.env"},
		{"codex", "Bash", `{"command":"apply_patch <<'E'\nx\nE\nrm a"}`, "command apply_patch <<'E'\nx\nE\nrm a"},
		{"codex", "view_image", `{"path":"a.png"}`, "read /p/a.png"},
		{"codex", "webrun", `{}`, "tool web webrun"},
		{"codex", "collaborationspawn_agent", `{}`, "tool subagent collaborationspawn_agent"},
		{"codex", "read_mcp_resource", `{"server":"db"}`, "tool mcp db/read_mcp_resource"},
	} {
		var got []string
		for _, e := range hook(t, all[c.agent], hooks.Reply{}, toolCall(c.tool, c.input)).events {
			for _, a := range e.Actions {
				got = append(got, describe(a))
			}
		}
		if diff := cmp.Diff(strings.Split(c.want, "|"), got); diff != "" {
			t.Errorf("%s %s (-want +got):\n%s", c.agent, c.tool, diff)
		}
	}
}

func TestAnEditIsShownAsADiff(t *testing.T) {
	f := newFixture(t, "claude")
	a, _ := f.prepare()
	input := fmt.Sprintf(`{"file_path":%q,"old_string":"one","new_string":"two"}`, f.path("project/README.md"))
	if got := hook(t, a, hooks.Reply{}, toolCall("Edit", input)).events[0].Actions[0].Preview; !strings.Contains(got, "-one\n+two\n") {
		t.Errorf("preview:\n%s", got)
	}
}

func TestReplies(t *testing.T) {
	all, ls, stop := agents(t), toolCall("Bash", `{"command":"ls"}`), `{"hook_event_name":"Stop","transcript_path":"/t"}`
	for _, c := range []struct {
		agent, payload string
		reply          hooks.Reply
		kind           hooks.EventKind
		want           string
	}{
		{"claude", ls, hooks.Reply{}, hooks.ToolCall, `"permissionDecision":"allow"`},
		{"claude", ls, hooks.Reply{EndTurn: true}, hooks.ToolCall, `"continue":false,"stopReason":"refused by supervise","hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny"`},
		{"claude", prompt("/guarded"), hooks.Reply{Reason: "now guarded"}, hooks.ModeRequest, `{"decision":"block","reason":"now guarded"}`},
		{"claude", toolCall("ExitPlanMode", `{"plan":"p"}`), hooks.Reply{}, hooks.PlanReady, `"updatedInput":{"plan":"p"}`},
		{"codex", ls, hooks.Reply{}, hooks.ToolCall, ""},
		{"codex", ls, hooks.Reply{Deny: true, Reason: "no"}, hooks.ToolCall, `"permissionDecision":"deny","permissionDecisionReason":"no"`},
		{"codex", prompt("mode guarded"), hooks.Reply{Reason: "now guarded"}, hooks.ModeRequest, `"decision":"block"`},
		{"codex", prompt("mode switching"), hooks.Reply{Reason: "a hint"}, hooks.Prompt, `{"systemMessage":"a hint"}`},
		{"codex", stop, hooks.Reply{Continue: "go on"}, hooks.Stop, `{"decision":"block","reason":"go on"}`},
	} {
		got := hook(t, all[c.agent], c.reply, c.payload)
		if got.status != 0 || len(got.events) != 1 || got.events[0].Kind != c.kind ||
			!strings.Contains(got.stdout, c.want) || (got.stdout == "") != (c.want == "") {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

func TestStatusLineKeepsTheUsersOwn(t *testing.T) {
	got := hook(t, agents(t)["claude"], hooks.Reply{Status: "guarded"}, "its input", "status", "cat")
	if got.stdout != "guarded · its input\n" {
		t.Errorf("got %+v", got)
	}
}

func TestHooksFailClosed(t *testing.T) {
	for name, a := range agents(t) {
		for _, payload := range []string{
			"", "{", "[]", `{"hook_event_name":"Novel"}`, toolCall("Bash", `{"command":7}`),
			toolCall("Bash", `{"command":"`+strings.Repeat("x", 16<<20)+`"}`),
		} {
			if got := hook(t, a, hooks.Reply{}, payload); got.status != 2 || got.stderr == "" || got.stdout != "" || got.events != nil {
				t.Errorf("%s, %.60q: got %+v", name, payload, got)
			}
		}
	}
	// A stop is the one call that must not be blocked.
	for payload, want := range map[string]int{toolCall("Bash", "{}"): 2, `{"hook_event_name":"Stop"}`: 1} {
		var out strings.Builder
		if got := hooks.CallWith("@"+rand.Text(), nil, strings.NewReader(payload), &out, &out); got != want {
			t.Errorf("with no session, %s exits %d, want %d", payload, got, want)
		}
	}
}

func frame(size int, body string) []byte {
	return append(binary.BigEndian.AppendUint32([]byte("H"), uint32(size)), body...)
}

func FuzzServe(f *testing.F) {
	for _, payload := range []string{
		prompt("/mode x"), toolCall("Edit", `{"file_path":"a","old_string":"b"}`), toolCall("Glob", `{"pattern":"/*"}`),
		toolCall("apply_patch", patch("*** Update File: a\n*** Move to: b\n")), toolCall("Bash", `{"command":"apply_patch <<E\nx\nE"}`),
	} {
		f.Add(payload, 0)
	}
	f.Add("{}", 1)
	f.Add("{}", 1<<30)
	all := agents(f)
	f.Fuzz(func(t *testing.T, payload string, missing int) {
		for _, a := range all {
			var out bytes.Buffer
			a.Serve(bytes.NewReader(frame(len(payload)+missing, payload)), &out, func(e hooks.Event) hooks.Reply {
				if e.Kind == hooks.ToolCall && len(e.Actions) == 0 {
					t.Error("a tool call with no action")
				}
				return hooks.Reply{Deny: true}
			})
			if out.Len() < 5 || missing > 0 && missing <= 1<<30 && out.Bytes()[0] != 'R' {
				t.Errorf("answer %q", out.Bytes())
			}
		}
	})
}
