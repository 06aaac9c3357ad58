package broker

import (
	"os"
	"slices"
	"syscall"

	"breakglass-supervisor/proc"
)

// kill also takes a process group, as a negative id or as 0.
func (b *broker) kill(c *call, target, signal int) answer {
	const everyone = -1
	if target > 0 {
		return b.signal(c, target, signal)
	} else if target == 0 || signal == 0 {
		// The shell began a new terminal session, so no group within it holds an outsider.
		return proceed
	}
	pids, _ := proc.Descendants()
	if slices.ContainsFunc(pids, func(pid int) bool { return proc.StatOf(pid).Group == -target }) {
		b.launching.RLock()
		defer b.launching.RUnlock()
		return result(syscall.Kill(target, syscall.Signal(signal)))
	}
	if target != everyone && syscall.Kill(target, 0) == syscall.ESRCH {
		return result(syscall.ESRCH)
	}
	if err := b.permitSignal(c, target, signal, target == everyone || -target == syscall.Getpgrp() || b.isHelper(-target)); err != nil {
		return result(err)
	}
	b.launching.RLock()
	defer b.launching.RUnlock()
	return result(syscall.Kill(target, syscall.Signal(signal)))
}

// signal takes a process or a thread. A signal to another process goes from here, because the id
// could pass to one of the app's before the kernel looked at it again.
func (b *broker) signal(c *call, target, signal int) answer {
	pid := proc.Of(target)
	if pid == 0 {
		return result(syscall.ESRCH)
	} else if signal == 0 || pid == proc.Of(int(c.thread)) {
		return proceed
	}
	pinned, err := proc.Pin(pid)
	if err != nil {
		return result(syscall.ESRCH)
	}
	defer pinned.Close()
	if !proc.IsDescendant(pid) {
		if err := pinned.Signal(0); err == syscall.ESRCH {
			return result(err)
		} else if err := b.permitSignal(c, pid, signal, pid == os.Getpid() || b.isHelper(pid)); err != nil {
			return result(err)
		}
	}
	b.launching.RLock()
	defer b.launching.RUnlock()
	return result(pinned.Signal(syscall.Signal(signal)))
}

// permitSignal never lets one reach the supervisor, or stop an app that nobody might wake again.
func (b *broker) permitSignal(c *call, target, signal int, reachesSupervisor bool) error {
	event := Event{Kind: "signal", Signal: signal, Target: target}
	stops := []syscall.Signal{syscall.SIGSTOP, syscall.SIGTSTP, syscall.SIGTTIN, syscall.SIGTTOU}
	if reachesSupervisor || slices.Contains(stops, syscall.Signal(signal)) {
		b.record(c, event)
		return syscall.EPERM
	}
	return b.permit(c, event, syscall.EPERM)
}
