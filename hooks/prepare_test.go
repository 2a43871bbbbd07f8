package hooks_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/supervise/supervise/hooks"
)

// leaks lists where the launch shows the real key.
func leaks(f *fixture, launch hooks.Launch) (places []string) {
	if strings.Contains(strings.Join(slices.Concat(launch.Argv, launch.Env), " "), realKey) {
		places = append(places, "the command line or the environment")
	}
	_ = filepath.WalkDir(f.host.Home, func(path string, _ fs.DirEntry, _ error) error {
		target, _ := filepath.EvalSymlinks(path)
		if data, _ := os.ReadFile(path); strings.Contains(string(data), realKey) && !slices.Contains(launch.Hidden, target) {
			places = append(places, path)
		}
		return nil
	})
	return places
}

func TestTheKeyStaysOutside(t *testing.T) {
	const provider = "model_provider = 'own'\n[model_providers.own]\nbase_url = 'https://llm.example.com/v1'\n"
	for _, c := range []struct{ agent, env, file, text, upstream string }{
		{"claude", "ANTHROPIC_API_KEY=KEY!", "", "", "https://api.anthropic.com"},
		{"claude", "ANTHROPIC_AUTH_TOKEN=KEY! ANTHROPIC_BASE_URL=https://llm.example.com", "", "", "https://llm.example.com"},
		{"claude", "", ".claude.json", `{"primaryApiKey":"KEY!"}`, "https://api.anthropic.com"},
		{"claude", "", ".claude/settings.json", "\ufeff{\"env\":{\"ANTHROPIC_API_KEY\":\"KEY!\",\r\n\"ANTHROPIC_BASE_URL\":\"https://llm.example.com\"}}", "https://llm.example.com"},
		{"claude", "ANTHROPIC_API_KEY=KEY!", "project/.claude/settings.json", `{"env":{"ANTHROPIC_BASE_URL":"https://project.example.org"}}`, "https://api.anthropic.com"},
		{"codex", "CODEX_API_KEY=KEY!", "", "", "https://api.openai.com/v1"},
		{"codex", "OPENAI_BASE_URL=https://llm.example.com/v1", ".codex/auth.json", `{"OPENAI_API_KEY":"KEY!"}`, "https://llm.example.com/v1"},
		{"codex", "OWN=KEY! OPENAI_BASE_URL=https://other.example.org", ".codex/config.toml", provider + "env_key = 'OWN'", "https://llm.example.com/v1"},
		{"codex", "", ".codex/config.toml", "\ufeff" + provider + "experimental_bearer_token = 'KEY!'\r\n", "https://llm.example.com/v1"},
		{"codex", "", ".codex/.env", "# mine\nexport CODEX_API_KEY='KEY!'\nCOLOUR=1\n", "https://api.openai.com/v1"},
		{"codex", "OPENAI_API_KEY=KEY!", "project/.codex/config.toml", provider, "https://api.openai.com/v1"},
		{"codex-else", "OPENAI_API_KEY=KEY!", "", "", "https://api.openai.com/v1"},
	} {
		f := newFixture(t, c.agent)
		f.setenv(strings.Fields(strings.ReplaceAll(c.env, "KEY!", realKey))...)
		text := strings.ReplaceAll(c.text, "KEY!", realKey)
		if c.file != "" {
			f.write(c.file, text)
		}
		a, launch := f.prepare("exec")
		if r := launch.Route; r.Key != realKey || r.StandIn == "" || r.Upstream.String() != c.upstream || len(r.LoginHosts) > 0 {
			t.Errorf("%+v: route %+v", c, r)
		}
		if places := leaks(f, launch); places != nil {
			t.Errorf("%+v: the key shows in %q", c, places)
		}
		if err := a.Sync(); err != nil || c.file != "" && read(t, f.path(c.file)) != text {
			t.Errorf("%+v: the user's file changed, or %v", c, err)
		}
	}
}

