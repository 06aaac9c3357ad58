package main

import (
	"sync"
	"time"
)

const (
	// Input that the shell has not read yet. The backend never sends more, so the frames behind
	// it are always read.
	inputWindow = 64 << 10
	// Less input than this cannot fill the terminal, and so cannot hold up a key.
	smallestBacklog = 1 << 10
	// Output that is not durable yet, whatever limit the backend grants.
	maxUnacknowledged = 8 << 20
)

const (
	reasonExited      = "exited"
	reasonEnded       = "ended"
	reasonDeadline    = "deadline"
	reasonAbandoned   = "abandoned"
	reasonOutputCap   = "output-cap"
	reasonActivityCap = "activity-cap"
	reasonTerminated  = "terminated"
)

// A window holds the bytes of a numbered stream from start on. Adding to it may move them.
type window struct {
	start int64
	bytes []byte
	// store is where bytes lie. It is used again, since collecting a flood's garbage takes the shell's processor.
	store []byte
}

func (w *window) end() int64 { return w.start + int64(len(w.bytes)) }

func (w *window) add(data []byte) {
	if need := len(w.bytes) + len(data); need > cap(w.bytes) {
		if len(w.store) < need+need/2 {
			w.store = make([]byte, 2*need)
		}
		w.bytes = append(w.store[:0], w.bytes...)
	}
	w.bytes = append(w.bytes, data...)
}

func (w *window) dropBefore(offset int64) {
	if offset > w.start {
		w.start, w.bytes = offset, w.bytes[offset-w.start:]
	}
}

// A session is the state that outlasts connections. Nothing that can block is done under its lock.
type session struct {
	terms    terms
	findings findings
	budget   *logBudget
	// attention wakes the loop in serve.go, which owns the clocks and the processes.
	attention chan struct{}

	mu      sync.Mutex
	changed *sync.Cond

	terminal      *terminal // nil until the first hello
	input, output window
	activity      activity
	streams       streams
	records       records
	buffer        [16 << 10]byte // for reading the terminal
	discardBefore int64          // input before this offset was cancelled by a signal key
	current       *connection
	epoch         int64
	endsAt        time.Time
	lastHeard     time.Time

	reason    string // the first reason to end
	hurry     bool   // what output is left no longer waits for the backend's limit
	exit      *exit  // set once the processes are dead and the output is complete
	delivered bool   // the backend has the exit and all that came before it
}

func newSession(terms terms, findings findings, budget *logBudget) *session {
	s := &session{
		terms:     terms,
		findings:  findings,
		budget:    budget,
		attention: make(chan struct{}, 1),
		endsAt:    terms.endsAt,
		lastHeard: time.Now(),
		streams:   streams{open: map[*stream]bool{}, commands: map[int]*command{}, downloaded: downloaded{versions: map[string]bool{}}},
	}
	s.changed = sync.NewCond(&s.mu)
	return s
}

// update makes a change under the lock, and wakes all who wait for one.
func (s *session) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	s.changed.Broadcast()
}

// The methods below are called with the lock held.

func (s *session) end(reason string) {
	s.hurry = s.hurry || reason != reasonExited
	if s.reason == "" {
		s.reason = reason
		nudge(s.attention)
	}
}

func (s *session) moveDeadline(to deadline) {
	s.endsAt = time.UnixMilli(min(to.EndsAt, s.terms.limit.UnixMilli()))
	nudge(s.attention)
}

// admit makes a connection the current one. The first also starts the shell.
func (s *session) admit(c *connection, hello hello) error {
	switch {
	case hello.Version != protocolVersion:
		return refuse("the debug image speaks protocol version %d, not %d", protocolVersion, hello.Version)
	case hello.Epoch < s.epoch:
		return refuse("epoch %d is stale: the session is at epoch %d", hello.Epoch, s.epoch)
	case hello.OutputOffset < s.output.start || hello.OutputOffset > s.output.end():
		return refuse("output cannot resume at %d: bytes %d to %d are held", hello.OutputOffset, s.output.start, s.output.end())
	case hello.ActivityOffset < s.activity.start || hello.ActivityOffset > s.activity.end():
		return refuse("activity cannot resume at %d: events %d to %d are held", hello.ActivityOffset, s.activity.start, s.activity.end())
	case hello.RecordOffset < s.records.start || hello.RecordOffset > s.records.end():
		return refuse("records cannot resume at %d: %d to %d are held", hello.RecordOffset, s.records.start, s.records.end())
	}
	if err := s.resize(hello.size); err != nil {
		return err
	}
	s.moveDeadline(hello.deadline)
	if !time.Now().Before(s.endsAt) {
		s.end(reasonDeadline)
	}
	if s.terminal == nil && s.reason == "" {
		if err := s.startShell(hello); err != nil {
			s.end(reasonEnded)
			return refusal{Message: "The shell cannot start: " + err.Error() + ".", Final: true}
		}
	}

	if s.current != nil {
		s.current.dismiss(refuse("a newer connection took the session over"))
	}
	s.current, s.epoch, s.lastHeard = c, hello.Epoch, time.Now()
	s.output.dropBefore(hello.OutputOffset)
	s.activity.dropBefore(hello.ActivityOffset)
	s.records.dropBefore(hello.RecordOffset)
	c.sentEvents, c.sentRecords = hello.ActivityOffset, hello.RecordOffset
	c.sent, c.limit, c.toldInput = hello.OutputOffset, hello.OutputOffset, s.inputState()
	return nil
}

func (s *session) startShell(hello hello) (err error) {
	if s.terminal, err = openTerminal(hello.size, s.terms.shell, s.findings.app, s.record); err != nil {
		return err
	}
	s.output.add([]byte(greet(hello, s.findings, s.terminal.shell.Unbrokered != "")))
	go s.pumpOutput()
	go s.pumpInput()
	return nil
}

func (s *session) resize(to size) error {
	if to.Cols == 0 || to.Rows == 0 {
		return refuse("a terminal cannot be %d by %d", to.Cols, to.Rows)
	}
	if s.terminal == nil {
		return nil
	}
	return s.terminal.resize(to)
}

func (s *session) inputState() inputAck {
	return inputAck{Offset: s.input.end(), Limit: s.input.start + inputWindow}
}

func (s *session) takeInput(offset int64, data []byte) error {
	state := s.inputState()
	if offset != state.Offset {
		return refuse("input came at offset %d, not %d", offset, state.Offset)
	}
	if offset+int64(len(data)) > state.Limit {
		return refuse("input went past its limit of %d", state.Limit)
	}
	s.input.add(data)
	s.input.dropBefore(min(s.discardBefore, s.input.end()))
	return nil
}

// makeWayFor discards the unread input before a signal key. The terminal would do that itself on
// reaching the key, which it never does while it is full of a paste that nothing reads.
func (s *session) makeWayFor(key interrupt) {
	tooLate := key.Offset < s.input.end()
	if tooLate || key.Offset-s.discardBefore < smallestBacklog || s.terminal == nil || !s.terminal.flushesOn(key.Key) {
		return
	}
	s.discardBefore = key.Offset
	s.input.dropBefore(s.input.end())
	s.terminal.flushInput()
}
