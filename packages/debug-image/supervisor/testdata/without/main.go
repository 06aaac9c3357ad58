// Without runs a program as on a node that lacks something.
//
//	without FEATURE PROGRAM...
package main

import (
	"os"
	"runtime"
	"slices"
	"syscall"
	"unsafe"
)

func main() {
	const load, jumpEqual, jumpAtLeast, jumpSet, ret = 0x20, 0x15, 0x35, 0x45, 0x06
	const allow, fail = 0x7fff0000, 0x50000
	seccomp := map[string]uint32{"amd64": 317, "arm64": 277}[runtime.GOARCH]
	processVMRead := map[string]uint32{"amd64": 310, "arm64": 270}[runtime.GOARCH]
	lackingFlag := func(flag uint32) []syscall.SockFilter {
		return []syscall.SockFilter{
			{Code: load, K: 0}, {Code: jumpEqual, K: seccomp, Jf: 3},
			{Code: load, K: 24}, {Code: jumpSet, K: flag, Jf: 1}, {Code: ret, K: fail | uint32(syscall.EINVAL)},
		}
	}
	// Linux 5.10 ends at call 440, before Landlock's.
	const firstNewerCall, newListener, waitKillable = 441, 1 << 3, 1 << 5
	filter := append(map[string][]syscall.SockFilter{
		"listener": lackingFlag(newListener),
		"anything-after-5.10": slices.Concat(lackingFlag(waitKillable), []syscall.SockFilter{
			{Code: load, K: 0}, {Code: jumpAtLeast, K: firstNewerCall, Jf: 1}, {Code: ret, K: fail | uint32(syscall.ENOSYS)},
			// The runtimes of that time refused this.
			{Code: jumpEqual, K: processVMRead, Jf: 1}, {Code: ret, K: fail | uint32(syscall.EPERM)},
		}),
	}[os.Args[1]], syscall.SockFilter{Code: ret, K: allow})

	const setNoNewPrivs, modeFilter = 38, 2
	runtime.LockOSThread()
	syscall.Syscall6(syscall.SYS_PRCTL, setNoNewPrivs, 1, 0, 0, 0, 0)
	program := syscall.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if _, _, errno := syscall.Syscall(syscall.SYS_PRCTL, syscall.PR_SET_SECCOMP, modeFilter, uintptr(unsafe.Pointer(&program))); errno != 0 {
		panic(errno)
	}
	panic(syscall.Exec(os.Args[2], os.Args[2:], os.Environ()))
}
