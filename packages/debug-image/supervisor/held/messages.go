package held

import (
	"io"
	"net"
	"os"
	"strings"
	"syscall"
)

const (
	network = "unixpacket"
	// The kernel sends no more than about this in one packet.
	longestMessage = 256 << 10
	mostFiles      = 3
)

// An abstract name is seen by every container of a pod, and needs no volume.
func address(name string) *net.UnixAddr { return &net.UnixAddr{Net: network, Name: "@" + name} }

// A peer exchanges messages of words and descriptors.
type peer struct {
	*net.UnixConn
	buffer []byte
}

func (p *peer) send(words []string, fds ...int) error {
	var rights []byte
	if len(fds) > 0 {
		rights = syscall.UnixRights(fds...)
	}
	_, _, err := p.WriteMsgUnix([]byte(strings.Join(words, "\x00")+"\x00"), rights, nil)
	return err
}

func (p *peer) receive() (words []string, fds []int, err error) {
	if p.buffer == nil {
		p.buffer = make([]byte, longestMessage)
	}
	control := make([]byte, syscall.CmsgSpace(4*mostFiles))
	n, controlSize, _, _, err := p.ReadMsgUnix(p.buffer, control)
	if err != nil {
		return nil, nil, err
	} else if n == 0 {
		return nil, nil, io.EOF
	}
	if messages, _ := syscall.ParseSocketControlMessage(control[:controlSize]); len(messages) > 0 {
		fds, _ = syscall.ParseUnixRights(&messages[0])
	}
	return strings.Split(string(p.buffer[:n-1]), "\x00"), fds, nil
}

// process returns 0 for a peer of another user, such as a container that a webhook has added.
func (p *peer) process() (pid int) {
	if raw, err := p.SyscallConn(); err == nil {
		raw.Control(func(fd uintptr) {
			if who, err := syscall.GetsockoptUcred(int(fd), syscall.SOL_SOCKET, syscall.SO_PEERCRED); err == nil && int(who.Uid) == os.Geteuid() {
				pid = int(who.Pid)
			}
		})
	}
	return pid
}

func closeAll(fds []int) {
	for _, fd := range fds {
		syscall.Close(fd)
	}
}

func asFiles(fds ...int) (files []uintptr) {
	for _, fd := range fds {
		files = append(files, uintptr(fd))
	}
	return files
}
