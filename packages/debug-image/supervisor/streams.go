package main

import (
	"crypto/tls"
	"errors"
	"io"
	"net"
	"time"

	"breakglass-supervisor/broker"
)

// streams are the session's commands, downloads and forwarded connections. Each has a TLS connection of its own.
type streams struct {
	port     int
	count    uint32
	open     map[*stream]bool
	commands map[int]*command // by process, until that is reaped
	downloaded

	// Since the last pong.
	wasAttended, wasBusy bool
}

// The session's lock guards a stream's state.
type stream struct {
	session   *session
	shell     *broker.Shell
	tls       *tls.Conn
	transport io.Closer
	number    uint32
	// closed is why it must stop.
	closed error
	gone   chan struct{} // closed then
	// isRaw: it has left frames behind, so it can no longer say why it stops.
	isRaw bool
}

var errSessionOver = refuseAs("wrong-state", "The session has ended.")

// listen serves downloads and forwarded connections, which the backend reaches by pods/portforward. Nothing that
// passes here is in the container's log.
func (s *session) listen(config *tls.Config) error {
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		return err
	}
	s.streams.port = listener.Addr().(*net.TCPAddr).Port
	// Anyone in the pod can call. Whoever else does so only makes the backend wait.
	handshakes := make(chan struct{}, maxHandshakes)
	go func() {
		for {
			handshakes <- struct{}{}
			if peer, err := listener.Accept(); err == nil {
				go s.answer(peer, config, handshakes)
			} else {
				<-handshakes
				time.Sleep(100 * time.Millisecond)
			}
		}
	}()
	return nil
}

func (s *session) answer(peer net.Conn, config *tls.Config, handshakes <-chan struct{}) {
	const patience = 10 * time.Second
	defer peer.Close()
	secure := tls.Server(peer, config)
	peer.SetDeadline(time.Now().Add(patience))
	first, err := readFrame(secure)
	<-handshakes
	peer.SetDeadline(time.Time{})
	if err == nil && first.kind == kindDownload {
		s.serveStream(secure, peer, first, download)
	} else if err == nil && first.kind == kindForward {
		s.serveStream(secure, peer, first, forward)
	}
}

func (s *session) serveStream(secure *tls.Conn, transport io.Closer, request frame, serve func(*stream, frame) error) {
	st := &stream{session: s, tls: secure, transport: transport, gone: make(chan struct{})}
	var err error
	s.update(func() { err = s.admitStream(st) })
	if err == nil {
		err = serve(st, request)
		s.update(func() {
			delete(s.streams.open, st)
			st.close(io.EOF)
			s.streams.wasAttended = true
		})
	}
	var why refusal
	if errors.As(err, &why) && !st.isRaw {
		time.AfterFunc(farewellTimeout, func() { transport.Close() })
		st.send(messageFrame(kindRefusal, why))
	}
}

func (s *session) admitStream(st *stream) error {
	if s.events() >= s.terms.activityCap {
		s.end(reasonActivityCap)
	}
	if s.reason != "" {
		return errSessionOver
	} else if s.terminal == nil {
		return refuseAs("wrong-state", "The shell has not started.")
	} else if s.terminal.shell.Unbrokered != "" {
		return refuseAs("target-unusable", "This node cannot confine a second program, so the session has only its terminal.")
	} else if most := s.terms.shell.Connections + maxHandshakes; int64(len(s.streams.open)) >= most {
		return refuseAs("busy", "The session has reached its limit of %d commands, downloads and connections at once.", most)
	}
	s.streams.count++
	st.number, st.shell = s.streams.count, s.terminal.shell
	s.streams.open[st] = true
	return nil
}

// closeStreams tells when they have all made their last record, or have had time enough.
func (s *session) closeStreams() <-chan struct{} {
	done, isLate := make(chan struct{}), false
	time.AfterFunc(2*farewellTimeout, func() { s.update(func() { isLate = true }) })
	go func() {
		defer close(done)
		s.mu.Lock()
		defer s.mu.Unlock()
		for st := range s.streams.open {
			st.close(errSessionOver)
		}
		s.changed.Broadcast()
		for len(s.streams.open) > 0 && !isLate {
			s.changed.Wait()
		}
	}()
	return done
}

func (s *session) nextPong() pong {
	all := &s.streams
	next := pong{Attended: all.wasAttended || len(all.open) > 0, Busy: all.wasBusy || len(all.commands) > 0, Events: s.events()}
	all.wasAttended, all.wasBusy = false, false
	return next
}

// close is called with the lock held.
func (st *stream) close(why error) {
	if st.closed != nil {
		return
	}
	st.closed = why
	close(st.gone)
	if st.isRaw {
		go st.transport.Close()
	} else {
		time.AfterFunc(farewellTimeout, func() { st.transport.Close() })
	}
}

// await returns why the stream is closed, if that comes first. It calls holds with the lock held.
func (st *stream) await(holds func() bool) error {
	s := st.session
	s.mu.Lock()
	defer s.mu.Unlock()
	for st.closed == nil && !holds() {
		s.changed.Wait()
	}
	return st.closed
}

func (st *stream) send(f frame) error {
	_, err := st.tls.Write(f.encode())
	return err
}

// goRaw sends the last frame. Plain bytes follow it.
func (st *stream) goRaw(opened any) error {
	st.session.update(func() { st.isRaw = true })
	return st.send(messageFrame(kindOpened, opened))
}

// closeWithPeer returns when the backend has gone. A port-forward cannot be half closed, so its end means that.
func (st *stream) closeWithPeer() {
	io.Copy(io.Discard, st.tls.NetConn())
	st.session.update(func() { st.close(io.EOF) })
}

// noteTraffic keeps the session from counting as idle.
func (st *stream) noteTraffic() {
	st.session.mu.Lock()
	defer st.session.mu.Unlock()
	st.session.streams.wasBusy = true
}
