package protect

import (
	"bytes"
	"errors"
	"path/filepath"
	"strings"

	"github.com/supervise/supervise/profiles/action"
	"github.com/supervise/supervise/profiles/internal/gitconfig"
)

// Kind names an entry of the list.
type Kind string

// The list.
const (
	Supervise     Kind = "supervise"
	GitHooks      Kind = "git-hooks"
	GitConfig     Kind = "git-config"
	GitDir        Kind = "git-dir"
	AgentSettings Kind = "agent-settings"
	ShellStartup  Kind = "shell-startup"
	Envrc         Kind = "envrc"
)

// Kinds returns the whole list.
func Kinds() []Kind {
	return []Kind{Supervise, GitHooks, GitConfig, GitDir, AgentSettings, ShellStartup, Envrc}
}

// Describe names what is protected, in the plural.
func (k Kind) Describe() string {
	switch k {
	case Supervise:
		return "supervise's own state, config and profiles"
	case GitHooks:
		return "git hooks"
	case GitConfig:
		return "the git config keys that name programs"
	case GitDir:
		return "the files that say where git finds its hooks and config"
	case AgentSettings:
		return "the agents' settings, hooks and MCP config"
	case ShellStartup:
		return "shell start-up files"
	}
	return ".envrc and direnv's files"
}

// Guard says how a path is protected. The zero value does not protect it.
type Guard struct {
	Kind Kind
	// Above marks a folder or link on the way to a protected path.
	Above bool
	// Nested marks what belongs to a folder inside the project, and may be deleted with it.
	Nested bool

	rule rule
	// keepsWorkTree adds core.worktree to the keys of a git config that cannot change.
	keepsWorkTree bool
	// restores is the content with which a file may be made again, once it has been deleted.
	restores string
}

// rule says which new content is harmless.
type rule int

const (
	unchanged rule = iota
	keepsGitPrograms
	keepsClaudePrograms
	pointsToGitDir
)

// ClaudeState guards a file with the form of ~/.claude.json.
func ClaudeState() Guard { return Guard{Kind: AgentSettings, rule: keepsClaudePrograms} }

// ByContent reports whether the file may change, as long as some of its keys do not.
func (g Guard) ByContent() bool { return g.rule == keepsGitPrograms || g.rule == keepsClaudePrograms }

// and is the guard of a path that is listed twice. It allows nothing that either one refuses.
func (g Guard) and(later Guard) Guard {
	switch {
	case g.Kind == "":
		return later
	case g.rule == later.rule && g.restores == later.restores && g.Nested == later.Nested:
		return g
	}
	return Guard{Kind: g.Kind}
}

// Judge returns Allow if the guard has nothing against the write, and Examine if [Guard.Check] must decide.
func (g Guard) Judge(a action.Action) action.Verdict {
	folder := a.Type == action.Directory
	leaves := a.Op == action.Remove || a.Op == action.MoveFrom
	switch {
	case g.Kind == "", g.Nested && leaves:
		return action.Allow
	case g.Above && g.Nested && a.Op == action.Create && a.Type == action.Symlink && a.Other == "testing":
		return action.Allow // git init tries whether links work, and this one stays in its folder
	case g.Above:
		replaces := a.Op == action.MoveFrom || a.Type == action.Symlink || (a.Op == action.MoveTo && (!g.Nested || a.Exists && folder))
		return allowIf(!replaces || a.Op == action.Metadata)
	case folder:
		// An empty folder runs nothing, and what goes into it is judged by itself.
		return allowIf((g.Nested || g.Kind == GitHooks) && (a.Op == action.Create || a.Op == action.Probe || g.Nested))
	case a.Type == action.Symlink || a.Type == action.Special || a.Op == action.LinkFrom:
		return action.Deny
	case leaves:
		return allowIf(g.restores != "" && a.Op == action.Remove)
	case a.Op == action.Metadata || a.Op == action.Probe:
		return allowIf(g.rule != unchanged)
	case g.rule == unchanged && !a.Exists && g.restores == "":
		return action.Deny
	case a.Layer == action.Hook && a.Content == nil && !g.ByContent():
		// A tool call means to change the file, and only now can the model be told why it cannot.
		return action.Deny
	case g.rule == pointsToGitDir && a.Process.Name == "git":
		// Git reads a new pointer back at once, so it cannot wait to be examined.
		return action.Allow
	}
	return action.Examine
}

func allowIf(harmless bool) action.Verdict {
	if harmless {
		return action.Allow
	}
	return action.Deny
}

// Check says why the new content may not replace the old.
func (g Guard) Check(c action.Content) error {
	switch {
	case c.Old != nil && bytes.Equal(c.Old, c.New), g.restores != "" && g.restores == string(c.New):
		return nil
	case g.keepsWorkTree && !gitconfig.SameWorkTree(c.Old, c.New):
		return errors.New("core.worktree can move the hooks folder")
	case g.rule == keepsGitPrograms:
		return gitconfig.Check(c.Old, c.New)
	case g.rule == keepsClaudePrograms:
		return checkClaudeState(c.Old, c.New)
	case g.rule == pointsToGitDir && c.Old == nil && namesGitDir(string(c.New)):
		return nil
	}
	return errors.New("the content differs")
}

// namesGitDir reports whether a pointer leads to a folder whose hooks and config are guarded by their names.
func namesGitDir(pointer string) bool {
	target := filepath.Clean(strings.TrimSpace(strings.TrimPrefix(pointer, "gitdir:")))
	if target == "." || target == "../.." { // empty, or a worktree's way to its repository
		return !strings.HasPrefix(pointer, "gitdir:")
	}
	return byName(strings.TrimPrefix(target, "/")+"/config").Kind == GitConfig
}
