package broker

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// See RFC 1035, 4.1.
const (
	dnsHeaderSize = 12

	typeA    = 1
	typePTR  = 12
	typeAAAA = 28

	serverFailure = 2
	noSuchName    = 3
)

// connectToResolver connects the caller to the broker in place of the pod's nameserver. A query
// is a message to whoever serves that name, so none of the shell's ever leaves the pod.
func (b *broker) connectToResolver(c *call, s socket) error {
	// It listens only for this one connection, since the app shares the loopback.
	server, err := net.ListenTCP("tcp4", net.TCPAddrFromAddrPort(netip.AddrPortFrom(loopback, 0)))
	if err != nil {
		return err
	}
	thread := c.thread
	go func() {
		server.SetDeadline(time.Now().Add(5 * time.Second))
		client, err := server.Accept()
		if server.Close(); err == nil {
			defer client.Close()
			b.answerQueries(&call{notification: notification{thread: thread}}, client)
		}
	}()
	syscall.SetsockoptInt(s.fd, syscall.IPPROTO_IPV6, syscall.IPV6_V6ONLY, 0)
	return b.dial(c, s, inetAddress(s.family, server.Addr().(*net.TCPAddr).AddrPort()))
}

func (b *broker) answerQueries(c *call, client net.Conn) {
	for {
		client.SetDeadline(time.Now().Add(time.Minute))
		var length uint16
		if binary.Read(client, binary.BigEndian, &length) != nil {
			return
		}
		message := make([]byte, length)
		if _, err := io.ReadFull(client, message); err != nil {
			return
		}
		q, ok := parseQuery(message)
		if !ok {
			return
		}

		var addresses []netip.Addr
		code := noSuchName
		if b.names.isApproved(q.name) {
			addresses, code = b.names.answer(q.name)
		} else if q.kind != typePTR && b.isNews(fmt.Sprint(c.thread, q.name)) {
			// One lookup is several queries: for IPv4 and IPv6, and again for the search list.
			b.record(c, Event{Kind: "lookup", Name: q.name})
			b.tell(int(c.thread), "This session may not look up %s. Ask for the destination %[1]s:PORT.", q.name)
		}
		reply := q.reply(code, addresses)
		if _, err := client.Write(append(binary.BigEndian.AppendUint16(nil, uint16(len(reply))), reply...)); err != nil {
			return
		}
	}
}

func (n *names) answer(name string) (addresses []netip.Addr, code int) {
	addresses, err := n.resolve(name)
	var failure *net.DNSError
	if errors.As(err, &failure) && failure.IsNotFound {
		return nil, noSuchName
	} else if err != nil {
		return nil, serverFailure
	}
	return addresses, 0
}

type query struct {
	name string // in lower case, and safe to print
	kind uint16
	raw  []byte // the header and the question
}

func parseQuery(message []byte) (q query, ok bool) {
	const longestLabel, longestName = 63, 255
	var labels []string
	at := dnsHeaderSize
	for ; at < len(message) && message[at] != 0; at += 1 + int(message[at]) {
		end := at + 1 + int(message[at])
		if message[at] > longestLabel || end > min(len(message), dnsHeaderSize+longestName) {
			return q, false
		}
		labels = append(labels, strings.Trim(strconv.QuoteToASCII(string(message[at+1:end])), `"`))
	}
	if at+5 > len(message) {
		return q, false
	}
	return query{strings.ToLower(strings.Join(labels, ".")), binary.BigEndian.Uint16(message[at+1:]), message[:at+5]}, true
}

func (q query) reply(code int, addresses []netip.Addr) []byte {
	const isResponse, recursionDesired, recursionAvailable, mostRecords = 0x80, 0x01, 0x80, 256
	const questionName, classInternet = 0xc000 | dnsHeaderSize, 1
	reply := append([]byte{q.raw[0], q.raw[1], isResponse | q.raw[2]&recursionDesired, recursionAvailable | byte(code), 0, 1, 0, 0, 0, 0, 0, 0}, q.raw[dnsHeaderSize:]...)
	var count uint16
	for _, address := range addresses {
		if count < mostRecords && (q.kind == typeA && address.Is4() || q.kind == typeAAAA && address.Is6()) {
			// The two words in the middle are the time to live.
			for _, word := range []uint16{questionName, q.kind, classInternet, 0, uint16(answerLife.Seconds()), uint16(address.BitLen() / 8)} {
				reply = binary.BigEndian.AppendUint16(reply, word)
			}
			reply, count = append(reply, address.AsSlice()...), count+1
		}
	}
	binary.BigEndian.PutUint16(reply[6:], count)
	return reply
}
