package patch

import (
	"bufio"
	"fmt"
	"strings"

	"github.com/supervise/supervise/audit/internal/record"
	"github.com/supervise/supervise/audit/internal/view"
	"github.com/supervise/supervise/profiles/action"
)

// Write prints one file's diff in git's form. Unless raw, what a terminal or a CI runner would obey is escaped.
func Write(w *bufio.Writer, name string, f view.File, raw bool) {
	if caveat := f.Caveat(); caveat != "" {
		fmt.Fprintf(w, "Next file: %s\n", caveat)
	}
	name, diff := strings.TrimPrefix(name, "/"), f.Diff()
	if !retyped(f.Event) {
		write(w, name, gitMode(f.Before), gitMode(f.After), diff, raw)
		return
	}
	added := strings.Index("\n"+diff.Hunks, "\n@@ -0,0 ")
	if added < 0 {
		added = len(diff.Hunks)
	}
	write(w, name, gitMode(f.Before), 0, view.Diff{Hunks: diff.Hunks[:added]}, raw)
	write(w, name, 0, gitMode(f.After), view.Diff{Hunks: diff.Hunks[added:], Omitted: diff.Omitted}, raw)
}

func write(w *bufio.Writer, name string, before, after uint32, diff view.Diff, raw bool) {
	from, to := quote("a/"+name), quote("b/"+name)
	fmt.Fprintf(w, "diff --git %s %s\n", from, to)
	switch {
	case before == 0:
		fmt.Fprintf(w, "new file mode %o\n", after)
		from = "/dev/null"
	case after == 0:
		fmt.Fprintf(w, "deleted file mode %o\n", before)
		to = "/dev/null"
	case before != after:
		fmt.Fprintf(w, "old mode %o\nnew mode %o\n", before, after)
	}
	if diff.Omitted != "" {
		fmt.Fprintf(w, "No diff: %s\n", view.Line(diff.Omitted))
	}
	if diff.Hunks != "" {
		fmt.Fprintf(w, "--- %s\n+++ %s\n", from, to)
	}
	for line := range strings.Lines(diff.Hunks) {
		if !raw {
			line = Inert(line) + "\n"
		}
		fmt.Fprint(w, line)
	}
}

// Inert makes a line of a diff safe to show, and drops its line ending. Tabs stay.
func Inert(untrusted string) string {
	cells := strings.Split(strings.TrimSuffix(strings.TrimSuffix(untrusted, "\n"), "\r"), "\t")
	for i, cell := range cells {
		cells[i] = action.Printable(cell)
	}
	return view.Defused(strings.Join(cells, "\t"))
}

func gitMode(s *record.State) uint32 {
	switch {
	case s == nil || s.Type == action.Directory:
		return 0
	case s.Type == action.Symlink:
		return 0o120000
	default:
		return 0o100000 | s.Mode&0o7777
	}
}

// quote writes an unusual name as git does, in quotes and with octal escapes.
func quote(name string) string {
	if view.Line(name) == name && !strings.ContainsAny(name, `"\`) {
		return name
	}
	var out strings.Builder
	for _, b := range []byte(name) {
		if b < ' ' || b > '~' || b == '"' || b == '\\' || b == '#' {
			fmt.Fprintf(&out, `\%03o`, b)
		} else {
			out.WriteByte(b)
		}
	}
	return `"` + out.String() + `"`
}
