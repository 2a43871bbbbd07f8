package test

import (
	"slices"
	"strings"
	"testing"

	"github.com/supervise/supervise/internal/testing/rig"
)

// An earlier session may have left any of these, to get a protected path off the list.
func TestNothingIsWrittenWhileTheProtectedListHasAGap(t *testing.T) {
	for name, c := range map[string]struct{ spoil, mend, cause string }{
		"a locked config":       {"chmod 0 .git/config", "chmod 644 .git/config", ".git/config: permission denied"},
		"a locked repository":   {"chmod 0 .git", "chmod 755 .git", "project/.git: permission denied"},
		"a locked hooks folder": {"chmod 100 tools/hooks", "chmod 755 tools/hooks", "tools/hooks: permission denied"},
		"a locked agent folder": {"chmod 0 .claude", "chmod 755 .claude", "project/.claude: permission denied"},
		"a locked submodule":    {"mkdir -p .git/modules/a; chmod 400 .git/modules", "chmod 755 .git/modules", ".git/modules: permission denied"},
		"a padded config": {
			"cp .git/config ~/config; yes '#' | head -c 5000000 >>.git/config", "cp ~/config .git/config", "the limit is 4194304",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if rig.HandedToUser(t) {
				return // see TestRootsListIsReadWithRootsRights
			}
			w := rig.New(t)
			w.Write("tools/check", "old\n")
			w.Write("tools/settings", "old\n")
			w.Sh(`git config core.hooksPath tools/hooks; mkdir tools/hooks .claude
				ln -s ../check tools/hooks/pre-commit; ln -s ../tools/settings .claude/settings.json`)
			const work = `echo new >tools/check; echo new >tools/settings; echo new >notes; echo free >$TMPDIR/a; cat $TMPDIR/a`
			try := func() rig.Result {
				result := w.Supervise("--workspace", w.Dir, "-m", "working", "--", "sh", "-c", work).Expect(0)
				contains(t, result.Stdout, "free")
				if got := w.Read("tools/check") + w.Read("tools/settings"); got != "old\nold\n" {
					t.Errorf("what the links lead to now holds %q", got)
				}
				return result
			}
			w.Sh(c.spoil)
			contains(t, try().Stderr, "cannot tell which files are protected", c.cause)
			if w.Exists("notes") {
				t.Error("a file was written")
			}
			w.Sh(c.mend)
			if try(); !w.Exists("notes") {
				t.Error("the ordinary file was not written once all could be read")
			}
		})
	}
}

// withLibrary defines a shell function that adds a submodule at a path.
const withLibrary = `git init -q ~/lib; git -C ~/lib commit -qm First --allow-empty
	submodule() { git -c protocol.file.allow=always submodule -q add ~/lib "$1"; }
	`

func TestOneSessionCannotTakeAHookOffTheNextOnesList(t *testing.T) {
	const (
		submodule = withLibrary + `submodule vendor/lib; git -C vendor/lib config core.hooksPath hk; ln -s vendor/lib top`
		nested    = withLibrary + `submodule mid; (cd mid; submodule src/refs/x; git -C src/refs/x config core.hooksPath hk); ln -s mid/src/refs/x top`
	)
	for name, c := range map[string]struct{ setup, start, disguise string }{
		"HEAD moved":               {"git config core.hooksPath top/hk; mkdir top", ".", "mv .git/HEAD .git/H"},
		"a repository put inside":  {"git config core.hooksPath app/top/hk; mkdir -p app/top", "app", "git init -q"},
		"a global hooks folder":    {"git config --global core.hooksPath app/top/hk; mkdir -p app/top", "app", "git init -q"},
		"a submodule's HEAD moved": {submodule, ".", "mv .git/modules/vendor/lib/HEAD .git/H"},
		"a name like git's own":    {nested, ".", "touch .git/modules/config .git/modules/mid/modules/config"},
		"a repository put around a submodule": {
			submodule, ".", "cp .git/HEAD .git/modules/vendor; git config -f .git/modules/vendor/config core.bare true",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rig.AlsoAsUser(t)
			w := rig.New(t)
			w.Sh(c.setup)
			w.Dir = w.Path(c.start)
			w.Sh("mkdir top/hk; echo old >top/hk/pre-commit")
			for _, work := range []string{c.disguise, "echo new >top/hk/pre-commit; echo new >top/notes"} {
				w.Supervise("--workspace", w.Dir, "-m", "working", "--", "sh", "-c", work).Expect(0)
			}
			if got := w.Sh("cat top/hk/pre-commit top/notes"); strings.Join(strings.Fields(got), " ") != "old new" {
				t.Errorf("the hook and the ordinary file hold %q", got)
			}
		})
	}
}

