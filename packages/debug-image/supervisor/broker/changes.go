package broker

import (
	"encoding/binary"
	"syscall"
)

// The calls that change a file or a directory. In the scratch space they are carried out. Anywhere
// else they are recorded, and refused unless the shell may act as the app.

// add makes a new name.
func (b *broker) add(c *call, name string, arg pathArg, make func(dir int, name string) error) answer {
	arg.flags = atNoFollow
	p, err := c.files.locate(c, arg)
	if err != nil {
		return result(err)
	}
	return result(b.addAt(c, name, p, make))
}

func (b *broker) addAt(c *call, name string, p place, make func(dir int, name string) error) error {
	if p.file != nil {
		return syscall.EEXIST
	}
	if b.scratch.holds(p.parent) {
		return b.explain(c, b.scratch.add(p.parent, p.name, func() (*entry, error) { return nil, make(p.parent.fd, p.name) }))
	}
	if err := b.permitWrite(c, name, p); err != nil {
		return err
	}
	return make(p.parent.fd, p.name)
}

func (b *broker) mkdir(c *call, arg pathArg, mode int) answer {
	return b.add(c, "mkdir", arg, func(dir int, name string) error { return do("mkdirat", dir, name, c.masked(mode)) })
}

func (b *broker) mknod(c *call, arg pathArg, mode int) answer {
	return b.add(c, "mknod", arg, func(dir int, name string) error {
		if mode&syscall.S_IFMT != syscall.S_IFIFO {
			return syscall.EPERM
		}
		return do("mknodat", dir, name, c.masked(mode), 0)
	})
}

func (b *broker) symlink(c *call, targetAt uint64, arg pathArg) answer {
	target, err := c.text(targetAt, syscall.PathMax-1)
	if err != nil {
		return result(err)
	}
	return b.add(c, "symlink", arg, func(dir int, name string) error { return do("symlinkat", target, dir, name) })
}

// name finds a directory's entry, which need not exist.
func (b *broker) name(c *call, arg pathArg) (place, error) {
	arg.flags = atNoFollow
	p, err := c.files.locate(c, arg)
	if err == nil && p.parent == nil {
		err = syscall.EBUSY
	}
	return p, err
}

func (b *broker) unlink(c *call, arg pathArg, flags int) answer {
	p, err := b.name(c, arg)
	if err == nil && p.file == nil {
		err = syscall.ENOENT
	} else if err == nil && !b.scratch.holds(p.parent) {
		err = b.permitWrite(c, "unlink", p)
	}
	if err != nil {
		return result(err)
	}
	return result(b.scratch.replace(p, func() error { return do("unlinkat", p.parent.fd, p.name, flags) }))
}

// pair finds the two ends of a rename or a link. No file crosses the edge of the scratch space:
// its name would then stand for other content than it has.
func (b *broker) pair(c *call, name string, fromArg, toArg pathArg) (from, to place, err error) {
	if from, err = b.name(c, fromArg); err == nil && from.file == nil {
		err = syscall.ENOENT
	}
	if err == nil {
		to, err = b.name(c, toArg)
	}
	if err != nil {
		return from, to, err
	}
	for _, end := range []place{from, to} {
		if !b.scratch.holds(end.parent) {
			if err := b.permitWrite(c, name, end); err != nil {
				return from, to, err
			}
		}
	}
	if b.scratch.holds(from.parent) != b.scratch.holds(to.parent) {
		err = syscall.EXDEV
	}
	return from, to, err
}

func (b *broker) rename(c *call, fromArg, toArg pathArg, flags int) answer {
	from, to, err := b.pair(c, "rename", fromArg, toArg)
	if err != nil {
		return result(err)
	}
	return result(b.scratch.replace(to, func() error {
		return do("renameat2", from.parent.fd, from.name, to.parent.fd, to.name, flags)
	}))
}

func (b *broker) link(c *call, fromArg, toArg pathArg) answer {
	from, to, err := b.pair(c, "link", fromArg, toArg)
	if err == nil && b.scratch.holds(to.parent) {
		// Further names for one file would escape the count of entries.
		err = syscall.EMLINK
	}
	if err != nil {
		return result(err)
	}
	return result(do("linkat", from.parent.fd, from.name, to.parent.fd, to.name, 0))
}

