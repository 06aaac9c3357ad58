package main

// The kernel holds much less for a terminal. The bound is for a writer outside the session.
const maxLeftover = 1 << 20

// pumpOutput reads the terminal no further than the backend allows. A program that prints more
// blocks, so Ctrl-C has no backlog to wait for.
func (s *session) pumpOutput() {
	buffer := make([]byte, 16<<10)
	for {
		s.mu.Lock()
		for s.outputRoom() <= 0 {
			s.changed.Wait()
		}
		s.mu.Unlock()

		err := s.terminal.whenReadable(func() (done bool) {
			s.mu.Lock()
			defer s.mu.Unlock()
			room := min(s.outputRoom(), int64(len(buffer)))
			if room <= 0 {
				return true
			}
			data := s.terminal.readNow(buffer[:room])
			if len(data) == 0 {
				return false
			}
			s.output.add(data)
			s.changed.Broadcast()
			return true
		})
		if err != nil {
			return
		}
	}
}

func (s *session) outputRoom() int64 {
	if s.current == nil || s.reason != "" {
		return 0
	}
	return min(s.current.limit, s.output.start+maxUnacknowledged) - s.output.end()
}

// collectLeftover takes what dead processes left in the terminal. The lock is held.
func (s *session) collectLeftover() {
	buffer := make([]byte, 16<<10)
	for stop := s.output.end() + maxLeftover; s.terminal != nil && s.output.end() < stop; {
		data := s.terminal.readNow(buffer)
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
