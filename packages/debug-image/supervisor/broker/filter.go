package broker

import (
	"maps"
	"slices"
	"strings"
	"syscall"
)

// harmless calls act on the caller alone, only read, or use a descriptor that the broker gave.
var harmless = strings.Fields(`
	read write readv writev pread64 pwrite64 preadv pwritev preadv2 pwritev2 lseek sendfile splice tee copy_file_range
	close close_range dup dup2 dup3 pipe pipe2 fsync fdatasync ftruncate fallocate fadvise64 readahead
	fstat statfs fstatfs access faccessat faccessat2 readlink readlinkat getdents getdents64 getcwd chdir fchdir umask
	getxattr lgetxattr fgetxattr listxattr llistxattr flistxattr
	inotify_init inotify_init1 inotify_add_watch inotify_rm_watch
	brk mmap munmap mremap mprotect madvise msync mincore mlock munlock membarrier get_mempolicy shmdt
	poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait epoll_pwait2
	eventfd eventfd2 signalfd signalfd4 timerfd_create timerfd_settime timerfd_gettime
	futex set_robust_list set_tid_address rseq arch_prctl getcpu getpriority ioprio_get getrlimit getrusage
	sched_yield sched_getaffinity sched_getparam sched_getscheduler sched_getattr sched_get_priority_max sched_get_priority_min
	rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait sigaltstack restart_syscall pause
	alarm getitimer setitimer timer_create timer_settime timer_gettime timer_getoverrun timer_delete
	nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times
	exit exit_group wait4 waitid getpid getppid gettid getpgid getpgrp getsid setpgid setsid
	getuid geteuid getgid getegid getresuid getresgid getgroups capget
	setuid setgid setreuid setregid setresuid setresgid setfsuid setfsgid
	sysinfo uname getrandom
	getsockname getpeername getsockopt recvfrom recvmsg recvmmsg shutdown accept accept4
`)

// shellFilter allows what it names. Any other call gets ENOSYS, which programs take for an older kernel.
func shellFilter(a abi, s stage) []syscall.SockFilter {
	terms := s.Terms
	var rules []rule
	if s.Brokered && s.FollowsLinks {
		rules = each(slices.Sorted(maps.Keys(linkHandlers)), notify)
	}
	rules = slices.Concat(
		rules, each(harmless, allow), ioctls(), fcntls(terms), prctls(), noStarving(), noBorrowing(), noNamespaces(),
		sending(terms), socketPairs(terms), statsByDescriptor(),
	)
	if s.IsRunner {
		// Some runtimes map their code through one. The container's own limit bounds it.
		rules = append(rules, allow("memfd_create"))
	}
	toBroker := notify
	if !s.Brokered {
		rules, toBroker = append(rules, withoutBroker(terms, uint32(s.Supervisor))...), allow
	}
	return compileFilter(a, append(rules, each(slices.Sorted(maps.Keys(handlers)), toBroker)...))
}

func each(calls []string, decide func(string, ...condition) rule) (rules []rule) {
	for _, call := range calls {
		rules = append(rules, decide(call))
	}
	return rules
}

// withAny makes a rule for each value of an argument.
func withAny(decide func(string, ...condition) rule, call string, argument uint32, values ...uint32) (rules []rule) {
	for _, value := range values {
		rules = append(rules, decide(call, is(argument, value)))
	}
	return rules
}

// ioctls allows those of terminals and sockets. A filesystem's can change a file that is open only for reading.
func ioctls() []rule {
	const family, terminals, sockets = 0xff00, 0x5400, 0x8900
	const tioclinux, fiosetown, siocspgrp = 0x541c, 0x8901, 0x8902
	return append(
		// They type for the user, or name a process to be signalled.
		withAny(deny, "ioctl", 1, syscall.TIOCSTI, tioclinux, syscall.TIOCCONS, syscall.TIOCSETD, fiosetown, siocspgrp),
		allow("ioctl", maskedIs(1, family, terminals)),
		allow("ioctl", maskedIs(1, family, sockets)),
		fail(syscall.ENOTTY)("ioctl"),
	)
}

// fcntls leaves out what signals a process, and locks and leases, which would make the app wait.
func fcntls(terms Terms) []rule {
	const getOwnLock, setOwnLock, awaitOwnLock, getSeals = 36, 37, 38, 1034
	locking := fail(syscall.ENOLCK)
	if terms.Control {
		locking = allow
	}
	return slices.Concat(
		withAny(allow, "fcntl", 1, syscall.F_DUPFD, syscall.F_DUPFD_CLOEXEC, syscall.F_GETFD, syscall.F_SETFD, syscall.F_GETFL, syscall.F_SETFL,
			syscall.F_GETLK, getOwnLock, syscall.F_GETOWN, syscall.F_GETOWN_EX, syscall.F_GETPIPE_SZ, getSeals),
		withAny(locking, "fcntl", 1, syscall.F_SETLK, syscall.F_SETLKW, setOwnLock, awaitOwnLock),
		[]rule{deny("fcntl"), locking("flock")},
	)
}

func prctls() []rule {
	const getNoNewPrivs, setSubreaper, getSubreaper, setHugePages, getHugePages, ambient = 39, 36, 37, 41, 42, 47
	return append(
		withAny(allow, "prctl", 0, syscall.PR_SET_NAME, syscall.PR_GET_NAME, syscall.PR_SET_PDEATHSIG, syscall.PR_GET_PDEATHSIG,
			syscall.PR_GET_DUMPABLE, syscall.PR_CAPBSET_READ, syscall.PR_GET_SECCOMP, syscall.PR_SET_TIMERSLACK, syscall.PR_GET_TIMERSLACK,
			prSetNoNewPrivs, getNoNewPrivs, setSubreaper, getSubreaper, setHugePages, getHugePages, ambient),
		// It succeeds and does nothing, because the broker must go on reading the caller's memory.
		fail(0)("prctl", is(0, syscall.PR_SET_DUMPABLE)),
		fail(syscall.EINVAL)("prctl"),
	)
}

