package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"breakglass-supervisor/proc"
)

func running(t *testing.T, command *exec.Cmd) int {
	command.SysProcAttr.Setpgid = true
	expectEqual(t, command.Start(), nil)
	t.Cleanup(func() {
		syscall.Kill(-command.Process.Pid, syscall.SIGKILL)
		command.Wait()
	})
	return command.Process.Pid
}

func greetingFor(t *testing.T, app string) string {
	hello := newHello()
	hello.Greeting, hello.GreetingIfClosed = "It reads.\n", "It cannot read.\n"
	b := start(t, "app", app).greet("o", hello)
	b.ack()
	return strings.Join(strings.Fields(b.await(`(?s)^(.*)\r\n\r\n`)[1]), " ")
}

func TestTheGreetingPromisesOnlyWhatItHasTried(t *testing.T) {
	sleeperOf := func(t *testing.T, uid, gid uint32) string {
		if os.Getuid() != 0 {
			t.Skip("only root can start another user's process")
		}
		command := unprivileged("sleep", "300")
		command.SysProcAttr.Credential = &syscall.Credential{Uid: uid, Gid: gid}
		return fmt.Sprint("pid:", running(t, command))
	}
	for name, each := range map[string]struct {
		uid, gid       uint32
		first, finding string
	}{
		"the same user": {65532, 65532, "It reads.", `, "sleep". As 65532:65532, the shell reads its environment`},
		"another user":  {1234, 5678, "It cannot read.", "Ask again, to run as 1234:5678."},
		"root":          {0, 0, "It cannot read.", "The app runs as 0:0, and a shell never has root's user or group. Ask for a held copy"},
		"root's group":  {65532, 0, "It cannot read.", "The app runs as 65532:0, and a shell never"},
	} {
		t.Run(name, func(t *testing.T) {
			greeting := greetingFor(t, sleeperOf(t, each.uid, each.gid))
			expectEqual(t, strings.HasPrefix(greeting, each.first), true)
			expectContains(t, greeting, each.finding)
		})
	}
	for _, app := range []string{"pid:999999999", "container:none", "held:never-" + newAddress("")} {
		t.Run(app, func(t *testing.T) {
			expectContains(t, greetingFor(t, app), "It cannot read. \x1b[1mChecked \x1b[0mThe app's container is not running.")
		})
	}
}

func TestTheMainProcessIsTheOneThatAScriptHasLongWaitedFor(t *testing.T) {
	t.Parallel()
	scripts := map[string]string{
		`bash -c "tail -f /dev/null; :"; :`:               "tail",
		`sleep 300; :`:                                    "sh",
		`tail -f /dev/null | cat; :`:                      "sh",
		`while :; do timeout 0.5 tail -f /dev/null; done`: "sh",
	}
	pids := map[string]int{}
	for script := range scripts {
		pids[script] = running(t, unprivileged("sh", "-c", script))
	}
	nameOf := func(script string) string { return proc.Status(mainProcess(pids[script]))["Name"] }
	time.Sleep(2 * time.Second)
	eventually(t, "the child has settled", func() bool { return nameOf(`bash -c "tail -f /dev/null; :"; :`) == "tail" })
	for script, name := range scripts {
		expectEqual(t, script+": "+nameOf(script), script+": "+name)
	}
}

func TestAProbePrintsTheAppsUserAndOpensNoSession(t *testing.T) {
	probe := func(pid int) string {
		line := fmt.Sprintf("serve --key=%s --ends-at=%d --limit=%[2]d --disconnect=600 --find-user=true --app=pid:%d", strings.Repeat("ab", 32), unixIn(600), pid)
		output, _ := unprivileged(filepath.Join(programs, "supervisor"), strings.Fields(line)...).CombinedOutput()
		return string(output)
	}
	expectEqual(t, probe(os.Getpid()), fmt.Sprintf("%d:%d\n", os.Getuid(), os.Getgid()))
	expectContains(t, probe(999999999), "the app is not running")
}
