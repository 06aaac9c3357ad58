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
)

func TestABadCommandLineFailsWithItsCause(t *testing.T) {
	key := "--key=" + strings.Repeat("ab", 32)
	good := fmt.Sprintf("serve %s --ends-at=%d --limit=%d --disconnect=1", key, unixIn(600), unixIn(900))
	for line, cause := range map[string]string{
		"":                        "usage:",
		"sleep 5":                 "usage:",
		"install":                 "usage:",
		"install /nonexistent":    "cannot install",
		"serve":                   "--key is required",
		"serve --key=abcd":        "--key must be a SHA-256",
		"serve " + key:            "--ends-at is required",
		"serve --disconnect=0":    "--disconnect must be a whole number",
		"serve --limit=soon":      "--limit must be a whole number",
		good + " /bin/sh":         "/bin/sh is not a flag",
		good + " --shell=/bin/sh": "--shell is not a flag",
		good + " --network=pod":   "--network must be none or allow",
		good + " --app=/bin/sh":   "--app must be pid:NUMBER, container:NAME or held:NAME",
		good + " --log-cap=100":   "--log-cap must be a whole number from 65536",
		good + " " + key:          "--key is given twice",
		"serve " + key + " --ends-at=9 --limit=8 --disconnect=1": "--ends-at is after --limit",
		"serve " + key + " --ends-at=8 --limit=9 --disconnect=1": "ended before this container started",
	} {
		output, err := unprivileged(filepath.Join(programs, "supervisor"), strings.Fields(line)...).CombinedOutput()
		expectEqual(t, fmt.Sprint(err), "exit status 2")
		expectContains(t, string(output), cause)
	}
	// A good one runs until it is abandoned.
	expectEqual(t, fmt.Sprint(unprivileged(filepath.Join(programs, "supervisor"), strings.Fields(good)...).Run()), "exit status 10")
}

func TestTheInstalledCopySleepsUntilItIsTerminated(t *testing.T) {
	directory := t.TempDir()
	script := `umask 077; exec "$0" install "$1"`
	expectEqual(t, exec.Command("sh", "-c", script, filepath.Join(programs, "supervisor"), directory).Run(), nil)
	installed := filepath.Join(directory, "breakglass-supervisor")
	expectEqual(t, must(os.Stat(installed)).Mode(), 0o755)

	// A signal that comes before the handler is in place kills it instead, so try until one does not.
	eventually(t, "it exits with status 0", func() bool {
		sleeper := exec.Command(installed, "sleep")
		expectEqual(t, sleeper.Start(), nil)
		time.Sleep(100 * time.Millisecond)
		expectEqual(t, strings.Contains(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/status", sleeper.Process.Pid)))), "zombie"), false)
		sleeper.Process.Signal(syscall.SIGTERM)
		return sleeper.Wait() == nil
	})
}
