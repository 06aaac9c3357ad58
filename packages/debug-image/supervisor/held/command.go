package held

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"unsafe"
)

// SocketVariable holds the runner's socket in the shell's environment.
const SocketVariable = "APP_SOCKET"

const usage = "usage: app [NAME=VALUE...] COMMAND [ARGUMENT...]\nIt runs the command in the app's own container."

// Command is `app`. It stands in for the program as the shell's job, and returns that program's status.
func Command(words []string) int {
	status, err := command(words)
	if err != nil {
		fmt.Fprintln(os.Stderr, "app:", err)
	}
	return status
}

func command(words []string) (status int, err error) {
	name := os.Getenv(SocketVariable)
	if name == "" {
		return statusCannotRun, errors.New("This session has no held app. Ask for a held copy with process access.")
	} else if len(words) > 0 && (words[0] == "--help" || words[0] == "-h") {
		fmt.Println(usage)
		return 0, nil
	}
	stopped := errors.New("The app's container has stopped, or did not start in time. The session's page says why.")
	connection, err := net.DialUnix(network, nil, address(name))
	if err != nil {
		return statusCannotRun, stopped
	}
	signals := make(chan os.Signal, 16)
	for _, each := range forwarded {
		// A job in the background of a script ignores some, and so should its program.
		if !signal.Ignored(each) {
			signal.Notify(signals, each)
		}
	}
	// No terminal keeps a program of another session from reading it, so in the background it would take the shell's keys.
	input := 0
	if isBackground(input) {
		if input, err = syscall.Open(os.DevNull, syscall.O_RDONLY, 0); err != nil {
			return statusCannotRun, err
		}
	}
	runner := &peer{UnixConn: connection}
	if err := runner.send(append([]string{"TERM=" + os.Getenv("TERM")}, words...), input, 1, 2); err != nil {
		return statusCannotRun, err
	}
	for {
		words, _, err := runner.receive()
		if err != nil || len(words) < 2 {
			return statusCannotRun, stopped
		}
		number, _ := strconv.Atoi(words[1])
		if words[0] == started {
			go forward(signals, number, input)
		} else if len(words) > 2 {
			return number, errors.New(words[2])
		} else if number == 128+int(syscall.SIGKILL) {
			return number, errors.New("The program was killed. It may have passed the container's memory limit.")
		} else {
			return number, nil
		}
	}
}

var forwarded = []os.Signal{
	syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGUSR1, syscall.SIGUSR2,
	syscall.SIGWINCH, syscall.SIGTSTP, syscall.SIGCONT,
}

// forward is needed because a terminal signals its own session, and the program is in another.
func forward(signals <-chan os.Signal, group, input int) {
	// A shell follows these two with SIGCONT, so that a stopped job hears them.
	var isEnding bool
	for each := range signals {
		if each == syscall.SIGTSTP {
			syscall.Kill(-group, syscall.SIGSTOP)
			syscall.Kill(os.Getpid(), syscall.SIGSTOP)
		} else if each == syscall.SIGCONT && isBackground(input) && !isEnding {
			fmt.Fprintln(os.Stderr, "app: This program has the terminal, so it stays stopped. Use fg, or start it with &.")
			syscall.Kill(os.Getpid(), syscall.SIGSTOP)
		} else {
			isEnding = isEnding || each == syscall.SIGTERM || each == syscall.SIGHUP
			syscall.Kill(-group, each.(syscall.Signal))
		}
	}
}

// isBackground is true if the descriptor is this process's terminal, and another job has it.
func isBackground(fd int) bool {
	var foreground int32
	_, _, errno := syscall.Syscall(syscall.SYS_IOCTL, uintptr(fd), syscall.TIOCGPGRP, uintptr(unsafe.Pointer(&foreground)))
	return errno == 0 && int(foreground) != syscall.Getpgrp()
}
