package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"unsafe"

	"breakglass-supervisor/broker"
)

// A terminal is a pseudo-terminal with the session's shell on it.
type terminal struct {
	master *os.File
	fd     int // the master's, which never blocks
	tty    int // the shell's end
	shell  *broker.Shell
}

func openTerminal(size size, terms broker.Terms, app broker.App, record broker.Recorder) (_ *terminal, err error) {
	const flags = syscall.O_RDWR | syscall.O_NOCTTY | syscall.O_CLOEXEC
	fd, err := syscall.Open("/dev/ptmx", flags|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, fmt.Errorf("open /dev/ptmx: %w", err)
	}
	t := &terminal{master: os.NewFile(uintptr(fd), "terminal"), fd: fd}
	defer func() {
		if err != nil {
			t.master.Close()
		}
	}()

	name, err := t.prepare(size)
	if err != nil {
		return nil, fmt.Errorf("set up the terminal: %w", err)
	}
	// This end stays open here too, so that reading never fails, whatever the shell closes.
	if t.tty, err = syscall.Open(name, flags, 0); err != nil {
		return nil, fmt.Errorf("open %s: %w", name, err)
	}
	if t.shell, err = broker.Start(terms, app, shellProgram(), shellEnvironment(), name, t.tty, record); err != nil {
		syscall.Close(t.tty)
		return nil, err
	}
	return t, nil
}

// prepare returns the name of the terminal's other end.
func (t *terminal) prepare(size size) (string, error) {
	var unlocked, number int32
	var modes syscall.Termios
	if err := t.ioctl(syscall.TIOCSPTLCK, unsafe.Pointer(&unlocked)); err != nil {
		return "", err
	}
	if err := t.ioctl(syscall.TIOCGPTN, unsafe.Pointer(&number)); err != nil {
		return "", err
	}
	if err := t.ioctl(syscall.TCGETS, unsafe.Pointer(&modes)); err != nil {
		return "", err
	}
	modes.Iflag |= syscall.IUTF8 // Backspace erases a character, not a byte
	if err := t.ioctl(syscall.TCSETS, unsafe.Pointer(&modes)); err != nil {
		return "", err
	}
	return fmt.Sprintf("/dev/pts/%d", number), t.resize(size)
}

func shellProgram() string {
	if _, err := os.Stat("/bin/bash"); err != nil {
		return "/bin/sh"
	}
	return "/bin/bash"
}

func shellEnvironment() []string {
	environment := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return name == "TERM" || slices.Contains(broker.Variables, name)
	})
	return append(environment, "TERM=xterm-256color")
}

func (t *terminal) resize(to size) error {
	window := [4]uint16{to.Rows, to.Cols}
	return t.ioctl(syscall.TIOCSWINSZ, unsafe.Pointer(&window))
}

// readNow returns the output that is waiting, if any.
func (t *terminal) readNow(buffer []byte) []byte {
	for {
		if n, err := syscall.Read(t.fd, buffer); err != syscall.EINTR {
			return buffer[:max(n, 0)]
		}
	}
}

// whenReadable calls try now, and again whenever output arrives, until it is done.
func (t *terminal) whenReadable(try func() (done bool)) error {
	raw, err := t.master.SyscallConn()
	if err != nil {
		return err
	}
	return raw.Read(func(uintptr) bool { return try() })
}

// writeNow returns how much of the input the terminal had room for.
func (t *terminal) writeNow(input []byte) int {
	for {
		if n, err := syscall.Write(t.fd, input); err != syscall.EINTR {
			return max(n, 0)
		}
	}
}

// whenWritable calls try now, and again whenever there is room for input, until it is done.
func (t *terminal) whenWritable(try func() (done bool)) error {
	raw, err := t.master.SyscallConn()
	if err != nil {
		return err
	}
	return raw.Write(func(uintptr) bool { return try() })
}

// flushesOn tells whether the key is now a signal, on which the terminal discards unread input.
func (t *terminal) flushesOn(key byte) bool {
	var modes syscall.Termios
	if t.ioctl(syscall.TCGETS, unsafe.Pointer(&modes)) != nil || modes.Lflag&(syscall.ISIG|syscall.NOFLSH) != syscall.ISIG {
		return false
	}
	return key == modes.Cc[syscall.VINTR] || key == modes.Cc[syscall.VQUIT] || key == modes.Cc[syscall.VSUSP]
}

func (t *terminal) flushInput() {
	const tcflsh = 0x540b // on amd64 and arm64. Package syscall has it for only one
	syscall.Syscall(syscall.SYS_IOCTL, uintptr(t.tty), tcflsh, syscall.TCIFLUSH)
}

func (t *terminal) ioctl(request uintptr, argument unsafe.Pointer) error {
	if _, _, errno := syscall.Syscall(syscall.SYS_IOCTL, uintptr(t.fd), request, uintptr(argument)); errno != 0 {
		return errno
	}
	return nil
}
