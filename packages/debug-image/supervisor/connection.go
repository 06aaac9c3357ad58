package main

import (
	"crypto/tls"
	"errors"
	"time"
)

const (
	helloTimeout = 30 * time.Second
	// How long a dismissed connection may take to say why, on a lane that may be blocked.
	farewellTimeout = time.Second

	// One frame of output fills one TLS record.
	maxOutputChunk = 16<<10 - headerSize - offsetSize
	// Once this much has been printed with no key pressed, it is no echo, and small reads are gathered.
	echoAllowance = 1 << 10
	batchInterval = 2 * time.Millisecond

	inputAckStep = 16 << 10
)

// A connection is one backend's conversation with the session. The session's lock guards its state.
type connection struct {
	session *session
	link    *link
	tls     *tls.Conn

	sent, limit int64
	sentEvents  int64
	sentRecords int64
	acked       bool // output waits for the first ack
	askedToEnd  bool
	toldInput   inputAck
	owesPong    bool
	toldExit    bool
	dismissed   error

	sinceInput int64
	holdUntil  time.Time
}

// converse runs a link from its handshake to its end.
func (s *session) converse(link *link, config *tls.Config) {
	defer link.Close()
	c := &connection{session: s, link: link, tls: tls.Server(link, config)}
	timeout := time.AfterFunc(helloTimeout, func() { link.Close() })
	defer timeout.Stop()
	if c.tls.Handshake() != nil {
		return
	}
	link.authenticated.Store(true)

	first, err := readFrame(c.tls)
	if err == nil && first.kind == kindRun {
		timeout.Stop()
		s.serveStream(c.tls, link, first, runCommand)
		return
	} else if err == nil {
		err = c.takeHello(first)
	}
	if err == nil {
		timeout.Stop()
		go c.receive()
		err = c.send()
	}
	var why refusal
	if errors.As(err, &why) {
		c.write(messageFrame(kindRefusal, why))
	}
	s.update(func() { c.dismiss(err) })
}

func (c *connection) takeHello(first frame) (err error) {
	if first.kind != kindHello {
		return refuse("the first frame must be a hello")
	}
	var hello hello
	if err := first.message(&hello); err != nil {
		return err
	}
	c.session.update(func() { err = c.session.admit(c, hello) })
	return err
}

// dismiss ends the connection's say in the session. The lock is held.
func (c *connection) dismiss(why error) {
	if c.dismissed != nil {
		return
	}
	c.dismissed = why
	if c.session.current == c {
		c.session.current = nil
	}
	time.AfterFunc(farewellTimeout, func() { c.link.Close() })
}

func (c *connection) receive() {
	for open := true; open; {
		next, err := readFrame(c.tls)
		c.session.update(func() {
			if err == nil && c.dismissed == nil {
				c.session.lastHeard = time.Now()
				err = c.apply(next)
			}
			if err != nil {
				c.dismiss(err)
			}
			open = c.dismissed == nil
		})
	}
}

func (c *connection) apply(f frame) error {
	s := c.session
	switch f.kind {
	case kindInput:
		offset, data, err := f.numbered()
		if err != nil {
			return err
		}
		c.sinceInput = 0
		return s.takeInput(offset, data)
	case kindInterrupt:
		var key interrupt
		if err := f.message(&key); err != nil {
			return err
		}
		s.makeWayFor(key)
	case kindResize:
		var to size
		if err := f.message(&to); err != nil {
			return err
		}
		return s.resize(to)
	case kindAck:
		var ack ack
		if err := f.message(&ack); err != nil {
			return err
		}
		return c.acknowledge(ack)
	case kindDeadline:
		var to deadline
		if err := f.message(&to); err != nil {
			return err
		}
		s.moveDeadline(to)
	case kindEnd:
		c.askedToEnd = true
		s.end(reasonEnded)
	case kindPing:
		c.owesPong = true
	default:
		return refuse("frame %q is unknown", f.kind)
	}
	return nil
}

