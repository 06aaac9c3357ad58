package main

import (
	"fmt"
	"io"
	"net"
	"testing"
)

// counter answers, once its caller has finished, with how many bytes came.
func counter(t *testing.T) (destination string, called <-chan struct{}) {
	listener, calls := must(net.Listen("tcp", "127.0.0.1:0")), make(chan struct{}, 10)
	t.Cleanup(func() { listener.Close() })
	go func() {
		for caller, err := listener.Accept(); err == nil; caller, err = listener.Accept() {
			calls <- struct{}{}
			go func() {
				count, _ := io.Copy(io.Discard, caller)
				fmt.Fprint(caller, count)
				caller.Close()
			}()
		}
	}()
	return listener.Addr().String(), calls
}

func (c *container) forward(b *backend, destination string) *peer {
	p := c.call(b, c.key, messageFrame(kindForward, forwardRequest{destination}))
	b.while(p.finish)
	return p
}

func TestAForwardedConnectionIsOnRecordBeforeItIsMadeAndCountedAfter(t *testing.T) {
	destination, called := counter(t)
	c := start(t, "forwarding", true, "destinations", destination)
	b := c.connect()
	b.run("true")
	b.manual = true
	p := c.call(b, c.key, messageFrame(kindForward, forwardRequest{destination}))
	b.until(func() bool { return len(b.records) == 1 })
	b.expectSilence(func() { <-called })
	b.ackRecords(1)
	p.finish()
	p.Write(make([]byte, 100_000))
	p.CloseWrite()
	expectEqual(t, string(must(io.ReadAll(p))), "100000")
	b.until(func() bool { return len(b.records) == 2 })
	last := b.streamEvents()[1]
	expectEqual(t, fmt.Sprintln(last.Kind, last.Destination, *last.BytesIn, *last.BytesOut), fmt.Sprintln("forward", destination, 100_000, 6))
}

func TestOnlyADestinationIsForwardedAndOnlyWithTheTerm(t *testing.T) {
	destination, called := counter(t)
	t.Run("another port", func(t *testing.T) {
		c := start(t, "forwarding", true, "network", "allow", "destinations", "127.0.0.1:1")
		b := c.connect()
		expectContains(t, c.forward(b, destination).refusal.Message, "not one of this session's destinations")
		expectEqual(t, fmt.Sprint(b.streamEvents()[0].Allowed, len(called)), "false 0")
		expectContains(t, c.forward(b, "127.0.0.1:1").refusal.Message, "connection refused")
	})
	t.Run("no term", func(t *testing.T) {
		c := start(t, "downloads", true, "destinations", destination)
		expectContains(t, c.forward(c.connect(), destination).refusal.Message, "the term forwarding")
	})
}

func TestTheShellAndForwardingShareOneLimitOnConnections(t *testing.T) {
	destination, _ := counter(t)
	c := start(t, "forwarding", true, "destinations", destination, "connections", 1)
	b := c.connect()
	expectEqual(t, c.forward(b, destination).refusal.Message, "")
	expectContains(t, c.forward(b, destination).refusal.Message, "limit of 1 open connections")
	_, port, _ := net.SplitHostPort(destination)
	expectContains(t, b.run(": </dev/tcp/127.0.0.1/"+port), "limit of 1 open connections")
}

func TestWaitingForConnectionsIsAttendanceButNotUse(t *testing.T) {
	c := start(t, "forwarding", true)
	b := c.connect()
	c.forward(b, "")
	b.ping()
	expectEqual(t, fmt.Sprint(b.pong.Attended, b.pong.Busy, len(b.records)), "true false 0")
}

func TestAConnectionWhoseClientHasGoneIsClosedThoughItsServerHangs(t *testing.T) {
	destination := fmt.Sprint("127.0.0.1:", listen(t))
	c := start(t, "forwarding", true, "destinations", destination)
	b := c.connect()
	c.forward(b, destination).NetConn().Close()
	b.until(func() bool { return len(b.records) == 2 })
	expectEqual(t, b.streamEvents()[1].Call, "close")
}
