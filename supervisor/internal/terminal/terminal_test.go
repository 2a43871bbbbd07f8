package terminal

import (
	"bytes"
	"context"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"
	"pgregory.net/rapid"
)

var question = Card{Title: "run it?", Body: "make test", Choices: []Choice{{'y', "allow once"}, {'n', "deny"}}}

func TestScreenIsIntactAfterACard(t *testing.T) {
	for name, start := range map[string]string{"inline": "", "alternate": "\x1b[?1049h"} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			d.send(d.program, start+"top\x1b[11H\x1b[1;31mred 日本\x1b[m\x1b[12Hprompt> ")
			d.awaitText("prompt>")
			d.mu.Lock()
			before := d.emulator.Render()
			d.mu.Unlock()

			answer := d.ask(question)
			d.awaitText("allow once")
			d.send(d.program, "typed")
			d.send(d.keys, "y")
			if key := <-answer; key != 'y' {
				t.Fatalf("answer = %q", key)
			}
			d.awaitText("prompt> typed")
			d.send(d.program, strings.Repeat("\b \b", len("typed")))
			d.await("the old screen", func() bool {
				return strings.Join(strings.Fields(d.emulator.Render()), " ") == strings.Join(strings.Fields(before), " ")
			})
		})
	}
}

func TestOnlyAFreshKeyAnswers(t *testing.T) {
	d := newDesk(t)
	go d.copy(&d.received, d.program)
	answer := d.ask(question)
	d.send(d.keys, "y")
	d.awaitText("allow once")
	forged := []string{"\x1b[?2026;2$y", "\x1b]ly\x1b\\", "\x1bP1$ry\x1b\\", "\x1b[200~y\x1b[201~", "\x1b[?2026;2$", "y"}
	for _, reply := range forged {
		d.send(d.keys, reply)
		time.Sleep(10 * time.Millisecond)
	}
	d.await("the replies", func() bool { return d.received.String() == "y"+strings.Join(forged, "") })
	d.send(d.keys, "\x9b?2026;2$y")
	d.await("the card to wait again", func() bool { return !strings.Contains(d.emulator.String(), "allow once") })
	d.awaitText("allow once")
	d.send(d.keys, "n")
	if key := <-answer; key != 'n' {
		t.Fatalf("answer = %q, want n", key)
	}
}

func TestHotkeyInEveryForm(t *testing.T) {
	d := newDesk(t)
	go d.copy(&d.received, d.program)
	for _, form := range []string{"\x1d", "\x1b[93;5u", "\x1b[93:125;133:1u", "\x1b[27;5;93~"} {
		d.send(d.keys, "a"+form+"y")
		<-d.hotkeys
		menu := question
		menu.Summoned = true
		if key := <-d.ask(menu); key != 'y' {
			t.Fatalf("after %q the answer is %q", form, key)
		}
	}
	const pasted = "\x1b[200~\x1d\x1b[201~"
	d.send(d.keys, pasted)
	d.await("the other input", func() bool { return d.received.String() == "aaaa"+pasted })
}

func TestLongHostileBodyScrollsAsText(t *testing.T) {
	d := newDesk(t)
	card := question
	card.Body = "\x1b[2Jfirst\n" + strings.Repeat("more\n", 20) + "rm last"
	answer := d.ask(card)
	d.awaitText(`\x1b[2Jfirst`)
	d.awaitText("allow once")
	d.send(d.keys, strings.Repeat("\x1b[6~", 4))
	d.awaitText("rm last")
	d.send(d.keys, "\x1b")
	if key := <-answer; key != Escape {
		t.Fatalf("answer = %q", key)
	}
}

func TestOnlyProseBreaksBetweenWords(t *testing.T) {
	const line = "* plan  reads and writes"
	for want, card := range map[string]Card{
		"* plan  reads and wr\nites":        {},
		"* plan  reads and\nwrites":         {Prose: true},
		"* plan  reads and\n        writes": {Prose: true, Column: 8},
	} {
		if got := card.wrap(line, 20); got != want {
			t.Errorf("%+v gives %q, want %q", card, got, want)
		}
	}
}

func TestCardEndsWithItsContext(t *testing.T) {
	d := newDesk(t)
	ctx, cancel := context.WithCancel(t.Context())
	cover, err := d.Cover(ctx)
	if err != nil {
		t.Fatal(err)
	}
	defer cover.Close()
	cancel()
	if key, err := cover.Ask(ctx, question); err == nil {
		t.Fatalf("answered %q with nobody there", key)
	}
}

func TestCloseUndoesWhatACrashLeftOn(t *testing.T) {
	d := newDesk(t)
	d.send(d.program, "shell\x1b[?1049h\x1b[?25l\x1b[?1003;2004hcrashed")
	d.awaitText("crashed")
	d.Close()
	d.await("the main screen", func() bool { return !d.emulator.IsAltScreen() && !d.emulator.CursorHidden() })
	settings, err := unix.IoctlGetTermios(int(d.tty.Fd()), unix.TCGETS)
	if err != nil || settings.Lflag&unix.ICANON == 0 {
		t.Fatalf("the terminal is still raw: %v", err)
	}
}

func TestInputPassesUnchangedHoweverItIsCut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		alphabet := rapid.SampledFrom([]byte("\x1b\x1b[[]OP\\\a;?0123uy~A é"))
		var sent, got bytes.Buffer
		k := newKeyboard(&got)
		for _, chunk := range rapid.SliceOf(rapid.SliceOf(alphabet)).Draw(t, "chunks") {
			sent.Write(chunk)
			_, _ = k.Write(chunk)
		}
		if got.String() != sent.String() {
			t.Fatalf("got %q, want %q", &got, &sent)
		}
	})
}
