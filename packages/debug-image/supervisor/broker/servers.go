package broker

import (
	"net/netip"
	"syscall"
)

// A held app's program is often a server, which stops if it cannot listen. A held copy has no app
// whose port it could take, so it may, but only on the loopback, where nobody outside the pod can call.

func (b *broker) bindLoopback(s socket, to netip.AddrPort) error {
	if !to.Addr().IsLoopback() {
		host := loopback
		if only, _ := syscall.GetsockoptInt(s.fd, syscall.IPPROTO_IPV6, syscall.IPV6_V6ONLY); only == 1 {
			host = netip.IPv6Loopback()
		}
		to = netip.AddrPortFrom(host, to.Port())
	}
	if s.family == syscall.AF_INET && !to.Addr().Is4() {
		return syscall.EAFNOSUPPORT
	}
	address := inetAddress(s.family, to)
	if err := do("bind", s.fd, address, len(address)); err != nil {
		return err
	}
	b.sockets.note(s, func(held *socket) { held.onLoopback = true })
	return nil
}

// loopbackOf is zero unless the socket's last bind was bindLoopback's.
func loopbackOf(s socket) (at netip.AddrPort) {
	address, size := make([]byte, longestAddress), uint32(longestAddress)
	if s.onLoopback && do("getsockname", s.fd, address, bytesOf(&size)) == nil {
		at, _ = parseInet(address)
	}
	return at
}

// isServed is true of an address at which the session itself listens.
func (b *broker) isServed(to netip.AddrPort) bool {
	_, served := b.served.Load(to.Port())
	return served && to.Addr().IsLoopback()
}
