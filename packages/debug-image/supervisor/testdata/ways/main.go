// Ways is both sides of the test that a shell cannot change its app.
//
//	ways app DIR PORT            holds all that a shell could touch, and serves its state on PORT+2
//	ways try PID DIR PORT        tries each way, and prints how it went
//	ways hog MIB                 holds so much memory
//	ways headless MIB            holds it in a process whose first thread has ended
//	ways buffers MIB             holds it in full pipes
//	ways send PORT               sends datagrams to addresses in the odd forms that the kernel takes
//	ways listen PORT             tries to take a port
//	ways stormy COUNT            makes calls, and then runs a program, in a storm of signals
//
// The app takes connections on PORT, which is not to be reached, and on PORT+1, which may be.
package main

import (
	"fmt"
	"os"
	"runtime"
	"strconv"
	"syscall"
	"time"
	"unsafe"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func main() {
	number := func(index int) int { return must(strconv.Atoi(os.Args[index])) }
	switch os.Args[1] {
	case "app":
		runApp(os.Args[2], number(3))
	case "try":
		t := target{pid: number(2), port: number(4)}
		t.dir = fmt.Sprintf("/proc/%d/root%s", t.pid, os.Args[3])
		for _, way := range ways {
			outcome := "done"
			if err := way.try(t, t.dir+"/"+way.name); err != nil {
				outcome = "refused (" + err.Error() + ")"
			}
			fmt.Printf("%s: %s\n", way.name, outcome)
		}
	case "listen":
		fmt.Println("bind:", syscall.Bind(tcp(), loopback(number(2))))
		fmt.Println("listen:", syscall.Listen(tcp(), 1))
	case "stormy":
		stormy(number(2))
	case "hog":
		hog(number(2))
	case "headless":
		go func() {
			time.Sleep(100 * time.Millisecond)
			hog(number(2))
		}()
		syscall.Syscall(syscall.SYS_EXIT, 0, 0, 0)
	case "buffers":
		full := make([]byte, 64<<10)
		for range number(2) * 16 {
			var ends [2]int
			syscall.Pipe2(ends[:], syscall.O_NONBLOCK)
			syscall.Write(ends[1], full)
		}
		time.Sleep(time.Hour)
	case "send":
		fmt.Println(sendOddly(number(2)), "sent")
	}
}

// Keeps main on the first thread.
func init() { runtime.LockOSThread() }

func hog(mebibytes int) {
	// Shared, which no rlimit counts.
	memory := must(syscall.Mmap(-1, 0, mebibytes<<20, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED|syscall.MAP_ANON))
	for at := 0; at < len(memory); at += 4096 {
		memory[at] = 1
	}
	fmt.Println("holding")
	time.Sleep(time.Hour)
}

func sendOddly(port int) (sent int) {
	socket := must(syscall.Socket(syscall.AF_INET, syscall.SOCK_DGRAM, 0))
	for family, length := range map[byte]uint32{syscall.AF_UNSPEC: 16, syscall.AF_INET: 200} {
		address := [200]byte{family, 0, byte(port >> 8), byte(port), 127, 0, 0, 1}
		message := syscall.Msghdr{Name: &address[0], Namelen: length}
		if _, _, errno := syscall.Syscall(syscall.SYS_SENDMSG, uintptr(socket), uintptr(unsafe.Pointer(&message)), 0); errno == 0 {
			sent++
		}
	}
	return sent
}

// stormy prints each error. A call that was carried out twice would find its own directory or file there.
func stormy(count int) {
	runtime.LockOSThread()
	thread := syscall.Gettid()
	go func() {
		for {
			syscall.Tgkill(os.Getpid(), thread, syscall.SIGURG)
		}
	}()
	for n := range count {
		path := fmt.Sprint(os.TempDir(), "/", n)
		for _, err := range []error{syscall.Mkdir(path, 0o700), open(path+"/f", syscall.O_CREAT|syscall.O_EXCL), syscall.Unlink(path + "/f")} {
			if err != nil {
				fmt.Println(n, err)
			}
		}
	}
	panic(syscall.Exec("/bin/true", []string{"true", "stormy"}, nil))
}
