package audit_test

import (
	"bytes"
	"encoding/json"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/supervise/supervise/audit"
	"github.com/supervise/supervise/internal/testing/rig"
)

func TestMain(m *testing.M) { os.Exit(rig.Main(m)) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expect[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}

func render(t testing.TB, r *audit.Report, f audit.Format) string {
	t.Helper()
	var out bytes.Buffer
	must(t, r.Write(&out, f))
	return out.String()
}

func diffOf(t testing.TB, r *audit.Report, o audit.DiffOptions) string {
	t.Helper()
	var out bytes.Buffer
	must(t, r.Diff(&out, o))
	return out.String()
}

func decode(t testing.TB, r *audit.Report) (report rig.Report) {
	t.Helper()
	must(t, json.Unmarshal([]byte(render(t, r, audit.JSON)), &report))
	return report
}
