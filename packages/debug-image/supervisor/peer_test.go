package main

import (
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"sync/atomic"
	"time"

	"breakglass-supervisor/broker"
)

// A peer is the backend's end of a stream.
type peer struct {
	*tls.Conn
	stdout, stderr, content []byte
	status                  int
	refusal                 refusal
	opened                  source
}

func (c *container) command(argv ...string) *peer {
	p := &peer{Conn: c.dial("e", c.key).tls, status: -1}
	p.send(messageFrame(kindRun, runRequest{argv}))
	p.send(messageFrame(kindAck, ack{Limit: 1 << 40}))
	return p
}

func (c *container) call(b *backend, key tls.Certificate, request frame) *peer {
	socket := must(net.Dial("tcp", fmt.Sprint("127.0.0.1:", b.port)))
	socket.SetDeadline(time.Now().Add(patience))
	c.t.Cleanup(func() { socket.Close() })
	p := &peer{Conn: tls.Client(socket, &tls.Config{InsecureSkipVerify: true, Certificates: []tls.Certificate{key}})}
	p.send(request)
	return p
}

func (c *container) fetch(b *backend, request downloadRequest) *peer {
	p := c.call(b, c.key, messageFrame(kindDownload, request))
	b.while(p.finish)
	return p
}

func (p *peer) send(f frame) { p.Write(f.encode()) }

// step reports whether more frames may come.
func (p *peer) step() bool {
	f, err := readFrame(p)
	switch f.kind {
	case kindStdout:
		p.stdout = append(p.stdout, f.payload...)
	case kindStderr:
		p.stderr = append(p.stderr, f.payload...)
	case kindExit:
		var last exit
		f.message(&last)
		p.status = *last.Code
	case kindRefusal:
		f.message(&p.refusal)
	case kindOpened:
		f.message(&p.opened)
	}
	return err == nil && f.kind != kindExit && f.kind != kindRefusal && f.kind != kindOpened
}

func (p *peer) finish() {
	for p.step() {
	}
	if p.opened.Version != "" {
		p.content, _ = io.ReadAll(p)
	}
}

// while goes on recording until the work is done.
func (b *backend) while(work func()) {
	b.t.Helper()
	var isDone atomic.Bool
	go func() {
		work()
		isDone.Store(true)
	}()
	for ; !isDone.Load(); time.Sleep(time.Millisecond) {
		b.ping()
	}
}

func (b *backend) recordedBytes(kind byte) (text string) {
	for _, each := range b.records {
		if each.kind == kind {
			text += string(each.data)
		}
	}
	return text
}

func (b *backend) streamEvents() (events []broker.Event) {
	for _, each := range b.records {
		if event := (broker.Event{}); each.kind == recordEvent && json.Unmarshal(each.data, &event) == nil {
			events = append(events, event)
		}
	}
	return events
}

// expectSilence fails if the peer gets anything within a time in which an unguarded stream would answer.
func (b *backend) expectSilence(read func()) (heard <-chan struct{}) {
	b.t.Helper()
	done := make(chan struct{})
	go func() {
		read()
		close(done)
	}()
	select {
	case <-done:
		b.t.Fatal("it came before its record was durable")
	case <-time.After(300 * time.Millisecond):
	}
	return done
}

// ackRecords calls so many durable, and no more.
func (b *backend) ackRecords(count int64) {
	b.send(messageFrame(kindAck, ack{Durable: b.output.end(), Limit: b.output.end() + 1<<20, Events: b.eventsEnd(), Records: count}))
}

// A client sets one when it says that it is done.
func (l *link) SetWriteDeadline(time.Time) error { return nil }
