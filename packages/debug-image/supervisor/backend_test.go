package main

import (
	"bytes"
	"crypto/tls"
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"
)

// A backend plays the other end of the protocol, one frame at a time.
type backend struct {
	t    *testing.T
	link *link
	tls  *tls.Conn

	manual      bool // the test sends the acks
	typed       int64
	input       inputAck
	output      window
	events      []placed
	firstEvent  int64
	records     []record
	firstRecord int64
	port        int
	pong        pong
	unbrokered  string
	matched     int
	pongs       int
	exit        *exit
	refusal     string
}

func newHello() hello {
	return hello{
		Version:  protocolVersion,
		Epoch:    1,
		Greeting: "Recorded.\n",
		size:     size{80, 24},
		deadline: deadline{time.Now().Add(time.Hour).UnixMilli()},
	}
}

// greet says hello, and reads the answer.
func (c *container) greet(lane string, hello hello) *backend {
	c.t.Helper()
	b := c.dial(lane, c.key)
	b.output.start, b.firstEvent, b.firstRecord = hello.OutputOffset, hello.ActivityOffset, hello.RecordOffset
	b.send(messageFrame(kindHello, hello))
	b.step()
	b.typed = b.input.Offset
	return b
}

func (c *container) connect() *backend {
	c.t.Helper()
	b := c.greet("o", newHello())
	b.ack()
	return b
}

// resume takes over from another connection, on stderr.
func (c *container) resume(old *backend) *backend {
	c.t.Helper()
	hello := newHello()
	hello.OutputOffset, hello.ActivityOffset, hello.RecordOffset = old.output.end(), old.eventsEnd(), old.recordsEnd()
	b := c.greet("e", hello)
	b.ack()
	return b
}

func (b *backend) send(f frame) {
	b.t.Helper()
	if _, err := b.tls.Write(f.encode()); err != nil {
		b.t.Fatal(err)
	}
}

func (b *backend) eventsEnd() int64 { return b.firstEvent + int64(len(b.events)) }

type record struct {
	kind byte
	data []byte
}

func (b *backend) recordsEnd() int64 { return b.firstRecord + int64(len(b.records)) }

func (b *backend) ack() {
	b.send(messageFrame(kindAck, ack{b.output.end(), b.output.end() + 1<<20, b.eventsEnd(), b.exit != nil, b.recordsEnd()}))
}

func (b *backend) write(text string) {
	b.send(numberedFrame(kindInput, b.typed, []byte(text)))
	b.typed += int64(len(text))
}

func (b *backend) step() {
	b.t.Helper()
	f, err := readFrame(b.tls)
	if err != nil {
		b.t.Fatalf("%v; refusal %q; output ends %q", err, b.refusal, b.output.bytes[max(0, len(b.output.bytes)-500):])
	}
	switch f.kind {
	case kindWelcome:
		var first welcome
		f.message(&first)
		b.input, b.unbrokered, b.port = first.inputAck, first.Unbrokered, first.Port
	case kindInputAck:
		f.message(&b.input)
	case kindActivity:
		first, lines, _ := f.numbered()
		expectEqual(b.t, first, b.eventsEnd())
		for line := range bytes.Lines(lines) {
			offset, text, _ := bytes.Cut(line, []byte(" "))
			event := placed{offset: must(strconv.ParseInt(string(offset), 10, 64))}
			expectEqual(b.t, json.Unmarshal(text, &event.Event), nil)
			expectEqual(b.t, event.offset >= b.output.end() && len(text) <= 8<<10, true)
			b.events = append(b.events, event)
		}
		if !b.manual {
			b.ack()
		}
	case kindOutput:
		offset, data, _ := f.numbered()
		if offset != b.output.end() || b.exit != nil {
			b.t.Fatalf("output at %d, wanted %d; exit %v", offset, b.output.end(), b.exit)
		}
		b.output.add(data)
		if !b.manual {
			b.ack()
		}
	case kindRecord:
		number, data, _ := f.numbered()
		expectEqual(b.t, number, b.recordsEnd())
		b.records = append(b.records, record{data[0], data[5:]})
		if !b.manual {
			b.ack()
		}
	case kindPong:
		b.pong = pong{}
		f.message(&b.pong)
		b.pongs++
	case kindExit:
		f.message(&b.exit)
	case kindRefusal:
		var why refusal
		f.message(&why)
		b.refusal = why.Message
	}
}

func (b *backend) until(holds func() bool) {
	b.t.Helper()
	for !holds() {
		b.step()
	}
}

// ping returns once the supervisor has handled all that was sent before.
func (b *backend) ping() {
	b.t.Helper()
	before := b.pongs
	b.send(frame{kind: kindPing})
	b.until(func() bool { return b.pongs > before })
}

// await returns the pattern's groups from output that no earlier call matched.
func (b *backend) await(pattern string) (groups []string) {
	b.t.Helper()
	compiled := regexp.MustCompile(pattern)
	b.until(func() bool {
		groups = compiled.FindStringSubmatch(string(b.output.bytes[b.matched:]))
		return groups != nil
	})
	b.matched = len(b.output.bytes)
	return groups
}

// run returns what a command printed. The quotes keep the markers out of the echo.
func (b *backend) run(command string) string {
	b.t.Helper()
	b.write("echo BEG''IN; " + command + "; echo DO''NE\n")
	return strings.TrimSpace(b.await(`(?s)BEGIN\r\n(.*)DONE`)[1])
}

// detach starts a process that ignores hangups, in a session of its own, and returns its id.
func (b *backend) detach() int {
	b.t.Helper()
	b.write(`(setsid sh -c 'trap "" HUP TERM; echo pid=$$.; exec sleep 300' &)` + "\n")
	return must(strconv.Atoi(b.await(`pid=(\d+)\.`)[1]))
}

func (b *backend) expectExit(reason string) {
	b.t.Helper()
	b.until(func() bool { return b.exit != nil })
	if b.exit.Reason != reason {
		b.t.Fatalf("ended for %q, wanted %q", b.exit.Reason, reason)
	}
}

func (b *backend) expectRefusal(cause string) {
	b.t.Helper()
	b.until(func() bool { return b.refusal != "" })
	expectContains(b.t, b.refusal, cause)
}

func expectContains(t *testing.T, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Fatalf("%q lacks %q", text, part)
	}
}

func expectEqual[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("got %v, wanted %v", got, want)
	}
}
