package main

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"breakglass-supervisor/proc"
)

const (
	// Stdin that the command has not read yet. The backend never sends more.
	stdinWindow = 256 << 10
	// An attach that has gone closes nothing here, so a backend that is silent for this long has gone.
	commandSilence = 30 * time.Second
	// How long what a command left in the background may go on writing to its output.
	outputLinger = 2 * time.Second
)

type runRequest struct {
	Argv []string `json:"argv"`
}

// A command is a program with pipes in place of a terminal. Each byte to or from it waits for its record.
type command struct {
	*stream
	pid    int
	status *int // once it is reaped
	// isConcluded: its last record has been made.
	isConcluded atomic.Bool

	stdin      window
	stdinEnded bool
	// Of stdout and stderr together.
	sent, limit int64
}

type recorded struct {
	number int64
	frame  frame
}

func runCommand(st *stream, first frame) error {
	var request runRequest
	if err := first.message(&request); err != nil {
		return err
	}
	argv, _ := json.Marshal(request.Argv)
	if len(request.Argv) == 0 || slices.ContainsFunc(request.Argv, func(word string) bool { return strings.Contains(word, "\x00") }) {
		return refuse("a command needs a program, and no NUL")
	} else if len(argv) > maxRecordData {
		return refuseAs("too-large", "A command line has at most %d bytes, as JSON. Give a longer script to sh on its stdin.", maxRecordData)
	}
	c := &command{stream: st}
	go c.receive()
	defer st.session.update(func() { c.stop(io.EOF) })
	err := st.awaitDurable(st.record(recordArgv, argv))
	if err == nil {
		err = c.run(request.Argv)
	}
	if err != nil && !c.isConcluded.Swap(true) {
		st.record(recordStatus, nil)
	}
	return err
}

func (c *command) run(argv []string) error {
	s := c.session
	var reading, writing [3]*os.File
	for i := range reading {
		var err error
		if reading[i], writing[i], err = os.Pipe(); err != nil {
			return err
		}
		defer reading[i].Close()
		defer writing[i].Close()
	}
	forget, err := c.shell.Run(argv, reading[0], writing[1], writing[2], func(pid int) {
		s.update(func() { c.pid, s.streams.commands[pid] = pid, c })
	})
	defer forget()
	if err != nil {
		s.update(func() { delete(s.streams.commands, c.pid) })
		return refuseAs("target-unusable", "The command cannot start: %v.", err)
	}
	reading[0].Close()
	writing[1].Close()
	if err := c.send(messageFrame(kindInputAck, inputAck{Limit: stdinWindow})); err != nil {
		return err
	}
	go c.feed(writing[0])

	output := make(chan recorded, 32)
	var pumps sync.WaitGroup
	pumps.Add(2)
	pump := func(pipe *os.File, record, kind byte) {
		defer pumps.Done()
		c.pump(pipe, record, kind, output)
	}
	go pump(reading[1], recordStdout, kindStdout)
	go pump(reading[2], recordStderr, kindStderr)
	go func() {
		defer close(output)
		err := c.await(func() bool { return c.status != nil })
		forget()
		writing[2].Close()
		for _, pipe := range reading[1:] {
			pipe.SetReadDeadline(time.Now().Add(outputLinger))
		}
		if pumps.Wait(); err == nil && !c.isConcluded.Swap(true) {
			status := c.record(recordStatus, []byte(strconv.Itoa(*c.status)))
			output <- recorded{status, messageFrame(kindExit, exit{Reason: reasonExited, Code: c.status})}
		}
	}()
	return c.deliver(output)
}

// pump records what the command prints, at most a queue's length ahead of the requester.
func (c *command) pump(pipe *os.File, record, kind byte, output chan<- recorded) {
	for buffer := make([]byte, maxRecordData); ; {
		n, err := pipe.Read(buffer)
		if errors.Is(err, os.ErrDeadlineExceeded) {
			// A slow requester may have kept the command's own last output waiting.
			for rest := drain(pipe); len(rest) > 0; rest = rest[n:] {
				n = min(len(rest), maxRecordData)
				output <- recorded{c.record(record, rest[:n]), frame{kind, rest[:n]}}
			}
		}
		if err != nil {
			return
		}
		output <- recorded{c.record(record, buffer[:n]), frame{kind, slices.Clone(buffer[:n])}}
	}
}

