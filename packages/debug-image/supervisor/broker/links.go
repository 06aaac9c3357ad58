package broker

import (
	"strings"
	"syscall"
)

// Where the app's volumes are mounted: each at its own path, or else whole.
const (
	VolumeRoot      = "/mnt/app"
	WholeVolumeRoot = "/mnt/volumes"
)

// appLinks makes an absolute link among the app's files lead where it does for the app. The kernel
// would start it from the shell's root, and find nothing or a file of the debug image.
type appLinks struct {
	// Either is nil if it cannot be opened.
	root, volumes *node
}

func newAppLinks(app App) (l *appLinks) {
	l = new(appLinks)
	l.root, _ = openNode(atCwd, app.root(), 0)
	l.volumes, _ = openNode(atCwd, VolumeRoot, 0)
	return l
}

// has tells whether the file is at its path under this root. A path alone does not say in which container.
func has(root, file *node) bool {
	var stat syscall.Stat_t
	return root != nil && do("newfstatat", root.fd, "."+file.path(), bytesOf(&stat), atNoFollow) == nil &&
		stat.Dev == file.stat.Dev && stat.Ino == file.stat.Ino
}

// rootFor returns the root from which an absolute link starts.
func (f *files) rootFor(c *call, link *node) (*node, error) {
	if f.links == nil || c.asKernel {
		return f.root, nil
	}
	isOurs, path := has(f.root, link), link.path()
	if isOurs && !strings.HasPrefix(path, VolumeRoot+"/") && !strings.HasPrefix(path, WholeVolumeRoot+"/") {
		return f.root, nil
	}
	c.relinked = true
	if isOurs && f.links.root != nil || has(f.links.root, link) {
		return f.links.root, nil
	} else if isOurs && f.links.volumes != nil {
		return f.links.volumes, nil
	}
	return nil, syscall.ENOENT // it is a third container's
}

// linkHandlers are calls that only read, and that need the broker only for a path through such a link.
var linkHandlers = map[string]handler{
	"access":     func(b *broker, c *call) answer { return access(c, path(c, 0, 0), c.int(1)) },
	"faccessat":  func(b *broker, c *call) answer { return access(c, at(c, 0, 0), c.int(2)) },
	"faccessat2": func(b *broker, c *call) answer { return access(c, at(c, 0, c.int(3)), c.int(2)) },
	"readlink":   func(b *broker, c *call) answer { return tellTarget(c, path(c, 0, atNoFollow), c.args[1], c.int(2)) },
	"readlinkat": func(b *broker, c *call) answer { return tellTarget(c, at(c, 0, atNoFollow), c.args[2], c.int(3)) },
	"getxattr":   func(b *broker, c *call) answer { return noAttributes(c, path(c, 0, 0)) },
	"lgetxattr":  func(b *broker, c *call) answer { return noAttributes(c, path(c, 0, atNoFollow)) },
	"chdir":      (*broker).chdir,
}

func ifRelinked(c *call, arg pathArg, carryOut func(file *node) answer) answer {
	p, err := c.files.existing(c, arg)
	if !c.relinked {
		return proceed
	} else if err != nil {
		return result(err)
	}
	return carryOut(p.file)
}

func access(c *call, arg pathArg, mode int) answer {
	return ifRelinked(c, arg, func(file *node) answer { return result(do("faccessat", atCwd, file.link(), mode)) })
}

func noAttributes(c *call, arg pathArg) answer {
	return ifRelinked(c, arg, func(*node) answer { return result(syscall.EOPNOTSUPP) })
}

func tellTarget(c *call, arg pathArg, into uint64, room int) answer {
	return ifRelinked(c, arg, func(file *node) answer {
		target, err := readLink(file.fd, "")
		if err != nil || room <= 0 {
			return result(syscall.EINVAL)
		}
		target = target[:min(len(target), room)]
		if err := c.write(into, []byte(target)); err != nil {
			return result(err)
		}
		return answer{value: int64(len(target))}
	})
}

// chdir cannot be done for another process, so it names the path that works.
func (b *broker) chdir(c *call) answer {
	return ifRelinked(c, path(c, 0, 0), func(file *node) answer {
		if !file.is(syscall.S_IFDIR) {
			return result(syscall.ENOTDIR)
		}
		direct := file.path()
		if !has(c.files.root, file) {
			direct = b.app.root() + direct
		}
		b.tell(int(c.thread), "That path has one of the app's links in it. Use: cd %q", direct)
		return result(syscall.ENOENT)
	})
}
