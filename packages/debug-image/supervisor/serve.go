package main

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"

	"breakglass-supervisor/proc"
)

// After SIGTERM the pod is going, and must not wait long for a backend to hear of it.
const terminationLinger = 2 * time.Second

// With no backend to hear why the session ended, the exit status is all that tells it later.
var unheardStatus = map[string]int{reasonAbandoned: 10, reasonDeadline: 11, reasonOutputCap: 12, reasonExited: 13, reasonActivityCap: 14}

func serve(terms terms) error {
	// First: the shell runs as the same user, and must not open this process's memory or streams.
	if err := proc.Prctl(syscall.PR_SET_DUMPABLE, 0); err != nil {
		return fmt.Errorf("cannot protect this process: %w", err)
	}
	if !time.Now().Before(terms.endsAt) {
		return errors.New("the session ended before this container started")
	}
	if terms.findUser {
		return printUser(terms.app)
	}
	if err := keepDescriptors(); err != nil {
		return fmt.Errorf("cannot list this process's descriptors: %w", err)
	}
	if err := proc.AdoptOrphans(); err != nil {
		return err
	}
	identity, err := newIdentity()
	if err != nil {
		return fmt.Errorf("cannot make a key: %w", err)
	}
	config := serverConfig(identity, terms.key)

	// Caught and dropped. Were they ignored instead, the shell would inherit that.
	signal.Notify(make(chan os.Signal, 1))
	terminated, childEnded := make(chan os.Signal, 1), make(chan os.Signal, 1)
	signal.Notify(terminated, syscall.SIGTERM)
	signal.Notify(childEnded, syscall.SIGCHLD)

	s := newSession(terms, inspect(terms.app), newLogBudget(terms.logCap))
	if terms.shell.Downloads || terms.shell.Forwarding {
		if err := s.listen(config); err != nil {
			return fmt.Errorf("cannot listen on the pod's loopback: %w", err)
		}
	}
	board := &switchboard{
		stdout: openLane(os.Stdout),
		stderr: openLane(os.Stderr),
		budget: s.budget,
		answer: func(l *link) { go s.converse(l, config) },
	}
	go board.listen(os.Stdin)

	// From here on nothing is printed: a blocked stream must not delay the end.
	code := s.watch(terminated, childEnded)
	streamsClosed := s.closeStreams()
	killed := proc.KillDescendants()
	if container := s.findings.app.Held; container != nil {
		container.Close(proc.KillTimeout)
	}
	s.update(func() {
		if s.terminal != nil {
			s.terminal.shell.Close()
		}
	})
	if !killed {
		// The runtime kills what is left in a container whose first process has gone.
		os.Exit(1)
	}
	<-streamsClosed
	s.update(func() {
		s.collectLeftover()
		s.exit = &exit{Reason: s.reason, Code: code}
	})
	s.linger(terminated)
	s.update(func() {
		if !s.delivered {
			os.Exit(unheardStatus[s.reason])
		}
	})
	return nil
}

// watch returns when there is a reason to end, with the shell's status if the shell is that reason.
func (s *session) watch(terminated, childEnded <-chan os.Signal) (code *int) {
	for {
		var reason string
		var wait time.Duration
		s.update(func() {
			if time.Until(s.endsAt) <= 0 {
				s.end(reasonDeadline)
			} else if s.untilAbandoned() <= 0 {
				s.end(reasonAbandoned)
			}
			// The deadline is by the wall clock, which may jump.
			reason, wait = s.reason, min(time.Until(s.endsAt), s.untilAbandoned(), 10*time.Second)
		})
		if reason != "" {
			return code
		}

		select {
		case <-childEnded:
			s.update(func() {
				proc.ReapChildren(func(pid, status int) {
					if s.terminal != nil && pid == s.terminal.shell.PID && s.reason == "" {
						code = &status
						s.end(reasonExited)
					} else if command := s.streams.commands[pid]; command != nil {
						command.reaped(status)
					}
				})
			})
		case <-terminated:
			s.update(func() { s.end(reasonTerminated) })
		case <-s.budget.spent:
			s.update(func() { s.end(reasonOutputCap) })
		case <-s.attention:
		case <-time.After(wait):
		}
	}
}

// linger keeps the last output and the exit for a backend to collect.
func (s *session) linger(terminated <-chan os.Signal) {
	// However much a backend pings, it has one turn of the disconnect clock after the deadline.
	var leaveAt time.Time
	s.update(func() { leaveAt = time.Now().Add(max(0, time.Until(s.endsAt)) + s.terms.disconnect) })
	for going := s.exit.Reason == reasonTerminated; ; {
		if soon := time.Now().Add(terminationLinger); going && soon.Before(leaveAt) {
			leaveAt = soon
		}
		var wait time.Duration
		s.update(func() {
			if !s.delivered && s.reason != reasonAbandoned {
				wait = min(s.untilAbandoned(), time.Until(leaveAt))
			}
		})
		if wait <= 0 {
			return
		}
		select {
		case <-terminated:
			s.update(func() { s.end(reasonTerminated) })
			going = true
		case <-s.attention:
		case <-time.After(wait):
		}
	}
}

func (s *session) untilAbandoned() time.Duration {
	return s.terms.disconnect - time.Since(s.lastHeard)
}

// keepDescriptors keeps from the shell whatever this process inherited, such as an open socket.
func keepDescriptors() error {
	entries, err := os.ReadDir("/proc/self/fd")
	for _, entry := range entries {
		if fd, err := strconv.Atoi(entry.Name()); err == nil {
			syscall.CloseOnExec(fd)
		}
	}
	return err
}
