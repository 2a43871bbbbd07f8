package protect

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/supervise/supervise/internal/environ"
	"github.com/supervise/supervise/internal/paths"
	"github.com/supervise/supervise/profiles/internal/gitconfig"
)

// Repository is where a checkout keeps its history. The zero value means that there is none.
type Repository struct {
	Top    string // the checkout
	Common string // holds the objects, the config and the hooks
	// Vouched means that Common names this checkout as its own. A .git file
	// comes with the project, and could otherwise make any folder writable.
	Vouched bool
}

// configUse is a config file as one checkout reads it. Its relative paths start at dir, which differs for a link to it.
type configUse struct{ file, dir, top string }

const (
	hookNames = "applypatch-msg pre-applypatch post-applypatch pre-commit pre-merge-commit prepare-commit-msg commit-msg post-commit " +
		"pre-rebase post-checkout post-merge pre-push pre-receive update proc-receive post-receive post-update reference-transaction " +
		"push-to-checkout pre-auto-gc post-rewrite sendemail-validate fsmonitor-watchman post-index-change"
	maxModuleDepth = 16
)

// addGit covers each checkout that holds the workspace, since a session may have made the innermost.
func (l *List) addGit(configHome string) {
	var tops []string
	for at, below := l.site.Workspace, ""; at != below; at, below = filepath.Dir(at), at {
		if l.exists(filepath.Join(at, ".git")) {
			tops = append(tops, at)
		}
	}
	if tops == nil {
		l.addSharedConfigs(configHome, l.site.Workspace)
	}
	for i, top := range tops {
		l.addSharedConfigs(configHome, top)
		if repo := l.addCheckout(top); i == 0 {
			l.Repository = repo
		}
	}
}

func (l *List) addSharedConfigs(configHome, top string) {
	for _, path := range []string{
		"/etc/gitconfig", l.site.Home + "/.gitconfig", configHome + "/git/config",
		environ.Get(l.site.Env, "GIT_CONFIG_GLOBAL"), environ.Get(l.site.Env, "GIT_CONFIG_SYSTEM"),
	} {
		if filepath.IsAbs(path) && path != "/dev/null" {
			l.addConfig(path, top)
		}
	}
}

func (l *List) addCheckout(top string) Repository {
	dotGit := filepath.Join(top, ".git")
	gitDir := l.site.Links.Resolve(dotGit)
	if named := l.pointer(dotGit, "gitdir:"); named != "" {
		l.add(dotGit, Guard{Kind: GitDir})
		gitDir = named
	}
	l.addAbove(dotGit, GitDir)
	// With a damaged .git, git would take the checkout itself for a repository, with a config of the agent's.
	if !l.exists(top + "/HEAD") {
		l.add(top+"/HEAD", Guard{Kind: GitDir})
	}
	common := l.pointer(gitDir+"/commondir", "")
	if common == "" {
		common = gitDir
	}
	hasHead := l.exists(common + "/HEAD")
	if !hasHead && !l.exists(common+"/config") { // a session can move HEAD aside, but not the config
		return Repository{}
	}
	vouched := l.addGitDir(common, top) == top
	l.gitDirs[paths.Fold(common)] = inGitDir
	l.addModules(common+"/modules", 0, true)
	if common != gitDir {
		l.add(gitDir+"/commondir", Guard{Kind: GitDir})
		l.add(gitDir+"/gitdir", Guard{Kind: GitDir})
		l.addConfig(gitDir+"/config.worktree", top)
		l.addModules(gitDir+"/modules", 0, true)
		vouched = filepath.Dir(gitDir) == common+"/worktrees" && l.pointer(gitDir+"/gitdir", "") == dotGit
	}
	if filepath.Base(common) == ".git" { // a submodule's has another name, and git itself sets its work tree
		l.keepWorkTree(common + "/config")
		l.keepWorkTree(common + "/config.worktree")
		l.keepWorkTree(gitDir + "/config.worktree")
	}
	if !hasHead {
		return Repository{}
	}
	return Repository{Top: top, Common: common, Vouched: vouched}
}

// keepWorkTree tightens a config's guard, since a relative hooks folder moves with core.worktree.
func (l *List) keepWorkTree(config string) {
	key := paths.Fold(l.site.Links.Resolve(config))
	g := l.fixed[key]
	g.keepsWorkTree = true
	l.fixed[key] = g
}

// pointer reads a file that holds a path, and keeps the links on that path from being replaced.
func (l *List) pointer(file, prefix string) string {
	text, ok := strings.CutPrefix(strings.TrimSpace(string(l.read(file, 8<<10))), prefix)
	if !ok || text == "" {
		return ""
	}
	if text = strings.TrimSpace(text); !filepath.IsAbs(text) {
		text = filepath.Dir(file) + "/" + text
	}
	target, links := l.site.Links.Trace(text)
	for _, link := range links {
		l.addAbove(link, GitDir)
	}
	return target
}

