package supervisor

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/supervise/supervise/profiles/action"
)

func TestAPassCoversOneAskerAndOneTarget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		write := func(path string, pid int) action.Action {
			return action.Action{Kind: action.Write, Op: action.Create, Type: action.Regular, Path: path, Process: action.Process{PID: pid}}
		}
		var ps passes
		expect := func(a action.Action, call *toolCall, want bool) {
			t.Helper()
			if _, got := ps.find(a, call); got != want {
				t.Errorf("%s by %d: passed is %v", a.Path, a.Process.PID, got)
			}
		}
		ps.add(write("/a", 1), nil, "")
		expect(write("/a", 1), nil, true)
		expect(write("/a.tmp.1.0123456789ab", 1), nil, true)
		expect(write("/a", 2), nil, false)
		expect(write("/a/b", 1), nil, false)
		time.Sleep(passLife + time.Second)
		expect(write("/a", 1), nil, false)

		call := &toolCall{}
		ps.add(write("/c", 0), call, "")
		expect(write("/c", 2), nil, true)
		expect(write("/c", 0), &toolCall{}, false)
		call.done = true
		expect(write("/c", 2), nil, false)
	})
}
