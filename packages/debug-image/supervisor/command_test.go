package main

import (
	"crypto/rand"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"breakglass-supervisor/proc"
)

func TestACommandsBytesPassExactlyAndAreAllOnRecord(t *testing.T) {
	c := start(t)
	b := c.connect()
	input := make([]byte, 200<<10)
	rand.Read(input)
	p := c.command("sh", "-c", "cat; echo oops >&2; exit 3")
	b.while(func() {
		// As a backend does, it first hears how much stdin it may send.
		p.step()
		var offset int64
		for piece := range slices.Chunk(input, 16_000) {
			p.send(numberedFrame(kindInput, offset, piece))
			offset += int64(len(piece))
		}
		p.send(numberedFrame(kindInput, offset, nil))
		p.finish()
	})
	expectEqual(t, string(p.stdout) == string(input), true)
	expectEqual(t, fmt.Sprint(string(p.stderr), p.status), "oops\n3")
	expectEqual(t, b.recordedBytes(recordStdin) == string(input) && b.recordedBytes(recordStdout) == string(input), true)
	expectEqual(t, b.recordedBytes(recordStderr)+b.recordedBytes(recordStatus), "oops\n3")
	expectContains(t, b.recordedBytes(recordArgv), `["sh","-c","cat;`)
	expectContains(t, b.recorded("exec"), "cat")
	expectEqual(t, strings.Contains(string(b.output.bytes), "oops"), false)
}

func TestNothingOfACommandGoesAheadOfItsRecord(t *testing.T) {
	c := start(t)
	b := c.connect()
	b.run("true")
	b.manual = true
	p := c.command("head", "-c2")
	b.until(func() bool { return len(b.records) == 1 })
	started := b.expectSilence(func() { p.step() })
	b.ackRecords(1)
	<-started

	p.send(numberedFrame(kindInput, 0, []byte("hi")))
	b.until(func() bool { return len(b.records) == 2 })
	heard := b.expectSilence(func() { p.step() })
	b.ping()
	expectEqual(t, len(b.records), 2)
	b.ackRecords(2)
	<-heard // that the stdin was taken

	b.until(func() bool { return len(b.records) == 4 })
	heard = b.expectSilence(func() { p.step() })
	b.ackRecords(3)
	<-heard
	expectEqual(t, string(p.stdout), "hi")
}

func TestACommandHasTheShellsTermsAndHearsWhyItIsRefused(t *testing.T) {
	c := start(t)
	b := c.connect()
	b.run("echo shared >$TMPDIR/note")
	p := c.command("bash", "-c", "cat $TMPDIR/note; echo x >/dev/shm/by-command; "+dial(listen(t)))
	b.while(p.finish)
	expectEqual(t, string(p.stdout), "shared\n")
	expectContains(t, string(p.stderr), "Read-only file system")
	expectContains(t, string(p.stderr), "breakglass: This session may not connect")
}

func TestACommandThatCannotRunFailsAsInAShell(t *testing.T) {
	c := start(t)
	b := c.connect()
	for program, want := range map[string]string{"nonesuch": `127 breakglass: The debug container has no program "nonesuch"`, "/etc/passwd": "126 breakglass:"} {
		p := c.command(program)
		b.while(p.finish)
		expectContains(t, fmt.Sprint(p.status, " ", string(p.stderr)), want)
	}
	p := c.command("echo", strings.Repeat("x", 20_000))
	p.finish()
	expectEqual(t, p.refusal.Code, "too-large")
}

func TestACommandDiesWithItsStreamAndCountsAsUseUntilThen(t *testing.T) {
	c := start(t)
	b := c.connect()
	p := c.command("sh", "-c", "timeout 300 sleep 300 & sleep 0.2; echo $!; wait") // in a process group of its own
	b.while(func() {
		for len(p.stdout) == 0 && p.step() {
		}
	})
	b.ping()
	expectEqual(t, b.pong.Attended && b.pong.Busy, true)
	p.CloseWrite()
	child := must(strconv.Atoi(strings.TrimSpace(string(p.stdout))))
	eventually(t, "its child ends", func() bool { return !proc.IsRunning(child) })
	eventually(t, "it no longer counts", func() bool { b.ping(); return !b.pong.Attended && !b.pong.Busy })
	expectEqual(t, b.run("echo alive"), "alive")
}

func TestACommandEndsThoughItsChildKeepsItsOutputOpen(t *testing.T) {
	c := start(t)
	b := c.connect()
	p := c.command("sh", "-c", "sleep 300 & echo done")
	b.while(p.finish)
	expectEqual(t, fmt.Sprint(string(p.stdout), p.status), "done\n0")
}

func TestCommandsLeaveNoThreadBehind(t *testing.T) {
	c := start(t)
	b := c.connect()
	const commands = 30
	for range commands {
		b.while(c.command("true").finish)
	}
	expectEqual(t, len(must(os.ReadDir(fmt.Sprintf("/proc/%d/task", c.process.Pid)))) < commands, true)
}

func TestRecordsSurviveATakeoverAndACommandHearsOfTheEnd(t *testing.T) {
	c := start(t)
	old := c.connect()
	p := c.command("sh", "-c", "echo ran; sleep 300")
	b := c.resume(old)
	b.while(func() {
		for len(p.stdout) == 0 && p.step() {
		}
	})
	expectEqual(t, b.recordedBytes(recordStdout), "ran\n")
	b.send(frame{kind: kindEnd})
	p.finish()
	expectEqual(t, p.refusal.Code, "wrong-state")
	b.expectExit(reasonEnded)
}

func TestANodeWithNoBrokerRunsNoCommand(t *testing.T) {
	c := start(t, "without", "listener", "fallback", "allow")
	c.connect()
	p := c.command("true")
	p.finish()
	expectContains(t, p.refusal.Message, "has only its terminal")
}