// addGitDir protects a repository that was there at the start. It returns its core.worktree.
func (l *List) addGitDir(dir, top string) (worktree string) {
	l.addHooks(dir+"/hooks", top)
	l.add(dir+"/commondir", Guard{Kind: GitDir})
	worktree = l.addConfig(dir+"/config", top)
	l.addConfig(dir+"/config.worktree", top)
	for _, entry := range l.entries(dir + "/worktrees") {
		admin := dir + "/worktrees/" + entry.Name()
		if dotGit := l.pointer(admin+"/gitdir", ""); filepath.Base(dotGit) == ".git" {
			l.pin(dotGit)
		}
		l.pin(admin + "/gitdir")
		l.pin(admin + "/commondir")
	}
	return worktree
}

// pin keeps a pointer as it is. It may go with its checkout, and then cannot come back.
func (l *List) pin(file string) {
	if key := paths.Fold(file); l.fixed[key].Kind == "" && l.exists(file) && !l.exists(file+"/HEAD") {
		l.fixed[key] = Guard{Kind: GitDir, Nested: true}
	}
}

// addModules knows a repository by its config. It goes on below one, both for nested submodules and
// because a session can make the folder above a submodule look like a repository.
func (l *List) addModules(dir string, depth int, inRepository bool) {
	entries, name := l.entries(dir), filepath.Base(dir)
	holdsModules := inRepository && name == "modules"
	switch {
	case slices.ContainsFunc(entries, func(e os.DirEntry) bool { return e.Name() == "config" && !e.IsDir() }):
		inRepository = true
		if !holdsModules { // or a new submodule called logs would pass for its history
			l.gitDirs[paths.Fold(dir)] = inKnownModule
		}
		if worktree := l.addGitDir(dir, ""); worktree != "" {
			l.pin(worktree + "/.git")
		}
	case inRepository && holdsHistory(name):
		return
	}
	inRepository = inRepository && name != "modules"
	for _, entry := range entries {
		if entry.IsDir() && depth < maxModuleDepth {
			l.addModules(dir+"/"+entry.Name(), depth+1, inRepository)
		}
	}
}

// addConfig guards a config file, what it includes under any condition, and the hooks that
// they name. A relative hooks path starts at top or, with none, at the file's core.worktree.
func (l *List) addConfig(path, top string) (worktree string) {
	target := l.add(path, Guard{Kind: GitConfig, rule: keepsGitPrograms})
	use := configUse{target, l.site.Links.Resolve(filepath.Dir(path)), top}
	if known, read := l.configs[use]; read || !l.exists(target) {
		return known
	}
	settings, _ := gitconfig.Parse(l.read(target, gitconfig.MaxSize)) // git obeys no config with a syntax error
	for _, s := range settings {
		if s.Key() == "core.worktree" {
			worktree = l.site.Links.Resolve(paths.Abs(l.site.Home, use.dir, s.Value))
		}
	}
	l.configs[use] = worktree
	if top == "" {
		top = worktree
	}
	for _, s := range settings {
		switch {
		case s.Value == "":
		case s.Name == "path" && (s.Section == "include" || s.Section == "includeif"):
			l.addConfig(paths.Abs(l.site.Home, use.dir, s.Value), top)
		case s.Key() == "core.hookspath":
			l.addHooks(paths.Abs(l.site.Home, top, s.Value), top)
		case s.Key() == "init.templatedir":
			l.addHooks(paths.Abs(l.site.Home, top, s.Value), top)
		}
	}
	return worktree
}

func (l *List) addHooks(dir, top string) {
	if !filepath.IsAbs(dir) || dir == "/dev/null" {
		return
	}
	if target := l.site.Links.Resolve(dir); paths.Within(target, top) || paths.Within(target, l.site.Workspace) {
		l.addAll(dir, hookNames, GitHooks) // the folder is the project itself
		return
	}
	l.addLinksIn(l.add(dir, Guard{Kind: GitHooks}), GitHooks)
	if filepath.Base(dir) == "_" {
		l.addHusky(dir, top)
	}
}

// addHusky covers the scripts one folder up, which the hooks in dir only pass on to. On
// every install, husky deletes husky.sh and writes it again.
func (l *List) addHusky(dir, top string) {
	l.addHooks(filepath.Dir(dir), top)
	if script, err := paths.Read(dir+"/husky.sh", 64<<10); err == nil {
		l.add(dir+"/husky.sh", Guard{Kind: GitHooks, restores: string(script)})
	}
}
