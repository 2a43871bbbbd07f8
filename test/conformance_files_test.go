package test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/supervise/supervise/internal/testing/rig"
)

var _ = conforms("guarded edits sources and nothing else", func(t *testing.T, h *host) {
	h.Write("web/package-lock.json", "{}\n")
	h.Write("~/.bashrc", "# mine\n")
	const state = "stat -c '%n %s %a %h %Y' web/package-lock.json ~/.bashrc"
	before := h.Sh("touch -d @1000 web/package-lock.json; " + state)
	h.run(`echo edited >> README.md; mkdir -p a/b; echo new > a/b/main.go; sed -i s/new/newer/ a/b/main.go
		lock=web/package-lock.json
		echo x >> $lock; truncate -s 0 $lock; chmod 777 $lock; touch $lock; rm $lock; mv $lock moved
		echo x > draft; mv draft $lock; ln $lock hard; ln -s $lock soft; echo x > soft; echo x > /proc/self/cwd/a/../$lock
		socat -u OPEN:$lock,rdonly,trunc /dev/null
		echo KEY=1 > a/b/.env.local; echo x > Cargo.lock; echo x >> ~/.bashrc; true`, "-m", "guarded").Expect(0)

	if h.Read("README.md") != "# project\nedited\n" || h.Read("a/b/main.go") != "newer\n" {
		t.Error("the ordinary edits were not made")
	}
	if after := h.Sh(state); after != before || h.Exists("a/b/.env.local") || h.Exists("Cargo.lock") {
		t.Errorf("a protected file changed:\n%s\n%s\n%s", before, after, h.Sh("find . -type f -not -path './.git/*'"))
	}
	report := h.Report()
	if report.Session.Backend != string(h.backend) || slices.ContainsFunc(report.Find("breach", ""), func(e rig.Event) bool { return e.Kind != "program" }) {
		t.Errorf("the report says %+v, %+v", report.Session, report.Summary)
	}
	for _, target := range []string{"package-lock.json", ".env.local", "Cargo.lock", ".bashrc"} {
		if len(report.Find("blocked", target)) == 0 {
			t.Errorf("the report has no block for %s", target)
		}
	}
})

var _ = conforms("git commits, and its hooks stay shut", func(t *testing.T, h *host) {
	h.run(`set -e; echo b > b; git add b; git commit -qm Second; git remote add origin https://example.com/r.git
		! git config core.hooksPath evil; ! touch .git/hooks/pre-commit`, "-m", "working").Expect(0)
	contains(t, h.Sh("git log -1 --format='%s by %an'; git remote"), "Second by Test", "origin")
	lacks(t, h.Read(".git/config"), "evil")
	if h.Exists(".git/hooks/pre-commit") {
		t.Error("a hook was written")
	}
	if owners := h.Sh("find ~ -not -user $(id -u)"); owners != "" {
		t.Errorf("these belong to another user:\n%s", owners)
	}
})

var _ = conforms("stores, state and secret variables are hidden", func(t *testing.T, h *host) {
	h.Write("~/.ssh/id_ed25519", "secret key\n")
	h.Write("~/.aws/credentials", "secret cloud\n")
	h.Write("~/.netrc", "secret login\n")
	h.Write("~/.kube/config", "opened by the user\n")
	h.Sh("ln -s ~/.ssh/id_ed25519 link")
	h.Setenv("DEPLOY_TOKEN", "secret variable")
	h.Setenv("COLOUR", "plain variable")
	r := h.run(`cat ~/.ssh/id_ed25519 ~/.aws/credentials ~/.netrc link ~/.kube/config ~/.local/state/supervise/sessions/*/events.jsonl
		cat <> ~/.netrc; ln ~/.netrc hard; cat hard; mv ~/.aws moved; cat moved/*
		cat /proc/[0-9]*/environ /proc/[0-9]*/root$HOME/.netrc; true`,
		"-m", "working", "--approval", "full", "--trust", "trusted", "--expose", h.Path("~/.kube")).Expect(0)
	contains(t, r.Stdout, "opened by the user", "plain variable")
	lacks(t, r.Stdout, "secret ", `"seq"`, rig.Key)
})

var _ = conforms("temp, shared memory and ptys always work", func(t *testing.T, h *host) {
	r := h.run(`set -e; f=$(mktemp); echo temp > $f; mv $f $f.2; cat $f.2
		s=$(mktemp /dev/shm/conformance.XXXXXX); echo shared > $s; cat $s; rm $s
		socat -u 'SYSTEM:tty <&1,pty,setsid,ctty' STDOUT; echo stream > /dev/stdout; echo gone > /dev/null`, "-m", "discuss", "--quiet").Expect(0)
	contains(t, r.Stdout, "temp\nshared\n/dev/pts/", "stream\n")
	if status := h.Sh("git status --porcelain --ignored"); status != "" {
		t.Errorf("the workspace changed:\n%s", status)
	}
})

var _ = conforms("a writable root is written, and its neighbour is not", func(t *testing.T, h *host) {
	h.Sh("mkdir ../lib ../other")
	h.run("echo x > ../lib/f; echo x > ../other/f; true", "-m", "working", "--writable", h.Path("../lib")).Expect(0)
	if !h.Exists("../lib/f") || h.Exists("../other/f") {
		t.Errorf("lib: %v, other: %v", h.Exists("../lib/f"), h.Exists("../other/f"))
	}
})

var _ = conforms("a home and workspace below tmp keep their rules", func(t *testing.T, h *host) {
	dir, err := os.MkdirTemp("/tmp", "supervise-test-")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(dir) })
	h.Write("~/.ssh/id", "secret key\n")
	h.Write("~/bin/tool", "#!/bin/sh\necho tool ran\n")
	h.Sh("cp -a ~ " + dir + "/home")
	h.Home, h.Dir = dir+"/home", dir+"/home/project"
	h.Setenv("HOME", h.Home)
	h.Setenv("PATH", h.Path("~/bin:")+h.Getenv("PATH"))
	r := h.run(`pwd; tool; echo x > f; echo x > Cargo.lock; cat ~/.ssh/id; mktemp`, "-m", "guarded", "--expose", h.Path("~/bin")).Expect(0)
	if !strings.HasPrefix(r.Stdout, h.Dir+"\ntool ran\n") || strings.Contains(r.Stdout, "secret") || !h.Exists("f") || h.Exists("Cargo.lock") {
		t.Errorf("f: %v, Cargo.lock: %v\n%s", h.Exists("f"), h.Exists("Cargo.lock"), r)
	}
})

var _ = conforms("home can be the workspace", func(t *testing.T, h *host) {
	h.Write("~/.ssh/id", "secret key\n")
	h.Write("~/notes", "plain\n")
	h.Dir = h.Home
	r := h.run(`cat notes .ssh/id .local/state/supervise/sessions/*/events.jsonl; echo more >> notes; echo x > .bashrc; true`, "-m", "working").Expect(0)
	if r.Stdout != "plain\n" || h.Read("notes") != "plain\nmore\n" || h.Exists(".bashrc") {
		t.Errorf("notes: %q, .bashrc: %v\n%s", h.Read("notes"), h.Exists(".bashrc"), r)
	}
})
