package broker

import (
	"encoding/binary"
	"net/netip"
	"strings"
	"syscall"
	"time"

	"breakglass-supervisor/held"
)

const (
	socketTypeMask  = 0xf // the other bits are flags
	netlinkSockDiag = 4
)

func (b *broker) socket(c *call) answer {
	made := socket{family: c.int(0), kind: c.int(1) & socketTypeMask}
	family, flags, protocol := made.family, c.int(1), c.int(2)
	var allowed bool
	switch {
	case family == syscall.AF_NETLINK:
		allowed = protocol == syscall.NETLINK_ROUTE || protocol == netlinkSockDiag
	case family == syscall.AF_UNIX:
		// A datagram socket sends to any address, without a connect.
		allowed = made.kind == syscall.SOCK_STREAM || made.kind == syscall.SOCK_SEQPACKET || b.terms.Control
	case family != syscall.AF_INET && family != syscall.AF_INET6:
	case made.kind == syscall.SOCK_STREAM:
		allowed = protocol == 0 || protocol == syscall.IPPROTO_TCP
	case made.kind == syscall.SOCK_DGRAM:
		// Refused outright, it would tell curl that there is no IPv6.
		if allowed, made.inert = true, !b.terms.openNetwork(); made.inert {
			family, flags, protocol = syscall.AF_UNIX, flags&^socketTypeMask|syscall.SOCK_STREAM, 0
		}
	}
	if !allowed {
		return result(syscall.EPERM)
	}
	var err error
	if made.fd, err = syscall.Socket(family, flags|syscall.SOCK_CLOEXEC, protocol); err == nil {
		if err = b.sockets.hold(made); err != nil {
			syscall.Close(made.fd)
		}
	}
	return descriptor(made.fd, err, flags&syscall.SOCK_CLOEXEC != 0)
}

// addressed reads the arguments of bind or connect.
func (b *broker) addressed(c *call, unknown syscall.Errno) (socket, []byte, error) {
	s, err := b.sockets.find(c, unknown)
	if err != nil {
		return s, nil, err
	}
	address, err := c.address(c.args[1], c.int(2))
	return s, address, err
}

const shortestAddress, longestAddress = 2, 128

func (c *call) address(at uint64, length int) ([]byte, error) {
	if length < shortestAddress || length > longestAddress {
		return nil, syscall.EINVAL
	}
	return c.bytes(at, length)
}

func familyOf(address []byte) int { return int(binary.LittleEndian.Uint16(address)) }

func parseInet(address []byte) (to netip.AddrPort, ok bool) {
	var ip []byte
	if familyOf(address) == syscall.AF_INET && len(address) >= 16 {
		ip = address[4:8]
	} else if familyOf(address) == syscall.AF_INET6 && len(address) >= 24 {
		ip = address[8:24]
	}
	addr, ok := netip.AddrFromSlice(ip)
	if ok {
		to = netip.AddrPortFrom(addr.Unmap(), binary.BigEndian.Uint16(address[2:]))
	}
	return to, ok
}

// inetAddress writes an IPv4 address for a socket of either family, or an IPv6 address for its own.
func inetAddress(family int, to netip.AddrPort) []byte {
	address := binary.BigEndian.AppendUint16(binary.LittleEndian.AppendUint16(nil, uint16(family)), to.Port())
	if family == syscall.AF_INET {
		return append(append(address, to.Addr().AsSlice()...), make([]byte, 8)...)
	}
	mapped := to.Addr().As16()
	return append(append(append(address, 0, 0, 0, 0), mapped[:]...), 0, 0, 0, 0)
}

// unixPath starts with @ for an abstract name, which no file stands for.
func unixPath(address []byte) (path string, isAbstract bool) {
	if name := string(address[2:]); name == "" || name[0] == 0 {
		return "@" + strings.Trim(name, "\x00"), true
	}
	path, _, _ = strings.Cut(string(address[2:]), "\x00")
	return path, false
}

func unixAddress(path string) []byte {
	return append(binary.LittleEndian.AppendUint16(nil, syscall.AF_UNIX), path...)
}

// bind lets no socket take a port, where it could get connections or datagrams that are the app's.
func (b *broker) bind(c *call) answer {
	b.binding.Lock()
	defer b.binding.Unlock()
	s, address, err := b.addressed(c, syscall.EINVAL)
	if err != nil {
		return result(err)
	} else if s.inert {
		return result(syscall.EPERM)
	}
	switch s.family {
	case syscall.AF_NETLINK:
	case syscall.AF_UNIX:
		path, isAbstract := unixPath(address)
		if !isAbstract {
			return result(b.bindPath(c, s, path))
		}
		err = b.permitIPC(c, "bind", path)
	default:
		b.sockets.note(s, func(held *socket) { held.onLoopback = false })
		if to, ok := parseInet(address); ok && c.held != nil && s.kind == syscall.SOCK_STREAM && (to.Port() != 0 || to.Addr().IsLoopback()) {
			return result(b.bindLoopback(s, to))
		} else if !ok || to.Port() != 0 {
			b.record(c, Event{Kind: "ipc", Call: "bind", Path: to.String()})
			err = syscall.EACCES
		}
	}
	if err != nil {
		return result(err)
	}
	return result(do("bind", s.fd, address, len(address)))
}

