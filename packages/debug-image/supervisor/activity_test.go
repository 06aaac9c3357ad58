package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"breakglass-supervisor/broker"
)

type placed struct {
	broker.Event
	offset int64
}

// recorded lists the events of a kind, by their subject and whether they were allowed.
func (b *backend) recorded(kind string) string {
	var lines []string
	for _, e := range b.events {
		if e.Kind == kind {
			subject := e.Destination + e.Name + e.Limit + e.Path
			if kind == "exec" {
				subject = strings.Join(e.Argv, " ")
			}
			lines = append(lines, fmt.Sprint(subject, " ", e.Allowed))
		}
	}
	return strings.Join(lines, "\n")
}

func TestAProgramIsRecordedOnceHoweverItIsRun(t *testing.T) {
	onEachKernel(t, func(t *testing.T, kernel string) {
		b := start(t, "without", kernel).connect()
		b.run("stty -echo; echo 'expr script' >$TMPDIR/s")
		b.run(`expr quiet; bash $TMPDIR/s; bash -c "sh -c 'expr nested'"; PATH=/none:/dev:$PATH env expr searched; (exec -a ls expr renamed)`)
		for _, argv := range []string{"expr quiet", "expr script", "expr nested", "expr searched", "ls renamed"} {
			expectEqual(t, argv+fmt.Sprint(strings.Count(b.recorded("exec"), "\n"+argv+" true")), argv+"1")
		}
		expectEqual(t, b.events[len(b.events)-1].Path, "/usr/bin/expr")
	})
}

func TestCallsThatSignalsInterruptHappenOnce(t *testing.T) {
	onEachKernel(t, func(t *testing.T, kernel string) {
		b := start(t, "without", kernel).connect()
		// An old kernel drops an answer that comes in the same instant as a signal, about once in a thousand here.
		const calls, dropped = 900, 9
		failures := b.run(fmt.Sprint("ways stormy ", calls/3))
		if strings.Count(failures, "\n") >= dropped {
			t.Fatal(failures)
		}
		expectEqual(t, slices.Contains([]int{1, 2}, strings.Count(b.recorded("exec"), "true stormy")), true)
	})
}

func TestAnEventLiesBetweenWhatWasPrintedBeforeAndAfter(t *testing.T) {
	b := start(t).connect()
	b.run("for n in $(seq 50); do echo before$n.; /bin/echo after$n.; done")
	for n := 1; n <= 50; n++ {
		e := b.events[slices.IndexFunc(b.events, func(e placed) bool { return slices.Contains(e.Argv, fmt.Sprintf("after%d.", n)) })]
		expectEqual(t, strings.HasSuffix(string(b.output.bytes[:e.offset]), fmt.Sprintf("before%d.\r\n", n)), true)
	}
}

func TestARefusedWriteIsRecordedByWhereItWouldHaveLanded(t *testing.T) {
	b := start(t).connect()
	expectContains(t, b.run("cd /var; ln -s /tmp $TMPDIR/l; : >tmp/../new; : >$TMPDIR/l/new; : >$TMPDIR/fine; : >/dev/null"), "Read-only file system")
	expectEqual(t, b.recorded("write"), "/var/new false\n/tmp/new false")
}

func TestLongArgumentsAreCutAndTheEventSaysSo(t *testing.T) {
	b := start(t).connect()
	b.run(`/bin/true $'\xff'; /bin/true $(seq 5000)`)
	last := b.events[len(b.events)-1]
	expectEqual(t, last.Truncated, true)
	expectEqual(t, last.Argv[1000], "1000")
	expectContains(t, b.recorded("exec"), `/bin/true \xff true`)
}

func TestEventsThatAreNotDurableAreSentAgain(t *testing.T) {
	c := start(t)
	first := c.connect()
	first.run("expr durable")
	first.ping()
	hello := newHello()
	hello.OutputOffset, hello.ActivityOffset = first.output.end(), int64(len(first.events))
	first.manual = true
	first.run("expr lost")

	second := c.greet("e", hello)
	second.ack()
	second.await("DONE")
	expectEqual(t, second.recorded("exec"), "expr lost true")
}

func TestASilentProgramIsReportedWithoutWaitingForOutput(t *testing.T) {
	b := start(t).connect()
	b.write("sleep 300\n")
	b.until(func() bool { return strings.Contains(b.recorded("exec"), "sleep 300") })
}

func TestTheSessionEndsAtItsLimitOfEventsAndRunsNothingMore(t *testing.T) {
	b := start(t, "activity-cap", 20).connect()
	b.write("for ((n = 1; ; n++)); do /bin/echo ran$n.; done\n")
	b.expectExit(reasonActivityCap)
	expectEqual(t, len(b.events), 20)
	expectEqual(t, strings.Count(string(b.output.bytes), "\r\nran") <= strings.Count(b.recorded("exec"), "/bin/echo"), true)
}

func TestWithNoListenerOnlyAShellThatItsPodHoldsIsStarted(t *testing.T) {
	for cause, flags := range map[string][]any{
		"Ask for a held copy with no process access, or for a copy with process control": nil,
		"a network in place of destinations":                                             {"fallback", "allow", "destinations", "localhost:1"},
	} {
		t.Run(cause, func(t *testing.T) {
			c := start(t, append(flags, "without", "listener")...)
			b := c.greet("o", newHello())
			b.expectRefusal("it offers no seccomp listener")
			b.expectRefusal(cause)
			expectEqual(t, len(c.children()), 0)
		})
	}
	t.Run("allowed", func(t *testing.T) {
		b := start(t, "without", "listener", "fallback", "allow").connect()
		expectContains(t, b.unbrokered, "it offers no seccomp listener")
		b.await("This node cannot record activity")
		expectEqual(t, b.run("echo a >$TMPDIR/f; cat $TMPDIR/f"), "a")
		expectContains(t, b.run(dial(listen(t))), "Operation not permitted")
		expectEqual(t, len(b.events), 0)
	})
}
