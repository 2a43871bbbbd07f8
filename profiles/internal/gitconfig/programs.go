package gitconfig

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Check says why one config may not replace another: it adds, drops or changes a key that names a program.
func Check(before, untrusted []byte) error {
	if len(untrusted) > MaxSize { // the next session would not read it, and so miss its hooks and includes
		return fmt.Errorf("git config may hold at most %d MiB", MaxSize>>20)
	}
	if slices.Contains(untrusted, 0) { // git cuts a name or a value there
		return errors.New("git config holds no NUL byte")
	}
	after, err := Parse(untrusted)
	if err != nil {
		return err
	}
	old, _ := Parse(before) // git too gets no further than a fault
	old, after = programs(old), programs(after)
	if slices.Equal(old, after) {
		return nil
	}
	same := 0
	for same < min(len(old), len(after)) && old[same] == after[same] {
		same++
	}
	if len(old) > len(after) {
		after = old
	}
	return fmt.Errorf("%s names a program", after[same].Key())
}

// SameWorkTree reports whether two configs agree on core.worktree.
func SameWorkTree(before, untrusted []byte) bool {
	workTrees := func(config []byte) []Setting {
		settings, _ := Parse(config) // a fault is for Check to report
		return slices.DeleteFunc(settings, func(s Setting) bool { return s.Key() != "core.worktree" })
	}
	return slices.Equal(workTrees(before), workTrees(untrusted))
}

// programs keeps the order, because the last value of a key wins.
func programs(settings []Setting) []Setting {
	return slices.DeleteFunc(settings, func(s Setting) bool { return !s.namesProgram() })
}

func (s Setting) namesProgram() bool {
	if section, subsection, dotted := strings.Cut(s.header, "."); dotted && (section == "" || subsection == "") {
		return true // git takes an empty part, and what a tool makes of it is not known
	}
	switch s.Section {
	case "alias", "pager", "filter", "include", "includeif", "hook", "protocol", "instaweb":
		return true
	case "browser", "man", "difftool", "mergetool", "lfs":
		if slices.Contains([]string{"path", "args", "clean", "smudge"}, s.Name) {
			return true
		}
	case "submodule":
		if s.Name == "update" {
			return strings.HasPrefix(s.Value, "!")
		}
	}
	switch s.Name {
	case "fsmonitor":
		return !slices.Contains([]string{"false", "no", "off", "0", ""}, strings.ToLower(s.Value))
	case "hookspath", "templatedir", "askpass", "gitproxy", "external", "textconv", "driver", "difffilter",
		"uploadpack", "receivepack", "vcs", "tunnel", "smtpserver", "browser", "viewer", "tool", "guitool":
		return true
	}
	// Git and the tools that keep their settings beside it name such keys alike.
	return slices.ContainsFunc([]string{"cmd", "command", "program", "helper", "hook", "editor", "pager"}, func(suffix string) bool {
		return strings.HasSuffix(s.Name, suffix)
	})
}
