package broker

import (
	"errors"
	"net"
	"os"
	"strings"
	"syscall"
	"time"

	"breakglass-supervisor/proc"
)

// Expand knows the two variables with which a path may begin. The rest of it is only text.
func (shell *Shell) Expand(path string) string {
	if rest, is := strings.CutPrefix(path, "$TMPDIR/"); is {
		return shell.broker.scratch.path + "/" + rest
	} else if rest, is := strings.CutPrefix(path, "$APP_ROOT/"); is && shell.broker.app.PID != 0 {
		return shell.broker.app.root() + "/" + rest
	}
	return path
}

// Open has a process under the shell's filter open the file. This process could open more, such as its own memory.
// resolved is where the file really is, unless that is the scratch space.
func (shell *Shell) Open(path string) (file *os.File, resolved string, err error) {
	const patience = 20 * time.Second
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_SEQPACKET|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, "", err
	}
	ours := os.NewFile(uintptr(pair[0]), "opener")
	defer ours.Close()
	s, opener := shell.stage, proc.Pinned(-1)
	s.Opens = path
	err = shell.broker.launch(s, shell.environment, [3]int{pair[1], pair[1], pair[1]}, func(pid int) { opener, _ = proc.Pin(pid) })
	syscall.Close(pair[1])
	defer opener.Close()
	defer opener.Signal(syscall.SIGKILL)
	if err != nil {
		return nil, "", err
	}

	connection, err := net.FileConn(ours)
	if err != nil {
		return nil, "", err
	}
	defer connection.Close()
	connection.SetDeadline(time.Now().Add(patience))
	errno, control := make([]byte, 1), make([]byte, syscall.CmsgSpace(4))
	n, controlSize, _, _, _ := connection.(*net.UnixConn).ReadMsgUnix(errno, control)
	if messages, _ := syscall.ParseSocketControlMessage(control[:controlSize]); len(messages) == 1 {
		fds, _ := syscall.ParseUnixRights(&messages[0])
		if resolved = (&node{fd: fds[0]}).path(); strings.HasPrefix(resolved, "/memfd:"+contentName) {
			resolved = ""
		}
		return os.NewFile(uintptr(fds[0]), path), resolved, nil
	} else if n == 1 {
		return nil, "", syscall.Errno(errno[0])
	}
	return nil, "", errors.New("it did not open in time")
}

// handOver is the stage's side. Even to open a pipe or a device can be felt by the app, so it looks first.
func handOver(path string) {
	var stat syscall.Stat_t
	var rights []byte
	err := syscall.Stat(path, &stat)
	if kind := stat.Mode & syscall.S_IFMT; err == nil && kind == syscall.S_IFDIR {
		err = syscall.EISDIR
	} else if err == nil && kind != syscall.S_IFREG {
		err = syscall.ENXIO
	} else if err == nil {
		var fd int
		if fd, err = syscall.Open(path, syscall.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0); err == nil {
			rights = syscall.UnixRights(fd)
		}
	}
	syscall.Sendmsg(syscall.Stdout, []byte{byte(result(err).errno)}, rights, nil, 0)
	os.Exit(0)
}
