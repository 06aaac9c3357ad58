package broker

import (
	"encoding/binary"
	"slices"
	"syscall"
	"testing"
)

// evaluate runs a filter as the kernel would.
func evaluate(filter []syscall.SockFilter, arch, call uint32, arguments ...uint64) uint32 {
	data := make([]byte, 64)
	binary.LittleEndian.PutUint32(data[0:], call)
	binary.LittleEndian.PutUint32(data[4:], arch)
	for i, argument := range arguments {
		binary.LittleEndian.PutUint64(data[16+8*i:], argument)
	}
	var word uint32
	for at := 0; ; at++ {
		switch op := filter[at]; {
		case op.Code == opLoad:
			word = binary.LittleEndian.Uint32(data[op.K:])
		case op.Code == opAnd:
			word &= op.K
		case op.Code == opReturn:
			return op.K
		case op.Code == opJumpEqual && word == op.K, op.Code == opJumpAtLeast && word >= op.K:
			at += int(op.Jt)
		default:
			at += int(op.Jf)
		}
	}
}

func TestTheArm64FilterDecidesAsTheAmd64OneDoes(t *testing.T) {
	const arm32, read, openat, mount = 0x40000028, 63, 56, 40
	amd, arm := abis["amd64"], abis["arm64"]
	onAmd, onArm := shellFilter(amd, stage{Brokered: true}), shellFilter(arm, stage{Brokered: true})
	for name, number := range arm.numbers {
		if got, want := evaluate(onArm, arm.auditArch, number), evaluate(onAmd, amd.auditArch, amd.numbers[name]); got != want {
			t.Errorf("%s: %#x, wanted %#x", name, got, want)
		}
	}
	for call, want := range map[[2]uint32]uint32{
		{0xc00000b7, read}: verdictAllow, {0xc00000b7, openat}: verdictNotify,
		{0xc00000b7, mount}: verdictErrno | uint32(syscall.ENOSYS), {arm32, read}: verdictKill,
	} {
		if got := evaluate(onArm, call[0], call[1]); got != want {
			t.Errorf("%v: %#x, wanted %#x", call, got, want)
		}
	}
}

// The filter passes over a name that it lacks, so a slip would leave a rule out.
func TestEachCallHasANumberAndOneVerdict(t *testing.T) {
	for _, name := range harmless {
		if _, known := abis["amd64"].numbers[name]; !known || handlers[name] != nil {
			t.Errorf("%s is unknown, or is brokered too", name)
		}
	}
	for name := range handlers {
		if _, known := abis["amd64"].numbers[name]; !known || slices.Contains(harmless, name) {
			t.Errorf("%s is unknown, or is harmless too", name)
		}
	}
}
