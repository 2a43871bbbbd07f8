package test

import (
	"fmt"
	"slices"
	"strings"

	"github.com/supervise/supervise/internal/testing/rig"
)

// puppet is one long-lived shell in a session, which runs each line that it is sent.
type puppet struct {
	*rig.Process
	sent int
}

const puppetScript = `echo ready; while read -r line; do eval "$line"; echo "line $((n+=1)) gave $?."; done`

func startPuppet(w *rig.World, flags ...string) *puppet {
	p := &puppet{Process: w.Start(slices.Concat([]string{"supervise"}, flags, []string{"--", "bash", "-c", puppetScript})...)}
	p.WaitFor("ready\n")
	return p
}

// try reports whether the line succeeded.
func (p *puppet) try(line string) bool {
	p.sent++
	fmt.Fprintln(p.Stdin, line)
	p.WaitFor(fmt.Sprintf("line %d gave ", p.sent))
	return strings.Contains(p.Output(), fmt.Sprintf("line %d gave 0.", p.sent))
}

func (p *puppet) end() rig.Result {
	p.Stdin.Close()
	return p.Wait()
}
