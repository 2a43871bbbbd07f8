package supervisor

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/supervise/supervise/supervisor/internal/terminal"
)

func TestAQuestionIsGivenUpAfterTenMinutes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &session{turn: make(chan struct{}, 1)}
		s.turn <- struct{}{} // an earlier card is still up
		began := time.Now()
		if err := s.confirm(t.Context(), terminal.Card{}); !errors.Is(err, errUnanswered) || time.Since(began) != 10*time.Minute {
			t.Errorf("got %v after %v", err, time.Since(began))
		}
	})
}
