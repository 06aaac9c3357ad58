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

	"breakglass-supervisor/proc"
)

// Terms are what the shell may do.
type Terms struct {
	// Control lets it act as the app: write where the user can, signal, and use Unix sockets and IPC.
	Control bool
	// Network opens whatever the pod can reach, unless there are Destinations.
	Network      bool
	Destinations []Destination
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

type broker struct {
	terms    Terms
	recorder Recorder
	listener listener
	shell    int
	terminal string

	files    *files
	scratch  *scratch
	sockets  *sockets
	names    *names
	memory   *cgroup // nil where there is no bound
	forks    forks
	restarts restarts

	workers, idle atomic.Int64

	mu   sync.Mutex
	told map[string]time.Time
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

// work answers calls. One worker is always free, so a call that blocks holds up no other.
func (b *broker) work() {
	const spareWorkers = 2
	b.workers.Add(1)
	defer b.workers.Add(-1)
	page := new([pageSize]byte)
	for b.idle.Load() < spareWorkers {
		b.idle.Add(1)
		next, err := b.listener.receive()
		if b.idle.Add(-1) == 0 && err == nil && b.workers.Load() <= b.terms.Processes {
			go b.work()
		}
		if err == nil {
			b.handle(&call{notification: next, listener: b.listener, page: page})
		} else if b.listener.isDeserted() {
			return
		}
	}
}

func (b *broker) handle(c *call) {
	defer c.close()
	decide := func() answer { return handlerOf[c.number](b, c) }
	if b.listener.modern {
		result := decide()
		b.listener.send(c.id, result)
		result.close()
	} else {
		b.restarts.answer(c, decide)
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

// print writes a line on the terminal of this process, or else on the session's.
func (b *broker) print(pid int, text string) {
	terminal, ok := terminalOf(pid)
	if !ok {
		terminal = b.terminal
	}
	if fd, err := syscall.Open(terminal, syscall.O_WRONLY|syscall.O_NOCTTY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0); err == nil {
		syscall.Write(fd, []byte("breakglass: "+text+"\r\n"))
		syscall.Close(fd)
	}
}

// terminalOf names a process's controlling terminal.
func terminalOf(pid int) (string, bool) {
	major, minor := deviceNumbers(uint64(proc.StatOf(pid).TTY))
	return fmt.Sprintf("/dev/pts/%d", minor), major == majorPts
}

// A Shell is a session's first process, and what was set up for it.
type Shell struct {
	PID int
	// Unbrokered says why there is no broker, and so no record of activity. It is empty if there is one.
	Unbrokered string
	// Close removes the scratch space. The session's processes must have ended.
	Close func()
}

// Variables are those that Start sets in the shell's environment.
var Variables = []string{"TMPDIR", "TMUX_TMPDIR", "RES_OPTIONS", "LOCALDOMAIN"}

// Start runs a shell on the terminal, which is open as tty.
func Start(terms Terms, program string, environment []string, terminal string, tty int, recorder Recorder) (*Shell, error) {
	// Files get the mode that their caller asks for, under the caller's own mask.
	mask := syscall.Umask(0)
	b := &broker{terms: terms, recorder: recorder, terminal: terminal, sockets: newSockets(), told: map[string]time.Time{}}
	var err error
	if b.scratch, err = newScratch(terms.Scratch); err != nil {
		return nil, fmt.Errorf("there is no place for its scratch space: %w", err)
	}
	shell := &Shell{Close: b.scratch.remove}
	first := stage{Terms: terms, Program: program, Umask: mask, Brokered: true}
	environment = append(environment, "TMPDIR="+b.scratch.path, "TMUX_TMPDIR="+b.scratch.path)

	if err = b.start(first, environment, tty); err == nil {
		shell.PID = b.shell
		return shell, nil
	}
	cause := err
	if len(terms.Destinations) > 0 {
		err = fmt.Errorf("this node cannot hold a shell to its destinations (%w). Ask for a held copy with no process access, and with a network in place of destinations", cause)
	} else if !terms.Fallback {
		err = fmt.Errorf("this node cannot keep a shell from changing or starving the app (%w). Ask for a held copy with no process access, or for a copy with process control", cause)
	} else {
		first.Brokered, shell.Unbrokered = false, cause.Error()
		shell.PID, _, err = first.run(environment, tty)
	}
	if err != nil {
		shell.Close()
		return nil, err
	}
	return shell, nil
}

func (b *broker) start(first stage, environment []string, tty int) (err error) {
	if b.files, err = newFiles(); err != nil {
		return err
	}
	if b.terms.Memory > 0 {
		if b.memory, err = ownCgroup(); err != nil {
			return err
		} else if err = keepToOneProcessor(); err != nil {
			return err
		}
	}
	if !b.terms.openNetwork() {
		// glibc then asks over TCP, which the broker can answer, and for a name as it was typed.
		environment = append(environment, "RES_OPTIONS=use-vc ndots:0", "LOCALDOMAIN=.")
	}
	if b.shell, b.listener, err = first.run(environment, tty); err != nil {
		return err
	}
	b.forks.atMost = 1 // the shell
	resolvConf, _ := os.ReadFile("/etc/resolv.conf")
	b.names = newNames(b.terms.Destinations, nameserversIn(string(resolvConf)), lookUp)
	go b.work()
	go b.watch()
	return nil
}

var loopback = netip.AddrFrom4([4]byte{127, 0, 0, 1})
