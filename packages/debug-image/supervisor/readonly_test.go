package main

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
)

// kernels are this one, and what the oldest supported one would offer, which has no Landlock.
var kernels = []string{"nothing", "anything-after-5.10"}

func onEachKernel(t *testing.T, test func(t *testing.T, kernel string)) {
	t.Parallel()
	for _, kernel := range kernels {
		t.Run("without "+kernel, func(t *testing.T) { test(t, kernel) })
	}
}

// An app has the shell's user, and holds one of everything that a shell could touch.
type app struct {
	pid, port int
	dir       string
}

var lastPort atomic.Int32

// freePorts returns the first of three, below those that the kernel gives to connections.
func freePorts() int {
	for {
		port, free := 12000+os.Getpid()%100*100+int(lastPort.Add(3)), true
		for next := range 3 {
			listener, err := net.Listen("tcp", fmt.Sprint(":", port+next))
			if free = free && err == nil; err == nil {
				listener.Close()
			}
		}
		if free {
			return port
		}
	}
}

func startApp(t *testing.T) app {
	a := app{port: freePorts(), dir: must(os.MkdirTemp(programs, "app-"))}
	os.Chmod(a.dir, 0o777)
	command := unprivileged(filepath.Join(programs, "ways"), "app", a.dir, fmt.Sprint(a.port))
	expectEqual(t, command.Start(), nil)
	t.Cleanup(func() {
		command.Process.Signal(syscall.SIGTERM)
		command.Wait()
	})
	a.pid = command.Process.Pid
	eventually(t, "the app is ready", func() bool { return a.state() != "" })
	return a
}

func (a app) state() string {
	response, err := http.Get(fmt.Sprint("http://127.0.0.1:", a.port+2))
	if err != nil {
		return ""
	}
	defer response.Body.Close()
	return string(must(io.ReadAll(response.Body)))
}

// tryEachWay expects one outcome of them all.
func (a app) tryEachWay(b *backend, outcome string) {
	b.t.Helper()
	var count int
	for line := range strings.Lines(b.run(fmt.Sprint("ways try ", a.pid, " ", a.dir, " ", a.port, " 2>&1"))) {
		if strings.HasPrefix(line, "breakglass: ") {
			continue
		} else if count++; !strings.Contains(line, ": "+outcome) {
			b.t.Errorf("wanted %s: %s", outcome, line)
		}
	}
	expectEqual(b.t, count, 61)
}

func TestNoWayChangesTheAppOrReachesIt(t *testing.T) {
	onEachKernel(t, func(t *testing.T, kernel string) {
		a := startApp(t)
		b := start(t, "without", kernel, "destinations", fmt.Sprint("127.0.0.1:", a.port+1)).connect()
		before := a.state()
		a.tryEachWay(b, "refused")
		expectEqual(t, a.state(), before)
		expectEqual(t, b.run(fmt.Sprintf("cat /proc/%d/root%s/write", a.pid, a.dir)), "the app's")
		expectContains(t, b.run(fmt.Sprintf("cat /proc/%d/environ", a.pid)), "HOME=/nonexistent")
	})
}

func TestProcessControlAndADestinationAdmitEachOfThoseWays(t *testing.T) {
	onEachKernel(t, func(t *testing.T, kernel string) {
		a := startApp(t)
		b := start(t, "without", kernel, "process-control", true, "destinations", fmt.Sprintf("127.0.0.1:%d,127.0.0.1:%d", a.port, a.port+1)).connect()
		a.tryEachWay(b, "done")
		for _, trace := range []string{`"signal":`, `"unix":`, `"abstract":`, `"unixgram":`, `"tcp":`, `"canary":[2,`, `"mkdir.new"`} {
			eventually(t, "the app has "+trace, func() bool { return strings.Contains(a.state(), trace) })
		}
	})
}

func TestTheAppsGroupIsSignalledOnlyWithProcessControlAndNeverStopped(t *testing.T) {
	for control, outcome := range map[bool]string{false: "Operation not permitted", true: "sent"} {
		t.Run(fmt.Sprint(control), func(t *testing.T) {
			a := startApp(t)
			b := start(t, "process-control", control).connect()
			expectContains(t, b.run(fmt.Sprintf("kill -USR1 -- -%d && echo sent", a.pid)), outcome)
			for _, signal := range []string{"STOP", "TSTP"} {
				expectContains(t, b.run(fmt.Sprintf("kill -%s %d", signal, a.pid)), "Operation not permitted")
			}
			// A signal that does nothing, in case the guard fails.
			expectContains(t, b.run("kill -WINCH -1"), "Operation not permitted")
		})
	}
}

func TestNoTermOpensOrSignalsTheSupervisor(t *testing.T) {
	b := start(t, "process-control", true).connect()
	for _, file := range []string{"mem", "environ", "fd/0", "fd/1", "task/$PPID/fd/0", "root/proc/self/mem"} {
		expectContains(t, b.run(": </proc/$PPID/"+file), "Permission denied")
	}
	expectContains(t, b.run("(cd /proc/$PPID && : <fd/1)"), "Permission denied")
	expectContains(t, b.run("echo 0 >/proc/self/oom_score_adj"), "Read-only file system")
	expectContains(t, b.run("kill -KILL $PPID"), "Operation not permitted")
	expectContains(t, b.run("kill -KILL $(ls /proc/$PPID/task | tail -1)"), "Operation not permitted")
	expectEqual(t, b.run("ls /proc/self/fd | xargs"), "0 1 2 3")
}

func TestTheShellStillWorksAsAShell(t *testing.T) {
	onEachKernel(t, func(t *testing.T, kernel string) {
		b := start(t, "without", kernel).connect()
		for command, output := range map[string]string{
			`[ "$(cut -d' ' -f4 /proc/self/stat)" -gt 0 ] && grep -c ^Name:.grep /proc/self/status`: "1",
			"grep -c ^Name:.grep /proc/thread-self/status":                                          "1",
			"echo a | cat /dev/stdin >/dev/stderr":                                                  "a",
			"cat <(echo b) 2>/dev/null":                                                             "b",
			"echo c >/dev/tty":                                                                      "c",
			"head -c 3 /dev/urandom | wc -c":                                                        "3",
			"(sleep 300 & kill -STOP $!; kill -KILL $!; wait $!; echo $?) 2>/dev/null":              "137",
			"timeout 0.01 sleep 300; echo $?":                                                       "124",
			"script -qc tty /dev/null | cut -c1-9":                                                  "/dev/pts/",
			"cat /etc/passwd/ 2>&1 | cut -d: -f3":                                                   "Not a directory",
		} {
			expectEqual(t, command+": "+b.run(command), command+": "+output)
		}
	})
}
