package main

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
)

// The inner framing, inside TLS: a kind, a 32-bit length and a payload. See docs/contributing/supervisor.md.
const (
	protocolVersion = 2
	maxPayload      = 64 << 10
	headerSize      = 5
	offsetSize      = 8
)

// From the backend.
const (
	kindHello     = 'H'
	kindInput     = 'I'
	kindInterrupt = 'K'
	kindResize    = 'R'
	kindAck       = 'A'
	kindDeadline  = 'D'
	kindEnd       = 'E'
	kindPing      = 'P'

	// Each of these opens a stream, in place of a hello.
	kindRun      = 'X'
	kindDownload = 'G'
	kindForward  = 'F'
)

// To the backend.
const (
	kindWelcome  = 'w'
	kindOutput   = 'o'
	kindActivity = 'v'
	kindInputAck = 'a'
	kindPong     = 'p'
	kindExit     = 'x'
	kindRefusal  = 'r'
	kindRecord   = 's'
	kindOpened   = 'h'
	kindStdout   = '1'
	kindStderr   = '2'
)

type frame struct {
	kind    byte
	payload []byte
}

type size struct {
	Cols uint16 `json:"cols"`
	Rows uint16 `json:"rows"`
}

type deadline struct {
	EndsAt int64 `json:"endsAt"` // Unix milliseconds
}

type hello struct {
	Version        int    `json:"version"`
	Epoch          int64  `json:"epoch"`
	OutputOffset   int64  `json:"outputOffset"`
	ActivityOffset int64  `json:"activityOffset"`
	RecordOffset   int64  `json:"recordOffset"`
	Greeting       string `json:"greeting"`
	// GreetingIfClosed takes its place where the shell turns out not to read the app.
	GreetingIfClosed string `json:"greetingIfClosed"`
	size
	deadline
}

type ack struct {
	Durable  int64 `json:"durable"`
	Limit    int64 `json:"limit"`
	Events   int64 `json:"events"` // how many are durable
	ExitSeen bool  `json:"exitSeen"`
	Records  int64 `json:"records"` // likewise
}

// An interrupt announces a key that may be a signal, ahead of the input that waits before it.
type interrupt struct {
	Offset int64 `json:"offset"`
	Key    byte  `json:"key"`
}

type inputAck struct {
	Offset int64 `json:"offset"`
	Limit  int64 `json:"limit"`
}

type welcome struct {
	inputAck
	// Why this node records no activity, if it does not.
	Unbrokered string `json:"unbrokered,omitempty"`
	// Where downloads and forwarded connections are served, on the pod's loopback.
	Port int `json:"port,omitempty"`
}

// A pong tells what the streams have done since the last one, since they may go through other backends.
type pong struct {
	Attended bool  `json:"attended,omitempty"`
	Busy     bool  `json:"busy,omitempty"`
	Events   int64 `json:"events"`
}

type exit struct {
	Reason string `json:"reason"`
	Code   *int   `json:"code,omitempty"`
}

// A refusal tells an authenticated peer why its connection is closed.
type refusal struct {
	Message string `json:"message"`
	// To connect again would not help, and the message is for the user.
	Final bool `json:"final,omitempty"`
	// Code is the API's own, where a stream is refused. The message is then for the user.
	Code string `json:"code,omitempty"`
}

func (r refusal) Error() string { return r.Message }

func refuse(format string, args ...any) error { return refusal{Message: fmt.Sprintf(format, args...)} }

func refuseAs(code, format string, args ...any) error {
	return refusal{Message: fmt.Sprintf(format, args...), Code: code}
}

func readFrame(from io.Reader) (frame, error) {
	var header [headerSize]byte
	if _, err := io.ReadFull(from, header[:]); err != nil {
		return frame{}, err
	}
	length := binary.BigEndian.Uint32(header[1:])
	if length > maxPayload {
		return frame{}, refuse("a frame of %d bytes is over the limit of %d", length, maxPayload)
	}
	payload := make([]byte, length)
	_, err := io.ReadFull(from, payload)
	return frame{header[0], payload}, err
}

func (f frame) encode() []byte { return f.appendTo(nil) }

func (f frame) appendTo(bytes []byte) []byte {
	return append(binary.BigEndian.AppendUint32(append(bytes, f.kind), uint32(len(f.payload))), f.payload...)
}

func messageFrame(kind byte, message any) frame {
	payload, err := json.Marshal(message)
	if err != nil {
		panic(err) // every message is a struct of numbers and strings
	}
	return frame{kind, payload}
}

func (f frame) message(into any) error {
	if err := json.Unmarshal(f.payload, into); err != nil {
		return refuse("frame %q is malformed: %v", f.kind, err)
	}
	return nil
}

func numberedFrame(kind byte, offset int64, data []byte) frame {
	return frame{kind, append(binary.BigEndian.AppendUint64(nil, uint64(offset)), data...)}
}

func (f frame) numbered() (offset int64, data []byte, err error) {
	if len(f.payload) < offsetSize {
		return 0, nil, refuse("frame %q has no offset", f.kind)
	}
	return int64(binary.BigEndian.Uint64(f.payload)), f.payload[offsetSize:], nil
}
