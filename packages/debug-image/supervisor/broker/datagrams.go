package broker

import (
	"encoding/binary"
	"syscall"
)

func (b *broker) refuseUDP(c *call, address []byte) error {
	// To sort a name's addresses, a resolver connects to each and sends nothing. That is no attempt to reach it.
	if to, ok := parseInet(address); ok && !b.names.hasAnswered(to.Addr()) {
		b.record(c, Event{Kind: "connect", Call: "connect", Protocol: "udp", Destination: to.String()})
		b.tell(int(c.thread), "This session may not send to %s over UDP. That needs a network, and no destinations.", to)
	}
	return syscall.EPERM
}

// noteDatagram only records. The filter brings these calls here only where any address is allowed.
func (b *broker) noteDatagram(c *call, at uint64, length int) answer {
	// As the kernel does, it cuts an address that is too long, and takes one of no family for IPv4.
	if address, err := c.address(at, min(length, longestAddress)); err == nil {
		if familyOf(address) == syscall.AF_UNSPEC {
			binary.LittleEndian.PutUint16(address, syscall.AF_INET)
		}
		b.recordDatagram(c, "send", address)
	}
	return proceed
}

func (b *broker) noteMessages(c *call, count int) answer {
	const most, stride, lengthAt = 1024, 64, 8
	for i := range min(count, most) {
		if header, err := c.bytes(c.args[1]+uint64(i*stride), lengthAt+4); err == nil {
			b.noteDatagram(c, binary.LittleEndian.Uint64(header), int(binary.LittleEndian.Uint32(header[lengthAt:])))
		}
	}
	return proceed
}

func (b *broker) recordDatagram(c *call, name string, address []byte) {
	if to, ok := parseInet(address); ok && b.terms.openNetwork() {
		b.record(c, Event{Kind: "connect", Call: name, Protocol: "udp", Destination: to.String(), Allowed: true})
	} else if path, _ := unixPath(address); familyOf(address) == syscall.AF_UNIX && b.terms.Control {
		b.record(c, Event{Kind: "ipc", Call: name, Path: path, Allowed: true})
	}
}
