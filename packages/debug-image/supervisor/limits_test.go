package main

import "testing"

func TestAForkBombIsKilledAndTheShellGoesOn(t *testing.T) {
	c := start(t, "processes", 24)
	b := c.connect()
	// It ends by itself, in case the guard fails.
	b.write("bomb() { (($1)) && { bomb $(($1 - 1)) & bomb $(($1 - 1)) & }; sleep 300; }; (bomb 7)\n")
	b.await("its limit of 24 processes")
	expectEqual(t, b.run("echo alive"), "alive")
	expectEqual(t, b.recorded("limit"), "processes false")
	eventually(t, "only the shell is left", func() bool { return len(c.children()) == 1 })
}

func TestAShellThatForksPastTheLimitItselfIsKilled(t *testing.T) {
	b := start(t, "processes", 24).connect()
	expectEqual(t, b.run("for n in $(seq 100); do /bin/true; done; echo few at once"), "few at once")
	b.write("for n in $(seq 100); do sleep 300 & done\n")
	b.await("its limit of 24 processes")
	b.expectExit(reasonExited)
}

func TestTheShellIsNotBlamedForTheProcessesOfAJob(t *testing.T) {
	c := start(t, "processes", 24)
	b := c.connect()
	b.write("(for n in {1..22}; do sleep 300 & done; echo $((6 * 7))full; wait) &\n")
	b.await("42full")
	b.write("/bin/true\n")
	b.await("its limit of 24 processes")
	expectEqual(t, b.run("echo alive"), "alive")
}

func TestTheShellStandsBehindTheApp(t *testing.T) {
	b := start(t).connect()
	expectEqual(t, b.run("echo $(cat /proc/self/oom_score_adj; nice; ionice; ulimit -Hc)"), "1000 10 best-effort: prio 7 0")
}

func TestALimitOnMemoryNeedsTheContainersOwnCgroup(t *testing.T) {
	start(t, "memory", 64<<20).greet("o", newHello()).expectRefusal("it does not show a container how much memory it uses")
}