const ioprioWhoProcess = 1

// noStarving lets a process change its own limits and niceness, and no other's. Its limit on a file's size, its processor and its policy are the broker's to set.
func noStarving() []rule {
	const self = 0
	return []rule{
		allow("prlimit64", is(2, 0), upperHalfIs(2, 0)), // no new limit: it only reads
		deny("prlimit64", is(1, syscall.RLIMIT_FSIZE)),
		allow("prlimit64", is(0, self)),
		deny("prlimit64"),
		deny("setrlimit", is(0, syscall.RLIMIT_FSIZE)),
		allow("setrlimit"),
		allow("setpriority", is(0, syscall.PRIO_PROCESS), is(1, self)),
		deny("setpriority"),
		deny("ioprio_set"),
		deny("sched_setparam"), deny("sched_setscheduler"), deny("sched_setaffinity"), deny("sched_setattr"),
	}
}

// noBorrowing refuses the calls that act through a process with no filter.
func noBorrowing() []rule {
	return each([]string{"ptrace", "process_vm_readv", "process_vm_writev", "pidfd_getfd"}, deny)
}

// noNamespaces keeps a path meaning the same to the broker as to its caller.
func noNamespaces() (rules []rule) {
	for _, flag := range []uint32{syscall.CLONE_NEWUSER, syscall.CLONE_NEWNS, syscall.CLONE_NEWPID} {
		rules = append(rules, deny("clone", maskedIs(0, flag, flag)))
	}
	return rules
}

// sending lets no packet go to an address that connect has not seen. Where datagram sockets exist, it records theirs.
func sending(terms Terms) []rule {
	const fastOpen = 0x20000000
	const ipv6PacketOptions, ipv6OldRoute, ipv6Route = 6, 5, 57
	rules := []rule{
		fail(syscall.EOPNOTSUPP)("sendto", maskedIs(3, fastOpen, fastOpen)),
		fail(syscall.EOPNOTSUPP)("sendmsg", maskedIs(2, fastOpen, fastOpen)),
		fail(syscall.EOPNOTSUPP)("sendmmsg", maskedIs(3, fastOpen, fastOpen)),
		allow("sendto", is(4, 0), upperHalfIs(4, 0)),
		// A source route names other hosts to go through.
		deny("setsockopt", is(1, syscall.IPPROTO_IP), is(2, syscall.IP_OPTIONS)),
	}
	for _, option := range []uint32{ipv6PacketOptions, ipv6OldRoute, ipv6Route} {
		rules = append(rules, deny("setsockopt", is(1, syscall.IPPROTO_IPV6), is(2, option)))
	}
	rules = append(rules, allow("setsockopt"))
	if terms.Control {
		rules = append(rules, each([]string{"mq_timedsend", "mq_timedreceive", "mq_getsetattr"}, allow)...)
	} else if !terms.openNetwork() {
		rules = append(rules, each([]string{"sendto", "sendmsg", "sendmmsg"}, allow)...)
	}
	return rules
}

// socketPairs leaves out a datagram pair, either end of which can send to any address.
func socketPairs(terms Terms) []rule {
	if terms.Control {
		return []rule{allow("socketpair", is(0, syscall.AF_UNIX)), deny("socketpair")}
	}
	return []rule{
		allow("socketpair", is(0, syscall.AF_UNIX), maskedIs(1, socketTypeMask, syscall.SOCK_STREAM)),
		allow("socketpair", is(0, syscall.AF_UNIX), maskedIs(1, socketTypeMask, syscall.SOCK_SEQPACKET)),
		deny("socketpair"),
	}
}

// statsByDescriptor spares the broker the calls that stand for fstat.
func statsByDescriptor() []rule {
	return []rule{
		allow("newfstatat", maskedIs(3, atEmptyPath, atEmptyPath)),
		allow("statx", maskedIs(2, atEmptyPath, atEmptyPath)),
	}
}

// withoutBroker is what a filter can do alone. The pod's own mounts and namespaces do the rest.
func withoutBroker(terms Terms, supervisor uint32) []rule {
	// SIGSTOP would stop the supervisor's clocks, and a thread or a group can name it too.
	const stop = uint32(syscall.SIGSTOP)
	rules := []rule{
		deny("kill", is(1, stop)), deny("tkill", is(1, stop)), deny("tgkill", is(2, stop)),
		deny("rt_sigqueueinfo", is(1, stop)), deny("rt_tgsigqueueinfo", is(2, stop)),
		allow("socket", is(0, syscall.AF_UNIX)),
		allow("socket", is(0, syscall.AF_NETLINK), is(2, syscall.NETLINK_ROUTE)),
		allow("socket", is(0, syscall.AF_NETLINK), is(2, netlinkSockDiag)),
	}
	for _, call := range []string{"kill", "tkill", "tgkill", "rt_sigqueueinfo", "rt_tgsigqueueinfo"} {
		rules = append(rules, deny(call, is(0, supervisor)))
	}
	if terms.Network {
		rules = append(rules, withAny(allow, "socket", 0, syscall.AF_INET, syscall.AF_INET6)...)
	}
	return append(rules, deny("socket"))
}
