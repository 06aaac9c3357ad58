package broker

import (
	"errors"
	"sync"
	"syscall"
	"time"
	"unsafe"
)

// See seccomp_unotify(2).
const (
	ioctlReceive  = 0xc0502100
	ioctlSend     = 0xc0182101
	ioctlIDValid  = 0x40082102
	ioctlAddFD    = 0x40182103
	ioctlSetFlags = 0x40082104

	sendContinue = 1
	addFDAndSend = 2
	syncWakeUp   = 1
)

type notification struct {
	id     uint64
	thread int32
	_      uint32
	number uint32
	_      uint32
	origin uint64
	args   [6]uint64
}

// An answer is how a call ends.
type answer struct {
	errno   syscall.Errno
	value   int64
	proceed bool // the kernel makes the call
	sent    bool // the handler has answered by itself

	hasFD, closeOnExec bool
	fd                 int
}

var proceed = answer{proceed: true}

// result succeeds if err is nil.
func result(err error) answer {
	errno := syscall.EIO
	if err == nil {
		errno = 0
	}
	errors.As(err, &errno)
	return answer{errno: errno}
}

// descriptor gives the caller a descriptor, which the answer then owns.
func descriptor(fd int, err error, closeOnExec bool) answer {
	if err != nil {
		return result(err)
	}
	return answer{hasFD: true, fd: fd, closeOnExec: closeOnExec}
}

func (a answer) close() {
	if a.hasFD {
		syscall.Close(a.fd)
	}
}

type listener struct {
	fd int
	// From Linux 5.19, a signal no longer takes a call back while the broker works on it.
	modern bool
}

func (l listener) ioctl(request uintptr, argument unsafe.Pointer) (uintptr, error) {
	for {
		value, _, errno := syscall.Syscall(syscall.SYS_IOCTL, uintptr(l.fd), request, uintptr(argument))
		if errno != syscall.EINTR {
			return value, failure(errno)
		}
	}
}

func failure(errno syscall.Errno) error {
	if errno == 0 {
		return nil
	}
	return errno
}

// prepare checks that descriptors can be handed over, which takes Linux 5.9.
func (l listener) prepare() error {
	if _, err := l.addFD(0, answer{fd: l.fd}, 0); err != syscall.ENOENT {
		return errors.New("its kernel cannot hand a descriptor to a process")
	}
	// From Linux 6.6, this keeps a call and its answer on one processor.
	syscall.Syscall(syscall.SYS_IOCTL, uintptr(l.fd), ioctlSetFlags, syncWakeUp)
	return nil
}

func (l listener) receive() (next notification, err error) {
	_, err = l.ioctl(ioctlReceive, unsafe.Pointer(&next))
	return next, err
}

// isDeserted reports that no process has the filter any more.
func (l listener) isDeserted() bool { return poll(l.fd, 0, 0)&pollHangUp != 0 }

func (l listener) isWaiting(id uint64) bool {
	_, err := l.ioctl(ioctlIDValid, unsafe.Pointer(&id))
	return err == nil
}

// send reports whether the caller was still there to hear it.
func (l listener) send(id uint64, a answer) bool {
	if a.sent {
		return true
	}
	response := struct {
		id    uint64
		value int64
		errno int32
		flags uint32
	}{id: id, value: a.value, errno: -int32(a.errno)}
	if a.proceed {
		response.flags = sendContinue
	}
	if a.hasFD {
		var flags uint32
		if l.modern {
			flags = addFDAndSend
		}
		fd, err := l.addFD(id, a, flags)
		if err == nil && l.modern {
			return true
		}
		if response.errno = -int32(result(err).errno); err == nil {
			response.value = int64(fd)
		}
	}
	_, err := l.ioctl(ioctlSend, unsafe.Pointer(&response))
	return err == nil
}

func (l listener) addFD(id uint64, a answer, flags uint32) (uintptr, error) {
	request := struct {
		id                        uint64
		flags, from, to, newFlags uint32
	}{id: id, flags: flags, from: uint32(a.fd)}
	if a.closeOnExec {
		request.newFlags = syscall.O_CLOEXEC
	}
	// The kernel counts the call as answered before it waits. Interrupted there, it would tell the caller "descriptor 0".
	var fd uintptr
	var err error
	withoutSignals(func() { fd, err = l.ioctl(ioctlAddFD, unsafe.Pointer(&request)) })
	return fd, err
}

// restarts serves kernels on which a signal takes a call back and then makes it again. The broker
// may have carried it out meanwhile, so the second call gets the answer that the first one missed.
type restarts struct {
	threads [64]struct {
		sync.Mutex
		call   notification
		missed answer
		at     time.Time
	}
}

func (r *restarts) answer(c *call, decide func() answer) {
	const soon = 100 * time.Millisecond
	same := c.notification
	same.id = 0
	slot := &r.threads[int(c.thread)%len(r.threads)]
	slot.Lock()
	defer slot.Unlock()
	// Another thread may share the slot, and be the one that this call waits for.
	c.beforeWait, c.afterWait = slot.Unlock, slot.Lock

	// A call that was taken back may get here after its own repetition.
	if !c.listener.isWaiting(c.id) {
		return
	}
	var a answer
	if slot.call == same && time.Since(slot.at) < soon {
		a, slot.call, slot.missed = slot.missed, notification{}, answer{}
	} else {
		a = decide()
	}
	// To proceed a second time would pass a call whose arguments were not read again.
	if c.listener.send(c.id, a) || a.proceed || a.errno == errRestart || a.errno == errGone {
		a.close()
		return
	}
	slot.missed.close()
	slot.call, slot.missed, slot.at = same, a, time.Now()
}