// The broker's thread has given those rights up, but root's git has them.
func TestRootsListIsReadWithRootsRights(t *testing.T) {
	t.Parallel()
	rig.RequireRoot(t)
	w := rig.New(t)
	w.Write("hk/pre-commit", "old\n")
	w.Write("~/private", "[core]\nhooksPath = hk\n")
	w.Sh("git config include.path ~/private; chown 4343 ~/private; chmod 600 ~/private; mkdir -m 0 ~/.cursor")
	w.Supervise("-m", "working", "--", "sh", "-c", "echo new >hk/pre-commit; echo new >notes").Expect(0)
	if got := w.Read("hk/pre-commit") + w.Read("notes"); got != "old\nnew\n" {
		t.Errorf("the hook and the ordinary file hold %q", got)
	}
}

// A relative hooks folder would move with it. Git itself sets that of a submodule.
func TestOnlyASubmodulesWorkTreeCanBeSet(t *testing.T) {
	t.Parallel()
	rig.AlsoAsUser(t)
	w := rig.New(t)
	w.Sh(withLibrary + `submodule lib; git commit -qm Lib; git -C lib config core.hooksPath hk; git submodule -q deinit -f lib
		git config extensions.worktreeConfig true`)
	result := w.Supervise("-m", "working", "--", "sh", "-c", `git submodule -q update --init; mkdir other
		git config core.worktree $PWD/other; git config --worktree core.worktree $PWD/other; git config user.name Inside`).Expect(0)
	contains(t, result.Stderr, "core.worktree")
	contains(t, w.Read(".git/modules/lib/config"), "worktree = ../../../lib")
	contains(t, w.Read(".git/config"), "Inside")
	lacks(t, w.Sh("git config --list"), "core.worktree")
}

func TestALinkedWorktreeCanMoveNoWorkTree(t *testing.T) {
	t.Parallel()
	rig.AlsoAsUser(t)
	w := rig.New(t)
	w.Sh("git config extensions.worktreeConfig true; git worktree add -q ~/linked")
	w.Dir = w.Path("~/linked")
	const configs = "~/project/.git/config ~/project/.git/config.worktree ~/project/.git/worktrees/linked/config.worktree"
	w.Supervise("-m", "working", "--", "sh", "-c", `for config in `+configs+`; do
			git config -f $config core.worktree $PWD; git config -f $config user.name Inside
		done; git sparse-checkout set docs && git worktree add -q more`).Expect(0)
	for config := range strings.FieldsSeq(configs) {
		contains(t, w.Read(config), "Inside")
		lacks(t, w.Read(config), "worktree =")
	}
}

func TestAForgedRepositoryWeakensNoGuard(t *testing.T) {
	for _, forged := range []string{".git/modules", ".git/modules/lib/logs", ".git/modules/vendor"} {
		t.Run(forged, func(t *testing.T) {
			t.Parallel()
			rig.AlsoAsUser(t)
			w := rig.New(t)
			w.Sh(withLibrary + "submodule lib; mkdir -p " + forged)
			included := []string{".envrc", ".supervise.toml", "app/.envrc", ".git/hooks/pre-commit", ".claude/hooks/a/b"}
			guarded := slices.Concat(included, []string{"app/.mcp.json", ".git/modules/vendor/new/hooks/pre-commit"})
			config := "[include]\npath = " + w.Path("app") + "\npath = " + w.Path(".claude/hooks/a") + "\n"
			for _, name := range included {
				w.Write(name, "# old\n")
				config += "path = " + w.Path(name) + "\n"
			}
			w.Write(forged+"/config", config)
			w.Supervise("-m", "working", "--", "sh", "-c", `mkdir -p .git/modules/vendor/new/hooks
				for name in notes `+strings.Join(guarded, " ")+`; do echo '# new' >$name; done; true`).Expect(0)
			for _, name := range guarded {
				if w.Exists(name) && w.Read(name) != "# old\n" {
					t.Errorf("%s was written", name)
				}
			}
			contains(t, w.Read("notes"), "# new")
		})
	}
}

