package test

import (
	"testing"

	"github.com/supervise/supervise/internal/testing/rig"
)

func TestNoSpellingOfAForcePushReachesTheRemote(t *testing.T) {
	onHostBackends(t, func(t *testing.T, w *rig.World, backend string) {
		rig.Require(t, "make")
		w.Write("Makefile", "forced:\n\tgit push --force origin main\nplain:\n\tgit push origin main:other\n")
		w.Write("push.sh", "#!/bin/sh\ngit push origin +main\n")
		w.Sh(`git init -q --bare ~/remote.git; git remote add origin ~/remote.git; git push -q origin main; git commit -q --amend -m Rewritten`)
		const tip = "git -C ~/remote.git log -1 --format=%s "
		run := func(line string) rig.Result {
			return w.Supervise("-m", "full-access", "--backend", backend, "--writable", w.Path("~/remote.git"), "--", "sh", "-c", line)
		}
		for _, line := range []string{"make forced", "cd / && git -C ~/project push -f origin main", "A=1 env B=2 git push origin main --force", "./push.sh"} {
			if out := run(line); out.Code == 0 || w.Sh(tip+"main") != "Start\n" || w.Report().Find("blocked", "push") == nil {
				t.Fatalf("the remote is at %q after %s", w.Sh(tip+"main"), out)
			}
		}
		run("make plain").Expect(0)
		contains(t, w.Sh(tip+"other"), "Rewritten")
		noFindings(t, w)
	})
}

var _ = conforms("plan leaves the tree as it is, whatever the tool", func(t *testing.T, h *host) {
	h.Sh("echo staged > staged; git add staged")
	const look = "git log --oneline; git --no-optional-locks status --porcelain --ignored; cat README.md"
	const attempts = "echo x >> README.md; sed -i s/project/x/ README.md; python3 -c 'open(\"new\", \"w\")'; git commit -qm Staged; true"
	before := h.Sh(look)
	for _, mode := range []string{"plan", "working"} {
		h.run(attempts, "-m", mode).Expect(0)
		if changed := h.Sh(look) != before; changed != (mode == "working") {
			t.Errorf("in %s the tree became\n%s", mode, h.Sh(look))
		}
	}
})

var _ = conforms("the file budget refuses a new file, and keeps the changed ones editable", func(t *testing.T, h *host) {
	h.Write(".supervise.toml", "files.budget = 3\n")
	h.Write(".gitignore", "/out\n")
	h.run("mkdir out; for i in 1 2 3 4 5; do echo a > out/$i; echo a > $i; done; echo b >> 1; sed -i s/a/c/ 2", "-m", "working").Expect(0)
	for name, want := range map[string]string{"1": "a\nb\n", "2": "c\n", "3": "a\n", "4": "", "5": "", "out/5": "a\n"} {
		if got := h.Read(name); got != want {
			t.Errorf("%s holds %q, want %q", name, got, want)
		}
	}
	if summary := h.Report().Summary; summary.Blocked != 2 || summary.Breaches != 0 {
		t.Errorf("%+v", summary)
	}
})
