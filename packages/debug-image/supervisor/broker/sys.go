package broker

import (
	"runtime"
	"syscall"
	"time"
	"unsafe"
)

// What package syscall lacks. The values are the same on amd64 and arm64.
const (
	atCwd           = -100
	atNoFollow      = 0x100
	atRemoveDir     = 0x200
	atEmptyPath     = 0x1000
	oPath           = 0x200000
	oTmpFile        = 0x400000
	pollIn          = 1
	pollOut         = 4
	pollError       = 8
	pollHangUp      = 16
	rlimitUnlimited = ^uint64(0)

	// errRestart makes the kernel run the caller's signal handler, and then do as the handler's flags say.
	errRestart = syscall.Errno(512)

	procMagic   = 0x9fa0
	tmpfsMagic  = 0x01021994
	mqueueMagic = 0x19800202
	hugeMagic   = 0x958458f6
	pipeMagic   = 0x50495045

	majorMemory = 1
	majorTTY    = 5
	majorPts    = 136
)

// sys makes a call by name. A string is passed as a C string, and a []byte as a pointer.
func sys(name string, args ...any) (int, error) {
	var words [6]uintptr
	var pinned runtime.Pinner
	defer pinned.Unpin()
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			arg = append([]byte(text), 0)
		}
		switch arg := arg.(type) {
		case int:
			words[i] = uintptr(arg)
		case []byte:
			if len(arg) > 0 {
				pinned.Pin(&arg[0])
				words[i] = uintptr(unsafe.Pointer(&arg[0]))
			}
		default:
			panic("sys takes ints, strings and bytes")
		}
	}
	value, _, errno := syscall.Syscall6(uintptr(native.numbers[name]), words[0], words[1], words[2], words[3], words[4], words[5])
	return int(value), failure(errno)
}

func do(name string, args ...any) error {
	_, err := sys(name, args...)
	return err
}

func bytesOf[T any](value *T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(value)), unsafe.Sizeof(*value))
}

func poll(fd int, events int16, wait time.Duration) int16 {
	request := struct {
		fd              int32
		events, results int16
	}{fd: int32(fd), events: events}
	timeout := syscall.NsecToTimespec(int64(wait))
	do("ppoll", bytesOf(&request), 1, bytesOf(&timeout))
	return request.results
}

const sigBlock, sigSetMask = 0, 2

// maskSignals changes this thread's mask, and returns the old one.
func maskSignals(how uintptr, set uint64) (before uint64) {
	syscall.RawSyscall6(syscall.SYS_RT_SIGPROCMASK, how, uintptr(unsafe.Pointer(&set)), uintptr(unsafe.Pointer(&before)), unsafe.Sizeof(set), 0, 0)
	return before
}

func withoutSignals(run func()) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	defer maskSignals(sigSetMask, maskSignals(sigBlock, ^uint64(0)))
	run()
}

func setLimit(pid, resource int, soft, hard uint64) error {
	return do("prlimit64", pid, resource, bytesOf(&syscall.Rlimit{Cur: soft, Max: hard}), 0)
}

func readLink(dir int, name string) (string, error) {
	target := make([]byte, syscall.PathMax)
	n, err := sys("readlinkat", dir, name, target, len(target))
	if err != nil {
		return "", err
	}
	return string(target[:n]), nil
}

func filesystemOf(fd int) int64 {
	var stat syscall.Statfs_t
	syscall.Fstatfs(fd, &stat)
	return stat.Type
}

func deviceNumbers(device uint64) (major, minor int) {
	return int(device >> 8 & 0xfff), int(device&0xff | device>>12&0xfff00)
}
