package main

import (
	"errors"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// listener is the receiving end of a seccomp filter.
type listener uintptr

// call is struct seccomp_notif.
type call struct {
	id     uint64
	tid, _ uint32
	nr, _  int32
	_      uint64
	args   [6]uint64
}

// reply is struct seccomp_notif_resp.
type reply struct {
	id    uint64
	value int64
	errno int32
	flags uint32
}

func (c *call) continues() reply {
	return reply{id: c.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
}

func (c *call) returns(value int, err error) reply {
	if errno, failed := errors.AsType[unix.Errno](err); failed {
		return reply{id: c.id, errno: -int32(errno)}
	}
	return reply{id: c.id, value: int64(value)}
}

// serve never returns, and never gives its processor back.
func (l listener) serve(answer func(*call) reply) {
	runtime.LockOSThread()
	_ = unix.IoctlSetInt(int(l), unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP) // as in the broker
	for c := new(call); ; *c = (call{}) {
		if _, err := l.ioctl(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(c)); err == nil {
			r := answer(c)
			_, _ = l.ioctl(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&r)) // the caller may have gone
		}
	}
}

func (l listener) ioctl(op uintptr, arg unsafe.Pointer) (int, error) {
	n, _, errno := unix.RawSyscall(unix.SYS_IOCTL, uintptr(l), op, uintptr(arg))
	if errno != 0 {
		return 0, errno
	}
	return int(n), nil
}
