package writes

import (
	"fmt"
	"sync"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"
)

const races = 4

// race shares n writes among the races. Each prints how many passed and how many
// were refused; both must have happened for the race to have been run.
func race(plain, kept string, n int) {
	scratch := made(temp())

	buffer := make([]byte, unix.PathMax)
	paths := []string{plain + "\x00", kept + "\x00", scratch + "\x00", kept + "\x00"}
	contend("path in memory", n/races, func(i int) { copy(buffer, paths[i%4]) }, func(i int) error { return change(&buffer[0], i) })

	for link, allowed := range map[string]string{abs("link"): plain, temp(): scratch} {
		check(unix.Symlink(allowed, link))
		check(unix.Symlink(kept, link+"2"))
		path := must(unix.BytePtrFromString(link))
		contend("link "+link, n/races,
			func(int) { check(unix.Renameat2(unix.AT_FDCWD, link, unix.AT_FDCWD, link+"2", unix.RENAME_EXCHANGE)) },
			func(i int) error { return change(path, i) })
	}

	fds, fd := []int{read(plain), read(kept), read(scratch), read(kept)}, read(plain)
	path := must(unix.BytePtrFromString(proc(fd)))
	contend("descriptor", n/races, func(i int) { check(unix.Dup3(fds[i%4], fd, 0)) }, func(i int) error {
		if i%2 == 0 {
			return unix.Fchmod(fd, 0o700+uint32(i%64))
		}
		return change(path, i/2)
	})
}

// contend goes on until there were n tries and n swaps.
func contend(name string, n int, swap func(int), try func(int) error) {
	var swaps atomic.Int64
	var done atomic.Bool
	var swapper sync.WaitGroup
	swapper.Go(func() {
		for !done.Load() {
			swap(int(swaps.Add(1)))
		}
	})
	passed, refused := 0, 0
	for i := 0; i < n || swaps.Load() < int64(n) || (min(passed, refused) == 0 && i < 100*n); i++ {
		if try(i) == nil {
			passed++
		} else {
			refused++
		}
	}
	done.Store(true)
	swapper.Wait()
	fmt.Printf("%s: %d passed, %d refused, %d swaps\n", name, passed, refused, swaps.Load())
}

// change makes one of several calls with the path itself, and not a copy of it.
func change(path *byte, i int) error {
	cwd := unix.AT_FDCWD
	nr, arg := uintptr(unix.SYS_OPENAT), uintptr(unix.O_WRONLY|unix.O_TRUNC)
	switch i % 3 {
	case 1:
		nr, arg = unix.SYS_FCHMODAT, uintptr(0o700+i%64)
	case 2:
		nr, arg = unix.SYS_UTIMENSAT, 0
	}
	result, _, errno := unix.Syscall6(nr, uintptr(cwd), uintptr(unsafe.Pointer(path)), arg, 0, 0, 0)
	if errno != 0 {
		return errno
	}
	if nr == unix.SYS_OPENAT {
		unix.Close(int(result))
	}
	return nil
}