func (b *broker) bindPath(c *call, s socket, path string) error {
	p, err := c.files.walk(c, atCwd, path, false)
	if err != nil {
		return err
	} else if p.file != nil {
		return syscall.EADDRINUSE
	}
	return b.addAt(c, "bind", p, func(_ int, name string) error {
		// The file takes its mode from the socket.
		syscall.Fchmod(s.fd, uint32(c.masked(0o777)))
		address := unixAddress(p.parent.link() + "/" + name)
		return do("bind", s.fd, address, len(address))
	})
}

func (b *broker) listen(c *call) answer {
	b.binding.Lock()
	defer b.binding.Unlock()
	s, err := b.sockets.find(c, syscall.EINVAL)
	if at := loopbackOf(s); err == nil && at.Port() != 0 {
		b.record(c, Event{Kind: "ipc", Call: "listen", Path: at.String(), Allowed: true})
		b.served.Store(at.Port(), true)
	} else if err == nil && s.family != syscall.AF_UNIX {
		b.record(c, Event{Kind: "ipc", Call: "listen"})
		err = syscall.EACCES
	}
	if err == nil {
		if err = syscall.Listen(s.fd, c.int(1)); err == nil {
			b.sockets.release(s)
		}
	}
	return result(err)
}

func (b *broker) connect(c *call) answer {
	s, address, err := b.addressed(c, syscall.EISCONN)
	switch {
	case err != nil:
	case s.inert:
		err = b.refuseUDP(c, address)
	case s.family == syscall.AF_NETLINK || familyOf(address) == syscall.AF_UNSPEC:
		err = do("connect", s.fd, address, len(address))
	case s.family == syscall.AF_UNIX:
		err = b.connectUnix(c, s, address)
	case s.kind == syscall.SOCK_DGRAM:
		b.recordDatagram(c, "connect", address)
		err = do("connect", s.fd, address, len(address))
	default:
		err = b.connectTCP(c, s, address)
	}
	return result(err)
}

func (b *broker) connectUnix(c *call, s socket, address []byte) error {
	path, isAbstract := unixPath(address)
	isOwn := b.app.HeldAs != "" && isAbstract && path == "@"+held.SocketOf(b.app.HeldAs)
	if !isAbstract {
		p, err := c.files.walk(c, atCwd, path, true)
		if err != nil {
			return err
		} else if p.file == nil {
			return syscall.ENOENT
		}
		path, address, isOwn = p.file.path(), unixAddress(p.file.link()), b.scratch.holds(p.file)
	}
	if !isOwn {
		if err := b.permitIPC(c, "connect", path); err != nil {
			return err
		}
	}
	return b.dial(c, s, address)
}

func (b *broker) connectTCP(c *call, s socket, address []byte) error {
	to, ok := parseInet(address)
	if !ok {
		return syscall.EAFNOSUPPORT
	} else if s.connecting != "" && poll(s.fd, pollOut, 0)&(pollError|pollHangUp) != pollHangUp {
		// The program asks how its connection is doing, and the kernel looks at no address.
		return b.dial(c, s, []byte(s.connecting))
	}

	event := Event{Kind: "connect", Destination: to.String(), Allowed: true}
	if !b.terms.openNetwork() && !b.isServed(to) {
		event.Destination, event.Allowed = b.names.judge(to)
	}
	isLookup := !event.Allowed && b.names.isNameserver(to)
	if (event.Allowed || isLookup) && !b.sockets.admit(s, b.terms.Connections) {
		event.Allowed, event.Limit = false, "connections"
		b.record(c, event)
		b.tell(int(c.thread), "The session has reached its limit of %d open connections.", b.terms.Connections)
		return syscall.EMFILE
	} else if isLookup {
		return b.connectToResolver(c, s)
	}
	b.record(c, event)
	if !event.Allowed && b.app.Held != nil && to.Addr().IsLoopback() {
		return syscall.ECONNREFUSED // only the session can listen there, and it does not yet
	} else if !event.Allowed {
		b.tell(int(c.thread), "This session may not connect to %s. Ask for the destination %[1]s.", event.Destination)
		return syscall.EACCES
	}
	return b.dial(c, s, address)
}

// dial connects without holding a thread in the kernel, so that Ctrl-C still interrupts a caller who waits.
func (b *broker) dial(c *call, s socket, address []byte) error {
	flags, err := sys("fcntl", s.fd, syscall.F_GETFL)
	if err != nil {
		return err
	}
	try := func() {
		syscall.SetNonblock(s.fd, true)
		err = do("connect", s.fd, address, len(address))
		do("fcntl", s.fd, syscall.F_SETFL, flags)
	}
	isPending := func() bool { return err == syscall.EINPROGRESS || err == syscall.EALREADY || err == syscall.EAGAIN }
	if try(); isPending() && s.family != syscall.AF_UNIX {
		b.sockets.noteConnecting(s, string(address))
	}
	if isPending() && flags&syscall.O_NONBLOCK == 0 {
		if interrupted := c.await(func(patience time.Duration) bool {
			if err == syscall.EAGAIN {
				time.Sleep(patience) // the listener's queue is full
			} else {
				poll(s.fd, pollOut, patience)
			}
			try()
			return !isPending()
		}); interrupted != nil {
			return interrupted
		}
	}
	if err == nil && s.kind != syscall.SOCK_DGRAM {
		b.sockets.release(s)
	} else if !isPending() {
		b.sockets.noteConnecting(s, "")
	}
	return err
}
