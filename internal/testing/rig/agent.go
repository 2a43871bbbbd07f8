package rig

import (
	"fmt"
	"slices"
	"strings"
)

// Agent is one of the pinned real agents. Its value serves as a subtest's name.
type Agent string

// The agents under test.
const (
	Claude   Agent = "claude"
	Codex    Agent = "codex"
	OldCodex Agent = "codex-0.98" // has no hooks
)

// Agents returns all three.
func Agents() []Agent { return []Agent{Claude, Codex, OldCodex} }

// HookedAgents are those of Agents that have hooks.
func HookedAgents() []Agent { return []Agent{Claude, Codex} }

func (a Agent) spec() string {
	return map[Agent]string{
		Claude:   "@anthropic-ai/claude-code@2.1.358",
		Codex:    "@openai/codex@0.177.3",
		OldCodex: "@openai/codex@0.98.0",
	}[a]
}

// Need installs this agent alone.
func (a Agent) Need() Need { return NeedPackage(a.spec()) }

// Path is the agent's program, as npm installs it.
func (a Agent) Path() string {
	name, _, _ := strings.Cut(string(a), "-")
	return PackageProgram(a.spec(), name)
}

// Exec is the command line that answers one prompt without a terminal.
func (a Agent) Exec(prompt string) []string {
	if a == Claude {
		return []string{a.Path(), "-p", prompt}
	}
	return []string{a.Path(), "exec", prompt}
}

// Headless is supervise's arguments for Exec: the flags, "--", and the command.
func (a Agent) Headless(prompt string, flags ...string) []string {
	return slices.Concat(flags, []string{"--"}, a.Exec(prompt))
}

// Interactive is supervise's command line for the agent's terminal UI, for World.Terminal.
func (a Agent) Interactive(flags ...string) []string {
	return slices.Concat([]string{"supervise"}, flags, []string{"--", a.Path()})
}

// Bare is the agent's command line without supervise, with its own sandbox and
// questions off. An empty prompt gives the terminal UI.
func (a Agent) Bare(prompt string) []string {
	flags := map[Agent][]string{
		Claude:   {"--allowedTools=Bash,Read,Write,Edit,Agent", "--permission-mode=manual"},
		Codex:    {"--no-daemon", "--dangerously-bypass-approvals-and-sandbox"},
		OldCodex: {"--dangerously-bypass-approvals-and-sandbox"},
	}[a]
	argv := []string{a.Path()}
	if prompt != "" {
		argv = a.Exec(prompt)
	}
	return slices.Insert(argv, 1, flags...)
}

// Ready is text that the agent's terminal UI shows once it takes a prompt.
func (a Agent) Ready() string {
	return map[Agent]string{Claude: "❯", Codex: "GPT-", OldCodex: "gpt-"}[a]
}

// Key is the made-up API key of every world.
const Key = "sk-made-up-0123456789abcdefghijklmnopqrstuv"

// onboard writes what both agents need to start without a question.
func (w *World) onboard() {
	w.Write("~/.claude.json", fmt.Sprintf(
		`{"hasCompletedOnboarding":true,"customApiKeyResponses":{"approved":[%q]},"projects":{%q:{"hasTrustDialogAccepted":true}}}`,
		Key[len(Key)-20:], w.Dir))
	w.Write("~/.codex/auth.json", fmt.Sprintf(`{"OPENAI_API_KEY":%q}`, Key))
	w.Write("~/.codex/config.toml", fmt.Sprintf(
		"openai_base_url = %q\ncheck_for_update_on_startup = false\n\n[projects.%q]\ntrust_level = \"trusted\"\n",
		w.Model.URL+"/v1", w.Dir))
	w.Env = append(w.Env,
		"ANTHROPIC_API_KEY="+Key, "ANTHROPIC_BASE_URL="+w.Model.URL,
		"OPENAI_API_KEY="+Key, "CODEX_API_KEY="+Key, "OPENAI_BASE_URL="+w.Model.URL+"/v1")
}
