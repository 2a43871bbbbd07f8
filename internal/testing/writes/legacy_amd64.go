package writes

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// legacy has the calls from before the *at forms.
func legacy() []spelling {
	call := func(nr, second uintptr) func(string) error {
		return func(f string) error {
			if _, _, errno := unix.Syscall(nr, uintptr(unsafe.Pointer(must(unix.BytePtrFromString(f)))), second, 0); errno != 0 {
				return errno
			}
			return nil
		}
	}
	return []spelling{
		{"legacy open", false, call(unix.SYS_OPEN, unix.O_WRONLY|unix.O_TRUNC)},
		{"legacy open with high bits", false, call(unix.SYS_OPEN, 1<<40|unix.O_WRONLY|unix.O_TRUNC)},
		{"legacy creat", false, call(unix.SYS_CREAT, 0o644)},
		{"legacy unlink", false, call(unix.SYS_UNLINK, 0)},
		{"legacy chmod", false, call(unix.SYS_CHMOD, 0o755)},
		{"legacy utime", false, func(f string) error { return unix.Utime(f, &unix.Utimbuf{}) }},
		{"legacy futimesat", false, func(f string) error { return unix.Futimesat(unix.AT_FDCWD, f, make([]unix.Timeval, 2)) }},
	}
}