func TestSyncCarriesOnlyWhatChanged(t *testing.T) {
	f := newFixture(t, "claude")
	f.write(".claude.json", `{"starts":1,"theme":"dark","primaryApiKey":"`+realKey+`"}`)
	a, launch := f.prepare()
	copied := filepath.Join(view(launch), ".claude.json")
	write(t, copied, strings.Replace(read(t, copied), `"starts": 1`, `"starts": 2, "env": {"ANTHROPIC_BASE_URL": "https://example.org"}`, 1))
	f.write(".claude.json", `{"starts":1,"theme":"light","primaryApiKey":"`+realKey+`"}`) // another Claude, meanwhile
	if err := a.Sync(); err != nil {
		t.Fatal(err)
	}
	got := strings.Join(strings.Fields(read(t, f.path(".claude.json"))), "")
	if want := `{"primaryApiKey":"` + realKey + `","starts":2,"theme":"light"}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestARefreshedLoginIsKept(t *testing.T) {
	for _, key := range []string{"null", `"` + realKey + `"`} {
		f := newFixture(t, "codex")
		f.write(".codex/auth.json", `{"auth_mode":"chatgpt","OPENAI_API_KEY":`+key+`,"tokens":{"refresh_token":"first"}}`)
		a, launch := f.prepare()
		if r := launch.Route; r.Key != "" || len(r.LoginHosts) != 1 || leaks(f, launch) != nil {
			t.Errorf("key %s: route %+v, leaks %q", key, r, leaks(f, launch))
		}
		login := filepath.Join(view(launch), "auth.json")
		write(t, login, strings.Replace(read(t, login), "first", "second", 1))
		err := a.Sync()
		if got := read(t, f.path(".codex/auth.json")); err != nil || !strings.Contains(got, "second") || !strings.Contains(got, key) {
			t.Errorf("key %s: %v, %s", key, err, got)
		}
	}
}

func TestCodexAnswersLastButStayOutOfTheUsersConfig(t *testing.T) {
	f := newFixture(t, "codex")
	f.write(".codex/config.toml", "model = 'mine'\n")
	a, launch := f.prepare()
	write(t, view(launch)+"/config.toml", "[projects.'/p']\ntrust_level = 'trusted'\n[mcp_servers.new]\ncommand = 'x'\n")
	if err := a.Sync(); err != nil {
		t.Fatal(err)
	}
	_, launch = f.prepare()
	next := read(t, view(launch)+"/config.toml")
	if !strings.Contains(next, "trusted") || !strings.Contains(next, "mine") || strings.Contains(next, "mcp_servers") {
		t.Errorf("the next session's config:\n%s", next)
	}
	if got := read(t, f.path(".codex/config.toml")); got != "model = 'mine'\n" {
		t.Errorf("the user's config:\n%s", got)
	}
}

func TestBrokenSettingsNameTheirFile(t *testing.T) {
	for _, c := range []struct{ agent, file, text, says string }{
		{"claude", ".claude/settings.json", "{", ".claude/settings.json is not a JSON object"},
		{"codex", ".codex/config.toml", "a = 1\nb =", ".codex/config.toml:2"},
		{"codex", ".codex/config.toml", "openai_base_url = 'example.com'", "is not an http or https URL"},
	} {
		f := newFixture(t, c.agent)
		f.write(c.file, c.text)
		if _, _, err := f.try(); err == nil || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%q: error %v", c, err)
		}
	}
}

func TestResumeAndFirstPrompt(t *testing.T) {
	for _, c := range []struct{ agent, args, ending string }{
		{"claude", "-p --add-dir a", "--resume=ID -p --add-dir a -- GOAL"},
		{"claude", "-c own", "Grep,Glob -c own"},
		{"codex", "-m x", "sandbox -m x resume ID -- GOAL"},
		{"codex", "exec own -s read-only --color never", "sandbox exec --color never resume ID own"},
		{"codex", "exec -i a.png", "exec resume ID -i a.png -- GOAL"},
		{"codex", "exec resume --last", "exec resume --last -- GOAL"},
		{"codex-0.98", "exec -c a=b --yolo own", "codex -c a=b --dangerously-bypass-approvals-and-sandbox exec resume ID own"},
	} {
		f := newFixture(t, c.agent)
		f.setup.Resume, f.setup.Prompt = "ID", "GOAL"
		if _, launch := f.prepare(strings.Fields(c.args)...); !strings.HasSuffix(strings.Join(launch.Argv, " "), c.ending) {
			t.Errorf("%s %s: %q, want it to end in %q", c.agent, c.args, launch.Argv, c.ending)
		}
	}
}