// alter changes a file that exists, through a path that leads to that very file.
func (b *broker) alter(c *call, name string, arg pathArg, change func(path string, isScratch bool) error) answer {
	p, err := c.files.existing(c, arg)
	if err != nil {
		return result(err)
	}
	content, err := b.contentOf(c, p)
	switch {
	case err != nil:
	case content != nil:
		err = change(content.link(), true)
	case b.scratch.holds(p.file) || p.file.stat.Dev == c.files.pts:
		err = change(p.file.link(), true)
	default:
		if err = b.permitWrite(c, name, p); err == nil {
			err = change(p.file.link(), false)
		}
	}
	return result(err)
}

func (b *broker) chmod(c *call, arg pathArg, mode int) answer {
	return b.alter(c, "chmod", arg, func(path string, _ bool) error { return do("fchmodat", atCwd, path, mode) })
}

func (b *broker) chown(c *call, arg pathArg, user, group int) answer {
	return b.alter(c, "chown", arg, func(path string, _ bool) error { return do("fchownat", atCwd, path, user, group, 0) })
}

func (b *broker) truncate(c *call, arg pathArg, size int64) answer {
	return b.alter(c, "truncate", arg, func(path string, isScratch bool) error {
		var stat syscall.Stat_t
		if syscall.Stat(path, &stat); isScratch && size > stat.Size && size-stat.Size > b.scratch.capacity-b.scratch.used() {
			return b.explain(c, errFull)
		}
		return syscall.Truncate(path, size)
	})
}

func (b *broker) setTimes(c *call, arg pathArg, timesAt uint64) answer {
	var times []byte
	if timesAt != 0 {
		var err error
		if times, err = c.bytes(timesAt, 32); err != nil {
			return result(err)
		}
	}
	if arg.address == 0 {
		arg.flags = atEmptyPath
	}
	return b.alter(c, "utimens", arg, func(path string, _ bool) error { return do("utimensat", atCwd, path, times, 0) })
}

// setAttribute serves setxattr, and removexattr if sets is false. Their arguments start alike.
func (b *broker) setAttribute(c *call, arg pathArg, sets bool) answer {
	const longestName, longestValue = 255, 64 << 10
	return b.alter(c, "setxattr", arg, func(path string, isScratch bool) error {
		name, err := c.text(c.args[1], longestName)
		switch {
		case isScratch:
			return syscall.EOPNOTSUPP
		case err != nil:
			return err
		case !sets:
			return syscall.Removexattr(path, name)
		case c.args[3] > longestValue:
			return syscall.E2BIG
		}
		value, err := c.bytes(c.args[2], int(c.args[3]))
		if err != nil {
			return err
		}
		return syscall.Setxattr(path, name, value, c.int(4))
	})
}

// stat answers for a file of the scratch space, whose name is only a placeholder, and for one behind a link of the app's. It guards nothing.
func (b *broker) stat(c *call, arg pathArg, describe func(file *node, links uint32) error) answer {
	if !b.scratch.hasFiles() && c.files.links == nil {
		return proceed
	}
	p, err := c.files.existing(c, arg)
	if err == nil {
		if content, _ := b.scratch.content(c, p.file); content != nil {
			return result(describe(content, 1))
		}
	}
	if !c.relinked {
		return proceed
	} else if err != nil {
		return result(err)
	}
	return result(describe(p.file, uint32(p.file.stat.Nlink)))
}

func (b *broker) plainStat(c *call, arg pathArg, into uint64) answer {
	return b.stat(c, arg, func(file *node, links uint32) error {
		binary.LittleEndian.PutUint32(bytesOf(&file.stat.Nlink), links) // its width varies
		return c.write(into, bytesOf(&file.stat))
	})
}

func (b *broker) statx(c *call) answer {
	const size, linksAt = 256, 16
	return b.stat(c, at(c, 0, c.int(2)), func(file *node, links uint32) error {
		stat := make([]byte, size)
		if err := do("statx", file.fd, "", atEmptyPath, c.int(3), stat); err != nil {
			return err
		}
		binary.LittleEndian.PutUint32(stat[linksAt:], links)
		return c.write(c.args[4], stat)
	})
}
