package main

import (
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
)

type tables struct {
	targets, peers []string
}

func row(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |" }

func (b *bench) target(what, result, target string, met bool) {
	verdict := "no"
	if b.quick {
		verdict = "not judged"
	} else if met {
		verdict = "yes"
	}
	b.out.targets = append(b.out.targets, row(b.name, what, result, target, verdict))
}

func ratioText(times, base series) string {
	ratios := times.over(base)
	return fmt.Sprintf("%.2fx (%.2f-%.2f); %s against %s",
		ratios.median(), ratios.quantile(0.25), ratios.quantile(0.75), times.time(), base.time())
}

func (b *bench) ratio(what string, times, base series, atMost float64) {
	b.target(what, ratioText(times, base), fmt.Sprintf("at most %gx", atMost), times.over(base).median() <= atMost)
}

func (b *bench) memory(what string, used mebibytes, under mebibytes) {
	b.target(what, fmt.Sprintf("%.1f MiB", used), fmt.Sprintf("under %g MiB", under), used < under)
}

func (t *tables) print(w io.Writer, o options) {
	kernel, _ := os.ReadFile("/proc/sys/kernel/osrelease")
	cpus, _ := os.ReadFile("/proc/cpuinfo")
	fmt.Fprintf(w, "Linux %s, %s, %d cores (%s), %s, user %d, back end `%s`.\n\n", strings.TrimSpace(string(kernel)),
		runtime.GOARCH, runtime.NumCPU(), field(string(cpus), "model name"), runtime.Version(), os.Geteuid(), o.backend)
	table(w, t.targets, "Case", "Measure", "Result", "Target", "Met")
	if len(t.peers) > 0 {
		fmt.Fprintln(w)
		table(w, t.peers, "Work", "Unsandboxed", "supervise", "its floor alone", "a bare broker", "bubblewrap", "`codex sandbox`", "sandbox-runtime")
	}
}

func table(w io.Writer, rows []string, heads ...string) {
	fmt.Fprintf(w, "%s\n|%s\n%s\n", row(heads...), strings.Repeat("---|", len(heads)), strings.Join(rows, "\n"))
}

// field reads a line of a file in /proc that has the form "name: value".
func field(text, name string) string {
	for line := range strings.Lines(text) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == name {
			return strings.TrimSpace(value)
		}
	}
	return ""
}
