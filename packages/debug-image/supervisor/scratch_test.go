package main

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
)

func TestTheScratchSpaceWorksAsADirectory(t *testing.T) {
	onEachKernel(t, func(t *testing.T, kernel string) {
		b := start(t, "without", kernel).connect()
		for command, output := range map[string]string{
			"echo abc >f; echo d >>f; stat -c '%s %h' f; wc -l <f":              "6 1 2",
			"umask 027; : >f; mkdir d; stat -c %a f d":                          "640 750",
			"echo a >f; chmod 400 f; cp -p f g; touch -d @5 g; stat -c %a.%Y g": "400.5",
			"mkdir -p a/b; echo x >a/b/c; mv a z; ln -s z/b l; cat l/c; ls":     "x l z",
			"echo old >f; echo new >g; mv g f; sed -i s/w/t/ f; cat f":          "net",
			"mkdir d; echo t >d/f; tar cf t d; rm -r d; tar xf t; cat d/f":      "t",
			"ln -s x l; mkfifo p; tar cf t l p; rm l p; tar xpf t && ls":        "l p t",
			"seq 200000 | sort -rn -S 100K | head -1":                           "200000",
			"wc -l <<<$(seq 50000)":                                             "50000",
			"exec 3>f 4<f; rm f; echo kept >&3; cat /dev/fd/4":                  "kept",
			"mkfifo p; echo through >p & cat p":                                 "through",
			"truncate -s 9 f; find . -type f -size 9c":                          "./f",
			": >f; (sleep 0.3; echo new >>f) & grep -m1 new <(tail -f f)":       "new",
		} {
			got := b.run(`(cd "$(mktemp -d)" || exit; ` + command + ") 2>&1")
			expectEqual(t, command+": "+strings.Join(strings.Fields(got), " "), command+": "+output)
		}
	})
}

func TestTheScratchSpaceIsPrivateAndGoesAtTheEnd(t *testing.T) {
	c := start(t)
	b := c.connect()
	dir := b.run("cd $TMPDIR; echo secret >f; mkdir -p shut/in; chmod 0 shut; pwd")
	expectEqual(t, b.run("cat f"), "secret")
	expectEqual(t, string(must(os.ReadFile(dir+"/f"))), "")
	expectEqual(t, must(os.Stat(dir)).Mode().Perm(), 0o700)

	b.write("exit\n")
	b.expectExit(reasonExited)
	_, err := os.Stat(dir)
	expectEqual(t, os.IsNotExist(err), true)
}

func TestTheScratchSpaceHoldsNoMoreThanItsLimitAndSaysSo(t *testing.T) {
	b := start(t, "scratch", 1<<20).connect()
	b.run("cd $TMPDIR; head -c 600K /dev/zero >a")
	b.write("head -c 600K /dev/zero >b\n")
	b.await(`(?s)File too large.*holds 1 MiB|holds 1 MiB.*File too large`)
	expectEqual(t, b.run("cat a b | wc -c"), "1048576")
	expectContains(t, b.run("echo more >c"), "No space left on device")
	expectContains(t, b.run("echo more >>a; truncate -s 2M b; ulimit -f unlimited"), "Operation not permitted")
	expectEqual(t, b.run("cat a b | wc -c"), "1048576")
	expectEqual(t, b.run("rm a; echo again >c; cat c"), "again")

	crowded := b.run("for n in $(seq 1000); do : >$n || break; done")
	expectContains(t, crowded, "It holds 1000 files and directories.")
}

func TestWritersSideBySideAreStoppedAtTheLimit(t *testing.T) {
	b := start(t, "scratch", 1<<20).connect()
	// Each is given all of the room, and would never fill it alone.
	b.run(`cd $TMPDIR; (exec 3>a 4>b; head -c 600K /dev/zero >&3; head -c 600K /dev/zero >&4; while echo >&3; do sleep 0.01; done) 2>/dev/null`)
	expectEqual(t, b.run("[ $(stat -c %s a) -lt 700000 ] && echo stopped"), "stopped")
}

func TestCtrlCInterruptsAnOpenThatWaits(t *testing.T) {
	onEachKernel(t, func(t *testing.T, kernel string) {
		b := start(t, "without", kernel).connect()
		shell := b.run("mkfifo $TMPDIR/p; echo $$")
		b.write("echo wait''ing; read <$TMPDIR/p\n")
		b.await("waiting")
		eventually(t, "the shell waits in its open", func() bool {
			return strings.HasPrefix(string(must(os.ReadFile("/proc/"+shell+"/syscall"))), fmt.Sprint(syscall.SYS_OPENAT, " "))
		})
		b.write("\x03")
		b.await(`\$ $`)
		expectEqual(t, b.run("echo back"), "back")
	})
}
