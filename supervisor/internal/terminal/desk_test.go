package terminal

import (
	"bytes"
	"io"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
	"golang.org/x/term"
)

// desk is a relay between an emulated terminal and a program played by the test.
type desk struct {
	*Terminal
	t       *testing.T
	keys    *os.File
	tty     *os.File
	program *os.File
	hotkeys <-chan struct{}

	mu       sync.Mutex
	emulator *vt.Emulator
	received bytes.Buffer
}

func newDesk(t *testing.T) *desk {
	t.Helper()
	keys, tty, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { keys.Close(); tty.Close() })
	if err := pty.Setsize(keys, &pty.Winsize{Cols: 60, Rows: 12}); err != nil {
		t.Fatal(err)
	}
	d := &desk{t: t, keys: keys, tty: tty, emulator: vt.NewEmulator(60, 12)}
	if d.Terminal, err = Open(Streams{tty, tty, tty}); err != nil {
		t.Fatal(err)
	}
	if d.hotkeys, err = d.Listen(true); err != nil {
		t.Fatal(err)
	}
	d.program = d.Inner().In
	if _, err := term.MakeRaw(int(d.program.Fd())); err != nil {
		t.Fatal(err)
	}
	go func() { _, _ = io.Copy(io.Discard, d.emulator) }()
	go d.copy(d.emulator, keys)
	return d
}

func (d *desk) copy(to io.Writer, from io.Reader) {
	buffer := make([]byte, 4096)
	for {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		d.mu.Lock()
		_, _ = to.Write(buffer[:n])
		d.mu.Unlock()
	}
}

func (d *desk) send(to *os.File, data string) {
	d.t.Helper()
	if _, err := to.WriteString(data); err != nil {
		d.t.Fatal(err)
	}
}

func (d *desk) await(what string, holds func() bool) {
	d.t.Helper()
	for deadline := time.Now().Add(10 * time.Second); ; time.Sleep(5 * time.Millisecond) {
		d.mu.Lock()
		done, screen, received := holds(), d.emulator.String(), d.received.String()
		d.mu.Unlock()
		if done {
			return
		}
		if time.Now().After(deadline) {
			d.t.Fatalf("waiting for %s; the program got %q, and the screen shows:\n%s", what, received, screen)
		}
	}
}

func (d *desk) awaitText(text string) {
	d.t.Helper()
	d.await(text, func() bool { return strings.Contains(d.emulator.String(), text) })
}

func (d *desk) ask(card Card) <-chan Key {
	answer := make(chan Key, 1)
	cover, err := d.Cover(d.t.Context())
	if err != nil {
		d.t.Fatal(err)
	}
	go func() {
		key, _ := cover.Ask(d.t.Context(), card)
		cover.Close()
		answer <- key
	}()
	return answer
}
