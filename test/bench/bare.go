package main

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"unsafe"

	"golang.org/x/sys/unix"
)

// bareBroker makes the system calls that it takes to create a file for a caller, or to set its times: it reads the
// arguments, finds the folder, records a line, acts, and hands the file over. It judges nothing, and continues all other calls.
type bareBroker struct {
	listener
	record *os.File
	stat   unix.Stat_t

	tid, proc, pidfd int // the latest caller, its folder in /proc, and a handle on it
	here, anywhere   unix.CPUSet
}

func newBareBroker() (*bareBroker, error) {
	b := &bareBroker{proc: -1, pidfd: -1}
	var err error
	b.record, err = os.OpenFile(".", unix.O_TMPFILE|os.O_WRONLY, 0o600)
	return b, errors.Join(err, unix.SchedGetaffinity(0, &b.anywhere))
}

func (b *bareBroker) answer(c *call) reply {
	const exclusive = unix.O_CREAT | unix.O_EXCL
	switch {
	case c.nr == unix.SYS_OPENAT && c.args[2]&exclusive == exclusive:
		return c.returns(b.create(c))
	case c.nr == unix.SYS_UTIMENSAT && c.args[1] == 0 && c.args[2] != 0:
		return c.returns(0, b.setTimes(c))
	default:
		return c.continues()
	}
}

// read fills as much of buf as the caller's memory has at addr.
func (b *bareBroker) read(c *call, addr uint64, buf []byte) error {
	if int(c.tid) != b.tid {
		unix.Close(b.proc)
		unix.Close(b.pidfd)
		b.tid = int(c.tid)
		b.proc, _ = unix.Open("/proc/"+strconv.Itoa(b.tid), unix.O_PATH, 0) // a failure shows when it is used
		b.pidfd, _ = unix.PidfdOpen(b.tid, 0)
	}
	local, remote := unix.Iovec{Base: &buf[0], Len: uint64(len(buf))}, unix.RemoteIovec{Base: uintptr(addr), Len: len(buf)}
	if _, err := unix.ProcessVMReadv(b.tid, []unix.Iovec{local}, []unix.RemoteIovec{remote}, 0); err != nil {
		return err
	}
	_, err := b.ioctl(unix.SECCOMP_IOCTL_NOTIF_ID_VALID, unsafe.Pointer(&c.id))
	return err
}

func (b *bareBroker) path(c *call) (string, error) {
	var buf [256]byte // the cases have no longer paths
	if err := b.read(c, c.args[1], buf[:]); err != nil {
		return "", err
	}
	path, link := unix.ByteSliceToString(buf[:]), "cwd"
	if len(path) == len(buf) {
		return "", unix.ENAMETOOLONG
	}
	if filepath.IsAbs(path) {
		return path, nil
	}
	if dir := int(int32(c.args[0])); dir != unix.AT_FDCWD {
		link = "fd/" + strconv.Itoa(dir)
	}
	n, err := unix.Readlinkat(b.proc, link, buf[:])
	if n == len(buf) {
		return "", unix.ENAMETOOLONG
	}
	return string(buf[:max(n, 0)]) + "/" + path, err
}

func (b *bareBroker) create(c *call) (int, error) {
	path, err := b.path(c)
	if err != nil {
		return 0, err
	}
	folder, name := filepath.Split(path)
	dir, err := unix.Open(folder, unix.O_PATH, 0)
	if err != nil {
		return 0, err
	}
	defer unix.Close(dir)
	if unix.Fstatat(dir, name, &b.stat, unix.AT_SYMLINK_NOFOLLOW) == nil {
		return 0, unix.EEXIST
	}
	var line [256]byte // about as long as a change in the record
	if _, err := unix.Write(int(b.record.Fd()), line[:]); err != nil {
		return 0, err
	}
	fd, err := unix.Openat(dir, name, int(c.args[2]), uint32(c.args[3]))
	if err != nil {
		return 0, err
	}
	defer unix.Close(fd)
	return b.handOver(c, fd)
}

// handOver holds the caller on this CPU meanwhile, as the broker does, since that is quicker than to wake another.
func (b *bareBroker) handOver(c *call, fd int) (int, error) {
	if b.here.Count() == 0 {
		var cpu uint32
		_, _, _ = unix.RawSyscall(unix.SYS_GETCPU, uintptr(unsafe.Pointer(&cpu)), 0, 0) // only speed depends on any of this
		b.here.Set(int(cpu))
		_ = unix.SchedSetaffinity(0, &b.here)
	}
	_ = unix.SchedSetaffinity(b.tid, &b.here)
	defer unix.SchedSetaffinity(b.tid, &b.anywhere) //nolint:errcheck // as above
	addition := struct {
		id                              uint64
		flags, source, target, newFlags uint32
	}{id: c.id, source: uint32(fd), newFlags: uint32(c.args[2] & unix.O_CLOEXEC)}
	return b.ioctl(unix.SECCOMP_IOCTL_NOTIF_ADDFD, unsafe.Pointer(&addition))
}

func (b *bareBroker) setTimes(c *call) error {
	var times [2]unix.Timespec
	errRead := b.read(c, c.args[2], unsafe.Slice((*byte)(unsafe.Pointer(&times)), unsafe.Sizeof(times)))
	fd, err := unix.PidfdGetfd(b.pidfd, int(c.args[0]), 0)
	if err = cmp.Or(errRead, err); err != nil {
		return err
	}
	defer unix.Close(fd)
	return cmp.Or(unix.Fstat(fd, &b.stat), unix.UtimesNanoAt(fd, "", times[:], unix.AT_EMPTY_PATH))
}
