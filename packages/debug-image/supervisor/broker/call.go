package broker

import (
	"bytes"
	"encoding/binary"
	"strconv"
	"syscall"
	"time"

	"breakglass-supervisor/proc"
)

const pageSize = 4096

// errGone ends the work on a call that no longer waits. Nobody hears it.
const errGone = syscall.ECANCELED

// A call is a system call that waits for its answer.
type call struct {
	notification
	*container
	beforeWait, afterWait func()

	memory int             // 0 until it is opened
	page   *[pageSize]byte // the worker's, which it uses again
	pageAt uint64          // of what the page holds, or 0
	opened []int

	// asKernel follows the app's links as the kernel would, for a call that the kernel goes on to make.
	asKernel bool
	// relinked: a path has led through one of the app's links, to elsewhere than the kernel would go.
	relinked bool
}

// int reads an argument as the kernel does, by its lower half.
func (c *call) int(argument int) int { return int(int32(c.args[argument])) }

func (c *call) procFile(name string) string {
	return "/proc/" + strconv.Itoa(int(c.thread)) + "/" + name
}

// hold closes a descriptor when the call has been answered.
func (c *call) hold(fd int) int {
	c.opened = append(c.opened, fd)
	return fd
}

func (c *call) close() {
	for _, fd := range c.opened {
		syscall.Close(fd)
	}
}

func openMemory(thread int) (int, error) {
	return syscall.Open("/proc/"+strconv.Itoa(thread)+"/mem", syscall.O_RDWR|syscall.O_CLOEXEC, 0)
}

func (c *call) openMemory() error {
	if c.memory != 0 {
		return nil
	}
	open := openMemory
	if c.held != nil {
		open = c.held.OpenMemory
	}
	fd, err := open(int(c.thread))
	if err != nil {
		return syscall.EPERM
	}
	c.hold(fd)
	// Otherwise the caller may have died, and its id have passed to a process of the app.
	if !c.listener.isWaiting(c.id) {
		return errGone
	}
	c.memory = fd
	return nil
}

func (c *call) readPage(start uint64) error {
	local, remote := syscall.Iovec{Base: &c.page[0], Len: pageSize}, [2]uint64{start, pageSize}
	n, err := 0, error(syscall.EPERM)
	if c.held == nil {
		n, err = sys("process_vm_readv", int(c.thread), bytesOf(&local), 1, bytesOf(&remote), 1, 0)
	}
	if err == syscall.EPERM || err == syscall.ENOSYS {
		// Older runtimes' profiles leave only the slower way, and so does Yama for a held app's programs.
		if err := c.openMemory(); err != nil {
			return err
		}
		n, _ = syscall.Pread(c.memory, c.page[:], int64(start))
	} else if !c.listener.isWaiting(c.id) {
		return errGone
	}
	if n != pageSize {
		return syscall.EFAULT
	}
	return nil
}

// rest returns the caller's memory from an address to the end of its page.
func (c *call) rest(address uint64) ([]byte, error) {
	if start := address &^ (pageSize - 1); c.pageAt == 0 || c.pageAt != start {
		c.pageAt = 0
		if err := c.readPage(start); err != nil {
			return nil, err
		}
		c.pageAt = start
	}
	return c.page[address-c.pageAt:], nil
}

func (c *call) bytes(address uint64, length int) (data []byte, err error) {
	for len(data) < length {
		rest, err := c.rest(address + uint64(len(data)))
		if err != nil {
			return nil, err
		}
		data = append(data, rest[:min(len(rest), length-len(data))]...)
	}
	return data, nil
}

func (c *call) pointer(address uint64) (uint64, error) {
	word, err := c.bytes(address, 8)
	if err != nil {
		return 0, err
	}
	return binary.LittleEndian.Uint64(word), nil
}

// text reads a C string. Of one that is longer than most, it returns the start and ENAMETOOLONG.
func (c *call) text(address uint64, most int) (string, error) {
	var text []byte
	for {
		rest, err := c.rest(address + uint64(len(text)))
		if err != nil {
			return "", err
		}
		rest, _, ended := bytes.Cut(rest, []byte{0})
		if text = append(text, rest...); len(text) > most {
			return string(text[:most]), syscall.ENAMETOOLONG
		} else if ended {
			return string(text), nil
		}
	}
}

func (c *call) write(address uint64, data []byte) error {
	if err := c.openMemory(); err != nil {
		return err
	}
	if n, _ := syscall.Pwrite(c.memory, data, int64(address)); n != len(data) {
		return syscall.EFAULT
	}
	return nil
}

// masked applies the caller's umask.
func (c *call) masked(mode int) int {
	mask, _ := strconv.ParseInt(proc.Status(int(c.thread))["Umask"], 8, 32)
	return mode &^ int(mask)
}

// await blocks as the call itself would: until it is done, or the caller has a signal to handle.
func (c *call) await(done func(patience time.Duration) bool) error {
	if c.beforeWait != nil {
		c.beforeWait()
		defer c.afterWait()
	}
	for !done(20 * time.Millisecond) {
		if !c.listener.isWaiting(c.id) || c.isSignalled() {
			return errRestart
		}
	}
	return nil
}

func (c *call) isSignalled() bool {
	status := proc.Status(int(c.thread))
	set := func(name string) uint64 {
		bits, _ := strconv.ParseUint(status[name], 16, 64)
		return bits
	}
	pending := set("SigPnd")
	// Among several threads, another may be the one to take the process's signal.
	if status["Threads"] == "1" {
		pending |= set("ShdPnd")
	}
	return pending&^set("SigBlk") != 0
}