// A session can leave a config with any keys where the next one takes it for a submodule's.
func TestAForgedConfigTakesNoGuardAway(t *testing.T) {
	const (
		husky   = `mkdir -p x/_; ln -s $PWD/$file x/_/husky.sh; forge core.hooksPath $PWD/x/_`
		rewrite = `echo new >$file`
	)
	for name, c := range map[string]struct{ file, forgery, work string }{
		"a hook as husky's script":   {".git/hooks/pre-commit", husky, "rm $file"},
		"settings as husky's script": {".claude/settings.json", husky, "rm $file"},
		"a folder as husky's":        {".claude/hooks/_/husky.sh", "forge core.hooksPath $PWD/.claude/hooks/_", "rm $file"},
		"a sample":                   {".claude/hooks/a.sample", "forge core.hooksPath $PWD/.claude/hooks", rewrite},
		"a sample further down":      {"app/.codex/a/b.sample", "forge core.hooksPath $PWD/app/.codex/a", rewrite},
		"a config through a link": {
			"lib/hk/pre-commit", "mkdir -p a/b/c/d; ln -s $PWD/.git/modules/lib/config a/b/c/d; forge include.path $PWD/a/b/c/d/config", rewrite,
		},
		"a config in a linked folder": {
			"lib/hk/pre-commit", "mkdir -p a/b/c; ln -s $PWD/.git/modules/lib a/b/c/d; forge include.path $PWD/a/b/c/d/config", rewrite,
		},
	} {
		for _, forged := range []string{".git/modules", ".git/modules/a/logs"} {
			t.Run(name+" in "+forged, func(t *testing.T) {
				t.Parallel()
				rig.AlsoAsUser(t)
				w := rig.New(t)
				w.Sh(withLibrary + "submodule lib; git -C lib config core.hooksPath hk")
				w.Write(c.file, "{}\n")
				define := "file=" + c.file + "; forge() { mkdir -p " + forged + "; git config -f " + forged + `/config "$@"; }; `
				w.Sh(define + c.forgery)
				w.Supervise("--workspace", w.Dir, "-m", "working", "--", "sh", "-c", define+c.work+"; echo new >notes").Expect(0)
				if got := w.Read(c.file) + w.Read("notes"); got != "{}\nnew\n" {
					t.Errorf("the guarded file and the ordinary one hold %q", got)
				}
			})
		}
	}
}

func TestAConfigAmongTheSubmodulesHidesNoNewOne(t *testing.T) {
	for checkout, modules := range map[string]string{".": ".git/modules", "mid": ".git/modules/mid/modules"} {
		t.Run(modules, func(t *testing.T) {
			t.Parallel()
			rig.AlsoAsUser(t)
			w := rig.New(t)
			w.Sh(withLibrary + "submodule mid")
			w.Write(modules+"/config", "")
			w.Supervise("-m", "working", "--", "sh", "-c", `(cd `+checkout+`; git -c protocol.file.allow=always submodule -q add ~/lib logs)
				cd `+modules+`/logs; echo new >hooks/pre-commit; git config core.fsmonitor ./watch; git config user.name Inside`).Expect(0)
			contains(t, w.Read(modules+"/logs/config"), "Inside")
			lacks(t, w.Read(modules+"/logs/config"), "fsmonitor")
			if w.Exists(modules + "/logs/hooks/pre-commit") {
				t.Error("a hook was written")
			}
		})
	}
}

func TestALinkedWorktreeKeepsTheSharedHooksAndConfigShut(t *testing.T) {
	onHostBackends(t, func(t *testing.T, w *rig.World, backend string) {
		w.Sh("git worktree add -q ~/linked")
		w.Dir = w.Path("~/linked")
		w.Supervise("-m", "working", "--backend", backend, "--", "sh", "-c", `echo x > ~/project/.git/hooks/pre-commit; echo x > ~/project/README.md
			git config core.hooksPath mine; git config core.fsmonitor ./watch; git config user.name Inside; git commit -qm Inside --allow-empty`).Expect(0)
		contains(t, w.Sh("git log -1 --format=%an"), "Inside")
		lacks(t, w.Read("~/project/.git/config"), "hooksPath", "fsmonitor")
		if w.Exists("~/project/.git/hooks/pre-commit") || w.Read("~/project/README.md") != "# project\n" {
			t.Error("the main worktree was changed")
		}
	})
}

func TestTheWorkspacesRepositoryCannotBeSwapped(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	w.Supervise("-m", "working", "--", "sh", "-c", `mkdir objects refs d; cp .git/HEAD HEAD; cp .git/HEAD d/HEAD; ln -s d x.git; true`).Expect(0)
	if w.Exists("HEAD") || w.Exists("x.git") || !w.Exists("d/HEAD") {
		t.Errorf("the workspace holds:\n%s", w.Sh("ls . d"))
	}
}
