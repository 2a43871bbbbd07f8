package profiles_test

import (
	"encoding/binary"
	"os"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
	"github.com/pelletier/go-toml/v2"
	"github.com/xeipuuv/gojsonschema"

	"github.com/supervise/supervise/profiles"
	"github.com/supervise/supervise/profiles/action"
)

const cleanProfile = "version = 1\nmode = \"guarded\"\n[files]\nprotect = [\"db/**\"]\n"

func TestAProfileMeansTheSameHoweverItIsSaved(t *testing.T) {
	wide, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\ufeff"+cleanProfile)))
	saved := map[string]string{"clean": cleanProfile, "a byte order mark": "\ufeff" + cleanProfile, "UTF-16": string(wide)}
	for _, swap := range [][2]string{{"\n", "\r\n"}, {"guarded", "Guarded"}, {"guarded", " guarded "}, {"db/**", "db/"}, {"db/**", "db"}, {"db/**", "./db/**"}, {"db/**", "/db/**"}} {
		saved[swap[1]] = strings.ReplaceAll(cleanProfile, swap[0], swap[1])
	}
	for name, content := range saved {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.Trust = profiles.Trusted
			s.write(profiles.ProfileName, content)
			p := s.load()
			if c, err := p.Start("", "", profiles.Controls{}); c.Mode != profiles.Guarded {
				t.Errorf("starts in %v, %v", c, err)
			}
			for _, path := range []string{"db/a.sql", "db/old/.b"} {
				contains(t, expect(t, p, profiles.Guarded, s.create(path), action.Deny).Source, ".supervise.toml:4")
			}
			expect(t, p, profiles.Guarded, s.create("dbx/a.sql"), action.Allow)
		})
	}
}

func TestABadProfileNamesItsLineAndTheFix(t *testing.T) {
	for content, want := range map[string][]string{
		"version = 1\n[files]\nprotcet = []":             {".supervise.toml:3", "protcet", "protect"},
		"\r\n\r\n[comands]\r\n":                          {".supervise.toml:3", "commands"},
		"\nmode = 'gaurded'":                             {".supervise.toml:2", "gaurded", "guarded"},
		"approval = 'ful'":                               {".supervise.toml:1", "full"},
		"protect = ['db']":                               {".supervise.toml:1", "files"},
		"[files]\nbudget = 'many'":                       {".supervise.toml:2", "whole number"},
		"[files]\nbudget = -1":                           {".supervise.toml:2", "above 0"},
		"[files]\nprotect = 'db'":                        {".supervise.toml:2", `["db"]`},
		"[files]\nprotect = [\n'a',\n'[b',\n]":           {".supervise.toml:4", "[b"},
		"[network]\nallow = ['https://example.com/a']":   {".supervise.toml:2", "example.com"},
		"[modes.docs]\nextends = 'gaurded'":              {".supervise.toml:2", "guarded"},
		"[modes.a]\nextends='b'\n[modes.b]\nextends='a'": {"cycle", "a -> b -> a"},
		"mode = “guarded”":                               {".supervise.toml:1", "not valid TOML"},
		"version = 2":                                    {"version 2", "upgrade"},
		"extends = ['gone.toml']":                        {".supervise.toml:1", "gone.toml"},
		"extends = ['base.toml']":                        {"base.toml:1", "cycle", ".supervise.toml -> base.toml -> .supervise.toml"},
		strings.Repeat("# long\n", 40_000):               {".supervise.toml", "limit"},
	} {
		s := newSite(t)
		s.write(profiles.ProfileName, content)
		s.write("base.toml", "extends = ['.supervise.toml']")
		if _, err := profiles.Load(s.Options); err == nil {
			t.Errorf("%.60q loads", content)
		} else {
			contains(t, err.Error(), want...)
		}
	}
}

func TestADenyInAnyLayerBeatsAnAllow(t *testing.T) {
	s := newSite(t)
	s.Trust, s.AllowHosts = profiles.Trusted, []string{"a.example.com", "b.example.com"}
	s.write(userConfig, "commands.deny = ['make deploy *']\nfiles.budget = 50")
	s.write("team/base.toml", "network.deny = ['a.example.com']\nfiles.budget = 70")
	s.write(profiles.ProfileName, "extends = ['team/base.toml']\ncommands.allow = ['make *']")
	p := s.load()
	contains(t, expect(t, p, profiles.Working, command("make deploy"), action.Deny).Source, "config.toml:1")
	expect(t, p, profiles.Working, command("make test"), action.Allow)
	contains(t, expect(t, p, profiles.Working, connect("a.example.com"), action.Deny).Source, "team/base.toml:1")
	expect(t, p, profiles.Working, connect("b.example.com"), action.Allow)
	expect(t, p, profiles.Working, s.create("team/base.toml"), action.Deny)
	if got := p.Limits().Files; got != 70 {
		t.Errorf("the budget is %d, want the project's 70", got)
	}
}

