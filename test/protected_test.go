package test

import (
	"testing"

	"github.com/supervise/supervise/internal/testing/rig"
)

// An earlier session may have left any of these, to get a protected path off the list.
func TestNothingIsWrittenWhileTheProtectedListHasAGap(t *testing.T) {
	for name, c := range map[string]struct{ spoil, mend, cause string }{
		"a locked config":       {"chmod 0 .git/config", "chmod 644 .git/config", ".git/config: permission denied"},
		"a locked repository":   {"chmod 0 .git", "chmod 755 .git", "permission denied"},
		"a locked hooks folder": {"chmod 100 tools/hooks", "chmod 755 tools/hooks", "tools/hooks: permission denied"},
		"a locked agent folder": {"chmod 0 .claude", "chmod 755 .claude", ".claude/settings.json: permission denied"},
		"a padded config": {
			"cp .git/config ~/config; yes '#' | head -c 5000000 >>.git/config", "cp ~/config .git/config", "the limit is 4194304",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if rig.HandedToUser(t) {
				return // nothing is locked to root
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
