package main

import (
	"bytes"
	"crypto/tls"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"

	"breakglass-supervisor/proc"
)

func (c *container) children() (pids []int) {
	proc.EachChild(c.process.Pid, func(pid int) { pids = append(pids, pid) })
	return pids
}

func TestOnlyTheFirstHelloGreetsAndStartsAShell(t *testing.T) {
	c := start(t)
	if err := c.dial("o", c.key).tls.Handshake(); err != nil {
		t.Fatal(err)
	}
	expectEqual(t, len(c.children()), 0)

	first := c.connect()
	expectEqual(t, first.run("kept=yes; stty size"), "24 80")
	expectEqual(t, bytes.HasPrefix(first.output.bytes, []byte("Recorded.\r\n")), true)

	second := c.resume(first)
	expectEqual(t, second.typed, first.typed)
	expectEqual(t, second.run("echo $kept $TERM"), "yes xterm-256color")
	expectEqual(t, bytes.Contains(second.output.bytes, []byte("Recorded")), false)
	first.manual = true
	first.expectRefusal("took the session over")
}

func TestOutputThatIsNotDurableIsSentAgain(t *testing.T) {
	c := start(t)
	first := c.greet("o", newHello())
	first.manual = true
	first.send(messageFrame(kindAck, ack{Durable: 0, Limit: 1 << 20}))
	first.run("seq 5000")

	hello := newHello()
	hello.OutputOffset = 100
	hello.ActivityOffset = int64(len(slices.DeleteFunc(first.events, func(e placed) bool { return e.offset >= 100 })))
	second := c.greet("e", hello)
	second.ack()
	second.await("DONE")
	expectEqual(t, string(second.output.bytes[:20000]), string(first.output.bytes[100:20100]))

	hello.OutputOffset = 99
	c.greet("o", hello).expectRefusal("cannot resume at 99")
}

func TestABadHelloIsRefusedAndDisplacesNobody(t *testing.T) {
	c := start(t)
	current := c.connect()
	for cause, spoil := range map[string]func(*hello){
		"speaks protocol version 2, not 1": func(h *hello) { h.Version = 1 },
		"epoch 0 is stale":                 func(h *hello) { h.Epoch = 0 },
		"cannot resume at 1000000":         func(h *hello) { h.OutputOffset = 1000000 },
		"cannot be 0 by 24":                func(h *hello) { h.Cols = 0 },
	} {
		hello := newHello()
		spoil(&hello)
		c.greet("e", hello).expectRefusal(cause)
	}
	expectEqual(t, current.run("echo still"), "still")
}

func TestABadFrameEndsTheConnectionAndNotTheSession(t *testing.T) {
	c := start(t)
	for cause, bad := range map[string]frame{
		"input came at offset 5, not 0": numberedFrame(kindInput, 5, []byte("exit\n")),
		"has no offset":                 {kind: kindInput},
		"is malformed":                  {kindResize, []byte(`{"cols":-1}`)},
		"cannot be durable":             messageFrame(kindAck, ack{Durable: 1}),
		"is unknown":                    {kind: '?'},
		"over the limit":                {kindInput, make([]byte, maxPayload+1)},
	} {
		b := c.greet("o", newHello())
		b.send(bad)
		b.expectRefusal(cause)
	}
	expectEqual(t, c.connect().run("echo still"), "still")
}

func TestAnotherKeyOrAnOlderTLSGetsNoAnswer(t *testing.T) {
	c := start(t)
	current := c.connect()

	stranger := c.dial("o", must(newIdentity()))
	stranger.send(messageFrame(kindHello, newHello()))
	stranger.write("exit\n")
	_, err := readFrame(stranger.tls)
	expectContains(t, fmt.Sprint(err), "bad certificate")

	_, err = readFrame(c.dial("o", tls.Certificate{}).tls)
	expectContains(t, fmt.Sprint(err), "certificate required")

	older := &tls.Config{ServerName: "s", InsecureSkipVerify: true, MaxVersion: tls.VersionTLS12, Certificates: []tls.Certificate{c.key}}
	expectContains(t, fmt.Sprint(tls.Client(c.dial("o", c.key).link, older).Handshake()), "protocol version")

	expectEqual(t, current.run("echo still"), "still")
}

func TestWhatAnotherAttachTypesDisturbsNothing(t *testing.T) {
	c := start(t)
	b := c.connect()
	seenInLog := string(c.logged()[1:17])
	for _, noise := range []string{
		"exit\n",
		"~" + newAddress("o") + " half",
		strings.Repeat("A", 1<<20),
		string(encodeLines(seenInLog, []byte("exit\n"))),
		string(encodeLines("o"+seenInLog, []byte("exit\n"))),
	} {
		c.stdin.Write([]byte(noise))
		expectEqual(t, b.run("echo still"), "still")
		b.ping()
	}
	for range 10 * maxHandshakes {
		c.stdin.Write(encodeLines(newAddress("e"), []byte{tlsHandshakeRecord}))
	}
	expectEqual(t, b.run("echo still"), "still")
	expectEqual(t, c.resume(b).run("echo again"), "again")
}