func (c *connection) acknowledge(ack ack) error {
	if ack.Durable > c.sent {
		return refuse("output up to %d cannot be durable: only %d was sent", ack.Durable, c.sent)
	}
	if ack.Events > c.sentEvents {
		return refuse("%d events cannot be durable: only %d were sent", ack.Events, c.sentEvents)
	}
	if ack.Records > c.sentRecords {
		return refuse("%d records cannot be durable: only %d were sent", ack.Records, c.sentRecords)
	}
	c.session.records.dropBefore(ack.Records)
	c.session.output.dropBefore(ack.Durable)
	c.session.activity.dropBefore(ack.Events)
	c.limit, c.acked = ack.Limit, true
	if ack.ExitSeen && c.toldExit && ack.Durable == c.sent && ack.Events == c.sentEvents && ack.Records == c.sentRecords {
		c.session.delivered = true
		nudge(c.session.attention)
	}
	return nil
}

// send is the only writer. It says what is true when the lane is free, so nothing queues up.
func (c *connection) send() error {
	s := c.session
	first := welcome{inputAck: c.toldInput, Port: s.streams.port}
	s.update(func() {
		if s.terminal != nil {
			first.Unbrokered = s.terminal.shell.Unbrokered
		}
	})
	for bytes := messageFrame(kindWelcome, first).encode(); ; {
		if _, err := c.tls.Write(bytes); err != nil {
			return err
		}
		s.mu.Lock()
		due := c.next()
		for ; due.kind == 0 && c.dismissed == nil; due = c.next() {
			s.changed.Wait()
		}
		bytes = bytes[:0]
		// A key's ack travels with its echo, which spares the cluster a message.
		if s.inputState().Offset != c.toldInput.Offset {
			bytes = c.nextInputAck().appendTo(bytes)
		}
		bytes = due.appendTo(bytes)
		dismissed := c.dismissed
		s.mu.Unlock()
		if dismissed != nil {
			return dismissed
		}
	}
}

func (c *connection) write(f frame) error {
	_, err := c.tls.Write(f.encode())
	return err
}

// next returns the frame that is due, or one of kind 0.
func (c *connection) next() frame {
	s := c.session
	if c.dismissed != nil || c.toldExit && !c.owesPong {
		return frame{}
	}
	if c.owesPong {
		c.owesPong = false
		return messageFrame(kindPong, s.nextPong())
	}
	if input := s.inputState(); input.Offset-c.toldInput.Offset >= inputAckStep || input.Limit-c.toldInput.Limit >= inputAckStep {
		return c.nextInputAck()
	}

	unsent, room := s.output.end()-c.sent, s.budget.room()
	if room > 0 {
		ready := c.readyOutput(min(unsent, room))
		if events := c.nextActivity(ready); events.kind != 0 {
			return events
		} else if c.acked && c.sentRecords < s.records.end() {
			return c.nextRecord()
		} else if ready > 0 {
			return c.nextOutput(ready)
		} else if unsent > 0 {
			return frame{}
		}
	}
	isBehind := c.sentEvents < s.activity.end() || c.sentRecords < s.records.end()
	if s.exit == nil || !c.acked && (!c.askedToEnd || isBehind) {
		return frame{}
	}
	c.toldExit = true
	if unsent > 0 || room == 0 && isBehind {
		return messageFrame(kindExit, exit{Reason: reasonOutputCap})
	}
	return messageFrame(kindExit, s.exit)
}

func (c *connection) nextInputAck() frame {
	c.toldInput = c.session.inputState()
	return messageFrame(kindInputAck, c.toldInput)
}

// readyOutput says how much of the waiting output may go now.
func (c *connection) readyOutput(waiting int64) int64 {
	if !c.session.hurry {
		waiting = min(waiting, c.limit-c.sent)
	}
	if !c.acked || c.sinceInput >= echoAllowance && waiting < maxOutputChunk && time.Now().Before(c.holdUntil) {
		return 0
	}
	return max(0, min(waiting, maxOutputChunk))
}

func (c *connection) nextOutput(ready int64) frame {
	s := c.session
	data := s.output.bytes[c.sent-s.output.start:][:ready]
	due := numberedFrame(kindOutput, c.sent, data)
	c.sent += int64(len(data))
	if c.sinceInput += int64(len(data)); c.sinceInput >= echoAllowance {
		c.holdUntil = time.Now().Add(batchInterval)
		time.AfterFunc(batchInterval, func() { s.update(func() {}) })
	}
	return due
}
