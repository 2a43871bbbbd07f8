package profiles

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/supervise/supervise/internal/paths"
	"github.com/supervise/supervise/profiles/internal/config"
	"github.com/supervise/supervise/profiles/internal/protect"
)

// profile is the project profile.
type profile struct {
	config.Chain
	path string
	// barred says why it may only tighten. It is "" if it may widen.
	barred string
}

// Load reads the user's config, the folder's trust and the project profile. It scans no tree and starts no process.
func Load(o Options) (*Policy, error) {
	o.Dir = cmp.Or(o.Dir, o.Workspace)
	p := &Policy{options: o}
	links := paths.Resolver{}
	user, err := p.files().Load(p.configPath(), true)
	if err != nil {
		return nil, err
	}
	if err := p.readProfile(links); err != nil {
		return nil, err
	}
	for _, path := range slices.Concat(user.Paths, p.profile.Paths) {
		p.read = append(p.read, p.short(path))
	}
	flags, err := p.flagEntries()
	if err != nil {
		return nil, err
	}
	if p.remembered, err = p.grantsFile().Read(); err != nil {
		return nil, err
	}
	if err := p.addBuiltIn(); err != nil {
		return nil, err
	}
	p.findHidden(slices.Concat(user.Entries, flags), links)
	p.layer(user.Entries, flags, links)
	if err := p.addModes(links); err != nil {
		return nil, err
	}
	if err := p.chooseStart(user.Entries); err != nil {
		return nil, err
	}
	if err := p.checkPrices(); err != nil {
		return nil, err
	}

	own := slices.Concat([]string{o.ConfigDir, o.StateDir, o.CacheDir, p.abs(ProfileName)}, user.Paths, p.profile.Paths)
	own = slices.DeleteFunc(own, func(path string) bool { return path == "" })
	p.protected = sync.OnceValue(func() *protect.List {
		// On a goroutine of its own: the first to ask may be locked to a thread that has given up root's rights.
		built := make(chan *protect.List)
		go func() {
			built <- protect.New(protect.Site{Home: o.Home, Workspace: o.Workspace, Dir: o.Dir, Env: o.Env, Links: links}, own)
		}()
		return <-built
	})
	p.findAreas(links)
	if err := p.hideListed(links); err != nil {
		return nil, err
	}
	return p, nil
}

func (p *Policy) configPath() string { return filepath.Join(p.options.ConfigDir, "config.toml") }

func (p *Policy) files() config.Files {
	return config.Files{
		Home: p.options.Home,
		Name: p.short,
		Read: func(path string) ([]byte, error) { return paths.Read(path, config.MaxSize) },
	}
}

// pinnedFiles takes the workspace's files from a commit, and any other from the disk.
func (p *Policy) pinnedFiles() config.Files {
	o, disk := p.options, p.files()
	pinned := disk
	pinned.Read = func(path string) ([]byte, error) {
		if rel, ok := paths.Below(o.Workspace, path); ok {
			return o.Pinned(rel)
		}
		return disk.Read(path)
	}
	pinned.Name = func(path string) string {
		if rel, ok := paths.Below(o.Workspace, path); ok {
			return o.PinnedName + ":" + rel
		}
		return disk.Name(path)
	}
	return pinned
}

// readProfile reads the project profile, and settles how far it is trusted.
func (p *Policy) readProfile(links paths.Resolver) (err error) {
	o, files := p.options, p.files()
	if o.Pinned != nil {
		files = p.pinnedFiles()
	}
	p.profile.path = p.abs(ProfileName)
	if o.Profile != "" {
		p.profile.path = paths.Abs(o.Home, o.Dir, o.Profile)
	}
	if p.profile.Chain, err = files.Load(p.profile.path, o.Profile == ""); err != nil {
		return err
	}
	stored, err := p.trustFile().Read()
	if err != nil {
		return err
	}
	if p.trust, err = ParseTrust(string(cmp.Or(o.Trust, stored.Level, Restricted))); err != nil {
		return fmt.Errorf("%s: %w", p.trustFile(), err)
	}
	p.trustStored = stored.Level != ""
	// A file that the user named, and that has no part in the workspace, is the user's own.
	usersOwn := o.Profile != "" && !slices.ContainsFunc(p.profile.Paths, func(path string) bool {
		return paths.Within(o.Workspace, path) || paths.Within(o.Workspace, links.Resolve(path))
	})
	switch {
	case p.trust == Untrusted:
		p.profile.barred = "this folder is untrusted"
	case usersOwn || o.Pinned != nil || o.Trust == Trusted:
	case p.trust == Restricted:
		p.profile.barred = "this folder is restricted"
	case stored.Profile != p.profile.Digest:
		p.profile.barred = "the profile has changed since it was trusted"
	}
	return nil
}

// flagEntries turns the flags into the strongest layer.
func (p *Policy) flagEntries() ([]config.Entry, error) {
	o := p.options
	var sshAgent []string
	if o.SSHAgent {
		sshAgent = []string{"true"}
	}
	var entries []config.Entry
	for _, flag := range []struct {
		name   string
		key    config.Name
		values []string
	}{
		{"--writable", config.FilesWritable, o.Writable},
		{"--allow-host", config.NetworkAllow, o.AllowHosts},
		{"--expose", config.Expose, o.Expose},
		{"--pass-env", config.PassEnv, o.PassEnv},
		{"--ssh-agent", config.SSHAgent, sshAgent},
	} {
		for _, value := range flag.values {
			e, err := config.New(flag.key, value, flag.name)
			if err != nil {
				return nil, err
			}
			if flag.key == config.FilesWritable || flag.key == config.Expose {
				e.Text = paths.Abs(o.Home, o.Dir, e.Text)
			}
			entries = append(entries, e)
		}
	}
	return entries, nil
}
