package broker

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"
	"syscall"

	"breakglass-supervisor/proc"
)

// sockets are those that the broker made for the shell and may yet bind or connect. It keeps its own
// descriptor of each, so the caller's options hold, and the caller cannot swap the socket under it.
type sockets struct {
	mu     sync.Mutex
	held   map[uint64]*socket // by inode
	made   int
	opened map[uint64]bool // TCP connections, some of which may have been closed
	// forwarded are the supervisor's own connections, which count against the same limit.
	forwarded int64
}

type socket struct {
	fd, family, kind int
	inode            uint64
	serial           int
	// inert stands in for a datagram socket, which could send to any address.
	inert bool
	// connecting is the address of a connection that is under way.
	connecting string
	// onLoopback: a held app's program has bound it there, and so may listen.
	onLoopback bool
}

func newSockets() *sockets {
	return &sockets{held: map[uint64]*socket{}, opened: map[uint64]bool{}}
}

func (s *sockets) hold(made socket) error {
	// Nothing tells the broker that the shell has closed a socket, so it lets go of the oldest.
	const mostHeld = 256
	var stat syscall.Stat_t
	if err := syscall.Fstat(made.fd, &stat); err != nil {
		return err
	}
	var err error
	if made.fd, err = sys("fcntl", made.fd, syscall.F_DUPFD_CLOEXEC, 0); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.held) == mostHeld {
		s.drop(slices.MinFunc(slices.Collect(maps.Values(s.held)), func(a, b *socket) int { return a.serial - b.serial }).inode)
	}
	s.made++
	made.inode, made.serial = stat.Ino, s.made
	s.held[made.inode] = &made
	return nil
}

// find returns a copy, with a descriptor that lasts as long as the call. unknown is the error for a
// socket that the broker no longer holds, which is one that is connected or listening.
func (s *sockets) find(c *call, unknown syscall.Errno) (found socket, err error) {
	file, err := c.descriptor(c.int(0))
	if err != nil {
		return found, err
	} else if !file.is(syscall.S_IFSOCK) {
		return found, syscall.ENOTSOCK
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	held := s.held[file.stat.Ino]
	if held == nil {
		return found, unknown
	}
	found = *held
	if found.fd, err = sys("fcntl", held.fd, syscall.F_DUPFD_CLOEXEC, 0); err == nil {
		c.hold(found.fd)
	}
	return found, err
}

// release leaves a socket to the shell, so that it closes when the shell closes it.
func (s *sockets) release(done socket) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.drop(done.inode)
}

func (s *sockets) drop(inode uint64) {
	if held := s.held[inode]; held != nil {
		syscall.Close(held.fd)
		delete(s.held, inode)
	}
}

func (s *sockets) note(of socket, change func(held *socket)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if held := s.held[of.inode]; held != nil {
		change(held)
	}
}

func (s *sockets) noteConnecting(pending socket, address string) {
	s.note(pending, func(held *socket) { held.connecting = address })
}

func (s *sockets) anyConnecting() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, held := range s.held {
		if held.connecting != "" {
			return true
		}
	}
	return false
}

// releaseConnected keeps those that failed, because a program may ask for the error by connecting again.
func (s *sockets) releaseConnected() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for inode, held := range s.held {
		if held.connecting != "" && poll(held.fd, pollOut, 0) == pollOut {
			s.drop(inode)
		}
	}
}

// admit counts a connection, unless as many as this are open.
func (s *sockets) admit(next socket, most int64) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.opened, next.inode)
	if !s.hasRoom(most) {
		return false
	}
	s.opened[next.inode] = true
	return true
}

func (s *sockets) hasRoom(most int64) bool {
	if int64(len(s.opened))+s.forwarded >= most {
		open := openFiles()
		maps.DeleteFunc(s.opened, func(inode uint64, _ bool) bool { return !open[fmt.Sprintf("socket:[%d]", inode)] })
	}
	return int64(len(s.opened))+s.forwarded < most
}

// AdmitForward counts a forwarded connection until it is released. It returns nil if too many are open.
func (shell *Shell) AdmitForward() (release func()) {
	s := shell.broker.sockets
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.hasRoom(shell.broker.terms.Connections) {
		return nil
	}
	s.forwarded++
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.forwarded--
	}
}

// openFiles names what the session's descriptors stand for.
func openFiles() map[string]bool {
	open := map[string]bool{}
	pids, _ := proc.Descendants()
	for _, pid := range pids {
		dir := fmt.Sprintf("/proc/%d/fd/", pid)
		fds, _ := os.ReadDir(dir)
		for _, fd := range fds {
			target, _ := os.Readlink(dir + fd.Name())
			open[target] = true
		}
	}
	return open
}
