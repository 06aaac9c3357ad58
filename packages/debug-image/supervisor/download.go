package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"
	"syscall"

	"breakglass-supervisor/broker"
)

const (
	// A file in /proc or /sys does not know its size, so a small one is read whole, up to the second of these.
	smallFile, mostSizeless = 64 << 10, 1 << 20
	mostAtOnce              = 4
	// Each attempt is an entry in the manifest.
	attemptsPerFile = 20
)

// downloaded is what counts against the session's limits.
type downloaded struct {
	bytes, files, attempts, running int64
	versions                        map[string]bool
	// checkpoints hold the state of a hash, so that a resumed download need not read all before it again.
	checkpoints sync.Map
}

type downloadRequest struct {
	Path   string `json:"path"`
	Offset int64  `json:"offset"`
	// If it is given and the file's is another, the file comes from its start.
	Version string `json:"version"`
}

type source struct {
	Size    int64  `json:"size"`
	Offset  int64  `json:"offset"`
	Version string `json:"version"`
	content io.ReadSeeker
}

// download sends a file as large as it was when it was opened.
func download(st *stream, first frame) error {
	s := st.session
	var request downloadRequest
	if err := first.message(&request); err != nil {
		return err
	} else if !s.terms.shell.Downloads {
		return refuseAs("not-allowed", "This session does not have the term downloads.")
	} else if request.Path == "" || request.Offset < 0 {
		return refuse("a download needs a path, and no negative offset")
	}
	defer s.update(func() { s.streams.running-- })
	var running int64
	if s.update(func() { s.streams.running++; running = s.streams.running }); running > mostAtOnce {
		return refuseAs("busy", "The session has reached its limit of %d downloads at once.", mostAtOnce)
	}

	event := broker.Event{Kind: "download", Call: "open", Path: st.shell.Expand(request.Path)}
	file, resolved, err := st.shell.Open(event.Path)
	var from source
	if err == nil {
		defer file.Close()
		from, err = sourceOf(file)
	}
	if err != nil {
		// Even a refusal tells something of the file.
		st.recordEvent(event)
		return whyUnreadable(err)
	}
	if request.Version == "" || request.Version == from.Version {
		from.Offset = request.Offset
	}
	if event.Size, event.Offset = &from.Size, from.Offset; resolved != event.Path {
		event.Resolved = resolved
	}
	if from.Offset > 0 && from.Offset >= from.Size {
		st.recordEvent(event)
		return refuseAs("bad-range", "The file has only %d bytes.", from.Size)
	}

	s.update(func() { err = s.countDownload(from) })
	if event.Allowed = err == nil; !event.Allowed {
		event.Limit = "downloads"
		st.recordEvent(event)
		return err
	}
	if err := st.recordEvent(event); err != nil {
		return err
	}
	return st.sendFile(from, event)
}

func sourceOf(file *os.File) (from source, err error) {
	var stat syscall.Stat_t
	if err := syscall.Fstat(int(file.Fd()), &stat); err != nil {
		return from, err
	} else if stat.Mode&syscall.S_IFMT != syscall.S_IFREG {
		return from, syscall.ENXIO
	}
	from.Size, from.content = stat.Size, file
	identity := fmt.Append(nil, stat.Dev, stat.Ino, stat.Size, stat.Mtim, stat.Ctim)
	if stat.Size <= smallFile {
		if identity, err = io.ReadAll(io.LimitReader(file, mostSizeless+1)); err != nil {
			return from, err
		} else if len(identity) > mostSizeless {
			return from, refuseAs("too-large", "That file does not say how large it is, and has more than %s. Copy it to $TMPDIR first.", broker.DescribeBytes(mostSizeless))
		}
		from.Size, from.content = int64(len(identity)), bytes.NewReader(identity)
	}
	sum := sha256.Sum256(identity)
	from.Version = hex.EncodeToString(sum[:8])
	return from, nil
}

func whyUnreadable(err error) error {
	switch {
	case errors.As(err, new(refusal)):
		return err
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return refuseAs("not-found", "The shell sees no such file. The app's own files are under $APP_ROOT with process access, and its volumes under /mnt/app with volume access.")
	case errors.Is(err, fs.ErrPermission):
		return refuseAs("not-allowed", "The shell may not read that file, so it cannot leave the pod.")
	case errors.Is(err, syscall.EISDIR), errors.Is(err, syscall.ENXIO):
		return refuseAs("malformed", "That is not a regular file. Pack a directory with tar into $TMPDIR, and download that.")
	}
	return refuseAs("target-unusable", "The file cannot be read: %v.", rootCause(err))
}

// countDownload is called with the lock held. The rest of a file is not another file.
func (s *session) countDownload(from source) error {
	so, terms := &s.streams.downloaded, s.terms
	isNew := from.Offset == 0 || !so.versions[from.Version]
	switch left := terms.downloadBytes - so.bytes; {
	case from.Size-from.Offset > left:
		return refuseAs("too-large", "The file has %d bytes to send, and only %d are left of the session's limit of %s of downloads.", from.Size-from.Offset, left, broker.DescribeBytes(terms.downloadBytes))
	case isNew && so.files >= terms.downloadFiles:
		return refuseAs("too-large", "The session has reached its limit of %d downloaded files.", terms.downloadFiles)
	case so.attempts >= attemptsPerFile*terms.downloadFiles:
		return refuseAs("too-large", "The session has reached its limit of %d attempts to download.", so.attempts)
	}
	if so.attempts++; isNew {
		so.files, so.versions[from.Version] = so.files+1, true
	}
	return nil
}
