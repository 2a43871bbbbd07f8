package proctree

import "testing"

func TestParse(t *testing.T) {
	for _, c := range []struct {
		name, stat string
		want       Process
	}{
		{"a name cannot forge the parent", "7 (x) S 1 (y) S 42 8 9 34816 -1 0 0 0 0 0 0 0 0 0 20 0 1 0 999 0 0\n",
			Process{PID: 7, Parent: 42, Group: 8, Session: 9, Terminal: 34816, Started: 999}},
		{"a zombie has ended", "7 (x) Z 42 8 9 0 -1 0 0 0 0 0 0 0 0 0 20 0 1 0 999 0 0\n",
			Process{PID: 7, Parent: 42, Group: 8, Session: 9, Started: 999, Ended: true}},
		{"one with a thread left has not", "7 (x) Z 42 8 9 0 -1 0 0 0 0 0 0 0 0 0 20 0 2 0 999 0 0\n",
			Process{PID: 7, Parent: 42, Group: 8, Session: 9, Started: 999}},
		{"a cut line is no process", "7 (x) S 42", Process{}},
		{"nor is an empty one", "", Process{}},
	} {
		if got, ok := parse(7, []byte(c.stat)); got != c.want || ok != (c.want != Process{}) {
			t.Errorf("%s: got %+v, %v, want %+v", c.name, got, ok, c.want)
		}
	}
}
