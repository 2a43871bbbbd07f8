package test

import (
	"strings"
	"testing"
	"time"

	"github.com/supervise/supervise/internal/testing/rig"
)

// seat is a person at an agent's terminal UI.
type seat struct {
	*rig.Terminal
	t     *testing.T
	w     *rig.World
	agent rig.Agent
}

func sitAt(t *testing.T, w *rig.World, agent rig.Agent, flags ...string) seat {
	t.Helper()
	s := seat{w.Terminal(agent.Interactive(flags...)...), t, w, agent}
	s.WaitFor(agent.Ready())
	return s
}

// answer waits for a card that shows all the texts, and presses key. A card ignores keys for its first moment.
func (s seat) answer(key string, texts ...string) {
	s.t.Helper()
	for _, text := range texts {
		s.WaitFor(text)
	}
	time.Sleep(time.Second)
	s.Type(key)
	s.WaitGone(texts[len(texts)-1])
}

func (s seat) choose(key, mode string) {
	s.t.Helper()
	s.Type(rig.Hotkey)
	s.answer(key, "toggle to")
	s.inMode(mode)
}

func (s seat) inMode(mode string) {
	s.t.Helper()
	s.w.Eventually("mode "+mode, func() bool { return strings.Contains(s.w.Supervise("mode").Stdout, "* "+mode) })
}

// askForMode types the agent's form of /mode.
func (s seat) askForMode(mode string) {
	s.t.Helper()
	if s.agent == rig.Claude {
		s.Submit("/" + mode)
	} else {
		s.Submit("mode " + mode)
	}
}

func (s seat) leave() rig.Result {
	s.t.Helper()
	s.Submit("/exit")
	return s.Wait().Expect(0)
}

func (s seat) wantFiles(want map[string]bool) {
	s.t.Helper()
	for name, exists := range want {
		if s.w.Exists(name) != exists {
			s.t.Errorf("%s exists = %v, want %v\n%s", name, !exists, exists, s.Screen())
		}
	}
}
