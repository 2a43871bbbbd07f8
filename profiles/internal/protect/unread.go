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
	if !l.site.Links.Exists(dir) {
		return nil
	}
	entries, err := os.ReadDir(dir)
	l.noteUnread(dir, err)
	return entries
}

// noteUnread keeps the error, unless no program of the user's can ever read path either.
func (l *List) noteUnread(path string, err error) {
	switch {
	case l.Incomplete != nil, errors.Is(err, paths.ErrNotRegular):
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR), errors.Is(err, syscall.ELOOP):
	case errors.Is(err, fs.ErrPermission) && !mayUnlock(path):
	default:
		l.Incomplete = err
	}
}

// mayUnlock reports whether the user owns what bars the way to path. One session could then lock it, and the next open it again.
func mayUnlock(path string) bool {
	var stat syscall.Stat_t
	for syscall.Stat(path, &stat) != nil && path != "/" {
		path = filepath.Dir(path)
	}
	return int(stat.Uid) == os.Geteuid()
}
