// Package writes is a program for tests to run in a sandbox. It changes scratch
// files in every way that the kernel offers, and the test then looks at the disk.
package writes

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

const word = "try-writes"

// Command is the command line that runs Main in a copy of this test binary:
//
//	spell NAME           each of spellings, on the file NAME that prepare made
//	race PLAIN KEPT N    aim N writes at PLAIN, while another thread turns them towards KEPT
//	random SEED N        N calls by chance, and print each result
func Command(args ...string) []string { return append([]string{os.Args[0], word}, args...) }

// Main does not return in a process that was started with Command.
func Main() {
	if len(os.Args) < 3 || os.Args[1] != word {
		return
	}
	switch args := os.Args[3:]; os.Args[2] {
	case "spell":
		spell(args[0])
	case "race":
		race(args[0], args[1], must(strconv.Atoi(args[2])))
	case "random":
		random(must(strconv.ParseUint(args[0], 10, 64)), must(strconv.Atoi(args[1])))
	default:
		panic("no such command")
	}
	os.Exit(0)
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// Fingerprint changes with any change to the file, also one that was undone.
func Fingerprint(path string) string {
	var stat unix.Stat_t
	if err := unix.Lstat(path, &stat); err != nil {
		return err.Error()
	}
	return fmt.Sprint(describe(path), " inode ", stat.Ino, " times ", stat.Mtim, stat.Ctim)
}

// Tree describes each path below dir, in terms that do not depend on where or when it was made.
func Tree(dir string) map[string]string {
	tree := map[string]string{}
	check(filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if name, below := strings.CutPrefix(path, dir+"/"); below {
			tree[name] = strings.ReplaceAll(describe(path), dir, "")
		}
		return err
	}))
	return tree
}

func describe(path string) string {
	info := must(os.Lstat(path))
	text := info.Mode().String()
	switch {
	case info.Mode().Type() == fs.ModeSymlink:
		text += " " + must(os.Readlink(path))
	case info.Mode().IsRegular():
		text += fmt.Sprintf(" %q with %d names", must(os.ReadFile(path)), info.Sys().(*syscall.Stat_t).Nlink)
	}
	names := make([]byte, 256)
	n, _ := unix.Llistxattr(path, names)
	return text + " " + string(names[:max(n, 0)])
}