func TestTrustIsTiedToTheProfilesContent(t *testing.T) {
	s := newSite(t)
	const profile = "extends = ['base.toml']\nmode = 'working'\n[files]\nbudget = 900\nprotect = ['db']\n[commands]\nallow = ['make *']\n"
	s.write(profiles.ProfileName, profile)
	s.write("base.toml", "")
	widens := func(want bool) {
		t.Helper()
		p := s.load()
		start, _ := p.Start("", "", profiles.Controls{})
		got := []bool{decide(p, profiles.Working, command("make")).Allowed(), p.Limits().Files == 900, start.Mode == profiles.Working, p.SetAside() == nil}
		if !cmp.Equal(got, []bool{want, want, want, want}) {
			t.Errorf("the profile widens: %v, want %v", got, want)
		}
		expect(t, p, profiles.Working, s.create("db/a"), action.Deny)
	}
	widens(false)
	widened, err := profiles.SetTrust(s.Options, profiles.Trusted)
	s.must(err)
	contains(t, strings.Join(widened, "\n"), `.supervise.toml:7: commands.allow "make *"`, "files.budget 900")
	widens(true)
	s.write(profiles.ProfileName, strings.ReplaceAll(profile, "\n", "\r\n"))
	widens(true)
	s.write("base.toml", "network.allow = ['example.com']")
	widens(false)
	contains(t, s.load().SetAside()[0], "changed since it was trusted")
}

func TestAProjectNeverOpensWhatIsHidden(t *testing.T) {
	s := newSite(t)
	const opens = "[secrets]\nexpose = ['~/.aws']\npass_env = ['MY_TOKEN']"
	s.Trust = profiles.Trusted
	for file, want := range map[string]action.Verdict{profiles.ProfileName: action.Deny, userConfig: action.Allow} {
		s.write(file, opens)
		p := s.load()
		expect(t, p, profiles.Working, s.read("~/.aws/credentials"), want)
		if env := p.FilterEnv([]string{"MY_TOKEN=1", "AWS_SECRET_ACCESS_KEY=1", "EDITOR=vi"}); len(env) != map[action.Verdict]int{action.Deny: 1, action.Allow: 2}[want] {
			t.Errorf("with %s the environment is %v", file, env)
		}
		s.must(os.Remove(s.path(file)))
	}
}

func TestAProjectsOwnMode(t *testing.T) {
	s := newSite(t)
	s.write(profiles.ProfileName, "[modes.docs]\nextends = 'guarded'\nfiles.only = ['docs/**', '*.md']")
	p := s.load()
	for path, want := range map[string]action.Verdict{"docs/a/b.txt": action.Allow, "README.md": action.Allow, "main.go": action.Deny, "docs/package.json": action.Deny} {
		expect(t, p, "docs", s.create(path), want)
	}
	expect(t, p, profiles.Guarded, s.create("main.go"), action.Allow)
}

func TestTheSchemaAgreesWithTheParser(t *testing.T) {
	schema, err := profiles.Schema()
	if err != nil {
		t.Fatal(err)
	}
	if shipped, err := os.ReadFile("../docs/profile.schema.json"); string(shipped) != string(schema) {
		t.Errorf("run: supervise profile schema > docs/profile.schema.json (%v)", err)
	}
	for content, valid := range map[string]bool{
		cleanProfile: true, listedRules: true, "[modes.docs]\nextends = 'guarded'\nfiles.only = ['docs']": true,
		"files.protcet = []": false, "approval = 'ful'": false, "limits.repeats = 0": false,
	} {
		s := newSite(t)
		s.write(profiles.ProfileName, content)
		_, loadErr := profiles.Load(s.Options)
		var tree map[string]any
		s.must(toml.Unmarshal([]byte(content), &tree))
		result, err := gojsonschema.Validate(gojsonschema.NewBytesLoader(schema), gojsonschema.NewGoLoader(tree))
		if s.must(err); result.Valid() != valid || (loadErr == nil) != valid {
			t.Errorf("%q: the schema says %v, the parser %v", content, result.Errors(), loadErr)
		}
	}
}

func FuzzProfile(f *testing.F) {
	for _, seed := range []string{cleanProfile, listedRules, "[modes.a]\nextends='plan'\nfiles.only=['{a,b}/*']", "[prices.m]\ninput=1\noutput=2", "limits={memory='1GiB',cpus=0.5}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		o := profiles.Options{Home: "/absent", Workspace: "/absent/project", ConfigDir: "/absent/config", StateDir: "/absent/state"}
		o.Pinned = func(string) ([]byte, error) { return []byte(content), nil }
		p, err := profiles.Load(o)
		if err != nil {
			contains(t, err.Error(), ".supervise.toml")
			return
		}
		for _, mode := range p.Modes() {
			expect(t, p, mode, command("git push --force"), action.Deny)
			expect(t, p, mode, action.Action{Kind: action.Write, Op: action.Create, Type: action.Regular, Path: "/absent/.bashrc"}, action.Deny)
		}
	})
}
