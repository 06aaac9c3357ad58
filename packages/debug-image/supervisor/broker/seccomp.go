package broker

import "syscall"

// See seccomp(2).
const (
	verdictAllow  = 0x7fff0000
	verdictNotify = 0x7fc00000
	verdictErrno  = 0x00050000
	verdictKill   = 0x80000000

	// Offsets in struct seccomp_data. Both architectures are little-endian.
	dataCall      = 0
	dataArch      = 4
	dataArguments = 16

	// x32 calls carry amd64's architecture, and this bit in their number.
	x32Bit = 0x40000000

	prSetNoNewPrivs    = 38
	setModeFilter      = 1
	filterNewListener  = 1 << 3
	filterWaitKillable = 1 << 5
)

const (
	opLoad        = syscall.BPF_LD | syscall.BPF_W | syscall.BPF_ABS
	opAnd         = syscall.BPF_ALU | syscall.BPF_AND | syscall.BPF_K
	opJumpEqual   = syscall.BPF_JMP | syscall.BPF_JEQ | syscall.BPF_K
	opJumpAtLeast = syscall.BPF_JMP | syscall.BPF_JGE | syscall.BPF_K
	opReturn      = syscall.BPF_RET | syscall.BPF_K
)

// A condition holds when a 32-bit word of the call's data, masked, has this value.
type condition struct{ offset, mask, value uint32 }

// The first rule whose conditions all hold decides.
type rule struct {
	call       string
	conditions []condition
	verdict    uint32
}

// is looks at the lower half of an argument alone, as the kernel does for an int.
func is(argument, value uint32) condition { return maskedIs(argument, ^uint32(0), value) }

func maskedIs(argument, mask, value uint32) condition {
	return condition{dataArguments + 8*argument, mask, value}
}

func upperHalfIs(argument, value uint32) condition {
	return condition{dataArguments + 8*argument + 4, ^uint32(0), value}
}

func allow(call string, when ...condition) rule { return rule{call, when, verdictAllow} }

func notify(call string, when ...condition) rule { return rule{call, when, verdictNotify} }

func fail(errno syscall.Errno) func(string, ...condition) rule {
	return func(call string, when ...condition) rule { return rule{call, when, verdictErrno | uint32(errno)} }
}

var deny = fail(syscall.EPERM)

func compileFilter(a abi, rules []rule) []syscall.SockFilter {
	// Another ABI numbers its calls differently, and would walk past every rule.
	program := []syscall.SockFilter{
		{Code: opLoad, K: dataArch},
		{Code: opJumpEqual, K: a.auditArch, Jf: 2},
		{Code: opLoad, K: dataCall},
		{Code: opJumpAtLeast, K: x32Bit, Jf: 1},
		{Code: opReturn, K: verdictKill},
	}
	for _, rule := range rules {
		number, exists := a.numbers[rule.call]
		if !exists {
			continue // arm64 has only the newer form of many calls
		}
		// The call's number is loaded as each rule begins.
		var body []syscall.SockFilter
		for i, condition := range rule.conditions {
			toReload := 3*(len(rule.conditions)-1-i) + 1
			body = append(body,
				syscall.SockFilter{Code: opLoad, K: condition.offset},
				syscall.SockFilter{Code: opAnd, K: condition.mask},
				syscall.SockFilter{Code: opJumpEqual, K: condition.value, Jf: uint8(toReload)},
			)
		}
		body = append(body, syscall.SockFilter{Code: opReturn, K: rule.verdict})
		if len(rule.conditions) > 0 {
			body = append(body, syscall.SockFilter{Code: opLoad, K: dataCall})
		}
		program = append(append(program, syscall.SockFilter{Code: opJumpEqual, K: number, Jf: uint8(len(body))}), body...)
	}
	return append(program, syscall.SockFilter{Code: opReturn, K: verdictErrno | uint32(syscall.ENOSYS)})
}

// installFilter binds the calling thread and all that it starts, for good. It returns the listener, if the flags ask for one.
func installFilter(filter []syscall.SockFilter, flags int) (int, error) {
	program := &syscall.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	return sys("seccomp", setModeFilter, flags, bytesOf(program))
}
