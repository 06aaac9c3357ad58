package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"breakglass-supervisor/proc"
)

// startHeld starts a supervisor beside a hold, which has an environment and a directory of its own.
func startHeld(t *testing.T, kernel string, flags ...any) (c *container, hold *os.Process) {
	name := "test-" + newAddress("")
	c = start(t, append([]any{"app", "held:" + name, "without", kernel}, flags...)...)
	command := unprivileged(filepath.Join(programs, "without"), kernel, filepath.Join(programs, "supervisor"), "hold", name, "command", "/server", "--title=it's on")
	command.SysProcAttr.Setsid = true
	command.Dir, command.Env = "/usr", append(command.Env, "OWNER=the app")
	expectEqual(t, command.Start(), nil)
	t.Cleanup(func() {
		command.Process.Signal(syscall.SIGTERM)
		command.Wait()
	})
	return c, command.Process
}

func (b *backend) startInApp(script string) (pid int) {
	b.write(`app sh -c 'echo pid=$$.; ` + script + "'\n")
	return must(strconv.Atoi(b.await(`pid=(\d+)\.`)[1]))
}

func TestAppRunsAProgramWithTheHeldAppsEnvironmentAndRecordsIt(t *testing.T) {
	onEachKernel(t, func(t *testing.T, kernel string) {
		c, hold := startHeld(t, kernel)
		b := c.connect()
		expectEqual(t, b.run("echo $APP_PID $APP_ROOT $OWNER"), fmt.Sprintf("%d /proc/%[1]d/root", hold.Pid))
		for command, output := range map[string]string{
			`app sh -c 'echo $OWNER in $PWD'`:                            "the app in /usr",
			`app PATH=/usr/sbin nologin >/dev/null; echo $?; app true`:   "1",
			`app OWNER=me printenv OWNER`:                                "me",
			`app printf '[%s]' 'a b' '' $'\xff' | od -An -c | tr -d ' '`: `[ab][][377]`,
			`echo piped | app tr a-z A-Z`:                                "PIPED",
			`app sh -c 'echo err >&2; exit 7' 2>/dev/null; echo $?`:      "7",
			`app sh -c 'kill -9 $$'; echo $?`:                            "app: The program was killed. It may have passed the container's memory limit. 137",
			`app sh -c 'echo both >$TMPDIR/f'; cat $TMPDIR/f`:            "both",
			`app sh -c 'stty size </dev/tty >/dev/stdout'`:               "24 80",
			`app nothing; echo $?`:                                       `app: The app's container has no program "nothing". 127`,
			`app /etc/passwd 2>/dev/null; echo $?`:                       "126",
			`app 2>/dev/null; echo $?`:                                   "2",
		} {
			expectEqual(t, command+": "+strings.Join(strings.Fields(b.run(command)), " "), command+": "+output)
		}
		expectContains(t, b.run("app"), `The pod starts it as: /server '--title=it'\''s on'`)
		expectEqual(t, strings.Contains(b.recorded("exec"), "/proc/self/exe run"), false)
		expectEqual(t, strings.Count(b.recorded("exec"), "\nprintenv OWNER true"), 1)
	})
}

func TestAppSaysWhatToAskForInAnyOtherSession(t *testing.T) {
	expectContains(t, start(t).connect().run("app true; echo status $?"), "Ask for a held copy with process access.\r\nstatus 126")
}

func TestAHeldAppsProgramIsHeldToTheSessionsTerms(t *testing.T) {
	onEachKernel(t, func(t *testing.T, kernel string) {
		a := startApp(t)
		c, _ := startHeld(t, kernel)
		b := c.connect()
		before := a.state()
		expectContains(t, b.run("app touch "+a.dir+"/new"), "Read-only file system")
		expectContains(t, b.run(fmt.Sprint("app sh -c 'kill ", a.pid, "'")), "Operation not permitted")
		expectContains(t, b.run(fmt.Sprintf("app bash -c '%s'", dial(a.port))), "Connection refused")
		expectContains(t, b.run("app bash -c ': </dev/udp/127.0.0.2/53'"), "may not send")
		expectEqual(t, a.state(), before)
		expectEqual(t, b.recorded("connect"), fmt.Sprint("127.0.0.1:", a.port, " false\n127.0.0.2:53 false"))
	})
}

func TestProcessControlCannotTurnTheHoldAgainstTheFilter(t *testing.T) {
	c, hold := startHeld(t, "nothing", "process-control", true)
	b := c.connect()
	runner := b.run("app sh -c 'echo $PPID'")
	for _, pid := range []string{fmt.Sprint(hold.Pid), runner} {
		expectContains(t, b.run(": >/proc/"+pid+"/mem"), "Permission denied")
		expectContains(t, b.run("kill "+pid), "Operation not permitted")
		expectContains(t, b.run("kill -- -"+pid), "Operation not permitted")
	}
	// Such as the pod's pause container.
	bystander := running(t, unprivileged("sleep", "300"))
	expectContains(t, b.run(fmt.Sprintf(": >/proc/%d/mem", bystander)), "Permission denied")
	expectEqual(t, b.run("app echo still"), "still")
}

