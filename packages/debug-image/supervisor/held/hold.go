package held

import (
	"net"
	"os"
	"os/signal"
	"strconv"
	"sync"
	"syscall"
	"time"

	"breakglass-supervisor/proc"
)

// What the supervisor asks of a hold. The answer is `done` with its result, or an error's text.
const (
	askStart  = "start"
	askMemory = "memory"
	done      = "done"
)

type hold struct {
	mu     sync.Mutex // of its children
	runner int
}

// Hold stands in for an app that is held. It serves one supervisor, once, and then only sleeps.
func Hold(name string) error {
	if err := proc.AdoptOrphans(); err != nil {
		return err
	}
	stop, childEnded := make(chan os.Signal, 1), make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGTERM, syscall.SIGINT)
	signal.Notify(childEnded, syscall.SIGCHLD)
	h := new(hold)
	go h.serve(name)
	for {
		select {
		case <-stop:
			return nil
		case <-childEnded:
			h.reap()
		}
	}
}

func (h *hold) serve(name string) {
	supervisor := dial(name)
	defer supervisor.Close()
	if supervisor.process() == 0 {
		return
	}
	for h.answer(supervisor) == nil {
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	proc.KillDescendants()
}

// reap leaves nothing behind a runner, without which the supervisor cannot count what runs.
func (h *hold) reap() {
	h.mu.Lock()
	defer h.mu.Unlock()
	var wasRunner bool
	proc.ReapChildren(func(pid, _ int) { wasRunner = wasRunner || pid == h.runner })
	if wasRunner {
		proc.KillDescendants()
	}
}

// dial waits for the debug container, which starts after this one.
func dial(name string) *peer {
	for began := time.Now(); ; time.Sleep(min(5*time.Millisecond+time.Since(began)/100, time.Second)) {
		if connection, err := net.DialUnix(network, nil, address(name)); err == nil {
			return &peer{UnixConn: connection}
		}
	}
}

func (h *hold) answer(supervisor *peer) error {
	words, fds, err := supervisor.receive()
	if err != nil {
		return err
	}
	defer closeAll(fds)
	switch words[0] {
	case askStart:
		h.mu.Lock()
		defer h.mu.Unlock()
		h.runner, err = syscall.ForkExec("/proc/self/exe", words[1:], &syscall.ProcAttr{
			Env:   os.Environ(),
			Files: append(asFiles(0, 1, 2), asFiles(fds...)...),
			Sys:   &syscall.SysProcAttr{Setsid: true},
		})
		if err == nil {
			return supervisor.send([]string{done, strconv.Itoa(h.runner)})
		}
	case askMemory:
		var memory int
		if memory, err = syscall.Open("/proc/"+words[1]+"/mem", syscall.O_RDWR|syscall.O_CLOEXEC, 0); err == nil {
			defer syscall.Close(memory)
			return supervisor.send([]string{done}, memory)
		}
	default:
		err = syscall.ENOSYS
	}
	return supervisor.send([]string{err.Error()})
}
