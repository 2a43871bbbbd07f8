package gitrepo

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/supervise/supervise/audit"
	"github.com/supervise/supervise/supervisor/internal/gitrepo/gittest"
)

func wantChanges(t *testing.T, dir, base string, want ...string) {
	t.Helper()
	changes, err := Changes(dir, base)
	if err != nil {
		t.Fatal(err)
	}
	blob := func(b *audit.Blob) string {
		if b == nil {
			return "none"
		}
		return fmt.Sprintf("%v:%s", b.Mode, strings.TrimSpace(string(b.Data[:min(len(b.Data), 10)])))
	}
	var got []string
	for _, c := range changes {
		names := strings.ReplaceAll(strings.TrimSpace(c.From+" "+c.Path), dir+"/", "")
		got = append(got, names+" "+blob(c.Before)+" "+blob(c.After))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestChanges(t *testing.T) {
	dir := gittest.New(t, `for f in same edited gone moved mode hidden kind kept.log; do echo $f > $f; done; mkdir d; echo x > d/x
		ln -s same link; echo '*.log' > .gitignore; git add -f .; commit; git branch base
		git switch -q base; echo later > later; commit; git switch -q main
		echo new > edited; git mv moved renamed; commit
		rm gone kind; ln -s same kind; chmod +x mode; ln -sf edited link; echo u > "new
line"; echo i > other.log; echo k > kept.log; mkfifo pipe
		git update-index --assume-unchanged hidden; echo sly > hidden; mv d ../d; ln -s ../d d`)
	wantChanges(t, dir, "base",
		"d none Lrwxrwxrwx:../d",
		"d/x -rw-r--r--:x none",
		"edited -rw-r--r--:edited -rw-r--r--:new",
		"gone -rw-r--r--:gone none",
		"hidden -rw-r--r--:hidden -rw-r--r--:sly",
		"kept.log -rw-r--r--:kept.log -rw-r--r--:k",
		"kind -rw-r--r--:kind Lrwxrwxrwx:same",
		"link Lrwxrwxrwx:same Lrwxrwxrwx:edited",
		"mode -rw-r--r--:mode -rwxr-xr-x:mode",
		"new\nline none -rw-r--r--:u",
		"moved renamed -rw-r--r--:moved -rw-r--r--:moved",
	)
}

func TestChangesInOtherLayouts(t *testing.T) {
	const edit = "f -rw-r--r--:old -rw-r--r--:new"
	for name, c := range map[string]struct {
		script, sub string
		want        []string
	}{
		"subfolder": {"echo new | tee f > sub/f", "/sub", []string{edit}},
		"linked":    {"git worktree add -q wt; echo new > wt/f", "/wt", []string{edit}},
		"packed":    {"git gc -q; echo new > f", "", []string{edit}},
		"sparse":    {"git sparse-checkout set --sparse-index none; echo new > f", "", []string{edit}},
		"crlf":      {"git config core.autocrlf true; rm f; git checkout -q f", "", nil},
		"endings":   {`printf 'old\r\n' > f`, "", []string{"f -rw-r--r--:old -rw-r--r--:old"}},
		"sha256":    {"rm -rf .git; git init -qb main --object-format=sha256; commit; echo new > f", "", []string{edit}},
		"submodule": {"git clone -q . lib; git add lib 2>/dev/null", "", []string{"lib none -rw-r--r--:Subproject"}},
	} {
		t.Run(name, func(t *testing.T) {
			dir := gittest.New(t, "mkdir sub; echo old | tee f > sub/f; commit; "+c.script)
			wantChanges(t, dir+c.sub, "main", c.want...)
		})
	}
}

func TestShow(t *testing.T) {
	dir := gittest.New(t, `mkdir sub; echo old > sub/f; echo lost > lost; ln -s sub/f link; ln -s /etc/passwd out; : > empty; commit
		rm .git/objects/$(git rev-parse HEAD:lost | sed 's|..|&/|'); git tag -am v1 v1; echo new > sub/f`)
	for _, c := range []struct{ sub, ref, rel, want string }{
		{"", "main", "sub/f", "old\n"}, {"", "v1", "link", "old\n"}, {"/sub", "HEAD", "f", "old\n"}, {"/sub", "HEAD", "../empty", ""},
	} {
		if got, err := Show(dir+c.sub, c.ref, c.rel); string(got) != c.want || err != nil {
			t.Errorf("%+v: %q, %v", c, got, err)
		}
	}
	if _, err := Show(dir, "main", "no such file"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("an absent file: %v", err)
	}
	// Taking any of these for an absent profile would run with no rules.
	for _, c := range []struct{ ref, rel string }{{"mian", "sub/f"}, {"--all", "sub/f"}, {"", "sub/f"}, {"main", "sub"}, {"main", "out"}, {"main", "lost"}, {"main", "../x"}} {
		if _, err := Show(dir, c.ref, c.rel); err == nil || errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%q: %v", c, err)
		}
	}
}

func TestBadBases(t *testing.T) {
	dir := gittest.New(t, "touch a; commit; git switch -q --orphan apart; touch b; commit")
	for base, want := range map[string]string{"main": "no commit in common", "nope": "names no commit"} {
		if _, err := Changes(dir, base); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", base, err)
		}
	}
}

func TestNothingOfTheRepositoryRuns(t *testing.T) {
	dir := gittest.New(t, `echo old > f; echo out > .gitignore; echo '* filter=x diff=x' > .gitattributes; commit; echo new > f
		mkdir bin; printf '#!/bin/sh\ntouch %s/ran\n' "$HOME" > bin/git; chmod +x bin/git; cp bin/git .git/hooks/post-index-change
		for key in core.fsmonitor core.pager filter.x.clean diff.x.textconv diff.external; do git config $key "$PWD/bin/git"; done`)
	path := os.Getenv("PATH")
	t.Setenv("PATH", dir+"/bin:"+path)
	scratch := t.TempDir()
	r := Open(dir, scratch)
	_, errShow := Show(dir, "main", "f")
	_, errChanges := Changes(dir, "main")
	if err := errors.Join(errShow, errChanges); err != nil || !r.Ignored(dir+"/out") || len(r.Altered([]string{dir + "/f", dir + "/.gitignore"})) != 1 {
		t.Errorf("a question went unanswered: %v", err)
	}
	if left, _ := os.ReadDir(scratch); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
	t.Setenv("PATH", path)
	gittest.Sh(t, dir, "test ! -e ../ran; git status; test -e ../ran")
}

func TestScratch(t *testing.T) {
	dir := gittest.New(t, "touch a; commit; mkdir old; git init -q older")
	r := Open(dir, "")
	gittest.Sh(t, dir, "sleep 0.03; git init -q new; mkdir new/sub plain; git init -q --bare bare; git init -q old; git worktree add -q wt; mv older moved")
	for rel, want := range map[string]bool{
		"": false, "/plain": false, "/old": false, "/moved": false, "/absent": false,
		"/new": true, "/new/sub": true, "/new/.git": true, "/bare": true, "/wt": true,
	} {
		if got := r.Scratch(dir + rel); got != want {
			t.Errorf("Scratch(%q) = %v", rel, got)
		}
	}
}
