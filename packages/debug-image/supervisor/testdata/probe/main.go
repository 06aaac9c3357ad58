// The probe makes one system call, given as numbers, and prints how it went. The word "memory"
// stands for a zeroed buffer.
package main

import (
	"fmt"
	"os"
	"strconv"
	"syscall"
	"unsafe"
)

var memory [256]byte

func main() {
	var words [7]uintptr
	for i, arg := range os.Args[1:] {
		if arg == "memory" {
			words[i] = uintptr(unsafe.Pointer(&memory))
			continue
		}
		number, err := strconv.ParseUint(arg, 0, 64)
		if err != nil {
			panic(err)
		}
		words[i] = uintptr(number)
	}
	switch _, _, errno := syscall.Syscall6(words[0], words[1], words[2], words[3], words[4], words[5], words[6]); errno {
	case syscall.EPERM:
		fmt.Println("denied")
	case syscall.ENOSYS:
		fmt.Println("unknown")
	case syscall.EOPNOTSUPP, syscall.ENOTTY:
		fmt.Println("unsupported")
	default:
		fmt.Println("reached")
	}
}
