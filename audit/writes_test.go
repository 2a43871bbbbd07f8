package audit_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"syscall"

	"github.com/supervise/supervise/internal/testing/churn"
	"github.com/supervise/supervise/profiles/action"
)

// announce resolves links as the kernel would, and returns "" where the call would fail at that.
func (s *session) announce(path string, op action.Op, follow bool, other string) string {
	for range 8 {
		dir, err := filepath.EvalSymlinks(filepath.Dir(path))
		if err != nil {
			return ""
		}
		path = filepath.Join(dir, filepath.Base(path))
		text, err := os.Readlink(path)
		if err != nil || !follow {
			s.change(path, op, other)
			if follow {
				detach(path)
			}
			return path
		}
		path = filepath.Join(dir, text)
	}
	return ""
}

// detach keeps a change from a file's other hard links.
func detach(path string) {
	var stat syscall.Stat_t
	if data, err := os.ReadFile(path); err == nil && syscall.Lstat(path, &stat) == nil && stat.Nlink > 1 {
		folder, _ := os.Stat(filepath.Dir(path))
		_ = errors.Join(os.Chmod(filepath.Dir(path), 0o700), os.Remove(path), os.WriteFile(path, data, 0o600),
			syscall.Chmod(path, stat.Mode), os.Chmod(filepath.Dir(path), folder.Mode()))
	}
}

func (s *session) change(path string, op action.Op, other string) {
	if s.Recorder == nil {
		return
	}
	a := action.Action{Kind: action.Write, Layer: action.Sandbox, Process: s.process, Path: path, Op: op, Type: action.Regular, Other: other}
	if info, err := os.Lstat(path); err == nil {
		a.Exists, a.Size = true, info.Size()
	}
	typed := map[bool]string{false: path, true: other}[op == action.MoveTo]
	if info, err := os.Lstat(typed); err == nil && info.IsDir() {
		a.Type = action.Directory
	}
	must(s.t, s.Change(a))
}

func (s *session) write(name, content string) {
	s.do(churn.Op{Verb: churn.Write, Path: name, Arg: content})
}

func (s *session) mkdir(name string) { s.do(churn.Op{Verb: churn.Mkdir, Path: name}) }

func (s *session) remove(name string) { s.do(churn.Op{Verb: churn.Remove, Path: name}) }

func (s *session) move(from, to string) { s.do(churn.Op{Verb: churn.Move, Path: from, Arg: to}) }

func (s *session) chmod(name, mode string) { s.do(churn.Op{Verb: churn.Chmod, Path: name, Arg: mode}) }

// do lets an operation fail after it was announced, as a real one can.
func (s *session) do(ops ...churn.Op) {
	for _, op := range ops {
		path := s.path(op.Path)
		switch op.Verb {
		case churn.Write, churn.Append:
			flag := map[churn.Verb]int{churn.Write: os.O_TRUNC, churn.Append: os.O_APPEND}[op.Verb]
			if f, err := os.OpenFile(s.announce(path, action.Modify, true, ""), os.O_WRONLY|os.O_CREATE|flag, 0o644); err == nil {
				_, _ = f.WriteString(op.Arg)
				f.Close()
			}
		case churn.Mkdir:
			_ = os.Mkdir(s.announce(path, action.Create, false, ""), 0o755)
		case churn.Remove:
			s.removeAll(path)
		case churn.Move:
			s.rename(path, s.path(op.Arg))
		case churn.Chmod:
			mode, _ := strconv.ParseUint(op.Arg, 8, 32)
			_ = syscall.Chmod(s.announce(path, action.Metadata, true, ""), uint32(mode))
		case churn.Symlink:
			_ = os.Symlink(op.Arg, s.announce(path, action.Create, false, op.Arg))
		case churn.Link:
			_ = os.Link(s.announce(s.path(op.Arg), action.LinkFrom, false, path), s.announce(path, action.Create, false, ""))
		}
	}
}

func (s *session) removeAll(path string) {
	if info, err := os.Lstat(path); err == nil && info.IsDir() {
		entries, _ := os.ReadDir(path)
		for _, entry := range entries {
			s.removeAll(path + "/" + entry.Name())
		}
	}
	_ = os.Remove(s.announce(path, action.Remove, false, ""))
}

func (s *session) rename(from, to string) {
	from, to = s.announce(from, action.MoveFrom, false, to), s.announce(to, action.MoveTo, false, from)
	if from == "" || to == "" {
		return
	}
	_ = filepath.WalkDir(from, func(path string, _ fs.DirEntry, _ error) error {
		if path != from {
			s.change(path, action.MoveFrom, to+path[len(from):])
			s.change(to+path[len(from):], action.MoveTo, path)
		}
		return nil
	})
	_ = syscall.Rename(from, to)
}
