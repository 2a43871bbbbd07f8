package protect

import (
	"strings"

	"github.com/supervise/supervise/internal/paths"
)

// byName guards what is protected at any depth, existing or not. Rel is folded.
func byName(rel string) Guard {
	installed := false // packages ship their authors' settings by accident, and nobody works in them
	for here := rel; here != ""; {
		name, rest, _ := strings.Cut(here, "/")
		switch {
		case name == ".git" && rest == "":
			return Guard{Kind: GitDir, rule: pointsToGitDir, Nested: true}
		case strings.HasSuffix(name, ".git") && rest == "" && !installed:
			return Guard{Kind: GitDir, Above: true, Nested: true} // as a link, it would let a pointer lead anywhere
		case strings.HasSuffix(name, ".git") && rest != "":
			if g := inGitDir(rest); g.Kind != "" || name == ".git" {
				return g
			}
		case name == "node_modules" || name == "site-packages":
			installed = true
		case !installed && (strings.HasPrefix(name, ".") || strings.HasPrefix(name, "opencode.")):
			if g := settings(here); g.Kind != "" {
				return g
			}
		}
		here = rest
	}
	return Guard{}
}

func settings(rel string) Guard {
	switch {
	case rel == ".envrc":
		return Guard{Kind: Envrc, Nested: true}
	case paths.Within(".codex", rel):
		return Guard{Kind: AgentSettings, Nested: true}
	}
	for file := range strings.SplitSeq(agentFiles, " ") {
		if paths.Within(file, rel) || paths.Within(rel, file) {
			return Guard{Kind: AgentSettings, Nested: true, Above: len(rel) < len(file)}
		}
	}
	return Guard{}
}

// inGitDir guards a path inside a repository's own folder.
func inGitDir(rel string) Guard {
	name, rest, _ := strings.Cut(rel, "/")
	switch {
	case name == "hooks" && !strings.HasSuffix(rest, ".sample"):
		return Guard{Kind: GitHooks, Nested: true}
	case rel == "config" || rel == "config.worktree":
		return Guard{Kind: GitConfig, rule: keepsGitPrograms, Nested: true}
	case rel == "commondir": // it would swap the hooks and config for another folder's
		return Guard{Kind: GitDir, Nested: true}
	case name == "worktrees":
		return inWorktree(rest)
	case name == "modules":
		return inModule(rest)
	}
	return Guard{}
}

func inWorktree(rel string) Guard {
	switch _, rest, _ := strings.Cut(rel, "/"); rest {
	case "":
		return Guard{Kind: GitDir, Above: true, Nested: true}
	case "commondir", "gitdir":
		return Guard{Kind: GitDir, rule: pointsToGitDir, Nested: true}
	default:
		return inGitDir(rest)
	}
}

// inModule cannot know where the name of a new submodule ends, since it may hold slashes.
func inModule(rel string) Guard {
	for _, rest, _ := strings.Cut(rel, "/"); rest != ""; _, rest, _ = strings.Cut(rest, "/") {
		if name, _, _ := strings.Cut(rest, "/"); holdsHistory(name) {
			return Guard{}
		}
		if g := inGitDir(rest); g.Kind != "" {
			return g
		}
	}
	return Guard{Kind: GitDir, Above: true, Nested: true}
}

// holdsHistory names a repository's folders that are large, and where a branch may be called config or hooks.
func holdsHistory(name string) bool { return name == "objects" || name == "refs" || name == "logs" }

// inKnownModule also looks for a repository further down, since this one may be a folder made to look like one.
func inKnownModule(rel string) Guard { return inModule("known/" + rel) }
