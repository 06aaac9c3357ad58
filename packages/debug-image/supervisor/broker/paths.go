package broker

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"unsafe"

	"breakglass-supervisor/proc"
)

const mostLinks = 40

// A node is a file that is held by a descriptor which opens nothing, so it cannot be swapped
// between a check and a use.
type node struct {
	fd   int
	stat syscall.Stat_t
}

func (n *node) is(kind uint32) bool { return n.stat.Mode&syscall.S_IFMT == kind }

// link is a path that leads to this very file.
func (n *node) link() string { return "/proc/self/fd/" + strconv.Itoa(n.fd) }

// path is where the kernel says that the file is, in the filesystem of the container that has it.
func (n *node) path() string {
	path, _ := readLink(atCwd, n.link())
	return path
}

// A place is where a path leads.
type place struct {
	asked  string
	parent *node // nil if only an existing file was asked for, or the path ends in a link of /proc, or names a descriptor
	name   string
	file   *node // nil if there is nothing of that name
	// own: it is open in a process of the session.
	own bool
}

// files knows a container's root, and those of its filesystems that need care.
type files struct {
	root                      *node
	proc, pts, shm, anonymous uint64
	links                     *appLinks // nil where none of the app's files is in reach
}

func newFiles(root string) (*files, error) {
	var f files
	var err error
	if f.root, err = openNode(atCwd, root, 0); err != nil {
		return nil, err
	}
	memory, err := sys("memfd_create", "probe", 0)
	if err != nil {
		return nil, fmt.Errorf("memfd_create: %w", err)
	}
	defer syscall.Close(memory)
	for path, device := range map[string]*uint64{root + "/proc": &f.proc, root + "/dev/pts": &f.pts, root + sharedMemory: &f.shm, (&node{fd: memory}).link(): &f.anonymous} {
		var stat syscall.Stat_t
		if err := syscall.Stat(path, &stat); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		*device = stat.Dev
	}
	return &f, nil
}

