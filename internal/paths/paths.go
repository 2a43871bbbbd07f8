// Package paths compares, resolves and reads absolute, clean paths.
package paths

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"unicode/utf8"
)

// Below returns path relative to dir, which is "" for dir itself.
func Below(dir, path string) (rel string, ok bool) {
	rel, ok = strings.CutPrefix(path, strings.TrimSuffix(dir, "/"))
	if !ok || dir == "" || (rel != "" && rel[0] != '/') {
		return "", false
	}
	return strings.TrimPrefix(rel, "/"), true
}

// Within reports whether path is dir or lies below it.
func Within(dir, path string) bool {
	_, ok := Below(dir, path)
	return ok
}

// WithinAny reports whether any of dirs is path or holds it.
func WithinAny(dirs []string, path string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return Within(dir, path) })
}

// Abs makes path absolute against dir, with ~ for home. It resolves no links.
func Abs(home, dir, path string) string {
	if rel, ok := Below("~", path); ok {
		return filepath.Join(home, rel)
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// Fold gives one spelling to all names that a file system without case takes for the same.
func Fold(path string) string {
	for i := range len(path) {
		if path[i] >= utf8.RuneSelf {
			return strings.ToLower(strings.ToUpper(path))
		}
	}
	return strings.ToLower(path)
}

// Tree gives a value to some paths and to all that lies below them.
type Tree[T any] map[string]T

// Find returns the deepest entry at or above path. Root is "" if there is none.
func (t Tree[T]) Find(path string) (root string, value T) {
	for at := path; at != ""; at = at[:max(strings.LastIndexByte(at, '/'), 0)] {
		if value, ok := t[at]; ok {
			return at, value
		}
	}
	if value, ok := t["/"]; ok {
		return "/", value
	}
	return "", value
}

// ErrNotRegular is what Read has against a folder, a FIFO or a device.
var ErrNotRegular = errors.New("is not a regular file")

// Read returns a regular file of at most limit bytes. A FIFO in its place does not make it wait.
func Read(path string, limit int64) ([]byte, error) {
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s %w", path, ErrNotRegular)
	case info.Size() > limit:
		return nil, fmt.Errorf("%s has %d bytes, and the limit is %d", path, info.Size(), limit)
	}
	return io.ReadAll(io.LimitReader(f, limit))
}
