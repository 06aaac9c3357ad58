// Package broker holds the shell to what was approved, and reports what it does.
//
// A seccomp filter stops each system call that could reach outside the session, and asks this
// process what to do. Another thread can change a call's arguments at any time, so the broker never
// lets the kernel go on with a call that it judged by the caller's memory. It makes that call
// itself, from its own copy, and hands over the result. See docs/contributing/broker.md.
package broker

import (
	"fmt"
	"net/netip"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"breakglass-supervisor/held"
	"breakglass-supervisor/proc"
)

// Terms are what the shell may do.
type Terms struct {
	// Control lets it act as the app: write where the user can, signal, and use Unix sockets and IPC.
	Control bool
	// Network opens whatever the pod can reach, unless there are Destinations.
	Network               bool
	Destinations          []Destination
	Downloads, Forwarding bool
	// Fallback lets the shell run where there can be no broker, because its pod is enough to hold it.
	Fallback bool

	Memory      int64 // of the whole container, or 0 for no bound
	Scratch     int64
	Processes   int64
	Connections int64
	EventSize   int64
}

func (t Terms) openNetwork() bool { return t.Network && len(t.Destinations) == 0 }

// A Recorder keeps an event, unless happen returns false. It calls happen before it takes any more
// output. It waits until the record has room, unless the event is of the kind "limit".
type Recorder func(event Event, happen func() bool)

// An App is what the session has of the app. It is zero where the terms give nothing.
type App struct {
	// PID is its main process, and RootPID the longest-lived one through which its root can be read.
	PID, RootPID int
	// HasVolumes says that they are mounted under VolumeRoot.
	HasVolumes bool
	// HeldAs names the app's hold, and Held is its container if that has answered.
	HeldAs string
	Held   *held.Container
}

type broker struct {
	terms    Terms
	app      App
	recorder Recorder
	shell    int
	// runner starts the programs in a held app's container.
	runner   int
	terminal string

	files    *files // the debug container's
	scratch  *scratch
	sockets  *sockets
	names    *names
	memory   *cgroup // nil where there is no bound
	forks    forks
	restarts restarts
	// answered has room for one, and wakes the watch.
	answered chan struct{}
	// binding keeps a socket from being bound again between listen's check and its call.
	binding sync.Mutex
	served  sync.Map // the ports on which a held app's programs have listened

	// launching keeps the shell from stopping a new stage, for whose exec this process waits.
	launching sync.RWMutex

	mu   sync.Mutex
	told map[string]time.Time
	// stderrs are those of the running commands, which have no terminal, by process.
	stderrs map[int]*os.File
}

// A container has a filter of its own, and its own meaning for each path.
type container struct {
	listener listener
	files    *files
	held     *held.Container // nil for the debug container

	workers, idle atomic.Int64
	// turn is set for a filter that ends before the session does.
	turn *sync.Mutex
}

// receive polls first where the filter will end: before Linux 6.11, the kernel would never give the thread back.
func (in *container) receive() (notification, error) {
	if in.turn != nil {
		in.turn.Lock()
		defer in.turn.Unlock()
		if poll(in.listener.fd, pollIn, time.Minute)&pollIn == 0 {
			return notification{}, syscall.ENOENT
		}
	}
	return in.listener.receive()
}

func (b *broker) record(c *call, event Event) {
	event.PID = int(c.thread)
	b.recorder(event, func() bool { return true })
}

// permit records an act outside the session, and refuses it with this error unless the shell may act as the app.
func (b *broker) permit(c *call, event Event, refusal syscall.Errno) error {
	event.Allowed = b.terms.Control
	b.record(c, event)
	if !event.Allowed {
		return refusal
	}
	return nil
}

func (b *broker) addWorker(in *container) {
	in.workers.Add(1)
	go func() {
		b.work(in)
		if in.workers.Add(-1) == 0 {
			syscall.Close(in.listener.fd)
		}
	}()
}

// work answers calls. One worker is always free, so a call that blocks holds up no other.
func (b *broker) work(in *container) {
	const spareWorkers = 2
	page := new([pageSize]byte)
	for in.idle.Load() < spareWorkers {
		in.idle.Add(1)
		next, err := in.receive()
		if in.idle.Add(-1) == 0 && err == nil && in.workers.Load() <= b.terms.Processes {
			b.addWorker(in)
		}
		if err == nil {
			b.handle(&call{notification: next, container: in, page: page})
		} else if in.listener.isDeserted() {
			return
		}
	}
}

func (b *broker) handle(c *call) {
	defer c.close()
	decide := func() answer { return handlerOf[c.number](b, c) }
	if c.listener.modern {
		result := decide()
		c.listener.send(c.id, result)
		result.close()
	} else {
		b.restarts.answer(c, decide)
	}
	select {
	case b.answered <- struct{}{}:
	default:
	}
}

// isNews is true of a text once in a while, however often it comes.
func (b *broker) isNews(text string) bool {
	const quiet, mostRemembered = 2 * time.Second, 256
	b.mu.Lock()
	defer b.mu.Unlock()
	if time.Since(b.told[text]) < quiet {
		return false
	}
	if len(b.told) == mostRemembered {
		clear(b.told)
	}
	b.told[text] = time.Now()
	return true
}

// tell explains a refusal. A program that tries again and again is told once in a while.
func (b *broker) tell(pid int, format string, args ...any) {
	if text := fmt.Sprintf(format, args...); b.isNews(text) {
		b.print(pid, text)
	}
}

// print writes a line on the terminal of this process, or else on its command's stderr, or else on the session's terminal.
func (b *broker) print(pid int, text string) {
	path, hasTerminal := b.terminalOf(pid)
	lineEnd, session := "\r\n", proc.StatOf(pid).Session
	b.mu.Lock()
	defer b.mu.Unlock()
	if stderr := b.stderrs[session]; !hasTerminal && stderr != nil {
		path, lineEnd = (&node{fd: int(stderr.Fd())}).link(), "\n"
	} else if !hasTerminal {
		path = b.terminal
	}
	if fd, err := syscall.Open(path, syscall.O_WRONLY|syscall.O_NOCTTY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0); err == nil {
		syscall.Write(fd, []byte("breakglass: "+text+lineEnd))
		syscall.Close(fd)
	}
}

// terminalOf names a process's controlling terminal. A held app's program has none, so it gets the one that it was handed.
func (b *broker) terminalOf(pid int) (string, bool) {
	major, minor := deviceNumbers(uint64(proc.StatOf(pid).TTY))
	for fd := 2; fd >= 0 && major != majorPts && b.app.Held != nil; fd-- {
		var stat syscall.Stat_t
		if syscall.Stat(fmt.Sprintf("/proc/%d/fd/%d", pid, fd), &stat) == nil && stat.Dev == b.files.pts {
			major, minor = deviceNumbers(stat.Rdev)
		}
	}
	return fmt.Sprintf("/dev/pts/%d", minor), major == majorPts
}

// isHelper is true of the two processes by which the supervisor reaches into a held app's container.
func (b *broker) isHelper(pid int) bool {
	return b.app.Held != nil && (pid == b.app.Held.PID || pid == b.runner)
}

var loopback = netip.AddrFrom4([4]byte{127, 0, 0, 1})
