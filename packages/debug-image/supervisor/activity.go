package main

import (
	"strconv"
	"time"

	"breakglass-supervisor/broker"
)

const (
	// Activity that is not durable yet. Past this, the shell's calls wait.
	maxUnacknowledgedActivity = 256 << 10
	// An event waits this long for others, unless output follows it.
	activityInterval = 25 * time.Millisecond
	// The kernel holds less than this of a terminal's output.
	mostBuffered = 128 << 10
)

// activity holds the numbered events from start on, each with its place in the output.
type activity struct {
	start  int64
	events []placedEvent
	size   int
	// Events before this one have waited long enough.
	due     int64
	waiting bool
}

type placedEvent struct {
	offset int64
	line   []byte
}

func (a *activity) end() int64 { return a.start + int64(len(a.events)) }

func (a *activity) dropBefore(number int64) {
	for ; a.start < number; a.start, a.events = a.start+1, a.events[1:] {
		a.size -= len(a.events[0].line)
	}
}

// record is the broker's Recorder. Once the session is ending it never returns, so nothing runs unrecorded.
func (s *session) record(event broker.Event, happen func() bool) {
	line := event.Encode(int(s.terms.shell.EventSize))
	s.mu.Lock()
	defer s.mu.Unlock()
	// The broker must not wait when it is about to kill for a limit.
	for event.Kind != "limit" && !s.hasRoomForActivity() {
		s.changed.Wait()
	}
	if s.reason != "" || s.events() >= s.terms.activityCap {
		return
	}
	// What was printed before the call comes before it in the record. The kernel hands it over in pieces.
	for stop := s.output.end() + mostBuffered; s.output.end() < stop && s.readOutput(); {
	}
	if !happen() {
		return
	}
	a := &s.activity
	a.events, a.size = append(a.events, placedEvent{s.output.end(), line}), a.size+len(line)
	if !a.waiting {
		a.waiting = true
		time.AfterFunc(activityInterval, func() { s.update(func() { a.due, a.waiting = a.end(), false }) })
	}
}

func (s *session) events() int64 { return s.activity.end() + s.records.events }

func (s *session) hasRoomForActivity() bool {
	if s.events() >= s.terms.activityCap {
		s.end(reasonActivityCap)
	}
	return s.reason == "" && s.activity.size < maxUnacknowledgedActivity
}

// nextActivity returns the events that must go before so much more output, or that are due by themselves.
func (c *connection) nextActivity(output int64) frame {
	s := c.session
	first := c.sentEvents
	if !c.acked || output == 0 && first >= s.activity.due && s.exit == nil {
		return frame{}
	}
	var lines []byte
	for _, event := range s.activity.events[first-s.activity.start:] {
		if event.offset > c.sent+output || len(lines)+len(event.line) > maxOutputChunk-len("9223372036854775807 ") {
			break
		}
		lines = append(append(strconv.AppendInt(lines, event.offset, 10), ' '), event.line...)
		c.sentEvents++
	}
	if lines == nil {
		return frame{}
	}
	return numberedFrame(kindActivity, first, lines)
}