func openNode(dir int, name string, flags int) (*node, error) {
	fd, err := syscall.Openat(dir, name, flags|oPath|syscall.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	n := &node{fd: fd}
	if err := syscall.Fstat(fd, &n.stat); err != nil {
		syscall.Close(fd)
		return nil, err
	}
	return n, nil
}

func (c *call) node(dir int, name string, flags int) (*node, error) {
	n, err := openNode(dir, name, flags)
	if err == nil {
		c.hold(n.fd)
	}
	return n, err
}

// descriptor finds the file behind one of the caller's descriptors.
func (c *call) descriptor(fd int) (*node, error) {
	name := "fd/" + strconv.Itoa(fd)
	if fd == atCwd {
		name = "cwd"
	}
	n, err := c.node(atCwd, c.procFile(name), 0)
	if err == syscall.ENOENT {
		err = syscall.EBADF
	}
	return n, err
}

// A pathArg is a path as the *at calls take it.
type pathArg struct {
	dir     int
	address uint64
	flags   int // atNoFollow and atEmptyPath count
}

// locate also finds the place of a file that is not there.
func (f *files) locate(c *call, arg pathArg) (place, error) { return f.find(c, arg, f.walk) }

// existing is for a call that needs the file to be there, and not its directory.
func (f *files) existing(c *call, arg pathArg) (place, error) { return f.find(c, arg, f.leap) }

func (f *files) find(c *call, arg pathArg, resolve func(c *call, dir int, path string, follow bool) (place, error)) (p place, err error) {
	var path string
	if arg.address != 0 || arg.flags&atEmptyPath == 0 {
		if path, err = c.text(arg.address, syscall.PathMax-1); err != nil {
			return p, err
		}
	}
	if path == "" && arg.flags&atEmptyPath != 0 {
		if p.file, err = c.descriptor(arg.dir); err == nil {
			p.asked, p.own = p.file.path(), true
		}
		return p, err
	}
	return resolve(c, arg.dir, path, arg.flags&atNoFollow == 0)
}

// leap lets the kernel follow a path that stays on one mount, since that cannot lead into /proc.
// Most paths do, and this takes a third of the time of a walk.
func (f *files) leap(c *call, dir int, path string, follow bool) (p place, err error) {
	const sysOpenat2, onOneMount, inRoot = 437, 1, 0x10
	start := f.root
	if !strings.HasPrefix(path, "/") {
		if start, err = c.descriptor(dir); err != nil {
			return p, err
		}
	}
	if start == f.root || filesystemOf(start.fd) != procMagic {
		how := struct{ flags, mode, resolve uint64 }{oPath | syscall.O_CLOEXEC, 0, onOneMount}
		if start == f.root {
			how.resolve |= inRoot
		}
		if !follow {
			how.flags |= syscall.O_NOFOLLOW
		}
		name := append([]byte(path), 0)
		fd, _, errno := syscall.Syscall6(sysOpenat2, uintptr(start.fd), uintptr(unsafe.Pointer(&name[0])), uintptr(unsafe.Pointer(&how)), unsafe.Sizeof(how), 0, 0)
		if errno == syscall.ENOENT {
			return p, errno
		} else if errno == 0 {
			p = place{asked: path, file: &node{fd: c.hold(int(fd))}}
			return p, syscall.Fstat(p.file.fd, &p.file.stat)
		}
	}
	if p, err = f.walk(c, dir, path, follow); err == nil && p.file == nil {
		err = syscall.ENOENT
	}
	return p, err
}

// walk follows a path one name at a time. Left to the kernel, /proc/self would be this process.
func (f *files) walk(c *call, dir int, path string, follow bool) (p place, err error) {
	if path == "" {
		return p, syscall.ENOENT
	}
	p = place{asked: path, file: f.root}
	if path[0] != '/' {
		if p.file, err = c.descriptor(dir); err != nil {
			return p, err
		}
	}
	wantsDirectory := strings.HasSuffix(path, "/")
	for links := 0; ; {
		if path = strings.TrimLeft(path, "/"); path == "" {
			if wantsDirectory && !p.file.is(syscall.S_IFDIR) {
				return p, syscall.ENOTDIR
			}
			return p, nil
		}
		p.name, path, _ = strings.Cut(path, "/")
		isLast := strings.Trim(path, "/") == ""
		c.release(p.parent)
		p.parent, p.own = p.file, false
		if p.file, err = c.node(p.parent.fd, p.name, syscall.O_NOFOLLOW); err != nil {
			if err == syscall.ENOENT && isLast {
				err = nil
			}
			return p, err
		}
		if !p.file.is(syscall.S_IFLNK) || isLast && !follow && !wantsDirectory {
			continue
		}
		if links++; links > mostLinks {
			return p, syscall.ELOOP
		}
		target, err := f.followLink(c, &p)
		if err != nil {
			return p, err
		}
		path = target + "/" + path
	}
}

// release closes a node early, so that a long path holds few descriptors. A root is not the call's to close.
func (c *call) release(n *node) {
	for i, fd := range c.opened {
		if n != nil && fd == n.fd {
			syscall.Close(fd)
			c.opened = append(c.opened[:i], c.opened[i+1:]...)
			return
		}
	}
}

// followLink moves the place to where the link starts from, and returns what is left to walk.
func (f *files) followLink(c *call, p *place) (target string, err error) {
	link, dir := p.file, p.parent
	p.file, p.parent = dir, nil
	const procRoot = 1 // its inode
	if inProc := filesystemOf(link.fd) == procMagic; inProc && dir.stat.Ino != procRoot {
		// A process's root or descriptor is no path. The kernel checks who follows it, but would let this process into itself.
		owner := processIn(dir.path())
		if isSupervisor(owner) {
			return "", syscall.EACCES
		}
		p.own = dir.stat.Dev == f.proc && proc.IsDescendant(owner)
		p.file, err = c.node(dir.fd, p.name, 0)
		return "", err
	} else if inProc && p.name == "self" {
		return strconv.Itoa(proc.Of(int(c.thread))), nil
	} else if inProc && p.name == "thread-self" {
		return fmt.Sprintf("%d/task/%d", proc.Of(int(c.thread)), c.thread), nil
	}
	if target, err = readLink(link.fd, ""); strings.HasPrefix(target, "/") {
		p.file, err = f.rootFor(c, link)
	}
	return target, err
}

var processPath = regexp.MustCompile(`/proc/(\d+)(/|$)`)

// processIn returns the process or thread to which a path in /proc belongs, or 0.
func processIn(path string) (pid int) {
	if found := processPath.FindStringSubmatch(path); found != nil {
		pid, _ = strconv.Atoi(found[1])
	}
	return pid
}

func isSupervisor(thread int) bool {
	_, err := os.Stat("/proc/self/task/" + strconv.Itoa(thread))
	return err == nil
}
