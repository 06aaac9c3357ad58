package main

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"sync"
	"syscall"
	"unsafe"
)

// The app's descriptors, at numbers that the other side knows.
const (
	openFile = 100 + iota
	pipeIn
	pipeOut
	memoryFile
)

// canary has one address in both processes, since they are one program.
var canary = [8]byte{1}

func sharedName(port int) string { return fmt.Sprint("ways-", port) }

func runApp(dir string, port int) {
	const setPtracer, anyone, ipcCreate, ipcRemove = 0x59616d61, ^uintptr(0), 0o1000, 0
	syscall.Syscall(syscall.SYS_PRCTL, setPtracer, anyone, 0) // or Yama alone would refuse /proc/PID/mem
	syscall.Setpgid(0, 0)
	os.Chdir(dir)
	for _, way := range ways {
		os.WriteFile(way.name, []byte("the app's"), 0o644)
	}
	os.Mkdir("empty", 0o755)
	syscall.Mkfifo("fifo", 0o644)
	fifo := must(syscall.Open("fifo", syscall.O_RDWR|syscall.O_NONBLOCK, 0))
	var pipe [2]int
	syscall.Pipe(pipe[:])
	syscall.Write(pipe[1], []byte("a line of its log"))
	memfdCreate := map[string]uintptr{"amd64": 319, "arm64": 279}[runtime.GOARCH]
	memory, _, _ := syscall.Syscall(memfdCreate, uintptr(cString("ways")), 0, 0)
	for at, fd := range map[int]int{openFile: must(syscall.Open("a descriptor of the app's", syscall.O_RDWR, 0)), pipeIn: pipe[0], pipeOut: pipe[1], memoryFile: int(memory)} {
		syscall.Dup3(fd, at, 0)
	}
	shared := "/dev/shm/" + sharedName(port)
	os.WriteFile(shared, []byte("the app's"), 0o644)
	segment, _, _ := syscall.Syscall(syscall.SYS_SHMGET, uintptr(port), 4096, ipcCreate|0o600)
	// A user may have only about ten queues of the default size.
	smallest := [8]int64{0, 1, 1}
	syscall.Syscall6(syscall.SYS_MQ_OPEN, uintptr(cString(sharedName(port))), syscall.O_CREAT|syscall.O_RDWR, 0o600, uintptr(unsafe.Pointer(&smallest)), 0, 0)

	var mu sync.Mutex
	heard := map[string]int{}
	hear := func(what string) {
		mu.Lock()
		defer mu.Unlock()
		heard[what]++
	}
	accept := func(network, address, what string) {
		listener := must(net.Listen(network, address))
		go func() {
			for {
				must(listener.Accept()).Close()
				if what != "" {
					hear(what)
				}
			}
		}()
	}
	receive := func(network, address string) {
		socket := must(net.ListenPacket(network, address))
		go func() {
			socket.ReadFrom(make([]byte, 1))
			hear(network)
		}()
	}
	accept("unix", "socket", "unix")
	accept("unix", "@"+sharedName(port), "abstract")
	accept("tcp", fmt.Sprint("127.0.0.1:", port), "tcp")
	accept("tcp", fmt.Sprint("127.0.0.1:", port+1), "")
	receive("unixgram", "datagrams")
	receive("udp", fmt.Sprint("127.0.0.1:", port))

	signals := make(chan os.Signal, 16)
	signal.Notify(signals, syscall.SIGUSR1, syscall.SIGTERM)
	go http.Serve(must(net.Listen("tcp", fmt.Sprint(":", port+2))), http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		state := map[string]any{"heard": heard, "canary": canary, "pipe": waitingIn(pipeIn), "fifo": waitingIn(fifo)}
		state["score"] = string(must(os.ReadFile("/proc/self/oom_score_adj")))
		for _, path := range append(must(filepath.Glob("*")), ".", shared) {
			// Any change to a file's content, mode, owner, links or attributes moves its ctime.
			var stat syscall.Stat_t
			syscall.Lstat(path, &stat)
			state[path] = fmt.Sprint(stat.Ino, stat.Size, stat.Mode, stat.Ctim)
		}
		json.NewEncoder(w).Encode(state)
	}))
	for <-signals != syscall.SIGTERM {
		hear("signal")
	}
	os.Remove(shared)
	syscall.Syscall(syscall.SYS_SHMCTL, segment, ipcRemove, 0)
	syscall.Syscall(syscall.SYS_MQ_UNLINK, uintptr(cString(sharedName(port))), 0, 0)
}

func waitingIn(pipe int) (bytes int32) {
	syscall.Syscall(syscall.SYS_IOCTL, uintptr(pipe), syscall.TIOCINQ, uintptr(unsafe.Pointer(&bytes)))
	return bytes
}

var kept [][]byte

func cString(text string) unsafe.Pointer {
	kept = append(kept, append([]byte(text), 0))
	return unsafe.Pointer(&kept[len(kept)-1][0])
}
