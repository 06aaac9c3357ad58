package broker

import "syscall"

type handler func(b *broker, c *call) answer

// The three ways in which a call names a file.

func path(c *call, argument, flags int) pathArg { return pathArg{atCwd, c.args[argument], flags} }

func at(c *call, argument, flags int) pathArg {
	return pathArg{c.int(argument), c.args[argument+1], flags}
}

func byDescriptor(c *call) pathArg { return pathArg{c.int(0), 0, atEmptyPath} }

// handlers are the calls that the filter may bring to the broker.
var handlers = map[string]handler{
	"open":   func(b *broker, c *call) answer { return b.open(c, atCwd, c.args[0], c.int(1), c.int(2)) },
	"openat": func(b *broker, c *call) answer { return b.open(c, c.int(0), c.args[1], c.int(2), c.int(3)) },
	"creat": func(b *broker, c *call) answer {
		return b.open(c, atCwd, c.args[0], syscall.O_WRONLY|syscall.O_CREAT|syscall.O_TRUNC, c.int(1))
	},

	"stat":       func(b *broker, c *call) answer { return b.plainStat(c, path(c, 0, 0), c.args[1]) },
	"lstat":      func(b *broker, c *call) answer { return b.plainStat(c, path(c, 0, atNoFollow), c.args[1]) },
	"newfstatat": func(b *broker, c *call) answer { return b.plainStat(c, at(c, 0, c.int(3)), c.args[2]) },
	"statx":      (*broker).statx,

	"mkdir":     func(b *broker, c *call) answer { return b.mkdir(c, path(c, 0, 0), c.int(1)) },
	"mkdirat":   func(b *broker, c *call) answer { return b.mkdir(c, at(c, 0, 0), c.int(2)) },
	"mknod":     func(b *broker, c *call) answer { return b.mknod(c, path(c, 0, 0), c.int(1)) },
	"mknodat":   func(b *broker, c *call) answer { return b.mknod(c, at(c, 0, 0), c.int(2)) },
	"symlink":   func(b *broker, c *call) answer { return b.symlink(c, c.args[0], path(c, 1, 0)) },
	"symlinkat": func(b *broker, c *call) answer { return b.symlink(c, c.args[0], at(c, 1, 0)) },
	"link":      func(b *broker, c *call) answer { return b.link(c, path(c, 0, 0), path(c, 1, 0)) },
	"linkat":    func(b *broker, c *call) answer { return b.link(c, at(c, 0, 0), at(c, 2, 0)) },
	"rename":    func(b *broker, c *call) answer { return b.rename(c, path(c, 0, 0), path(c, 1, 0), 0) },
	"renameat":  func(b *broker, c *call) answer { return b.rename(c, at(c, 0, 0), at(c, 2, 0), 0) },
	"renameat2": func(b *broker, c *call) answer { return b.rename(c, at(c, 0, 0), at(c, 2, 0), c.int(4)) },
	"unlink":    func(b *broker, c *call) answer { return b.unlink(c, path(c, 0, 0), 0) },
	"rmdir":     func(b *broker, c *call) answer { return b.unlink(c, path(c, 0, 0), atRemoveDir) },
	"unlinkat":  func(b *broker, c *call) answer { return b.unlink(c, at(c, 0, 0), c.int(2)) },

	"chmod":        func(b *broker, c *call) answer { return b.chmod(c, path(c, 0, 0), c.int(1)) },
	"fchmod":       func(b *broker, c *call) answer { return b.chmod(c, byDescriptor(c), c.int(1)) },
	"fchmodat":     func(b *broker, c *call) answer { return b.chmod(c, at(c, 0, 0), c.int(2)) },
	"chown":        func(b *broker, c *call) answer { return b.chown(c, path(c, 0, 0), c.int(1), c.int(2)) },
	"lchown":       func(b *broker, c *call) answer { return b.chown(c, path(c, 0, atNoFollow), c.int(1), c.int(2)) },
	"fchown":       func(b *broker, c *call) answer { return b.chown(c, byDescriptor(c), c.int(1), c.int(2)) },
	"fchownat":     func(b *broker, c *call) answer { return b.chown(c, at(c, 0, c.int(4)), c.int(2), c.int(3)) },
	"truncate":     func(b *broker, c *call) answer { return b.truncate(c, path(c, 0, 0), int64(c.args[1])) },
	"utimensat":    func(b *broker, c *call) answer { return b.setTimes(c, at(c, 0, c.int(3)), c.args[2]) },
	"setxattr":     func(b *broker, c *call) answer { return b.setAttribute(c, path(c, 0, 0), true) },
	"lsetxattr":    func(b *broker, c *call) answer { return b.setAttribute(c, path(c, 0, atNoFollow), true) },
	"fsetxattr":    func(b *broker, c *call) answer { return b.setAttribute(c, byDescriptor(c), true) },
	"removexattr":  func(b *broker, c *call) answer { return b.setAttribute(c, path(c, 0, 0), false) },
	"lremovexattr": func(b *broker, c *call) answer { return b.setAttribute(c, path(c, 0, atNoFollow), false) },
	"fremovexattr": func(b *broker, c *call) answer { return b.setAttribute(c, byDescriptor(c), false) },

	"execve":   func(b *broker, c *call) answer { return b.exec(c, path(c, 0, 0), c.args[1]) },
	"execveat": func(b *broker, c *call) answer { return b.exec(c, at(c, 0, c.int(4)), c.args[2]) },
	"clone":    (*broker).fork,
	"fork":     (*broker).fork,
	"vfork":    (*broker).fork,

	"kill":              func(b *broker, c *call) answer { return b.kill(c, c.int(0), c.int(1)) },
	"tkill":             func(b *broker, c *call) answer { return b.signal(c, c.int(0), c.int(1)) },
	"tgkill":            func(b *broker, c *call) answer { return b.signal(c, c.int(0), c.int(2)) },
	"rt_sigqueueinfo":   func(b *broker, c *call) answer { return b.signal(c, c.int(0), c.int(1)) },
	"rt_tgsigqueueinfo": func(b *broker, c *call) answer { return b.signal(c, c.int(0), c.int(2)) },

	"socket":   (*broker).socket,
	"bind":     (*broker).bind,
	"listen":   (*broker).listen,
	"connect":  (*broker).connect,
	"sendto":   func(b *broker, c *call) answer { return b.noteDatagram(c, c.args[4], c.int(5)) },
	"sendmsg":  func(b *broker, c *call) answer { return b.noteMessages(c, 1) },
	"sendmmsg": func(b *broker, c *call) answer { return b.noteMessages(c, c.int(2)) },
}

// ipcCalls reach System V IPC and POSIX message queues, which the whole pod shares.
var ipcCalls = []string{
	"shmget", "shmat", "shmctl", "semget", "semop", "semtimedop", "semctl",
	"msgget", "msgsnd", "msgrcv", "msgctl", "mq_open", "mq_unlink",
}

var handlerOf = map[uint32]handler{}

func init() {
	for _, name := range ipcCalls {
		handlers[name] = func(b *broker, c *call) answer {
			if err := b.permitIPC(c, name, ""); err != nil {
				return result(err)
			}
			return proceed
		}
	}
	for _, some := range []map[string]handler{handlers, linkHandlers} {
		for name, handle := range some {
			if number, exists := native.numbers[name]; exists {
				handlerOf[number] = handle
			}
		}
	}
}
