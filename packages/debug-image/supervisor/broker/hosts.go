package broker

import (
	"fmt"
	"io"
	"os"
	"syscall"
)

const hostsFile = "/etc/hosts"

// openHosts gives a held app's program a hosts file that also has the destinations. Its resolver may
// be musl's or Go's, which ask only over UDP.
func (n *names) openHosts(file *node) (int, error) {
	const memfdCloseOnExec, largest = 1, 1 << 20
	own, err := os.Open(file.link())
	if err != nil {
		return -1, err
	}
	defer own.Close()
	text, _ := io.ReadAll(io.LimitReader(own, largest))
	for name := range n.hosts {
		addresses, _ := n.resolve(name)
		for _, address := range addresses {
			text = fmt.Appendf(text, "\n%s %s", address, name)
		}
	}
	fd, err := sys("memfd_create", "hosts", memfdCloseOnExec)
	if err != nil {
		return -1, err
	}
	defer syscall.Close(fd)
	if _, err := syscall.Write(fd, append(text, '\n')); err != nil {
		return -1, err
	}
	return reopen(&node{fd: fd}, syscall.O_RDONLY)
}
