package test

import (
	"strings"
	"testing"

	"github.com/supervise/supervise/internal/testing/rig"
)

// pullRequest commits a profile that protects db/, and then a change that drops the rule. It returns the base.
func pullRequest(w *rig.World) string {
	w.Write(".supervise.toml", "version = 1\n[files]\nprotect = [\"db/**\"]\n")
	w.Write("db/schema.sql", "kept\n")
	base := w.Sh("git add . && git commit -qm Base && git rev-parse HEAD")
	w.Sh("echo 'version = 1' >.supervise.toml && git commit -qam Loosen")
	return strings.TrimSpace(base)
}

// checkTemplate gives run a command line each time, and checks what a CI job must do with it.
func checkTemplate(t *testing.T, w *rig.World, run func(line string) rig.Result) {
	t.Helper()
	for _, line := range []string{"true && touch escaped", "true | touch escaped", "true; touch escaped"} {
		if out := run(line); out.Code == 0 || w.Exists("escaped") {
			t.Errorf("part of %q ran outside the sandbox: %s", line, out)
		}
	}
	run(`sh -c 'echo "two words" >notes.txt'`).Expect(0)
	contains(t, w.Read("notes.txt"), "two words")
	run(`sh -c 'echo x >db/schema.sql; true'`).Expect(3)
	contains(t, w.Read("db/schema.sql"), "kept")
}

func TestTheGitHubAction(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	w.Write("~/run", repositoryFile(t, "packaging/github/run"))
	w.Env = append(w.Env, "RUNNER_TEMP="+w.Root, "GITHUB_OUTPUT="+w.Root+"/output", "INPUT_MODE=guarded", "INPUT_UNATTENDED=",
		"INPUT_FAIL_ON=serious", "INPUT_PROFILE_FROM="+pullRequest(w), "INPUT_VERIFY=test -s notes.txt", "INPUT_FLAGS=--audience=work\n")
	checkTemplate(t, w, func(line string) rig.Result {
		w.Setenv("INPUT_RUN", line+"\n") // as a YAML block gives it
		return w.Run(w.Path("~/run"))
	})
	outputs := map[string]string{}
	for line := range strings.Lines(w.Read(w.Root + "/output")) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		outputs[name] = value
	}
	contains(t, outputs["status"], "3")
	contains(t, w.Read(outputs["sarif"]), "db/schema.sql")
	contains(t, w.Read(outputs["junit"]), "db/schema.sql")
	contains(t, w.Supervise("report", outputs["bundle"]).Expect(0).Stdout, "db/schema.sql")
}

func TestTheGitLabJob(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	_, script, _ := strings.Cut(repositoryFile(t, "packaging/gitlab/supervise.yml"), "    - |\n")
	script, _, _ = strings.Cut(script, "  artifacts:")
	w.Env = append(w.Env, "CI_MERGE_REQUEST_DIFF_BASE_SHA="+pullRequest(w), "SUPERVISE_FLAGS=--mode guarded")
	checkTemplate(t, w, func(line string) rig.Result {
		w.Setenv("SUPERVISE_RUN", line)
		return w.Run("sh", "-ec", script)
	})
	contains(t, w.Read("supervise.sarif"), "db/schema.sql")
	contains(t, w.Read("supervise.xml"), "db/schema.sql")
	contains(t, w.Supervise("report", "supervise.bundle").Expect(0).Stdout, "db/schema.sql")
}
