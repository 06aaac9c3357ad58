package proc

import (
	"fmt"
	"os"
	"syscall"
	"time"
)

const (
	prSetChildSubreaper = 36
	// KillTimeout is how long killed processes get to go.
	KillTimeout = 5 * time.Second
)

// AdoptOrphans makes every process of the session stay a descendant of this one, however it
// detaches. That is what tells it from the app's processes, which may have the same user and
// the same PID namespace.
func AdoptOrphans() error {
	if err := Prctl(prSetChildSubreaper, 1); err != nil {
		return fmt.Errorf("cannot adopt orphans: %w", err)
	}
	if _, err := os.Stat(fmt.Sprintf("/proc/self/task/%d/children", os.Getpid())); err != nil && os.Getpid() != 1 {
		return fmt.Errorf("this kernel cannot list a process's children (CONFIG_PROC_CHILDREN): %w", err)
	}
	return nil
}

// ReapChildren collects the children that have ended, and reports whether any is left.
func ReapChildren(ended func(pid, status int)) (anyLeft bool) {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, syscall.WNOHANG, nil)
		switch {
		case pid <= 0:
			return err != syscall.ECHILD
		case status.Signaled():
			ended(pid, 128+int(status.Signal()))
		default:
			ended(pid, status.ExitStatus())
		}
	}
}

// KillDescendants reports whether they are all gone: the kernel's word that no child is left.
// Nothing else may reap meanwhile, for an unreaped child's id cannot pass to another process.
func KillDescendants() bool {
	self := os.Getpid()
	for start := time.Now(); ReapChildren(func(int, int) {}); {
		if time.Since(start) > KillTimeout {
			return false
		}
		if self == 1 {
			// The namespace is the session's alone.
			syscall.Kill(-1, syscall.SIGKILL)
		}
		EachChild(self, killChild)
		time.Sleep(100 * time.Microsecond)
	}
	return true
}

func killChild(child int) {
	// Stopped, it neither forks nor hands its children on while they are listed.
	syscall.Kill(child, syscall.SIGSTOP)
	group, err := syscall.Getpgid(child)
	EachChild(child, func(pid int) { killBelow(child, pid) })
	syscall.Kill(child, syscall.SIGKILL)
	// The shell began a new terminal session, so no group below it holds an outsider. A signal
	// to a group also reaches a process that is being forked.
	if err == nil && group > 1 && group != syscall.Getpgrp() {
		syscall.Kill(-group, syscall.SIGKILL)
	}
}

// killBelow keeps up with a tree that grows. Here an id could be reused, so the process is
// pinned and then checked. One that is skipped becomes a child, and dies in a later round.
func killBelow(parent, pid int) {
	pinned, err := Pin(pid)
	if err != nil {
		return
	}
	defer pinned.Close()
	if StatOf(pid).Parent != parent {
		return
	}
	pinned.Signal(syscall.SIGSTOP)
	EachChild(pid, func(child int) { killBelow(pid, child) })
	pinned.Signal(syscall.SIGKILL)
}

// KillSession kills the descendants that are in a leader's session, whichever process groups they have made.
func KillSession(leader int) {
	for start, found := time.Now(), true; found && time.Since(start) < KillTimeout; time.Sleep(time.Millisecond) {
		found = false
		pids, _ := Descendants()
		for _, pid := range pids {
			if pinned, err := Pin(pid); err == nil {
				if StatOf(pid).Session == leader && IsDescendant(pid) && IsRunning(pid) {
					found = true
					pinned.Signal(syscall.SIGKILL)
				}
				pinned.Close()
			}
		}
	}
}
