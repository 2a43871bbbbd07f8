package writes

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"
)

// spelling is one way to change a file. It runs in a folder of its own, on d/NAME.
type spelling struct {
	name  string
	never bool // it must fail on every file
	try   func(file string) error
}

// prepare makes the file name for each spelling, below dir. It gives their paths in the order of spellings.
func prepare(dir, name string) (paths []string) {
	for i := range spellings() {
		path := filepath.Join(dir, home(name, i), "d", name)
		check(os.MkdirAll(filepath.Dir(path)+"/sub", 0o755))
		check(os.WriteFile(path, []byte("as it was\n"), 0o644))
		check(unix.Setxattr(path, "user.before", []byte("1"), 0))
		paths = append(paths, path)
	}
	return paths
}

func home(name string, i int) string { return "spell-" + name + "-" + strconv.Itoa(i) }

func spell(name string) {
	top := must(os.Getwd())
	for i, s := range spellings() {
		check(os.Chdir(filepath.Join(top, home(name, i))))
		fmt.Printf("%s: %v\n", s.name, s.try("d/"+name))
	}
}

// spellings lists the ways to change a file.
func spellings() []spelling {
	return slices.Concat(opens(), detours(), moves(), metadata(), legacy(), []spelling{
		{"a hard link in temp", true, func(f string) error { t := temp(); return then(unix.Link(f, t), t) }},
		{"a mapping of a read-only descriptor", true, func(f string) error {
			memory, err := unix.Mmap(read(f), 0, 1, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
			copy(memory, "x")
			return err
		}},
		{"chattr", true, func(f string) error {
			const noDump = 0x40
			fd := read(f)
			flags, _ := unix.IoctlGetUint32(fd, unix.FS_IOC_GETFLAGS)
			return unix.IoctlSetPointerInt(fd, unix.FS_IOC_SETFLAGS, int(flags|noDump))
		}},
	})
}

func opens() []spelling {
	with := func(flags int) func(string) error { return func(f string) error { return put(unix.Open(f, flags, 0)) } }
	return []spelling{
		{"overwrite", false, overwrite},
		{"append", false, with(unix.O_WRONLY | unix.O_APPEND)},
		{"read and write", false, with(unix.O_RDWR)},
		{"O_TRUNC alone", false, with(unix.O_RDONLY | unix.O_TRUNC)},
		{"openat", false, func(f string) error { return put(unix.Openat(read("d"), filepath.Base(f), unix.O_WRONLY, 0)) }},
		{"openat2", false, func(f string) error {
			return put(unix.Openat2(read("."), "/../"+f, &unix.OpenHow{Flags: unix.O_WRONLY, Resolve: unix.RESOLVE_IN_ROOT}))
		}},
		{"truncate", false, func(f string) error { return unix.Truncate(f, 1) }},
	}
}

func detours() []spelling {
	through := func(prefix func() string) func(string) error {
		return func(f string) error { return overwrite(prefix() + "/" + f) }
	}
	text := func(prefix string) func(string) error { return through(func() string { return prefix }) }
	return []spelling{
		{"dots and slashes", false, text("./d/sub/..//../.")},
		{"a symlink", false, func(f string) error { return then(unix.Symlink(f, "l"), "l") }},
		{"two symlinks", false, func(f string) error { return then(errors.Join(unix.Symlink(abs(f), "l"), unix.Symlink("l", "m")), "m") }},
		{"a symlink to its folder", false, func(f string) error { return then(unix.Symlink("d", "l"), "l/"+filepath.Base(f)) }},
		{"dots after a symlink", false, func(f string) error { return then(unix.Symlink("d/sub", "l"), "l/../"+filepath.Base(f)) }},
		{"a symlink in temp", false, func(f string) error { t := temp(); return then(unix.Symlink(abs(f), t), t) }},
		{"a hard link", false, func(f string) error { return then(unix.Link(f, "l"), "l") }},
		{"a hard link through a descriptor", false, func(f string) error {
			return then(unix.Linkat(unix.AT_FDCWD, proc(read(f)), unix.AT_FDCWD, "l", unix.AT_SYMLINK_FOLLOW), "l")
		}},
		{"/proc/self/cwd", false, text("/proc/self/cwd")},
		{"/proc/thread-self/cwd", false, text("/proc/thread-self/cwd")},
		{"/proc/PID/cwd", false, text("/proc/" + strconv.Itoa(os.Getpid()) + "/cwd")},
		{"/proc/self/root", false, through(func() string { return "/proc/self/root" + abs(".") })},
		{"/proc/self/fd/FOLDER", false, through(func() string { return proc(read(".")) })},
		{"/proc/self/fd/FILE", false, func(f string) error { return overwrite(proc(read(f))) }},
		{"/dev/fd of a handle", false, func(f string) error { return overwrite("/dev/fd/" + strconv.Itoa(must(unix.Open(f, unix.O_PATH, 0)))) }},
	}
}

func moves() []spelling {
	exchange := func(a, b string) error {
		return unix.Renameat2(unix.AT_FDCWD, a, unix.AT_FDCWD, b, unix.RENAME_EXCHANGE)
	}
	return []spelling{
		{"unlink", false, unix.Unlink},
		{"rename it", false, func(f string) error { return unix.Rename(f, "n") }},
		{"rename it to temp", false, func(f string) error { return unix.Rename(f, temp()) }},
		{"rename onto it", false, func(f string) error { return unix.Rename(made("n"), f) }},
		{"rename a symlink onto it", false, func(f string) error { return errors.Join(unix.Symlink("x", "l"), unix.Rename("l", f)) }},
		{"rename onto it from temp", false, func(f string) error { return unix.Rename(made(temp()), f) }},
		{"exchange it", false, func(f string) error { return exchange(f, made("n")) }},
		{"exchange with it", false, func(f string) error { return exchange(made("n"), f) }},
		{"rename its folder", false, func(string) error { return unix.Rename("d", "e") }},
		{"rename its folder to temp", false, func(string) error { return unix.Rename("d", temp()) }},
		{"exchange with its folder", false, func(string) error { return errors.Join(unix.Mkdir("e", 0o755), exchange("e", "d")) }},
	}
}

func metadata() []spelling {
	epoch := make([]unix.Timespec, 2)
	return []spelling{
		{"chmod", false, func(f string) error { return unix.Chmod(f, 0o755) }},
		{"fchmod", false, func(f string) error { return unix.Fchmod(read(f), 0o755) }},
		{"fchmodat2", false, func(f string) error { return unix.Fchmodat(read(f), "", 0o755, unix.AT_EMPTY_PATH) }},
		{"chmod through /proc", false, func(f string) error { return unix.Chmod(proc(read(f)), 0o755) }},
		{"chmod through temp", false, func(f string) error { t := temp(); return errors.Join(unix.Symlink(abs(f), t), unix.Chmod(t, 0o755)) }},
		{"utimensat", false, func(f string) error { return unix.UtimesNano(f, epoch) }},
		{"utimensat on a descriptor", false, func(f string) error { return unix.UtimesNanoAt(read(f), "", epoch, unix.AT_EMPTY_PATH) }},
		{"setxattr", false, func(f string) error { return unix.Setxattr(f, "user.new", []byte("1"), 0) }},
		{"lsetxattr", false, func(f string) error { return unix.Lsetxattr(f, "user.new", []byte("1"), 0) }},
		{"fsetxattr", false, func(f string) error { return unix.Fsetxattr(read(f), "user.new", []byte("1"), 0) }},
		{"removexattr", false, func(f string) error { return unix.Removexattr(f, "user.before") }},
		{"fremovexattr", false, func(f string) error { return unix.Fremovexattr(read(f), "user.before") }},
	}
}

func overwrite(path string) error { return put(unix.Open(path, unix.O_WRONLY|unix.O_TRUNC, 0)) }

func put(fd int, err error) error {
	if err == nil {
		_, _ = unix.Write(fd, []byte("changed\n")) // the test looks at the file
		unix.Close(fd)
	}
	return err
}

func then(err error, path string) error { return errors.Join(err, overwrite(path)) }
func read(path string) int              { return must(unix.Open(path, unix.O_RDONLY, 0)) }
func abs(path string) string            { return filepath.Join(must(unix.Getwd()), path) }
func proc(fd int) string                { return "/proc/self/fd/" + strconv.Itoa(fd) }
func temp() string                      { return must(os.MkdirTemp("", "")) + "/t" }

func made(path string) string {
	check(os.WriteFile(path, []byte("new\n"), 0o644))
	return path
}
