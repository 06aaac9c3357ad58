// Ways is both sides of the test that a shell cannot change its app.
//
//	ways app DIR PORT            holds all that a shell could touch, and serves its state on PORT+2
//	ways try PID DIR PORT        tries each way, and prints how it went
//	ways hog MIB                 holds so much memory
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
		// Shared, which no rlimit counts.
		memory := must(syscall.Mmap(-1, 0, number(2)<<20, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED|syscall.MAP_ANON))
		for at := 0; at < len(memory); at += 4096 {
			memory[at] = 1
		}
		fmt.Println("holding")
		time.Sleep(time.Hour)
	}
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
