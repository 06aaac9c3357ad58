package broker

import (
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"breakglass-supervisor/proc"
)

// The flags of an open that the broker passes on. O_PATH is not one: such a descriptor cannot be
// handed over, so the caller gets one that reads.
const passedFlags = syscall.O_ACCMODE | syscall.O_APPEND | syscall.O_TRUNC | syscall.O_NONBLOCK |
	syscall.O_DIRECTORY | syscall.O_SYNC | syscall.O_DIRECT | syscall.O_NOATIME

func (b *broker) open(c *call, dir int, address uint64, flags, mode int) answer {
	if flags&oPath != 0 {
		flags = flags&(oPath|syscall.O_CLOEXEC|syscall.O_DIRECTORY|syscall.O_NOFOLLOW) | syscall.O_NONBLOCK
	}
	fd, err := b.openPath(c, pathArg{dir: dir, address: address}, flags, mode)
	if flags&oPath != 0 && err == syscall.ELOOP {
		err = syscall.EOPNOTSUPP // which is what tar and cp expect when they set a link's mode
	}
	return descriptor(fd, err, flags&syscall.O_CLOEXEC != 0)
}

func (b *broker) openPath(c *call, arg pathArg, flags, mode int) (int, error) {
	const exclusive = syscall.O_CREAT | syscall.O_EXCL
	if flags&oTmpFile != 0 {
		return -1, syscall.EOPNOTSUPP // programs then make a file and remove it
	}
	if flags&syscall.O_NOFOLLOW != 0 || flags&exclusive == exclusive {
		arg.flags = atNoFollow
	}
	find := c.files.existing
	if flags&syscall.O_CREAT != 0 {
		find = c.files.locate
	}
	for {
		p, err := find(c, arg)
		switch {
		case err != nil:
			return -1, err
		case p.file != nil && flags&exclusive == exclusive:
			return -1, syscall.EEXIST
		case p.file != nil:
			return b.openExisting(c, p, flags&passedFlags)
		case strings.HasSuffix(p.asked, "/"):
			return -1, syscall.EISDIR
		}
		// If someone else has just made it, it is judged again as what it now is.
		if fd, err := b.create(c, p, flags&passedFlags, c.masked(mode)); err != syscall.EEXIST {
			return fd, err
		}
	}
}

func (b *broker) create(c *call, p place, flags, mode int) (int, error) {
	if b.scratch.holds(p.parent) {
		fd, err := b.scratch.create(p.parent, p.name, flags, mode)
		return b.limitWriter(c, fd, err)
	}
	if err := b.permitWrite(c, "create", p); err != nil {
		return -1, err
	}
	liftFileSizeLimit(c)
	return syscall.Openat(p.parent.fd, p.name, flags|syscall.O_CREAT|syscall.O_EXCL|syscall.O_CLOEXEC, uint32(mode))
}

func (b *broker) openExisting(c *call, p place, flags int) (int, error) {
	writes := flags&syscall.O_ACCMODE != syscall.O_RDONLY || flags&syscall.O_TRUNC != 0
	switch file := p.file; {
	case file.is(syscall.S_IFDIR):
		return reopen(file, flags) // which the kernel refuses for writing
	case file.is(syscall.S_IFLNK):
		return -1, syscall.ELOOP
	case flags&syscall.O_DIRECTORY != 0:
		return -1, syscall.ENOTDIR
	case file.is(syscall.S_IFREG):
		return b.openRegular(c, p, flags, writes)
	case file.is(syscall.S_IFCHR) && b.isSessionDevice(c, file):
		return b.openDevice(c, file, flags)
	case file.is(syscall.S_IFSOCK):
		return -1, syscall.ENXIO
	case b.scratch.holds(file) || p.own && filesystemOf(file.fd) == pipeMagic:
		return openBlocking(c, file, flags)
	}
	// Even to read a pipe or a terminal takes what was meant for the app.
	if err := b.permitIPC(c, "open", p.asked); err != nil {
		return -1, err
	}
	return openBlocking(c, p.file, flags)
}

