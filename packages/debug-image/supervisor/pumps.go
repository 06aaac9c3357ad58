package main

// The kernel holds much less for a terminal. The bound is for a writer outside the session.
const maxLeftover = 1 << 20

// pumpOutput reads the terminal no further than the backend allows. A program that prints more
// blocks, so Ctrl-C has no backlog to wait for.
func (s *session) pumpOutput() {
	for {
		s.mu.Lock()
		for s.outputRoom() <= 0 {
			s.changed.Wait()
		}
		s.mu.Unlock()

		err := s.terminal.whenReadable(func() (done bool) {
			s.mu.Lock()
			defer s.mu.Unlock()
			return s.outputRoom() <= 0 || s.readOutput()
		})
		if err != nil {
			return
		}
	}
}

// readOutput reports whether there was any, and room for it. The lock is held.
func (s *session) readOutput() bool {
	room := min(s.outputRoom(), int64(len(s.buffer)))
	if room <= 0 {
		return false
	}
	data := s.terminal.readNow(s.buffer[:room])
	if len(data) > 0 {
		s.output.add(data)
		s.changed.Broadcast()
	}
	return len(data) > 0
}

func (s *session) outputRoom() int64 {
	if s.current == nil || s.reason != "" {
		return 0
	}
	return min(s.current.limit, s.output.start+maxUnacknowledged) - s.output.end()
}

// collectLeftover takes what dead processes left in the terminal. The lock is held.
func (s *session) collectLeftover() {
	for stop := s.output.end() + maxLeftover; s.terminal != nil && s.output.end() < stop; {
		data := s.terminal.readNow(s.buffer[:])
		if len(data) == 0 {
			return
		}
		s.output.add(data)
	}
}

// pumpInput writes under the lock, so that no write is under way when input is discarded.
func (s *session) pumpInput() {
	for {
		s.mu.Lock()
		for len(s.input.bytes) == 0 {
			s.changed.Wait()
		}
		s.mu.Unlock()

		err := s.terminal.whenWritable(func() (done bool) {
			s.update(func() {
				n := s.terminal.writeNow(s.input.bytes)
				s.input.dropBefore(s.input.start + int64(n))
				done = n > 0 || len(s.input.bytes) == 0
			})
			return done
		})
		if err != nil {
			return
		}
	}
}
