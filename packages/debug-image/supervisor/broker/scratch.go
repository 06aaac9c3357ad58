package broker

import (
	"fmt"
	"os"
	"sync"
	"syscall"
)

const (
	sharedMemory = "/dev/shm"
	contentName  = "scratch"
	mostEntries  = 1000
)

// scratch is $TMPDIR. A debug container has no writable filesystem of its own, and an ephemeral one
// cannot be given any. So the names are in a directory of /dev/shm, as empty files that take none
// of the app's space. Each file's content is in memory that only this process holds, which the app
// cannot open and which goes when this process does.
type scratch struct {
	path     string
	capacity int64
	device   uint64

	mu      sync.Mutex
	entries map[uint64]*entry // by inode. Only a regular file has more than nil
}

type entry struct {
	placeholder, content int
	size                 int64 // at the last count
}

func newScratch(capacity int64) (*scratch, error) {
	path, err := os.MkdirTemp(sharedMemory, ".breakglass-")
	if err != nil {
		return nil, err
	}
	var stat syscall.Stat_t
	if err := syscall.Stat(path, &stat); err != nil {
		return nil, err
	}
	return &scratch{path: path, capacity: capacity, device: stat.Dev, entries: map[uint64]*entry{stat.Ino: nil}}, nil
}

func (s *scratch) remove() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.entries) // so that a call which is still under way adds nothing
	removeTree(s.path)
}

// removeTree also removes directories that the shell has closed to their owner.
func removeTree(path string) {
	os.Chmod(path, 0o700)
	entries, _ := os.ReadDir(path)
	for _, entry := range entries {
		if entry.IsDir() {
			removeTree(path + "/" + entry.Name())
		}
	}
	os.RemoveAll(path)
}

func (s *scratch) holds(n *node) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.has(n)
}

func (s *scratch) has(n *node) bool {
	if n == nil || n.stat.Dev != s.device {
		return false
	}
	_, has := s.entries[n.stat.Ino]
	return has
}

// content returns nil for anything but a regular file of the scratch space.
func (s *scratch) content(c *call, placeholder *node) (*node, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if e := s.entries[placeholder.stat.Ino]; e != nil && s.has(placeholder) {
		return c.node(atCwd, (&node{fd: e.content}).link(), 0)
	}
	return nil, nil
}

func (s *scratch) hasFiles() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.entries) > 1
}

// errCrowded and errFull reach the caller as ENOSPC.
var (
	errCrowded = fmt.Errorf("%w", syscall.ENOSPC)
	errFull    = fmt.Errorf("%w", syscall.ENOSPC)
)

// add makes a name in a directory of the scratch space.
func (s *scratch) add(parent *node, name string, make func() (*entry, error)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.has(parent) {
		return syscall.ENOENT
	} else if len(s.entries) > mostEntries {
		return errCrowded
	}
	e, err := make()
	if err != nil {
		return err
	}
	var stat syscall.Stat_t
	if err := do("newfstatat", parent.fd, name, bytesOf(&stat), atNoFollow); err != nil {
		return err
	}
	s.entries[stat.Ino] = e
	return nil
}

func (s *scratch) create(parent *node, name string, flags, mode int) (fd int, err error) {
	err = s.add(parent, name, func() (_ *entry, err error) {
		const memfdCloseOnExec = 1
		if s.count() >= s.capacity {
			return nil, errFull
		}
		var e entry
		if e.content, err = sys("memfd_create", contentName, memfdCloseOnExec); err != nil {
			return nil, err
		}
		// Before its mode is set, which may not allow what the caller opens it for.
		if fd, err = reopen(&node{fd: e.content}, flags); err == nil {
			syscall.Fchmod(e.content, uint32(mode))
			const placeholder = syscall.O_WRONLY | syscall.O_CREAT | syscall.O_EXCL | syscall.O_CLOEXEC
			if e.placeholder, err = syscall.Openat(parent.fd, name, placeholder, 0o600); err == nil {
				return &e, nil
			}
			syscall.Close(fd)
		}
		syscall.Close(e.content)
		return nil, err
	})
	return fd, err
}

// replace makes a change that may remove what is at a place, and then forgets that.
func (s *scratch) replace(p place, change func() error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	// Looked up again under the lock, since another call may have moved it.
	old, err := openNode(p.parent.fd, p.name, syscall.O_NOFOLLOW)
	if err != nil {
		return change()
	}
	defer syscall.Close(old.fd)
	err = change()
	if syscall.Fstat(old.fd, &old.stat); old.stat.Nlink == 0 && s.has(old) {
		if e := s.entries[old.stat.Ino]; e != nil {
			syscall.Close(e.placeholder)
			syscall.Close(e.content)
		}
		delete(s.entries, old.stat.Ino)
	}
	return err
}

func (s *scratch) used() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.count()
}

func (s *scratch) count() (used int64) {
	for _, e := range s.entries {
		var stat syscall.Stat_t
		if e == nil || syscall.Fstat(e.content, &stat) != nil {
			continue
		}
		if stat.Size != e.size {
			// `tail -f` watches the name.
			syscall.Ftruncate(e.placeholder, 0)
		}
		e.size = stat.Size
		used += e.size
	}
	return used
}
