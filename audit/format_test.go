package audit_test

import (
	"encoding/json"
	"net/url"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/xeipuuv/gojsonschema"

	"github.com/supervise/supervise/audit"
	"github.com/supervise/supervise/profiles/action"
)

var formats = []audit.Format{audit.Text, audit.JSON, audit.Markdown, audit.HTML, audit.SARIF, audit.JUnit, audit.Annotations}

// sarifSchema reads the official schema out of go-sarif, whose own Validate first fills in what is missing.
func sarifSchema(t *testing.T) *gojsonschema.Schema {
	dir, err := exec.Command("go", "list", "-f", "{{.Dir}}", "github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif").Output()
	must(t, err)
	source, err := os.ReadFile(strings.TrimSpace(string(dir)) + "/schema.go")
	must(t, err)
	schema, err := gojsonschema.NewSchema(gojsonschema.NewStringLoader(strings.Split(string(source), "`")[1]))
	must(t, err)
	return schema
}

func TestSARIFFitsItsSchema(t *testing.T) {
	schema, log := sarifSchema(t), render(t, hostileSession(t), audit.SARIF)
	for text, valid := range map[string]bool{
		log: true, render(t, newSession(t).start().end(), audit.SARIF): true, strings.Replace(log, `"error"`, `"fatal"`, 1): false,
	} {
		result, err := schema.Validate(gojsonschema.NewStringLoader(text))
		must(t, err)
		if result.Valid() != valid {
			t.Errorf("valid = %v, want %v: %v", result.Valid(), valid, result.Errors())
		}
	}
	parsed, err := sarif.FromString(log)
	must(t, err)
	for i, result := range parsed.Runs[0].Results[len(hostile):] {
		uri, err := url.Parse(*result.Locations[0].PhysicalLocation.ArtifactLocation.URI)
		must(t, err)
		expect(t, "file", strings.TrimPrefix(uri.Path, "./"), hostile[i])
	}
}

func TestFindingsAreFoldedAndRanked(t *testing.T) {
	s := newSession(t).start()
	must(t, s.Action(action.Action{Kind: action.Connect, Host: "example.com", Port: 443}, action.Decision{Rule: "network", Reason: "not listed"}, action.Blocked, ""))
	expect(t, "an ordinary block fails", failing(s.open()), "blocked")
	for range 3 {
		s.refuse("web/package-lock.json", action.Blocked)
	}
	s.refuse("__pycache__/a.pyc", action.Quiet)
	expect(t, "a serious block fails", failing(s.open()), "serious blocked")
	s.refuse("go.sum", action.Breach)
	report := s.end()
	expect(t, "a breach fails", failing(report), "serious blocked breach")
	expect(t, "lines", report.Lines(true), `supervise: 0 files changed, 2 blocked, 1 breach · supervise report
  breach   write go.sum  by agent (pid 412)
           guarded does not write lockfiles (built in). To allow it: supervise mode working
           Evidence: seen at layer sandbox
  blocked  write web/package-lock.json  by agent (pid 412), 3 times
           guarded does not write lockfiles (built in). To allow it: supervise mode working
  blocked  connect example.com:443
           not listed
`)
}

func failing(r *audit.Report) string {
	var names []string
	for _, on := range []audit.FailOn{audit.Serious, audit.Blocked, audit.Breach, audit.Never} {
		if r.Fails(on) {
			names = append(names, string(on))
		}
	}
	return strings.Join(names, " ")
}

func TestAFloodHidesNoBreach(t *testing.T) {
	s := newSession(t).start()
	for i := range 5000 {
		s.refuse(strconv.Itoa(i%2500), action.Blocked)
	}
	s.refuse("go.sum", action.Breach)
	report := s.end()
	expect(t, "blocked", decode(t, report).Summary.Blocked, 2500)
	for _, f := range formats {
		if !strings.Contains(render(t, report, f), "go.sum") {
			t.Errorf("%s leaves the breach out", f)
		}
	}
	if size := len(render(t, report, audit.Markdown)); size > 1<<20 {
		t.Errorf("%d bytes are too many for a job summary", size)
	}
}

func TestJSONHasTheDocumentedKeys(t *testing.T) {
	var report struct {
		Session, Summary map[string]json.RawMessage
		Events           []map[string]json.RawMessage
	}
	must(t, json.Unmarshal([]byte(render(t, newSession(t).start().end(), audit.JSON)), &report))
	for keys, object := range map[string]map[string]json.RawMessage{
		"id agent backend mode": report.Session, "blocked breaches changed_files turns spend_usd": report.Summary,
		"seq time kind outcome target rule reason layer process": report.Events[0],
	} {
		for key := range strings.FieldsSeq(keys) {
			if object[key] == nil {
				t.Errorf("%s is missing", key)
			}
		}
	}
}
