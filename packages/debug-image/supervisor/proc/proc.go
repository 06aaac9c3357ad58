// Package proc finds and signals the processes of a session, which are this process's descendants.
package proc

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"
)

// Calls newer than Linux 5.0 have one number on every architecture.
const (
	sysPidfdSendSignal = 424
	sysPidfdOpen       = 434
)

// Stat is the start of /proc/PID/stat. It is zero for a process that has gone.
type Stat struct {
	State                       string
	Parent, Group, Session, TTY int
}

func StatOf(pid int) (s Stat) {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	// The name, in brackets, may hold anything.
	fmt.Sscan(string(text[bytes.LastIndexByte(text, ')')+1:]), &s.State, &s.Parent, &s.Group, &s.Session, &s.TTY)
	return s
}

// AgeOf returns how long ago a process started.
func AgeOf(pid int) time.Duration {
	const startField, tick = 19, 10 * time.Millisecond // the field is counted from after the name
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	fields := strings.Fields(string(text[bytes.LastIndexByte(text, ')')+1:]))
	uptime, _ := os.ReadFile("/proc/uptime")
	var seconds float64
	if _, err := fmt.Sscan(string(uptime), &seconds); err != nil || len(fields) <= startField {
		return 0
	}
	ticks, _ := strconv.Atoi(fields[startField])
	return time.Duration(seconds*float64(time.Second)) - time.Duration(ticks)*tick
}

// Status returns the fields of /proc/PID/status.
func Status(pid int) map[string]string {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	fields := map[string]string{}
	for line := range strings.Lines(string(text)) {
		name, value, _ := strings.Cut(line, ":")
		fields[name] = strings.TrimSpace(value)
	}
	return fields
}

// IsRunning is also true of a process whose first thread has ended before its others, which shows as a zombie.
func IsRunning(pid int) bool {
	status := Status(pid)
	return status["State"] != "" && (status["State"][0] != 'Z' || status["Threads"] != "1")
}

// Of returns the process to which a thread belongs, or 0.
func Of(thread int) int {
	pid, _ := strconv.Atoi(Status(thread)["Tgid"])
	return pid
}

// EachChild returns the parent's number of threads.
func EachChild(parent int, visit func(pid int)) int {
	threads, _ := os.ReadDir(fmt.Sprintf("/proc/%d/task", parent))
	for _, thread := range threads {
		list, _ := os.ReadFile(fmt.Sprintf("/proc/%d/task/%s/children", parent, thread.Name()))
		for _, word := range strings.Fields(string(list)) {
			if pid, err := strconv.Atoi(word); err == nil && pid > 0 {
				visit(pid)
			}
		}
	}
	return len(threads)
}

var runner atomic.Int64

// Adopt makes the descendants of a process in a held app's container count as this one's. It does not count itself.
func Adopt(pid int) { runner.Store(int64(pid)) }

// Descendants also counts their threads.
func Descendants() (pids []int, threads int) {
	add := func(pid int) { pids = append(pids, pid) }
	EachChild(os.Getpid(), add)
	EachChild(int(runner.Load()), add)
	for i := 0; i < len(pids); i++ {
		threads += EachChild(pids[i], add)
	}
	return pids, threads
}

// IsDescendant takes the id of a process or of a thread.
func IsDescendant(pid int) bool {
	self := os.Getpid()
	for at := pid; at > 0; {
		stat := StatOf(at)
		switch {
		case stat.Parent == self, stat.Parent != 0 && stat.Parent == int(runner.Load()):
			return true
		case stat.State == "" && at != pid:
			at = pid // an ancestor has just gone, and its children have a new parent
		default:
			at = stat.Parent
		}
	}
	return false
}

// A Pinned process cannot be confused with a later one that gets its id.
type Pinned int

func Pin(pid int) (Pinned, error) {
	fd, _, errno := syscall.Syscall(sysPidfdOpen, uintptr(pid), 0, 0)
	if errno != 0 {
		return -1, errno
	}
	return Pinned(fd), nil
}

func (p Pinned) Signal(signal syscall.Signal) error {
	if _, _, errno := syscall.Syscall6(sysPidfdSendSignal, uintptr(p), uintptr(signal), 0, 0, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

func (p Pinned) Close() { syscall.Close(int(p)) }

func Prctl(option, value uintptr) error {
	if _, _, errno := syscall.Syscall6(syscall.SYS_PRCTL, option, value, 0, 0, 0, 0); errno != 0 {
		return errno
	}
	return nil
}
