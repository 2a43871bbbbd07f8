package test

import (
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

func TestOneSessionCannotTakeAHookOffTheNextOnesList(t *testing.T) {
	const submodule = `git init -q ~/lib; git -C ~/lib commit -qm First --allow-empty
		git -c protocol.file.allow=always submodule -q add ~/lib vendor/lib; git -C vendor/lib config core.hooksPath hk; ln -s vendor/lib top`
	for name, c := range map[string]struct{ setup, start, disguise string }{
		"HEAD moved":               {"git config core.hooksPath top/hk; mkdir top", ".", "mv .git/HEAD .git/H"},
		"a repository put inside":  {"git config core.hooksPath app/top/hk; mkdir -p app/top", "app", "git init -q"},
		"a submodule's HEAD moved": {submodule, ".", "mv .git/modules/vendor/lib/HEAD .git/H"},
		"a repository put around a submodule": {
			submodule, ".", "cp .git/HEAD .git/modules/vendor; git config -f .git/modules/vendor/config core.bare true",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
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

func TestARelativeHooksFolderCannotBeMovedWithTheWorkTree(t *testing.T) {
	t.Parallel()
	for hooks, allowed := range map[string]bool{"hk": false, "~/hk": true} {
		w := rig.New(t)
		w.Sh("git config core.hooksPath '" + hooks + "'")
		w.Supervise("-m", "working", "--", "sh", "-c", "mkdir other; git config core.worktree $PWD/other; true").Expect(0)
		if moved := strings.Contains(w.Read(".git/config"), "worktree"); moved != allowed {
			t.Errorf("with hooks in %s: core.worktree set = %v", hooks, moved)
		}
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
