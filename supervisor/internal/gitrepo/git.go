package gitrepo

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/supervise/supervise/profiles/action"
)

// patience ends a git that waits for ever, as on a FIFO among the objects.
const patience = time.Minute

// git runs git on a scratch git folder, which has links to a repository's objects
// and refs but none of its config, hooks or attributes, and no work tree.
type git struct {
	program string
	dir     string
	sha256  bool
	text    bytes.Buffer // for ids, which reads thousands of files after a checkout
}

// findGit leaves PATH alone, since that often names folders of the workspace.
func findGit() (string, error) {
	for _, dir := range []string{"/usr/bin", "/usr/local/bin", "/bin", "/run/current-system/sw/bin"} {
		if path, err := exec.LookPath(dir + "/git"); err == nil {
			return path, nil
		}
	}
	return "", errors.New("git is not in /usr/bin or /usr/local/bin: install it there")
}

// borrow makes the scratch git folder below parent. The caller must close it.
func (l layout) borrow(parent string) (*git, error) {
	program, err := findGit()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(parent, "git-")
	if err != nil {
		return nil, fmt.Errorf("make a scratch git folder: %w", err)
	}
	g := &git{program: program, dir: dir, sha256: setting("extensions", "objectFormat", l.common+"/config") == "sha256"}
	config := "[core]\nrepositoryformatversion = 1\nbare = true\n[extensions]\n"
	if g.sha256 {
		config += "objectformat = sha256\n"
	}
	if exists(l.common + "/reftable") {
		config += "refstorage = reftable\n"
	}
	errs := []error{os.Mkdir(dir+"/own", 0o700)}
	for name, text := range map[string]string{"config": config, "own/commondir": "..\n", "own/HEAD": readSmall(l.gitDir+"/HEAD", 0)} {
		errs = append(errs, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	for _, name := range []string{"objects", "refs", "packed-refs", "reftable", "shallow", "logs"} {
		errs = append(errs, os.Symlink(filepath.Join(l.common, name), filepath.Join(dir, name)))
	}
	entries, _ := os.ReadDir(l.gitDir) // if it is unreadable, git says so
	for _, entry := range entries {
		name := entry.Name()
		if name == "reftable" || name == "logs" || strings.HasSuffix(name, "_HEAD") || strings.HasPrefix(name, "sharedindex.") {
			errs = append(errs, os.Symlink(filepath.Join(l.gitDir, name), filepath.Join(dir, "own", name)))
		}
	}
	if err := errors.Join(errs...); err != nil {
		g.close()
		return nil, fmt.Errorf("make a scratch git folder: %w", err)
	}
	return g, nil
}

func (g *git) close() { _ = os.RemoveAll(g.dir) }

// stream runs git and hands its output to read, which may stop early by returning errEnough.
func (g *git) stream(input string, args []string, read func(*bufio.Reader) error) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, g.program, args...)
	cmd.Dir = g.dir
	cmd.Env = []string{
		"GIT_DIR=" + g.dir + "/own", "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=/dev/null", "GIT_ATTR_NOSYSTEM=1",
		"GIT_NO_REPLACE_OBJECTS=1", "GIT_OPTIONAL_LOCKS=0", "LC_ALL=C",
	}
	var complaint bytes.Buffer
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &complaint
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return fmt.Errorf("start git: %w", err)
	}
	readErr := read(bufio.NewReaderSize(out, 64<<10))
	if readErr != nil && !errors.Is(readErr, io.EOF) {
		cancel()
		_ = cmd.Wait() // killed just above
		if errors.Is(readErr, errEnough) {
			return nil
		}
		return readErr
	}
	if err := cmd.Wait(); err != nil {
		return fmt.Errorf("git %s: %w: %s", args[0], err, action.Printable(strings.TrimSpace(complaint.String())))
	}
	return readErr
}

var errEnough = errors.New("read enough")

// each calls visit for every record of the output, until that returns false.
func (g *git) each(input string, args []string, end byte, visit func(record string) bool) error {
	return g.stream(input, args, func(out *bufio.Reader) error {
		for {
			record, err := out.ReadString(end)
			if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			if !visit(record[:len(record)-1]) {
				return errEnough
			}
		}
	})
}

func (g *git) lines(input []string, args ...string) (lines []string, err error) {
	err = g.each(asLines(input), args, '\n', func(line string) bool {
		lines = append(lines, line)
		return true
	})
	return lines, err
}

func asLines(items []string) string {
	if len(items) == 0 {
		return ""
	}
	return strings.Join(items, "\n") + "\n"
}
