package broker

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// A Destination's host is an address, or a name in lower case.
type Destination struct {
	Host string
	Port uint16
}

func (d Destination) String() string { return net.JoinHostPort(d.Host, strconv.Itoa(int(d.Port))) }

var hostName = regexp.MustCompile(`^[a-z0-9_]([a-z0-9_.-]{0,251}[a-z0-9])?$`)

func ParseDestination(text string) (Destination, error) {
	host, portText, err := net.SplitHostPort(text)
	port, portErr := strconv.ParseUint(portText, 10, 16)
	if address, addressErr := netip.ParseAddr(host); addressErr == nil && address.Zone() == "" {
		host = address.Unmap().String()
	} else if !hostName.MatchString(host) {
		err = errors.New("no host")
	}
	if err != nil || portErr != nil || port == 0 {
		return Destination{}, fmt.Errorf("has %q, which is not host:port", text)
	}
	return Destination{host, uint16(port)}, nil
}

const (
	// An answer is reused for this long.
	answerLife = 2 * time.Second
	// An address stays approved for this long after it was in an answer. A name may rotate through many.
	addressLife = time.Minute
)

// names knows where the approved names lead. It looks up no other.
type names struct {
	destinations []Destination
	nameservers  []netip.Addr
	lookUp       func(host string) ([]netip.Addr, error)
	hosts        map[string]*host
}

type host struct {
	lookingUp sync.Mutex
	answer    []netip.Addr
	err       error
	answered  time.Time

	seen sync.Map // of an address, the time of its last answer
}

// lookUp resolves as the pod does, by its hosts file, search list and nameservers.
func lookUp(host string) ([]netip.Addr, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	return (&net.Resolver{PreferGo: true}).LookupNetIP(ctx, "ip", host)
}

func nameserversIn(resolvConf string) (servers []netip.Addr) {
	for line := range strings.Lines(resolvConf) {
		if words := strings.Fields(line); len(words) > 1 && words[0] == "nameserver" {
			if server, err := netip.ParseAddr(words[1]); err == nil {
				servers = append(servers, server.WithZone(""))
			}
		}
	}
	if servers == nil {
		return []netip.Addr{loopback}
	}
	return servers
}

func newNames(destinations []Destination, nameservers []netip.Addr, lookUp func(string) ([]netip.Addr, error)) *names {
	n := &names{destinations, nameservers, lookUp, map[string]*host{}}
	for _, d := range destinations {
		if _, err := netip.ParseAddr(d.Host); err != nil {
			n.hosts[d.Host] = &host{}
		}
	}
	// The shell finds a name of the hosts file by itself, and its refusals should still name it.
	for name := range n.hosts {
		go n.resolve(name)
	}
	return n
}

func (n *names) isNameserver(to netip.AddrPort) bool {
	return to.Port() == 53 && slices.Contains(n.nameservers, to.Addr())
}

func (n *names) isApproved(name string) bool { return n.hosts[name] != nil }

func (n *names) resolve(name string) ([]netip.Addr, error) {
	h := n.hosts[name]
	h.lookingUp.Lock()
	defer h.lookingUp.Unlock()
	if time.Since(h.answered) > answerLife {
		h.answer, h.err = n.lookUp(name)
		h.answered = time.Now()
		for i, address := range h.answer {
			h.answer[i] = address.Unmap()
			h.seen.Store(h.answer[i], h.answered)
		}
	}
	return h.answer, h.err
}

func (n *names) leadsTo(name string, address netip.Addr, within time.Duration) bool {
	h := n.hosts[name]
	if h == nil {
		return name == address.String()
	}
	at, seen := h.seen.Load(address)
	return seen && time.Since(at.(time.Time)) < within
}

// hasAnswered is true of localhost's addresses too, which the shell finds in the hosts file.
func (n *names) hasAnswered(address netip.Addr) bool {
	for name := range n.hosts {
		if n.leadsTo(name, address, addressLife) {
			return true
		}
	}
	return address == loopback || address == netip.IPv6Loopback()
}

// judge names an address as the user would ask for it, and says whether it is approved.
func (n *names) judge(to netip.AddrPort) (destination string, approved bool) {
	for _, askAgain := range []bool{false, true} {
		for _, d := range n.destinations {
			if d.Port != to.Port() {
				continue
			} else if askAgain && n.isApproved(d.Host) {
				n.resolve(d.Host)
			}
			if n.leadsTo(d.Host, to.Addr(), addressLife) {
				return d.String(), true
			}
		}
	}
	for _, d := range n.destinations {
		if d.Port != to.Port() && n.leadsTo(d.Host, to.Addr(), 24*time.Hour) {
			return Destination{d.Host, to.Port()}.String(), false
		}
	}
	return to.String(), false
}
