package main

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"
)

func newFile(t *testing.T, size int) (path string, content []byte) {
	directory := must(os.MkdirTemp(programs, "files"))
	os.Chmod(directory, 0o755)
	path, content = filepath.Join(directory, "heap \"$HOME\".bin"), make([]byte, size)
	rand.Read(content)
	expectEqual(t, os.WriteFile(path, content, 0o644), nil)
	return path, content
}

func hashOf(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

func TestAFileLeavesWithItsHashOnRecordAndNotThroughTheLog(t *testing.T) {
	c := start(t, "downloads", true)
	b := c.connect()
	for _, size := range []int{0, 1, 64 << 10, 128 << 10, 3<<20 + 1} {
		path, content := newFile(t, size)
		expectEqual(t, hashOf(c.fetch(b, downloadRequest{Path: path}).content), hashOf(content))
		events := b.streamEvents()
		last := events[len(events)-1]
		expectEqual(t, fmt.Sprint(last.Call, last.Path, *last.Size, *last.BytesOut, last.SHA256), fmt.Sprint("close", path, size, size, hashOf(content)))
	}
	expectEqual(t, len(c.logged()) < 1<<20, true)
}

func TestTheFirstByteWaitsForTheRequestsRecordAndTheLastForTheHashs(t *testing.T) {
	c := start(t, "downloads", true)
	b := c.connect()
	b.run("true")
	b.manual = true
	path, content := newFile(t, 100<<10)
	p := c.call(b, c.key, messageFrame(kindDownload, downloadRequest{Path: path}))
	b.until(func() bool { return len(b.records) == 1 })
	opened := b.expectSilence(func() { p.step() })
	b.ackRecords(1)
	<-opened
	b.until(func() bool { return len(b.records) == 2 })
	got := make([]byte, len(content))
	whole := b.expectSilence(func() { io.ReadFull(p, got) })
	b.ackRecords(2)
	<-whole
	expectEqual(t, hashOf(got), hashOf(content))
}

func TestADownloadResumesOnlyInTheSameFile(t *testing.T) {
	c := start(t, "downloads", true, "download-files", 2)
	b := c.connect()
	path, content := newFile(t, 200<<10)
	version := c.fetch(b, downloadRequest{Path: path}).opened.Version
	rest := downloadRequest{Path: path, Offset: 1000, Version: version}
	expectEqual(t, hashOf(c.fetch(b, rest).content), hashOf(content[1000:]))
	expectEqual(t, b.streamEvents()[3].SHA256, hashOf(content))

	os.WriteFile(path, content[1:], 0o644)
	expectEqual(t, hashOf(c.fetch(b, rest).content), hashOf(content[1:]))
	expectEqual(t, c.fetch(b, downloadRequest{Path: path, Offset: 1 << 20}).refusal.Code, "bad-range")
	expectEqual(t, b.streamEvents()[6].Allowed, false)
	os.WriteFile(path, content[2:], 0o644)
	expectContains(t, c.fetch(b, downloadRequest{Path: path, Offset: 1}).refusal.Message, "limit of 2 downloaded files")
}

func TestAResumedDownloadHasTheSameHashFromACheckpoint(t *testing.T) {
	c := start(t, "downloads", true)
	b := c.connect()
	path, content := newFile(t, 1000)
	os.Truncate(path, checkpointStep+2*fileChunk)
	want := hashOf(append(content, make([]byte, checkpointStep+2*fileChunk-1000)...))
	for i, offset := range []int64{checkpointStep - 5, checkpointStep + 7} {
		expectEqual(t, int64(len(c.fetch(b, downloadRequest{Path: path, Offset: offset}).content)), checkpointStep+2*fileChunk-offset)
		expectEqual(t, b.streamEvents()[2*i+1].SHA256, want)
	}
}

func TestCatchingUpStopsWhenItsReaderHasGone(t *testing.T) {
	c := start(t, "downloads", true)
	b := c.connect()
	path, _ := newFile(t, 0)
	os.Truncate(path, 1<<40)
	p := c.call(b, c.key, messageFrame(kindDownload, downloadRequest{Path: path, Offset: 1<<40 - 1}))
	b.while(func() { p.step() })
	p.NetConn().Close()
	b.until(func() bool { return len(b.records) == 2 })
	expectEqual(t, *b.streamEvents()[1].BytesOut, 0)
}

func TestOnlyWhatTheShellCanReadLeaves(t *testing.T) {
	c := start(t, "downloads", true)
	b := c.connect()
	shared := must(os.CreateTemp("/dev/shm", "app"))
	t.Cleanup(func() { os.Remove(shared.Name()) })
	shared.Chmod(0o644)
	b.run("echo mine >$TMPDIR/note; mkfifo $TMPDIR/pipe; ln -s /etc/passwd $TMPDIR/innocent")
	expectEqual(t, string(c.fetch(b, downloadRequest{Path: "$TMPDIR/note"}).content), "mine\n")
	expectContains(t, string(c.fetch(b, downloadRequest{Path: "/proc/" + b.run("echo $$") + "/environ"}).content), "HOME=/nonexistent")
	c.fetch(b, downloadRequest{Path: "$TMPDIR/innocent"})
	expectEqual(t, b.streamEvents()[4].Resolved, "/etc/passwd")

	for path, code := range map[string]string{
		shared.Name(): "not-allowed",
		fmt.Sprintf("/proc/%d/mem", c.process.Pid):     "not-allowed",
		fmt.Sprintf("/proc/%d/environ", c.process.Pid): "not-allowed",
		"/nonesuch": "not-found", "/etc": "malformed", "/dev/zero": "malformed", "$TMPDIR/pipe": "malformed",
	} {
		expectEqual(t, path+" "+c.fetch(b, downloadRequest{Path: path}).refusal.Code, path+" "+code)
	}
}

func TestADownloadNeedsItsTermTheKeyAndRoomUnderTheLimit(t *testing.T) {
	path, _ := newFile(t, 600<<10)
	request := downloadRequest{Path: path}
	t.Run("no term", func(t *testing.T) { expectEqual(t, start(t).connect().port, 0) })
	t.Run("the other term", func(t *testing.T) {
		c := start(t, "forwarding", true)
		expectContains(t, c.fetch(c.connect(), request).refusal.Message, "the term downloads")
	})
	t.Run("another key", func(t *testing.T) {
		c := start(t, "downloads", true)
		b := c.connect()
		p := c.call(b, must(newIdentity()), messageFrame(kindDownload, request))
		b.while(p.finish)
		expectEqual(t, len(p.content)+len(b.records), 0)
	})
	t.Run("the limit", func(t *testing.T) {
		c := start(t, "downloads", true, "download-bytes", 1<<20)
		b := c.connect()
		expectEqual(t, len(c.fetch(b, request).content), 600<<10)
		expectContains(t, c.fetch(b, request).refusal.Message, "limit of 1 MiB of downloads")
		expectEqual(t, fmt.Sprint(b.streamEvents()[2].Allowed, b.streamEvents()[2].Limit), "falsedownloads")
	})
}

func TestADownloadThatTheEndCutsShortSaysHowFarItCame(t *testing.T) {
	c := start(t, "downloads", true)
	b := c.connect()
	path, _ := newFile(t, 0)
	os.Truncate(path, 1<<30)
	p := c.call(b, c.key, messageFrame(kindDownload, downloadRequest{Path: path}))
	b.while(func() { p.step(); p.Read(make([]byte, 1)) })
	b.send(frame{kind: kindEnd})
	b.expectExit(reasonEnded)
	last := b.streamEvents()[1]
	expectEqual(t, *last.BytesOut > 0 && *last.BytesOut < 1<<30, true)
	expectEqual(t, last.SHA256, hashOf(make([]byte, *last.BytesOut)))
}
