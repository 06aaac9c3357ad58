package broker

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"

	"breakglass-supervisor/proc"
)

type forks struct {
	sync.Mutex
	// There are no more threads than this. Counting them takes a while, so it is put off.
	atMost int64
}

// fork serves clone too. RLIMIT_NPROC cannot do this, since it counts every process of the user on the node.
func (b *broker) fork(c *call) answer {
	b.forks.Lock()
	defer b.forks.Unlock()
	if b.forks.atMost >= b.terms.Processes {
		_, threads := proc.Descendants()
		b.forks.atMost = int64(threads)
	}
	if b.forks.atMost < b.terms.Processes {
		b.forks.atMost++
		return proceed
	}
	if c.listener.isWaiting(c.id) {
		// The last fork may be the shell's when a job in the background has made the rest.
		var children int
		threads := proc.EachChild(b.shell, func(int) { children++ })
		isShellsDoing := proc.Of(int(c.thread)) == b.shell && int64(threads+children) > b.terms.Processes/2
		b.overrun("processes", fmt.Sprintf("%d processes", b.terms.Processes), isShellsDoing)
	}
	return result(syscall.EAGAIN)
}

// overrun kills the session's processes. The caller holds the lock that keeps them from forking.
func (b *broker) overrun(limit, amount string, shellToo bool) {
	spared := b.shell
	if shellToo {
		spared = 0
	}
	// Those that were killed a moment ago may not have given their memory back yet.
	if !signalAllBut(spared, 0) {
		return
	}
	// First, because the session ends with its shell.
	b.recorder(Event{Kind: "limit", PID: b.shell, Limit: limit}, func() bool { return true })
	b.mu.Lock()
	listeners := append(slices.Collect(maps.Keys(b.stderrs)), b.shell)
	b.mu.Unlock()
	for _, pid := range listeners {
		b.print(pid, "The session reached its limit of "+amount+", so its programs were killed.")
	}
	for start := time.Now(); signalAllBut(spared, syscall.SIGKILL) && time.Since(start) < time.Second; {
		time.Sleep(time.Millisecond)
	}
}

// signalAllBut reports whether any was still running.
func signalAllBut(spared int, signal syscall.Signal) (found bool) {
	pids, _ := proc.Descendants()
	for _, pid := range pids {
		pinned, err := proc.Pin(pid)
		if err != nil {
			continue
		}
		if pid != spared && proc.IsDescendant(pid) {
			found = found || proc.IsRunning(pid)
			pinned.Signal(signal)
		}
		pinned.Close()
	}
	return found
}

// watch looks at the memory more often as less of it is left.
func (b *broker) watch() {
	const soonest, latest = time.Millisecond, 50 * time.Millisecond
	const fastestGrowth = 4 // bytes in a nanosecond
	var wasFull bool
	for tidiedAt := time.Now(); ; {
		wait := latest
		if b.memory != nil {
			wait = min(max(time.Duration(b.boundMemory()/fastestGrowth), soonest), latest)
		} else if !b.sockets.anyConnecting() && !b.scratch.hasFiles() {
			// Only a call can change either.
			<-b.answered
		}
		if time.Since(tidiedAt) >= latest {
			b.sockets.releaseConnected()
			wasFull, tidiedAt = b.boundScratch(wasFull), time.Now()
		}
		time.Sleep(wait)
	}
}

// boundScratch stops writers that were each given the same room.
func (b *broker) boundScratch(wasFull bool) bool {
	used := b.scratch.used()
	if used >= b.scratch.capacity && !wasFull {
		b.explain(nil, errFull)
	}
	if used > b.scratch.capacity {
		pids, _ := proc.Descendants()
		for _, pid := range pids {
			setLimit(pid, syscall.RLIMIT_FSIZE, 0, rlimitUnlimited)
		}
	}
	return used >= b.scratch.capacity
}

// limitWriter lets the caller, and what it goes on to start, grow a file by what room is left.
// Writes are too many to broker, but the kernel holds each to RLIMIT_FSIZE.
func (b *broker) limitWriter(c *call, fd int, err error) (int, error) {
	if err != nil {
		return -1, b.explain(c, err)
	}
	// The limit is one for all of a process's files, so it starts from the largest.
	var largest int64
	others, _ := os.ReadDir(c.procFile("fd"))
	paths := []string{(&node{fd: fd}).link()}
	for _, other := range others {
		if info, err := other.Info(); err == nil && info.Mode()&0o200 != 0 {
			paths = append(paths, c.procFile("fd/"+other.Name()))
		}
	}
	for _, path := range paths {
		var stat syscall.Stat_t
		if syscall.Stat(path, &stat) == nil && stat.Dev == b.files.anonymous {
			largest = max(largest, stat.Size)
		}
	}
	room := max(0, b.scratch.capacity-b.scratch.used())
	if err := setLimit(int(c.thread), syscall.RLIMIT_FSIZE, uint64(min(largest+room, b.scratch.capacity)), rlimitUnlimited); err != nil {
		syscall.Close(fd)
		return -1, err
	}
	return fd, nil
}

// liftFileSizeLimit is for a shell that may write the app's files, which the scratch space does not bound.
func liftFileSizeLimit(c *call) {
	setLimit(int(c.thread), syscall.RLIMIT_FSIZE, rlimitUnlimited, rlimitUnlimited)
}

// explain names the limit behind an error of the scratch space.
func (b *broker) explain(c *call, err error) error {
	pid := b.shell
	if c != nil {
		pid = int(c.thread)
	}
	if errors.Is(err, errFull) {
		b.tell(pid, "$TMPDIR is full. It holds %s.", DescribeBytes(b.scratch.capacity))
	} else if errors.Is(err, errCrowded) {
		b.tell(pid, "$TMPDIR is full. It holds %d files and directories.", mostEntries)
	}
	return err
}

// DescribeBytes uses the largest unit that is exact.
func DescribeBytes(amount int64) string {
	for shift, unit := 30, 0; shift > 0; shift, unit = shift-10, unit+1 {
		if amount%(1<<shift) == 0 {
			return fmt.Sprintf("%d %ciB", amount>>shift, "GMK"[unit])
		}
	}
	return fmt.Sprintf("%d bytes", amount)
}