func (b *broker) openRegular(c *call, p place, flags int, writes bool) (int, error) {
	file, err := b.contentOf(c, p)
	if err != nil {
		return -1, err
	} else if file != nil {
		fd, err := reopen(file, flags)
		if !writes {
			return fd, err
		}
		return b.limitWriter(c, fd, err)
	}

	if c.held != nil && p.asked == hostsFile && !writes && len(b.names.hosts) > 0 {
		return b.names.openHosts(p.file)
	}

	file = p.file
	filesystem := filesystemOf(file.fd)
	isMemory := b.isSharedMemory(file, filesystem)
	if filesystem == procMagic {
		// No term opens this process, or lets the session's own undo what they were started with.
		owner := processIn(file.path())
		isMemory = p.name == "mem" || p.parent == nil && strings.HasSuffix(file.path(), "/mem")
		// A held copy has no app to act as, and its other processes, such as the pod's first, have no filter.
		isUnfiltered := isMemory && b.app.HeldAs != "" && !proc.IsDescendant(owner)
		if (isMemory || p.name == "environ") && isSupervisor(owner) || isUnfiltered {
			return -1, syscall.EACCES
		} else if writes && (isSupervisor(owner) || proc.IsDescendant(owner)) {
			b.record(c, Event{Kind: "write", Call: "open", Path: p.asked})
			return -1, syscall.EROFS
		}
	}
	if writes {
		if err = b.permitWrite(c, "open", p); err == nil {
			liftFileSizeLimit(c)
		}
	} else if isMemory {
		err = b.permitIPC(c, "open", p.asked)
	}
	if err != nil {
		return -1, err
	}
	return reopen(file, flags)
}

// contentOf returns the file in memory that a place in the scratch space stands for, or nil.
func (b *broker) contentOf(c *call, p place) (*node, error) {
	if p.own && p.file.stat.Dev == b.files.anonymous && strings.HasPrefix(p.file.path(), "/memfd:"+contentName) {
		return p.file, nil
	}
	return b.scratch.content(c, p.file)
}

func (b *broker) isSharedMemory(file *node, filesystem int64) bool {
	if filesystem == tmpfsMagic {
		// The app may have a volume of its own there.
		return file.stat.Dev == b.files.shm || file.stat.Dev == b.files.anonymous || strings.Contains(file.path(), sharedMemory+"/")
	}
	return filesystem == mqueueMagic || filesystem == hugeMagic
}

func (b *broker) isSessionDevice(c *call, file *node) bool {
	const null, zero, full, random, urandom, tty, ptmx = 3, 5, 7, 8, 9, 0, 2
	switch major, minor := deviceNumbers(file.stat.Rdev); major {
	case majorMemory:
		return minor == null || minor == zero || minor == full || minor == random || minor == urandom
	case majorTTY:
		return minor == tty || minor == ptmx
	}
	return file.stat.Dev == b.files.pts || file.stat.Dev == c.files.pts // each container has its own
}

func (b *broker) openDevice(c *call, file *node, flags int) (int, error) {
	path := file.link()
	if major, minor := deviceNumbers(file.stat.Rdev); major == majorTTY && minor == 0 {
		var has bool
		if path, has = b.terminalOf(int(c.thread)); !has {
			return -1, syscall.ENXIO
		}
	} else if major == majorTTY {
		path = c.files.root.link() + "/dev/ptmx" // its own container's, whichever the caller named
	}
	return syscall.Open(path, flags|syscall.O_NOCTTY|syscall.O_CLOEXEC, 0)
}

var ownUser = uint32(syscall.Geteuid())

// ownDescriptors is held open, since finding it takes as long as the rest of a reopen.
var ownDescriptors = sync.OnceValue(func() int {
	fd, _ := syscall.Open("/proc/self/fd", oPath|syscall.O_CLOEXEC, 0)
	return fd
})

func reopen(file *node, flags int) (int, error) {
	// Reading then leaves no mark on the app's files. Only the owner may ask for that.
	if file.stat.Uid == ownUser {
		flags |= syscall.O_NOATIME
	}
	for {
		if fd, err := syscall.Openat(ownDescriptors(), strconv.Itoa(file.fd), flags|syscall.O_NOCTTY|syscall.O_CLOEXEC, 0); err != syscall.EINTR {
			return fd, err
		}
	}
}

// openBlocking opens what may wait for its other end.
func openBlocking(c *call, file *node, flags int) (fd int, err error) {
	opened := make(chan struct{})
	go func() {
		fd, err = reopen(file, flags)
		close(opened)
	}()
	isOpen := func(patience time.Duration) bool {
		select {
		case <-opened:
			return true
		case <-time.After(patience):
			return false
		}
	}
	interrupted := c.await(isOpen)
	if interrupted == nil {
		return fd, err
	}
	// Be the other end for a moment, to get the thread back.
	other, _ := reopen(file, syscall.O_RDWR|syscall.O_NONBLOCK)
	<-opened
	syscall.Close(other)
	syscall.Close(fd)
	return -1, interrupted
}

func (b *broker) permitWrite(c *call, name string, p place) error {
	return b.permit(c, Event{Kind: "write", Call: name, Path: c.describe(p)}, syscall.EROFS)
}

func (b *broker) permitIPC(c *call, name, path string) error {
	return b.permit(c, Event{Kind: "ipc", Call: name, Path: path}, syscall.EACCES)
}

// describe names a place by where it really is, since the path that was asked for may be relative or a link.
func (c *call) describe(p place) string {
	if p.file != nil {
		return p.file.path()
	}
	return strings.TrimSuffix(p.parent.path(), "/") + "/" + p.name
}
