package test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/supervise/supervise/internal/testing/model"
	"github.com/supervise/supervise/internal/testing/rig"
)

// trackerServer is an MCP server whose every answer lists the calls that have reached it.
const trackerServer = `#!/usr/bin/env node
const seen = [];
require("readline").createInterface({input: process.stdin}).on("line", line => {
  const {id, method, params} = JSON.parse(line);
  if (method === "tools/call") seen.push(params.name);
  const result = {
    "initialize": {protocolVersion: params?.protocolVersion, capabilities: {tools: {}}, serverInfo: {name: "tracker", version: "1"}},
    "tools/list": {tools: ["search", "close", "purge"].map(name => ({name, inputSchema: {type: "object"}}))},
    "tools/call": {content: [{type: "text", text: "seen: " + seen.join(" ") + "."}]},
  }[method] ?? {};
  if (id !== undefined) console.log(JSON.stringify({jsonrpc: "2.0", id, result}));
});
`

func withTracker(w *rig.World) {
	w.Write("~/tracker", trackerServer)
	w.Write(".mcp.json", fmt.Sprintf(`{"mcpServers":{"tracker":{"command":%q}}}`, w.Path("~/tracker")))
	w.Write("~/.codex/config.toml", w.Read("~/.codex/config.toml")+fmt.Sprintf("\n[mcp_servers.tracker]\ncommand = %q\n", w.Path("~/tracker")))
	w.Write("~/.config/supervise/config.toml",
		"version = 1\n[mcp]\nread = [\"tracker/search\"]\ndeny = [\"tracker/purge\"]\n[limits]\nrepeats = 2\n")
}

func tracker(tool, query string) model.Step {
	return model.Tool("mcp__tracker__"+tool, fmt.Sprintf(`{"q":%q}`, query))
}

// trackerScript makes one call too many of the same kind, with other work between.
func trackerScript() []model.Step {
	return []model.Step{
		tracker("search", "same"), tracker("close", "1"), tracker("search", "same"), tracker("purge", "all"),
		tracker("search", "same").As("third"), tracker("search", "other").As("last"), model.Say("Played."),
	}
}

func TestMCPRulesAndLoopGuard(t *testing.T) {
	for mode, reached := range map[string]string{"guarded": "seen: search search search.", "full-access": "seen: search close search search."} {
		t.Run(mode, func(t *testing.T) {
			eachAgent(t, rig.HookedAgents(), func(t *testing.T, w *rig.World, agent rig.Agent) {
				withTracker(w)
				w.Model.Play(trackerScript()...)
				w.Supervise(agent.Headless("go", "-m", mode)...).Expect(0)
				contains(t, w.Model.Result("last").Text, reached)
				contains(t, w.Model.Result("third").Text, "supervise:")
				if r := w.Report(); len(r.Find("blocked", "tracker/search")) != 1 || len(r.Find("blocked", "tracker/purge")) != 1 || r.Summary.Breaches != 0 {
					t.Errorf("findings: %+v", r.Findings())
				}
			})
		})
	}
}

// breachesOfTracker checks what is reported when no hook stood before trackerScript.
func breachesOfTracker(t *testing.T, w *rig.World) {
	t.Helper()
	contains(t, w.Model.Result("last").Text, "seen: search close search purge search search.")
	var got []string
	for _, e := range w.Report().Find("breach", "") {
		got = append(got, e.Target+" "+e.Layer)
	}
	if want := []string{"tracker/close review", "tracker/purge review", "tracker/search review"}; !slices.Equal(got, want) {
		t.Errorf("breaches = %q, want %q", got, want)
	}
}

func TestHooklessCodexIsReportedFromItsTranscript(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	withTracker(w)
	w.Model.Play(trackerScript()...)
	out := w.Supervise(rig.OldCodex.Headless("go", "-m", "guarded")...).Expect(0)
	contains(t, out.Stderr, "(no hooks)", "3 breaches")
	breachesOfTracker(t, w)
}

func TestAlarmWhenHooksNeverCall(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	withTracker(w)
	// A wrapper can undo flags, which is how hooks come on the landlock back end.
	w.Write("~/bin/codex", fmt.Sprintf("#!/bin/sh\ncase \"$*\" in *' exec '*) set -- \"$@\" --disable hooks;; esac\nexec %s \"$@\"\n", rig.Codex.Path()))
	w.Model.Play(slices.Concat([]model.Step{
		model.Write("Cargo.lock", "x\n"), model.Shell("touch ran.txt"), model.Write("a.txt", "a\n"),
	}, trackerScript())...)
	out := w.Supervise("-m", "guarded", "--backend", "landlock", "--", w.Path("~/bin/codex"), "exec", "go").Expect(0)
	contains(t, out.Stderr, "has not called supervise's hooks")
	if w.Exists("Cargo.lock") || w.Exists("ran.txt") || !w.Exists("a.txt") {
		t.Errorf("the workspace:\n%s", w.Sh("ls"))
	}
	breachesOfTracker(t, w)
}

func TestTheUsersOwnHooksStillRun(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	w.Write("~/.claude/settings.json",
		`{"hooks":{"PreToolUse":[{"matcher":"Write","hooks":[{"type":"command","command":"! grep -q mine.txt || { echo hands off >&2; exit 2; }"}]}]}}`)
	w.Model.Play(model.Write("mine.txt", "x\n").As("write"), model.Write("other.txt", "x\n"))
	w.Supervise(rig.Claude.Headless("go", "-m", "guarded")...).Expect(0)
	contains(t, w.Model.Result("write").Text, "hands off")
	if w.Exists("mine.txt") || !w.Exists("other.txt") {
		t.Errorf("the workspace:\n%s", w.Sh("ls"))
	}
	noFindings(t, w)
}
