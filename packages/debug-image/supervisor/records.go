package main

import (
	"encoding/binary"

	"breakglass-supervisor/broker"
)

// What a record holds.
const (
	recordEvent  = 'a'
	recordArgv   = 'c'
	recordStdin  = '0'
	recordStdout = '1'
	recordStderr = '2'
	recordStatus = 'x'
)

const (
	// Records that are not durable yet. Past this, commands wait.
	maxUnacknowledgedRecords = 512 << 10
	// With its kind and its stream's number, a record fills a frame of output.
	maxRecordData = maxOutputChunk - 5
)

// records are what the streams are about to do, numbered from start on. A stream may go through any backend, and only
// the session's own can write the journal. So each stream waits here until that one has called its record durable.
type records struct {
	start  int64
	held   [][]byte
	size   int
	events int64
}

func (r *records) end() int64 { return r.start + int64(len(r.held)) }

func (r *records) dropBefore(number int64) {
	for ; r.start < number; r.start, r.held = r.start+1, r.held[1:] {
		r.size -= len(r.held[0])
		r.held[0] = nil
	}
}

func (c *connection) nextRecord() frame {
	r := &c.session.records
	c.sentRecords++
	return numberedFrame(kindRecord, c.sentRecords-1, r.held[c.sentRecords-1-r.start])
}

// record returns the record's number. It waits for room, unless the stream is closed.
func (st *stream) record(kind byte, data []byte) int64 {
	s := st.session
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.records.size >= maxUnacknowledgedRecords && st.closed == nil {
		s.changed.Wait()
	}
	if s.exit == nil {
		record := append(binary.BigEndian.AppendUint32([]byte{kind}, st.number), data...)
		s.records.held, s.records.size = append(s.records.held, record), s.records.size+len(record)
	}
	// A program's start then goes ahead of its output.
	s.activity.due = s.activity.end()
	s.changed.Broadcast()
	return s.records.end() - 1
}

// recordEvent returns once the event is durable. Its record is made even for a stream that is closed.
func (st *stream) recordEvent(event broker.Event) error {
	s := st.session
	event.Stream = st.number
	s.update(func() { s.records.events++ })
	line := event.Encode(int(s.terms.shell.EventSize))
	return st.awaitDurable(st.record(recordEvent, line[:len(line)-1]))
}

func (st *stream) awaitDurable(record int64) error {
	return st.await(func() bool { return record < st.session.records.start })
}
