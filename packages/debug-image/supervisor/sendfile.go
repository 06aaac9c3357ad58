package main

import (
	"crypto/sha256"
	"encoding"
	"encoding/hex"
	"errors"
	"hash"
	"io"
	"sync"
	"time"

	"breakglass-supervisor/broker"
)

const (
	fileChunk      = 64 << 10
	checkpointStep = 64 << 20
	// A reader who takes nothing for this long has gone, and can resume.
	stallTimeout = 60 * time.Second
)

// sendFile puts the hash of the whole file on record, even if it sends only the rest. Nobody has the last byte
// before that is durable.
func (st *stream) sendFile(from source, event broker.Event) error {
	var sent int64
	event.Call, event.BytesOut = "close", &sent
	file := &hashingReader{source: from, checkpoints: &st.session.streams.checkpoints, hash: sha256.New()}
	err := st.goRaw(from)
	if err == nil {
		go st.closeWithPeer()
		err = file.catchUp(st.gone)
	}
	if err != nil {
		return errors.Join(err, st.recordEvent(event))
	}

	next := func() (chunk []byte, err error) {
		if err = st.spend(file.nextLength(from.Size)); err == nil {
			chunk, err = file.next(from.Size)
			sent += int64(len(chunk))
		}
		return chunk, err
	}
	write := func(chunk []byte) error {
		st.tls.SetWriteDeadline(time.Now().Add(stallTimeout))
		_, err := st.tls.Write(chunk)
		return err
	}
	chunk, err := next()
	for err == nil && file.at < from.Size {
		if err = write(chunk); err == nil {
			chunk, err = next()
		}
	}
	event.SHA256 = hex.EncodeToString(file.hash.Sum(nil))
	if err = errors.Join(err, st.recordEvent(event)); err != nil {
		return err
	}
	return errors.Join(write(chunk), st.tls.CloseWrite())
}

// spend fails only if downloads that run at once have used up what each was told there was.
func (st *stream) spend(count int64) error {
	s := st.session
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.streams.bytes+count > s.terms.downloadBytes {
		return errors.New("the limit on downloads is reached")
	}
	s.streams.bytes, s.streams.wasBusy = s.streams.bytes+count, true
	return nil
}

// A hashingReader's hash is always that of the file up to where it is.
type hashingReader struct {
	source
	checkpoints *sync.Map
	hash        hash.Hash
	at          int64
	buffer      [fileChunk]byte
}

type checkpoint struct {
	version string
	at      int64
}

// catchUp goes to the source's offset, from the nearest checkpoint.
func (r *hashingReader) catchUp(gone <-chan struct{}) error {
	for at := r.Offset / checkpointStep * checkpointStep; at > 0 && r.at == 0; at -= checkpointStep {
		if state, found := r.checkpoints.Load(checkpoint{r.Version, at}); found {
			r.at = at
			_, err := r.content.Seek(at, io.SeekStart)
			if err = errors.Join(err, r.hash.(encoding.BinaryUnmarshaler).UnmarshalBinary(state.([]byte))); err != nil {
				return err
			}
		}
	}
	for r.at < r.Offset {
		select {
		case <-gone:
			return io.EOF
		default:
		}
		if _, err := r.next(r.Offset); err != nil {
			return err
		}
	}
	return nil
}

// nextLength ends each chunk at a multiple of its size, and so at each checkpoint.
func (r *hashingReader) nextLength(end int64) int64 { return min(end-r.at, fileChunk-r.at%fileChunk) }

func (r *hashingReader) next(end int64) ([]byte, error) {
	chunk := r.buffer[:r.nextLength(end)]
	if _, err := io.ReadFull(r.content, chunk); err != nil {
		return nil, err
	}
	r.hash.Write(chunk)
	if r.at += int64(len(chunk)); r.at%checkpointStep == 0 {
		state, _ := r.hash.(encoding.BinaryMarshaler).MarshalBinary()
		r.checkpoints.Store(checkpoint{r.Version, r.at}, state)
	}
	return chunk, nil
}