func TestTheTerminalsKeysReachAHeldAppsProgram(t *testing.T) {
	c, _ := startHeld(t, "nothing")
	b := c.connect()
	pid := b.startInApp(`read line; echo "got $line"; exec sleep 300`)
	b.write("typed\n")
	b.await("got typed")
	b.write("\x1a")
	b.await("Stopped")
	eventually(t, "the program stops", func() bool { return proc.StatOf(pid).State == "T" })
	b.write("bg\n")
	b.await("it stays stopped")
	eventually(t, "the shell has seen it stop", func() bool { return strings.Contains(b.run("jobs"), "Stopped") })
	b.write("fg\n")
	eventually(t, "the program goes on", func() bool { return proc.StatOf(pid).State == "S" })
	b.write("\x03")
	b.await(`\$ $`)
	expectEqual(t, b.run("kill -0 "+fmt.Sprint(pid)+" 2>/dev/null || echo gone"), "gone")
}

func TestAHeldAppsProgramInTheBackgroundDoesNotGetTheTerminal(t *testing.T) {
	c, _ := startHeld(t, "nothing")
	b := c.connect()
	expectContains(t, b.run("app readlink /proc/self/fd/0 & wait"), "/dev/null")
	expectContains(t, b.run("app readlink /proc/self/fd/0"), "/dev/pts/")
}

func TestAppSaysThatAHoldWhichNeverCameIsNotRunning(t *testing.T) {
	expectContains(t, start(t, "app", "held:never-"+newAddress("")).connect().run("app true"), "did not start in time")
}

func TestAHeldAppsProgramsEndWithTheirCommandAndWithTheSession(t *testing.T) {
	c, hold := startHeld(t, "nothing")
	b := c.connect()
	b.write(`app sh -c 'echo pid=$$.; exec sleep 300' &` + "\n")
	job := must(strconv.Atoi(b.await(`pid=(\d+)\.`)[1]))
	b.run("kill -9 %1")
	eventually(t, "the job's program ends", func() bool { return !proc.IsRunning(job) })

	b.write(`app setsid -f sh -c 'trap "" HUP TERM; echo pid=$$.; exec sleep 300'` + "\n")
	detached := must(strconv.Atoi(b.await(`pid=(\d+)\.`)[1]))
	b.write("exit\n")
	b.expectExit(reasonExited)
	expectEqual(t, proc.IsRunning(detached), false)
	expectEqual(t, proc.IsRunning(hold.Pid), true)
}

func TestAHeldAppsProgramsCountAgainstTheLimitOnProcesses(t *testing.T) {
	c, _ := startHeld(t, "nothing", "processes", 32)
	b := c.connect()
	expectContains(t, b.run(`app sh -c 'for n in $(seq 64); do sleep 300 & done; echo all'`), "limit of 32 processes")
	expectEqual(t, b.run("app echo again"), "again")
}

func TestAHeldAppsServerListensOnlyOnTheLoopbackAndTheShellReachesIt(t *testing.T) {
	c, _ := startHeld(t, "nothing")
	b := c.connect()
	port := freePorts()
	expectContains(t, b.run(fmt.Sprint("server tcp4 127.0.0.1:", port)), "permission denied")
	expectContains(t, b.run(dial(port)), "Connection refused")
	expectContains(t, b.run("app server tcp4 :0"), "permission denied")
	expectEqual(t, b.run("app server rebound"), "permission denied")
	for next, network := range []string{"tcp4", "tcp"} {
		b.write(fmt.Sprintf("app server %s :%d &\n", network, port+next))
		expectEqual(t, b.await(`listening at (\S+)\.\r`)[1], fmt.Sprint("127.0.0.1:", port+next))
		expectEqual(t, b.run(fmt.Sprint("cat </dev/tcp/127.0.0.1/", port+next)), "served")
	}
	expectContains(t, b.recorded("ipc"), fmt.Sprint("127.0.0.1:", port, " true"))
}

func TestAppWorksWhereThereIsNoBroker(t *testing.T) {
	c, _ := startHeld(t, "listener", "process-control", true, "fallback", "allow")
	b := c.connect()
	expectEqual(t, b.run("app printenv OWNER"), "the app")
	expectContains(t, b.run(fmt.Sprintf("app bash -c '%s'", dial(listen(t)))), "Operation not permitted")
}
