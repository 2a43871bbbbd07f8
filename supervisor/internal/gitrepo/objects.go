package gitrepo

import (
	"bufio"
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// The modes that git records.
const (
	modeFile       = "100644"
	modeExecutable = "100755"
	modeLink       = "120000"
	modeSubmodule  = "160000"
)

// maxText is the largest file whose line endings are tried both ways.
const maxText = 8 << 20

// entry is a file in a commit or in the index.
type entry struct{ mode, id string }

// commit resolves ref, which is untrusted text.
func (g *git) commit(ref string) (string, error) {
	ids, err := g.lines(nil, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	if err != nil || len(ids) != 1 || strings.HasPrefix(ids[0], "^") {
		return "", fmt.Errorf("%q names no commit in this repository: check the spelling, or fetch it first", ref)
	}
	return ids[0], nil
}

func (g *git) files(commit string, visit func(rel string, e entry)) error {
	return g.each("", []string{"ls-tree", "-r", "-z", commit}, 0, func(record string) bool {
		head, rel, _ := strings.Cut(record, "\t")
		if f := strings.Fields(head); len(f) == 3 {
			visit(rel, entry{mode: f[0], id: f[2]})
		}
		return true
	})
}

// indexed lists a copy of an index. sparse marks a file that a sparse checkout leaves out.
func (g *git) indexed(index io.Reader, visit func(rel string, e entry, sparse bool)) error {
	scratch, err := os.Create(g.dir + "/own/index")
	if err != nil {
		return fmt.Errorf("copy git's index: %w", err)
	}
	defer scratch.Close()
	if _, err := io.Copy(scratch, index); err != nil {
		return fmt.Errorf("copy git's index: %w", err)
	}
	return g.each("", []string{"ls-files", "--stage", "-t", "-z"}, 0, func(record string) bool {
		head, rel, _ := strings.Cut(record, "\t")
		if f := strings.Fields(head); len(f) == 4 {
			visit(rel, entry{mode: f[1], id: f[2]}, f[0] == "S")
		}
		return true
	})
}

// blobs reads the named objects, in order.
func (g *git) blobs(names []string) (all [][]byte, err error) {
	err = g.stream(asLines(names), []string{"cat-file", "--batch", "--follow-symlinks"}, func(out *bufio.Reader) error {
		for _, name := range names {
			head, err := out.ReadString('\n')
			if err != nil {
				return err
			}
			f := strings.Fields(head)
			if strings.HasSuffix(head, " missing\n") || f[0] == "dangling" || f[0] == "notdir" {
				return fmt.Errorf("%s: %w", name, fs.ErrNotExist)
			}
			size, err := strconv.Atoi(f[len(f)-1])
			if err != nil || f[1] != "blob" {
				return fmt.Errorf("%s is not a file, nor a link to one in the same commit", name)
			}
			data := make([]byte, size+1)
			if _, err := io.ReadFull(out, data); err != nil {
				return err
			}
			all = append(all, data[:size])
		}
		return nil
	})
	return all, err
}

func (g *git) hasher(size int64) hash.Hash {
	h := sha1.New()
	if g.sha256 {
		h = sha256.New()
	}
	fmt.Fprintf(h, "blob %d\x00", size)
	return h
}

func (g *git) id(data []byte) string {
	h := g.hasher(int64(len(data)))
	h.Write(data)
	return hex.EncodeToString(h.Sum(nil))
}

// ids gives the id of a file as it is on disk, and then those that it has if git
// converted it on the way there: its line endings, or from a Git LFS pointer.
func (g *git) ids(path string) ([]string, error) {
	if text, err := os.Readlink(path); err == nil {
		return []string{g.id([]byte(text))}, nil
	}
	f, err := openRegular(path, unix.O_NOFOLLOW)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	text := &g.text
	text.Reset()
	plain, large := g.hasher(info.Size()), sha256.New()
	sinks := []io.Writer{plain, large}
	if info.Size() <= maxText {
		sinks = append(sinks, text)
	}
	if _, err := io.CopyN(io.MultiWriter(sinks...), f, info.Size()); err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	pointer := fmt.Appendf(nil, "version https://git-lfs.github.com/spec/v1\noid sha256:%x\nsize %d\n", large.Sum(nil), info.Size())
	ids := []string{hex.EncodeToString(plain.Sum(nil)), g.id(pointer)}
	if crlf := []byte("\r\n"); bytes.Contains(text.Bytes(), crlf) {
		ids = append(ids, g.id(bytes.ReplaceAll(text.Bytes(), crlf, []byte("\n"))))
	}
	return ids, nil
}
