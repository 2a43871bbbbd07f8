// Package protect is the closed list of paths that no mode writes, because
// something outside the sandbox runs them or obeys them.
package protect

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/supervise/supervise/internal/environ"
	"github.com/supervise/supervise/internal/paths"
)

// Site says where a session runs. Its paths are resolved.
type Site struct {
	Home, Workspace, Dir string
	Env                  []string
	Links                paths.Resolver
}

// List holds the protected paths of one site. It does no I/O once it is built.
type List struct {
	// Repository is what the workspace's .git leads to.
	Repository Repository
	// Incomplete says what could not be read. Any path may then be one that belongs on the list.
	Incomplete error

	site    Site
	fixed   paths.Tree[Guard] // all keys are folded
	above   map[string]Kind
	gitDirs paths.Tree[func(rel string) Guard]
	configs map[configUse]string // those that were read, with their core.worktree
}

// Lists of names, relative to a folder. A folder's name covers what it holds.
const (
	shellFiles = ".profile .bashrc .bashrc.d .bash_profile .bash_login .bash_logout .bash_aliases .bash_completion " +
		".kshrc .mkshrc .cshrc .tcshrc .login .logout .xprofile .xsessionrc .pam_environment .oh-my-zsh " + zshFiles
	zshFiles         = ".zshenv .zprofile .zshrc .zlogin .zlogout"
	shellConfigFiles = "fish nushell environment.d"
	shellSystemFiles = "profile profile.d bash.bashrc bashrc environment zsh zshrc zshenv zprofile fish"

	claudeFiles = "settings.json settings.local.json hooks plugins commands skills agents shell-snapshots session-env"
	codexFiles  = "config.toml hooks.json .env environments.toml rules agents skills plugins packages shell_snapshots"
	// agentFiles count at any depth of a project, and in the home folder.
	agentFiles = ".mcp.json .claude/settings.json .claude/settings.local.json .claude/hooks .agents/plugins " +
		".cursor/mcp.json .cursor/hooks.json .gemini/settings.json .vscode/mcp.json opencode.json opencode.jsonc"
)

// New builds the list. Own are supervise's own files and folders.
func New(site Site, own []string) *List {
	l := &List{
		site: site, fixed: make(paths.Tree[Guard], 128), above: map[string]Kind{},
		gitDirs: paths.Tree[func(rel string) Guard]{}, configs: map[configUse]string{},
	}
	for _, path := range own {
		l.add(path, Guard{Kind: Supervise})
	}
	configHome := l.folder("XDG_CONFIG_HOME", ".config")
	l.addAll(site.Home, shellFiles, ShellStartup)
	l.addAll(l.folder("ZDOTDIR", ""), zshFiles, ShellStartup)
	l.addAll(configHome, shellConfigFiles, ShellStartup)
	l.addAll("/etc", shellSystemFiles, ShellStartup)
	for _, variable := range []string{"BASH_ENV", "ENV"} {
		if path := environ.Get(site.Env, variable); filepath.IsAbs(path) {
			l.add(path, Guard{Kind: ShellStartup})
		}
	}
	l.addAll(configHome, "direnv", Envrc)
	l.addAll(l.folder("XDG_DATA_HOME", ".local/share"), "direnv", Envrc)

	l.addAll(l.folder("CLAUDE_CONFIG_DIR", ".claude"), claudeFiles, AgentSettings)
	l.addAll(l.folder("CODEX_HOME", ".codex"), codexFiles, AgentSettings)
	l.addAll(configHome, "opencode", AgentSettings)
	l.addAll("/etc", "claude-code codex", AgentSettings)
	l.add(filepath.Join(l.folder("CLAUDE_CONFIG_DIR", ""), ".claude.json"), ClaudeState())
	for _, dir := range []string{site.Home, site.Workspace, site.Dir} {
		l.addAll(dir, agentFiles, AgentSettings)
		l.addAll(dir, ".envrc", Envrc)
		if dir != site.Home {
			l.addAll(dir, ".codex", AgentSettings)
		}
	}
	l.addGit(configHome)
	return l
}

// folder is the value of a variable, else a folder of the home.
func (l *List) folder(variable, fallback string) string {
	if path := environ.Get(l.site.Env, variable); filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(l.site.Home, fallback)
}

func (l *List) addAll(dir, names string, kind Kind) {
	for name := range strings.FieldsSeq(names) {
		target := l.add(dir+"/"+name, Guard{Kind: kind})
		if strings.HasSuffix(name, "hooks") || name == ".bashrc.d" || name == ".codex" {
			l.addLinksIn(target, kind)
		}
	}
}

// add protects what path leads to, each link on the way, and the folders above them.
func (l *List) add(path string, g Guard) (target string) {
	target, links := l.site.Links.Trace(path)
	l.noteBarred(target)
	key := paths.Fold(target)
	l.fixed[key] = l.fixed[key].and(g)
	l.addAbove(filepath.Dir(target), g.Kind)
	for _, link := range links {
		l.addAbove(link, g.Kind)
	}
	return target
}

func (l *List) addAbove(dir string, kind Kind) {
	for at := paths.Fold(dir); l.above[at] == ""; at = filepath.Dir(at) {
		l.above[at] = kind
	}
}

// addLinksIn protects the scripts that a folder links to, as .git/hooks often does.
func (l *List) addLinksIn(dir string, kind Kind) {
	for _, entry := range l.entries(dir) {
		if entry.Type() == os.ModeSymlink {
			l.add(dir+"/"+entry.Name(), Guard{Kind: kind})
		}
	}
}

// Find returns the guard on path, and the length of the protected path at or above it.
// Root is the project folder that holds path, or "/": names above it do not count.
// With no root, only the fixed paths count.
func (l *List) Find(path, root string) (g Guard, depth int) {
	path = paths.Fold(path)
	at, g := l.fixed.Find(path)
	if g.Kind == GitConfig || g.Kind == GitHooks {
		if kind := l.otherKind(path, root, g); kind != "" {
			return Guard{Kind: kind}, len(at)
		}
	}
	if g.Kind == GitHooks && at != path && strings.HasSuffix(path, ".sample") {
		return Guard{}, 0
	}
	if at != "" {
		return g, len(at)
	}
	if kind := l.above[path]; kind != "" {
		return Guard{Kind: kind, Above: true}, len(path)
	}
	if root == "" {
		return Guard{}, 0
	}
	return l.findByName(path, root), len(path)
}

// otherKind says what else protects a path with guard g. A git config can name any path as
// an include or as its hooks, and the leeway that those get must not open it.
func (l *List) otherKind(path, root string, g Guard) Kind {
	other := g
	for at := path; other.Kind == g.Kind && at != "/"; {
		at, other = l.fixed.Find(filepath.Dir(at))
	}
	if other.Kind == "" && root != "" {
		other = l.findByName(path, root)
	}
	if other.Kind == g.Kind || other.Above {
		return ""
	}
	return other.Kind
}

func (l *List) findByName(path, root string) Guard {
	root = paths.Fold(root)
	if gitDir, guard := l.gitDirs.Find(path); len(gitDir) >= len(root) {
		rel, _ := paths.Below(gitDir, path)
		return guard(rel)
	}
	rel, _ := paths.Below(root, path)
	return byName(rel)
}
