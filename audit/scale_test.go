package audit_test

import (
	"io"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/supervise/supervise/audit"
	"github.com/supervise/supervise/profiles/action"
)

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestMemoryDoesNotGrowWithEvents(t *testing.T) {
	const each = 25_000 // more than is held for Close, which then reads the changes back
	s := newSession(t).start()
	s.write("a", "new\n")
	empty := liveHeap()
	for i := range each {
		name := "gone/" + strconv.Itoa(i)
		must(t, s.Change(action.Action{Kind: action.Write, Op: action.Create, Path: s.path(name)}))
		s.refuse(name, action.Blocked)
	}
	recording := liveHeap() - empty
	report := s.end()
	must(t, report.Write(io.Discard, audit.JSON))
	if reading := liveHeap() - empty - recording; max(recording, reading) > 4<<20 {
		t.Errorf("recording holds %d bytes, and reading %d", recording, reading)
	}
	summary, _, _ := strings.Cut(report.Lines(false), " · ")
	expect(t, "summary", summary, "supervise: 1 file changed, 25000 blocked, 0 breaches")
}

func BenchmarkChange(b *testing.B) {
	for name, paths := range map[string]int{"new": 1 << 40, "again": 1} {
		b.Run(name, func(b *testing.B) {
			s := newSession(b).start()
			for i := 0; b.Loop(); i++ {
				if err := s.Change(action.Action{Kind: action.Write, Op: action.Create, Path: s.path(strconv.Itoa(i % paths))}); err != nil {
					b.Fatal(err)
				}
			}
			_, err := s.Close(audit.End{})
			must(b, err)
		})
	}
}

func BenchmarkCreateAndClose(b *testing.B) {
	s := newSession(b)
	for b.Loop() {
		_, err := s.start("true").Close(audit.End{})
		must(b, err)
	}
}