func TestStrangersHoldABoundedNumberOfLinksAndBytes(t *testing.T) {
	var opened []*link
	board := switchboard{links: map[string]*link{}, answer: func(l *link) { opened = append(opened, l) }}
	for range 100 {
		board.route(line{newAddress("o"), []byte{tlsHandshakeRecord}})
	}
	expectEqual(t, len(board.links), maxHandshakes)
	expectEqual(t, opened[0].isClosed(), true)

	newest := opened[99]
	expectEqual(t, newest.isClosed(), false)
	newest.deliver(make([]byte, strangerBacklog))
	expectEqual(t, newest.isClosed(), true)
}

// stall fills the frozen stdout, and returns once the supervisor is stuck writing to it.
func (c *container) stall(b *backend) {
	c.frozen.Lock()
	c.t.Cleanup(c.frozen.Unlock)
	b.write("yes\n")
	eventually(c.t, "stdout is full", func() bool {
		var writable syscall.FdSet
		fd := int(c.stdout.Fd())
		writable.Bits[fd/64] = 1 << (fd % 64)
		ready, err := syscall.Select(fd+1, nil, &writable, nil, &syscall.Timeval{})
		return ready == 0 && err == nil
	})
}

func TestAFrozenLaneBlocksNeitherInputNorTheOtherLane(t *testing.T) {
	c := start(t)
	first := c.connect()
	pid := first.detach()
	c.stall(first)
	first.write("\x03")
	eventually(t, "Ctrl-C stops yes", func() bool { return !hasGrandchild(c, "yes") })

	second := c.resume(first)
	second.send(frame{kind: kindEnd})
	second.expectExit(reasonEnded)
	expectDead(t, pid)
}

func TestAShellThatReadsNothingBlocksNoControlFrame(t *testing.T) {
	b := start(t).connect()
	b.write("stty raw -echo; echo de''af; sleep 300\n")
	b.await("deaf")
	for b.ping(); b.typed < b.input.Limit; b.ping() {
		b.write(strings.Repeat("x", int(min(b.input.Limit-b.typed, 16000))))
	}
	b.send(frame{kind: kindEnd})
	b.expectExit(reasonEnded)
}

func TestInputPastTheWindowIsRefused(t *testing.T) {
	s := newSession(terms{}, findings{}, nil)
	expectEqual(t, s.takeInput(0, make([]byte, inputWindow)), nil)
	expectContains(t, fmt.Sprint(s.takeInput(inputWindow, []byte{0})), "past its limit")
}

func TestTheTerminalIsReadNoFurtherThanTheLimit(t *testing.T) {
	c := start(t)
	b := c.greet("o", newHello())
	b.manual = true
	b.send(messageFrame(kindAck, ack{Limit: 50000}))
	b.write("yes\n")
	b.until(func() bool { return b.output.end() >= 50000 })
	b.ping()
	expectEqual(t, b.output.end(), 50000)

	hello := newHello()
	hello.OutputOffset = 50001
	c.greet("e", hello).expectRefusal("bytes 0 to 50000 are held")
}

func (c *container) logSize() int {
	log := c.logged()
	return len(log) + bytes.Count(log, []byte("\n"))*len("2026-01-01T00:00:00.123456789+01:00 stdout F ")
}

func TestTheLogCapEndsTheSessionAndIsNeverPassed(t *testing.T) {
	const logCap = 300_000
	for name, fill := range map[string]func(*container, *backend){
		"by output": func(_ *container, b *backend) { b.write("yes\n") },
		"by pongs": func(_ *container, b *backend) {
			for b.exit == nil {
				b.ping()
			}
		},
		"by strangers": func(c *container, _ *backend) {
			for c.logSize() < logCap-outputReserve {
				before := c.logSize()
				c.stdin.Write(encodeLines(newAddress("e"), clientHello()))
				eventually(c.t, "the handshake is answered", func() bool { return c.logSize() > before })
			}
			for range 100 {
				c.stdin.Write(encodeLines(newAddress("e"), clientHello()))
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := start(t, "log-cap", logCap)
			b := c.connect()
			pid := b.detach()
			fill(c, b)
			b.expectExit(reasonOutputCap)
			expectDead(t, pid)
			b.ack()
			c.awaitGone()
			if size := c.logSize(); size > logCap || size < logCap*3/4 {
				t.Fatalf("the log holds %d bytes, with a cap of %d", size, logCap)
			}
		})
	}
}

func TestABackendThatReconnectsAfterTheLogCapIsToldOfIt(t *testing.T) {
	c := start(t, "log-cap", smallestLogCap)
	first := c.connect()
	first.write("yes\n")
	first.expectExit(reasonOutputCap)
	c.resume(first).expectExit(reasonOutputCap)
}

// clientHello is the first flight of a handshake that goes no further.
func clientHello() []byte {
	lane := make(chan []byte)
	peer := &link{lane: lane, budget: newLogBudget(0), closed: make(chan struct{})}
	defer peer.Close()
	go tls.Client(peer, &tls.Config{ServerName: "supervisor"}).Handshake()
	return new(lineParser).feed(<-lane)[0].data
}

func TestStrangersCannotSpendWhatTheLastOutputAndTheExitNeed(t *testing.T) {
	budget := newLogBudget(smallestLogCap)
	for budget.charge(encodeLines("stranger", []byte{0}), false) {
	}
	const tlsOverhead = 22
	last := encodeLines(replyAddress(""), make([]byte, 16<<10+tlsOverhead))
	expectEqual(t, budget.charge(last, true), true)
	expectEqual(t, budget.charge(encodeLines(replyAddress(""), make([]byte, 100)), true), true)
	expectEqual(t, budget.charge(last, true), false)
}
