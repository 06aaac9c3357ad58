package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	"breakglass-supervisor/proc"
)

func expectDead(t *testing.T, pid int) {
	t.Helper()
	if syscall.Kill(pid, 0) != syscall.ESRCH {
		t.Fatalf("process %d is alive", pid)
	}
}

func hasGrandchild(c *container, name string) (found bool) {
	for _, child := range c.children() {
		proc.EachChild(child, func(pid int) {
			command, _ := os.ReadFile(fmt.Sprintf("/proc/%d/comm", pid))
			found = found || string(command) == name+"\n"
		})
	}
	return found
}

func TestEachEndingKillsADetachedProcessAndSparesTheApp(t *testing.T) {
	for reason, cause := range map[string]func(*container, *backend){
		reasonEnded:      func(_ *container, b *backend) { b.send(frame{kind: kindEnd}) },
		reasonExited:     func(_ *container, b *backend) { b.write("exit\n") },
		reasonTerminated: func(c *container, _ *backend) { c.process.Signal(syscall.SIGTERM) },
		reasonDeadline: func(_ *container, b *backend) {
			b.send(messageFrame(kindDeadline, deadline{time.Now().UnixMilli() + 100}))
		},
	} {
		t.Run(reason, func(t *testing.T) {
			c := start(t)
			app := unprivileged("/bin/sleep", "300")
			expectEqual(t, app.Start(), nil)
			b := c.connect()
			pid := b.detach()

			cause(c, b)
			b.expectExit(reason)
			expectDead(t, pid)
			b.ack()
			c.awaitGone()

			app.Process.Signal(syscall.SIGTERM)
			expectEqual(t, fmt.Sprint(app.Wait()), "signal: terminated")
		})
	}
}

func TestProcessesThatKeepForkingAreKilledToo(t *testing.T) {
	// Each holds a pipe open, and stops by itself after a bounded number of steps.
	for name, script := range map[string]string{
		"each leaves a new session behind": `[ $1 -gt 0 ] && { setsid sh -c "$0" "$0" $(($1-1)) & exit; }; exec sleep 100`,
		"the tree grows deeper":            `[ $1 -gt 19700 ] && { setsid sh -c "$0" "$0" $(($1-1)) & }; exec sleep 100`,
	} {
		t.Run(name, func(t *testing.T) {
			c := start(t, "processes", 4096, "process-control", true)
			path := filepath.Join(programs, newAddress("fifo"))
			expectEqual(t, syscall.Mkfifo(path, 0o600), nil)
			os.Chmod(path, 0o666)
			reader := must(syscall.Open(path, syscall.O_RDONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0))
			defer syscall.Close(reader)
			isHeld := func() bool {
				_, err := syscall.Read(reader, make([]byte, 1))
				return err == syscall.EAGAIN
			}

			b := c.connect()
			b.run(fmt.Sprintf(`s='%s'; (setsid sh -c "$s" "$s" 20000 >%s &); sleep 0.2`, script, path))
			eventually(t, "the processes run", isHeld)
			b.send(frame{kind: kindEnd})
			b.expectExit(reasonEnded)
			expectEqual(t, isHeld(), false)
		})
	}
}

func TestTheExitFollowsAllOutputEvenForABackendThatComesLater(t *testing.T) {
	c := start(t)
	first := c.greet("o", newHello())
	first.write("exec sh -c 'seq 300; exit 3'\n")
	first.ping()
	eventually(t, "the shell exits", func() bool { return len(c.children()) == 0 })

	second := c.resume(first)
	second.expectExit(reasonExited)
	expectEqual(t, *second.exit.Code, 3)
	expectContains(t, string(second.output.bytes), "299\r\n300\r\n")

	third := c.resume(second)
	third.expectExit(reasonExited)
	third.ack()
	c.expectStatus(0)
}

func TestAShellThatASignalKilledHasTheUsualStatus(t *testing.T) {
	b := start(t).connect()
	b.write("kill -KILL $$\n")
	b.expectExit(reasonExited)
	expectEqual(t, *b.exit.Code, 137)
}

func TestTheDeadlineMovesButNeverPastTheLimit(t *testing.T) {
	c := start(t, "ends-at", 5, "limit", 7)
	b := c.connect()
	b.send(messageFrame(kindDeadline, deadline{1 << 62}))
	b.expectExit(reasonDeadline)
	expectEqual(t, time.Now().Unix() >= c.limit, true)
}

func TestAHelloPastItsDeadlineStartsNoShell(t *testing.T) {
	hello := newHello()
	hello.EndsAt = 1
	b := start(t).greet("o", hello)
	b.ack()
	b.expectExit(reasonDeadline)
	expectEqual(t, b.output.end(), 0)
}

func TestAFrozenLaneDelaysNoClock(t *testing.T) {
	c := start(t, "disconnect", 5)
	b := c.connect()
	pid := b.detach()
	c.stall(b)
	c.awaitGone()
	expectDead(t, pid)
}

func TestAnUnclaimedExitIsKeptOnlyForTheDisconnectClock(t *testing.T) {
	c := start(t, "disconnect", 4)
	b := c.connect()
	b.write("exit\n")
	b.expectExit(reasonExited)
	c.expectStatus(13)
}

func TestTheExitStatusTellsOfAnEndThatNoBackendHeard(t *testing.T) {
	t.Run("abandoned", func(t *testing.T) { start(t, "disconnect", 1).expectStatus(10) })
	t.Run("deadline", func(t *testing.T) {
		c := start(t, "disconnect", 3)
		c.connect().send(messageFrame(kindDeadline, deadline{1}))
		c.expectStatus(11)
	})
	t.Run("output cap", func(t *testing.T) {
		c := start(t, "disconnect", 3, "log-cap", 100_000)
		c.connect().write("yes\n")
		c.expectStatus(12)
	})
}

func TestASupervisorThatIsTerminatedLeavesWithNoBackend(t *testing.T) {
	c := start(t)
	pid := c.connect().detach()
	c.process.Signal(syscall.SIGTERM)
	c.expectStatus(0)
	expectDead(t, pid)
}

func TestPingsKeepASessionAlive(t *testing.T) {
	b := start(t, "disconnect", 4).connect()
	for range 50 {
		b.ping()
		time.Sleep(100 * time.Millisecond)
	}
	expectEqual(t, b.run("echo still"), "still")
}

func TestStrangersDoNotKeepASessionAlive(t *testing.T) {
	c := start(t, "disconnect", 2)
	eventually(t, "the supervisor exits", func() bool {
		c.stdin.Write(encodeLines(newAddress("o"), clientHello()))
		return c.isGone()
	})
}

func TestNoSignalButKillAndTermDisturbsTheSupervisor(t *testing.T) {
	c := start(t)
	b := c.connect()
	for number := syscall.Signal(1); number <= 64; number++ {
		reservedForLibc := number >= 32 && number <= 34
		if number != syscall.SIGKILL && number != syscall.SIGSTOP && number != syscall.SIGTERM && !reservedForLibc {
			c.process.Signal(number)
			expectEqual(t, b.run("echo "+strconv.Itoa(int(number))), strconv.Itoa(int(number)))
		}
	}
}

func TestCtrlZStillSuspendsAJob(t *testing.T) {
	c := start(t)
	b := c.connect()
	b.write("sleep 300\n")
	eventually(t, "sleep runs", func() bool { return hasGrandchild(c, "sleep") })
	b.write("\x1a")
	b.await("Stopped")
}
