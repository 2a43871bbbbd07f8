package protect

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/supervise/supervise/internal/paths"
)

// read is empty for a file that names nothing, or that has spoilt the list.
func (l *List) read(path string, limit int64) []byte {
	data, err := paths.Read(path, limit)
	l.noteUnread(path, err)
	return data
}

func (l *List) entries(dir string) []os.DirEntry {
	if !l.exists(dir) {
		return nil
	}
	entries, err := os.ReadDir(dir)
	l.noteUnread(dir, err)
	return entries
}

// exists is false for a path behind a locked folder, which spoils the list.
func (l *List) exists(path string) bool {
	if l.site.Links.Exists(path) {
		return true
	}
	l.noteBarred(path)
	return false
}

func (l *List) noteBarred(path string) {
	if l.site.Links.Barred(path) {
		l.noteUnread(path, fs.ErrPermission)
	}
}

// noteUnread keeps the error, unless no program of the user's can ever read path either.
func (l *List) noteUnread(path string, err error) {
	switch {
	case l.Incomplete != nil, errors.Is(err, paths.ErrNotRegular):
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR), errors.Is(err, syscall.ELOOP):
	case errors.Is(err, fs.ErrPermission):
		// What the user owns, one session could lock and the next open again.
		if locked, owner := barrier(path); owner == os.Geteuid() {
			l.Incomplete = &fs.PathError{Op: "read", Path: locked, Err: fs.ErrPermission}
		}
	default:
		l.Incomplete = err
	}
}

// barrier finds the file or folder whose mode bars the way to path.
func barrier(path string) (locked string, owner int) {
	var stat syscall.Stat_t
	for syscall.Stat(path, &stat) != nil && path != "/" {
		path = filepath.Dir(path)
	}
	return path, int(stat.Uid)
}
