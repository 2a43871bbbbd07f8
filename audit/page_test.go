package audit_test

import (
	"context"
	"encoding/json"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/supervise/supervise/audit"
	"github.com/supervise/supervise/internal/testing/rig"
)

// driver shows the report in a frame, uses its filters, and prints what it sees. Its own image proves that a request would be noticed.
const driver = `<!doctype html><link rel=icon href="data:,"><img src=/control><iframe src=/report></iframe><output></output><script>
onload = () => {
  const page = frames[0].document, all = (query) => [...page.querySelectorAll(query)];
  const shown = () => all("#findings article").filter((row) => row.checkVisibility()).length;
  const seen = {
    Title: page.title, Findings: shown(), Files: all("#files summary code").map((name) => name.textContent),
    Requests: frames[0].performance.getEntriesByType("resource").length, Scripts: all("script").length,
    Foreign: all("[src], [onerror], [href]:not([href^='#'], [href='data:,'])").length,
  };
  page.querySelector("[value=blocked]").click();
  seen.Breaches = shown();
  page.querySelector("#search").value = "ADD-MASK";
  page.querySelector("#search").dispatchEvent(new Event("input", { bubbles: true }));
  seen.Found = shown();
  document.querySelector("output").textContent = JSON.stringify(seen);
};
</script>`

func TestPageInChromium(t *testing.T) {
	rig.Require(t, "chromium")
	pages := map[string]string{"/": driver, "/report": render(t, hostileSession(t), audit.HTML)}
	requests := make(chan string, 100)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests <- r.URL.Path
		_, _ = io.WriteString(w, pages[r.URL.Path])
	}))
	defer server.Close()
	ctx, cancel := context.WithTimeout(t.Context(), rig.Patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, "chromium", "--headless", "--disable-gpu", "--disable-background-networking", "--dump-dom", server.URL)
	if os.Geteuid() == 0 {
		cmd.Args = append(cmd.Args, "--no-sandbox") // or it does not start
	}
	cmd.Env = []string{"PATH=/usr/bin:/bin", "HOME=" + t.TempDir()}
	dom, err := cmd.Output()
	if err != nil {
		t.Fatalf("run chromium, which this test needs: %v", err)
	}
	_, text, _ := strings.Cut(string(dom), "<output>")
	text, _, _ = strings.Cut(text, "</output>")
	var seen struct {
		Title                                                 string
		Files                                                 []string
		Findings, Breaches, Found, Requests, Scripts, Foreign int
	}
	must(t, json.Unmarshal([]byte(html.UnescapeString(text)), &seen))
	expect(t, "title", seen.Title, "supervise: 11 files changed, 11 blocked, 11 breaches")
	expect(t, "names", seen.Files[:3], hostile[:3])
	expect(t, "findings: all, breaches, searched", []int{seen.Findings, seen.Breaches, seen.Found}, []int{22, 11, 1})
	expect(t, "requests, scripts, foreign elements", []int{seen.Requests, seen.Scripts, seen.Foreign}, []int{0, 1, 0})
	asked := map[string]bool{}
	for len(requests) > 0 {
		asked[<-requests] = true
	}
	expect(t, "what the server was asked for", asked, map[string]bool{"/": true, "/control": true, "/report": true})
}
