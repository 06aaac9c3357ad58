package broker

import (
	"fmt"
	"runtime"
	"syscall"
	"time"
	"unsafe"

	"breakglass-supervisor/proc"
)

// An ephemeral container has no limits of its own, and draws on the app's. When a pod runs out of
// memory the kernel mostly kills the largest process, which is the app, whatever the shell's score.
// So the session must stop before that, and only this process can stop it.
//
// To be in time on any node, however busy and however large, the whole container keeps to one
// processor, and the shell runs there only while no thread of this process wants to.

// keepToOneProcessor also binds the threads and processes that start later.
func keepToOneProcessor() error {
	var processor uint32
	if err := do("getcpu", bytesOf(&processor), 0, 0); err != nil {
		return fmt.Errorf("it does not say on which processor a program runs: %w", err)
	}
	set := make([]byte, (processor/64+1)*8)
	set[processor/8] = 1 << (processor % 8)
	if _, _, errno := syscall.AllThreadsSyscall(syscall.SYS_SCHED_SETAFFINITY, 0, uintptr(len(set)), uintptr(unsafe.Pointer(&set[0]))); errno != 0 {
		return fmt.Errorf("it does not let a program keep to one processor: %w", errno)
	}
	// Go's monitor thread now takes its time from the shell, so it is woken less often. It would
	// be needed at once if the threads that wait in a system call could use up GOMAXPROCS.
	runtime.GOMAXPROCS(6)
	syscall.AllThreadsSyscall(syscall.SYS_PRCTL, syscall.PR_SET_TIMERSLACK, uintptr(time.Millisecond), 0)
	return nil
}

// yieldToWatch is for the thread that becomes the shell.
func yieldToWatch() error {
	const schedIdle = 5
	const usualSlack = 50 * time.Microsecond
	proc.Prctl(syscall.PR_SET_TIMERSLACK, uintptr(usualSlack))
	var priority int32
	if err := do("sched_setscheduler", 0, schedIdle, bytesOf(&priority)); err != nil {
		return fmt.Errorf("it does not let a program lower its own priority: %w", err)
	}
	return nil
}

// boundMemory returns how much is left.
func (b *broker) boundMemory() int64 {
	left := b.memory.left(b.terms.Memory)
	if left < 0 {
		b.forks.Lock()
		defer b.forks.Unlock()
		// The shell goes when it is the only one that can be to blame, and not for one that has just ended.
		isAlone := !signalAllBut(b.shell, 0)
		if !isAlone || b.memory.left(b.terms.Memory) < 0 {
			b.overrun("memory", DescribeBytes(b.terms.Memory)+" of memory", isAlone)
		}
	}
	return left
}
