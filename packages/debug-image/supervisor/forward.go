package main

import (
	"errors"
	"io"
	"net"
	"slices"
	"sync"
	"time"

	"breakglass-supervisor/broker"
)

type forwardRequest struct {
	// With none, the stream only says that the requester is waiting for connections.
	Destination string `json:"destination"`
}

// forward joins the stream to one of the destinations.
func forward(st *stream, first frame) error {
	const dialTimeout = 10 * time.Second
	terms := st.session.terms
	var request forwardRequest
	if err := first.message(&request); err != nil {
		return err
	} else if !terms.shell.Forwarding {
		return refuseAs("not-allowed", "This session does not have the term forwarding.")
	} else if request.Destination == "" {
		if err := st.goRaw(struct{}{}); err != nil {
			return err
		}
		_, err := io.Copy(io.Discard, st.tls)
		return err
	}
	to, err := broker.ParseDestination(request.Destination)
	if err != nil {
		return refuseAs("malformed", "The request %v.", err)
	}

	event := broker.Event{Kind: "forward", Call: "open", Destination: to.String()}
	if !slices.Contains(terms.shell.Destinations, to) {
		st.recordEvent(event)
		return refuseAs("not-allowed", "%s is not one of this session's destinations. Ask for it.", to)
	}
	release := st.shell.AdmitForward()
	if release == nil {
		event.Limit = "connections"
		st.recordEvent(event)
		return refuseAs("busy", "The session has reached its limit of %d open connections.", terms.shell.Connections)
	}
	defer release()

	var in, out int64
	event.Allowed = true
	defer func() {
		event.Call, event.BytesIn, event.BytesOut = "close", &in, &out
		st.recordEvent(event)
	}()
	if err := st.recordEvent(event); err != nil {
		return err
	}
	server, err := (&net.Dialer{Timeout: dialTimeout, Resolver: &net.Resolver{PreferGo: true}}).Dial("tcp", to.String())
	if err != nil {
		return refuseAs("target-unusable", "The pod cannot connect to %s: %v.", to, rootCause(err))
	}
	defer server.Close()
	if err := st.goRaw(struct{}{}); err != nil {
		return err
	}
	in, out = st.join(server.(*net.TCPConn))
	return nil
}

type halfCloser interface {
	io.Writer
	CloseWrite() error
}

// join passes each side's end on to the other, and returns when both have ended or either has failed.
func (st *stream) join(server *net.TCPConn) (in, out int64) {
	s := st.session
	go func() {
		<-st.gone
		server.Close()
	}()
	var directions sync.WaitGroup
	directions.Add(2)
	pass := func(count *int64, from io.Reader, to halfCloser) {
		defer directions.Done()
		for buffer := make([]byte, 16<<10); ; {
			n, err := from.Read(buffer)
			if n > 0 {
				*count += int64(n)
				st.noteTraffic()
				if _, failure := to.Write(buffer[:n]); failure != nil {
					err = failure
				}
			}
			if err == io.EOF {
				to.CloseWrite()
				return
			} else if err != nil {
				s.update(func() { st.close(err) })
				return
			}
		}
	}
	go func() {
		pass(&in, st.tls, server)
		st.closeWithPeer()
	}()
	go pass(&out, server, st.tls)
	directions.Wait()
	return in, out
}

func rootCause(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}
