package main

import (
	"fmt"
	"runtime"
	"strings"
	"syscall"
	"testing"
)

// No process has this id, and no file this descriptor, so a call that gets through does nothing.
const nobody, noFile = 1<<22 + 1, 999

type attempt struct {
	name    string
	words   []any
	verdict string
}

// The names in package syscall check the filter's own table, where the package has them.
func attempts() []attempt {
	const pidfdSendSignal, ioUringSetup, clone3, openat2, pidfdGetfd, landlockCreate, fchmodat2 = 424, 425, 435, 437, 438, 444, 452
	const setFileFlags, fastOpen, multipathTCP = 0x40086602, 0x20000000, 262
	socket := func(family, kind, protocol int) []any { return []any{syscall.SYS_SOCKET, family, kind, protocol} }
	all := []attempt{
		{"a raw socket", socket(syscall.AF_INET, syscall.SOCK_RAW, 1), "denied"},
		{"multipath TCP", socket(syscall.AF_INET, syscall.SOCK_STREAM, multipathTCP), "denied"},
		{"TCP", socket(syscall.AF_INET, syscall.SOCK_STREAM, 0), "reached"},
		{"netlink between processes", socket(syscall.AF_NETLINK, syscall.SOCK_RAW, syscall.NETLINK_USERSOCK), "denied"},
		{"the list of routes", socket(syscall.AF_NETLINK, syscall.SOCK_RAW, syscall.NETLINK_ROUTE), "reached"},
		{"the list of sockets", socket(syscall.AF_NETLINK, syscall.SOCK_RAW, syscall.NETLINK_INET_DIAG), "reached"},
		{"a pair of another family", []any{syscall.SYS_SOCKETPAIR, syscall.AF_INET, syscall.SOCK_STREAM, 0, "memory"}, "denied"},
		{"a stream pair", []any{syscall.SYS_SOCKETPAIR, syscall.AF_UNIX, syscall.SOCK_STREAM | syscall.SOCK_CLOEXEC, 0, "memory"}, "reached"},
		{"TCP Fast Open", []any{syscall.SYS_SENDTO, noFile, "memory", 1, fastOpen, "memory", 16}, "unsupported"},
		{"TCP Fast Open by sendmsg", []any{syscall.SYS_SENDMSG, noFile, "memory", fastOpen}, "unsupported"},
		{"a plain send", []any{syscall.SYS_SENDTO, noFile, "memory", 1, 0, "memory", 16}, "reached"},
		{"a source route", []any{syscall.SYS_SETSOCKOPT, noFile, syscall.IPPROTO_IPV6, syscall.IPV6_RTHDR}, "denied"},
		{"another option", []any{syscall.SYS_SETSOCKOPT, noFile, syscall.IPPROTO_TCP, syscall.TCP_NODELAY}, "reached"},

		{"SIGIO for another", []any{syscall.SYS_FCNTL, noFile, syscall.F_SETOWN, nobody}, "denied"},
		{"SIGIO for another, by ioctl", []any{syscall.SYS_IOCTL, noFile, syscall.SIOCSPGRP, "memory"}, "denied"},
		{"a lease", []any{syscall.SYS_FCNTL, noFile, syscall.F_SETLEASE}, "denied"},
		{"a descriptor's flags", []any{syscall.SYS_FCNTL, noFile, syscall.F_GETFL}, "reached"},
		{"typing for the user", []any{syscall.SYS_IOCTL, noFile, syscall.TIOCSTI | 1<<32, "memory"}, "denied"},
		{"a file's flags", []any{syscall.SYS_IOCTL, noFile, setFileFlags, "memory"}, "unsupported"},
		{"a terminal's modes", []any{syscall.SYS_IOCTL, noFile, syscall.TCGETS, "memory"}, "reached"},

		{"reading limits", []any{syscall.SYS_PRLIMIT64, nobody, syscall.RLIMIT_CORE, 0, "memory"}, "reached"},
		{"a group's priority", []any{syscall.SYS_SETPRIORITY, syscall.PRIO_PGRP, 0, 19}, "denied"},
		{"a higher priority on the disk", []any{syscall.SYS_IOPRIO_SET, 1, 0, 0}, "denied"},
		{"ptrace", []any{syscall.SYS_PTRACE, syscall.PTRACE_ATTACH, nobody}, "denied"},
		{"pidfd_getfd", []any{pidfdGetfd, noFile}, "denied"},
		// With CLONE_FS the kernel would refuse it too, but as invalid.
		{"a user namespace", []any{syscall.SYS_CLONE, syscall.CLONE_NEWUSER | syscall.CLONE_FS}, "denied"},
	}
	for _, call := range []int{pidfdSendSignal, ioUringSetup, clone3, openat2, landlockCreate, fchmodat2, syscall.SYS_UNSHARE, syscall.SYS_KEYCTL, syscall.SYS_VMSPLICE, 1000} {
		all = append(all, attempt{fmt.Sprint("call ", call), []any{call, noFile}, "unknown"})
	}
	for _, call := range []int{syscall.SYS_SCHED_SETPARAM, syscall.SYS_SCHED_SETSCHEDULER, syscall.SYS_SCHED_SETAFFINITY} {
		all = append(all, attempt{fmt.Sprint("call ", call), []any{call, 0, 0, "memory"}, "denied"})
	}
	for target, verdict := range map[int]string{nobody: "denied", 0: "reached"} {
		for name, words := range map[string][]any{
			"prlimit":       {syscall.SYS_PRLIMIT64, target, syscall.RLIMIT_CORE, "memory"},
			"prlimit, high": {syscall.SYS_PRLIMIT64, target, syscall.RLIMIT_CORE, 1 << 32},
			"setpriority":   {syscall.SYS_SETPRIORITY, syscall.PRIO_PROCESS, target, 19},
		} {
			all = append(all, attempt{fmt.Sprint(name, " ", target), words, verdict})
		}
	}
	return all
}

func TestWhateverTheTermsTheseCallsAreRefusedAndTheirTwinsAllowed(t *testing.T) {
	for name, flags := range map[string][]any{"the least": nil, "the most": {"network", "allow", "process-control", true}} {
		t.Run(name, func(t *testing.T) {
			b := start(t, flags...).connect()
			for _, attempt := range attempts() {
				if got := b.run("probe " + strings.TrimSpace(fmt.Sprintln(attempt.words...))); got != attempt.verdict {
					t.Errorf("%s: %s, wanted %s", attempt.name, got, attempt.verdict)
				}
			}
		})
	}
}

func TestNoTermLetsTheShellTakeAPort(t *testing.T) {
	b := start(t, "network", "allow", "process-control", true).connect()
	expectEqual(t, b.run(fmt.Sprint("ways listen ", freePorts())), "bind: permission denied\r\nlisten: permission denied")
}

func TestACallThroughAnotherABIKillsItsCaller(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("i386 and x32 exist on amd64 only")
	}
	// First, because a cold build can outlast a connection's patience.
	probe32 := build("probe32", "./testdata/probe", "GOARCH=386")
	b := start(t).connect()
	killed := fmt.Sprintf("status=%d", 128+syscall.SIGSYS)
	expectContains(t, b.run(fmt.Sprintf("probe %d 2 1 0; echo status=$?", 0x40000000|syscall.SYS_SOCKET)), killed)

	const getpid = "20"
	if unprivileged(probe32, getpid).Run() != nil {
		t.Skip("this kernel runs no i386 programs")
	}
	expectContains(t, b.run("probe32 "+getpid+"; echo status=$?"), killed)
}