// drain returns what is in a pipe now. The shell cannot make one larger than this.
func drain(pipe *os.File) []byte {
	rest, n := make([]byte, max(64<<10, 16*os.Getpagesize())), 0
	if raw, err := pipe.SyscallConn(); err == nil {
		raw.Control(func(fd uintptr) { n, _ = syscall.Read(int(fd), rest) })
	}
	return rest[:max(n, 0)]
}

// deliver sends no more than the backend has room for: an attach that is not read would block its lane for all.
func (c *command) deliver(output <-chan recorded) error {
	s := c.session
	defer func() {
		go func() {
			for range output {
			}
		}()
	}()
	for {
		var next recorded
		select {
		case next = <-output:
		case <-c.gone:
		}
		if err := c.await(func() bool { return next.number < s.records.start && (c.sent < c.limit || next.frame.kind == kindExit) }); err != nil {
			return err
		} else if s.budget.room() == 0 {
			return errSessionOver
		} else if err := c.send(next.frame); err != nil || next.frame.kind == kindExit {
			return err
		}
		c.sent += int64(len(next.frame.payload))
	}
}

// feed passes stdin on once it is durable. It records all that has come, so a round trip is not spent on each piece.
func (c *command) feed(pipe *os.File) {
	defer pipe.Close()
	s := c.session
	for {
		var data []byte
		if c.await(func() bool { data = slices.Clone(c.stdin.bytes); return len(data) > 0 || c.stdinEnded }) != nil || len(data) == 0 {
			return
		}
		var last int64
		for piece := range slices.Chunk(data, maxRecordData) {
			last = c.record(recordStdin, piece)
		}
		if c.awaitDurable(last) != nil {
			return
		} else if _, err := pipe.Write(data); err != nil {
			return
		}
		var room inputAck
		s.update(func() {
			c.stdin.dropBefore(c.stdin.start + int64(len(data)))
			room = inputAck{Offset: c.stdin.start, Limit: c.stdin.start + stdinWindow}
		})
		c.send(messageFrame(kindInputAck, room))
	}
}

func (c *command) receive() {
	s := c.session
	silence := time.AfterFunc(commandSilence, func() { c.transport.Close() })
	defer silence.Stop()
	for err := error(nil); err == nil; silence.Reset(commandSilence) {
		var next frame
		next, err = readFrame(c.tls)
		s.update(func() {
			if err == nil {
				err = c.apply(next)
			}
			if err != nil {
				c.stop(err)
			}
		})
		if next.kind == kindPing {
			// Not from here: a lane that is blocked must not keep the end from being heard.
			go c.send(messageFrame(kindPong, pong{}))
		}
	}
}

// The methods below are called with the lock held.

func (c *command) apply(f frame) error {
	switch f.kind {
	case kindInput:
		offset, data, err := f.numbered()
		if err != nil {
			return err
		} else if offset != c.stdin.end() || len(c.stdin.bytes)+len(data) > stdinWindow || c.stdinEnded {
			return refuse("stdin came out of turn, or past its limit")
		}
		c.stdin.add(data)
		c.stdinEnded = len(data) == 0
	case kindAck:
		var room ack
		err := f.message(&room)
		c.limit = room.Limit
		return err
	case kindPing:
	default:
		return refuse("frame %q is unknown", f.kind)
	}
	return nil
}

func (c *command) reaped(status int) {
	c.status = &status
	delete(c.session.streams.commands, c.pid)
}

// stop kills a command that nobody waits for any more.
func (c *command) stop(why error) {
	if c.session.streams.commands[c.pid] == c && c.session.reason == "" {
		go proc.KillSession(c.pid)
	}
	c.close(why)
}
