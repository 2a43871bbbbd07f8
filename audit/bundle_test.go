package audit_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/supervise/supervise/audit"
)

// The files under testdata/v1 were written by the first release. They are never made again.
const (
	stateV1  = "testdata/v1"
	recordV1 = stateV1 + "/sessions/a1b2c3d4e5f6/"
	bundleV1 = stateV1 + "/session.bundle"
)

func TestVersion1StillOpens(t *testing.T) {
	for _, ref := range []string{"a1b2c3d4e5f6", bundleV1} {
		report, err := audit.Open(stateV1, "", ref)
		must(t, err)
		_, err = report.Verify()
		must(t, err)
		sum := decode(t, report).Summary
		expect(t, "files, blocked, breaches, turns", []int{sum.ChangedFiles, sum.Blocked, sum.Breaches, sum.Turns}, []int{3, 3, 1, 3})
		expect(t, "spend", sum.SpendUSD, 0.42)
		expect(t, "unreviewed", len(report.Unreviewed()), 3)
		expect(t, "diff", diffOf(t, report, audit.DiffOptions{Raw: true}), string(readFile(t, stateV1+"/session.diff")))
	}
}

func TestBundleSaysWhatItsSessionSays(t *testing.T) {
	report, path := hostileSession(t), t.TempDir()+"/bundle"
	var packed bytes.Buffer
	must(t, report.Bundle(&packed))
	must(t, os.WriteFile(path, packed.Bytes(), 0o600))
	must(t, os.RemoveAll(report.Session().Workspace))
	opened, err := audit.Open(t.TempDir(), "/elsewhere", path)
	must(t, err)
	for _, f := range formats {
		expect(t, string(f), render(t, opened, f), render(t, report, f))
	}
	expect(t, "diff", diffOf(t, opened, audit.DiffOptions{Raw: true}), diffOf(t, report, audit.DiffOptions{Raw: true}))
	if _, err := opened.PlanUndo(); err == nil {
		t.Error("a bundle names paths of another machine, and must not be undone")
	}
}

func zipped(t testing.TB, events, seal, diffs []byte) string {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for name, data := range map[string][]byte{"events.jsonl": events, "seal": seal, "diffs": diffs} {
		w, err := archive.CreateHeader(&zip.FileHeader{Name: name})
		must(t, err)
		_, err = w.Write(data)
		must(t, err)
	}
	must(t, archive.Close())
	path := t.TempDir() + "/bundle"
	must(t, os.WriteFile(path, packed.Bytes(), 0o600))
	return path
}

func diffsV1(t testing.TB) []byte {
	archive, err := zip.OpenReader(bundleV1)
	must(t, err)
	defer archive.Close()
	f, err := archive.Open("diffs")
	must(t, err)
	data, err := io.ReadAll(f)
	must(t, err)
	return data
}

func TestBadBundlesAreRefused(t *testing.T) {
	events, seal, diffs := readFile(t, recordV1+"events.jsonl"), readFile(t, recordV1+"seal"), diffsV1(t)
	cut := t.TempDir() + "/cut"
	must(t, os.WriteFile(cut, readFile(t, bundleV1)[:1000], 0o600))
	for path, want := range map[string]string{
		cut:                         "not a whole bundle",
		stateV1 + "/session.diff":   "not a whole bundle",
		zipped(t, nil, seal, diffs): "not the start of a session",
		zipped(t, events, seal, diffs[:len(diffs)-1]):                                                  "not a whole bundle",
		zipped(t, bytes.Replace(events, []byte(`"version":1`), []byte(`"version":2`), 1), seal, diffs): "upgrade supervise",
	} {
		if _, err := audit.Open(t.TempDir(), "", path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestVerifyCoversABundlesDiffs(t *testing.T) {
	events, seal, diffs := readFile(t, recordV1+"events.jsonl"), readFile(t, recordV1+"seal"), diffsV1(t)
	report, err := audit.Open(t.TempDir(), "", zipped(t, events, seal, bytes.Replace(diffs, []byte("retries"), []byte("retried"), 1)))
	must(t, err)
	if _, err := report.Verify(); !errors.Is(err, audit.ErrAltered) {
		t.Errorf("an edited diff: %v", err)
	}
}

// useAll expects no more of a damaged record than that it stays text.
func useAll(t *testing.T, report *audit.Report) {
	for _, f := range formats {
		var out bytes.Buffer
		_ = report.Write(&out, f)
		expectInert(t, string(f), out.String())
	}
	var out bytes.Buffer
	_ = report.Diff(&out, audit.DiffOptions{})
	expectInert(t, "diff", out.String()+report.Lines(false))
	_, _ = report.Verify()
	_ = report.Bundle(io.Discard)
}

func FuzzBundle(f *testing.F) {
	f.Add(readFile(f, recordV1+"events.jsonl"), readFile(f, recordV1+"seal"), diffsV1(f))
	f.Fuzz(func(t *testing.T, events, seal, diffs []byte) {
		if report, err := audit.Open(t.TempDir(), "", zipped(t, events, seal, diffs)); err == nil {
			useAll(t, report)
		}
	})
}

func FuzzRecord(f *testing.F) {
	events, seal, pack := readFile(f, recordV1+"events.jsonl"), readFile(f, recordV1+"seal"), readFile(f, recordV1+"saved.pack")
	first, _, _ := bytes.Cut(events, []byte("\n"))
	f.Add(events, seal, pack)
	for _, odd := range []string{
		`{"kind":"end","end":{"finals":-5}}`,
		`{"kind":"final","target":"/none/a","git":true}` + "\n" + `{"kind":"end","end":{}}`,
		`{"kind":"final","target":"/none/a","before":{"type":"file","size":9,"copy":{"at":-1}},"after":{"type":"file","size":-1}}` + "\n" + `{"kind":"end","end":{}}`,
		`{"kind":"\u001b","outcome":"breach","rule":"\n::x","layer":"\u0007","op":"\r"}` + "\n" + `{"kind":"mode","mode":"\u001b","approval":"##[x"}`,
		`{"kind":"usage","spend_usd":1e308}` + "\n" + `{"kind":"usage","spend_usd":1e308}`,
	} {
		f.Add([]byte(string(first)+"\n"+odd+"\n"), seal, pack)
	}
	f.Fuzz(func(t *testing.T, events, seal, pack []byte) {
		state := t.TempDir()
		dir := state + "/sessions/a/"
		must(t, errors.Join(os.MkdirAll(dir, 0o700),
			os.WriteFile(dir+"events.jsonl", events, 0o600), os.WriteFile(dir+"seal", seal, 0o600), os.WriteFile(dir+"saved.pack", pack, 0o600)))
		if report, err := audit.Open(state, "", "a"); err == nil {
			useAll(t, report)
		}
	})
}
