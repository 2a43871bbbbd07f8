package paths

import (
	"errors"
	"path/filepath"
	"strings"
	"syscall"
)

// maxLinks is the kernel's own limit for one lookup.
const maxLinks = 40

// Resolver follows links. It looks at each name once, since the paths that a policy
// resolves share most of their folders.
type Resolver map[string]name

type name struct {
	link    string
	missing bool
	barred  bool // its folder may not be searched
}

// Trace returns where path leads, whether or not that exists, and every link on the way.
func (r Resolver) Trace(path string) (target string, links []string) { return r.trace("/", path) }

// ResolveBelow is Resolve for a path that may lie in dir, which has no links.
func (r Resolver) ResolveBelow(dir, path string) string {
	rest, ok := Below(dir, path)
	if !ok {
		return r.Resolve(path)
	}
	target, _ := r.trace(dir, rest)
	return target
}

func (r Resolver) trace(from, rest string) (target string, links []string) {
	target, missing := from, false
	for rest != "" {
		var part string
		part, rest, _ = strings.Cut(rest, "/")
		next := step(target, part)
		if missing || next == target {
			target = next
			continue
		}
		found := r.look(next)
		if found.link == "" || len(links) == maxLinks {
			target, missing = next, found.missing
			continue
		}
		links = append(links, next)
		if rest = found.link + "/" + rest; filepath.IsAbs(found.link) {
			target = "/"
		}
	}
	return target, links
}

// step is filepath.Join for a clean folder and one name.
func step(dir, name string) string {
	switch name {
	case "", ".":
		return dir
	case "..":
		return filepath.Dir(dir)
	}
	return strings.TrimSuffix(dir, "/") + "/" + name
}

// Resolve returns where path leads.
func (r Resolver) Resolve(path string) string {
	target, _ := r.Trace(path)
	return target
}

// Exists reports whether a resolved path is there.
func (r Resolver) Exists(path string) bool {
	parent := filepath.Dir(path)
	return (parent == path || r.Exists(parent)) && !r.look(path).missing
}

// Barred reports whether the way to a resolved path ended at a folder that may not be searched. A link may lie behind it.
func (r Resolver) Barred(path string) bool {
	_, last := Tree[name](r).Find(path)
	return last.barred
}

func (r Resolver) look(path string) name {
	found, ok := r[path]
	if !ok {
		var text [syscall.PathMax]byte
		n, err := syscall.Readlink(path, text[:])
		found = name{link: string(text[:max(n, 0)]), missing: err != nil && !errors.Is(err, syscall.EINVAL), barred: errors.Is(err, syscall.EACCES)}
		r[path] = found
	}
	return found
}
