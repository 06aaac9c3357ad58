package held

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/signal"
	"strconv"
	"syscall"
)

// SocketVariable holds Container.Socket in the shell's environment.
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
	stopped := errors.New("The app's container has stopped. The session's page says why.")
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
	runner := &peer{UnixConn: connection}
	if err := runner.send(append([]string{"TERM=" + os.Getenv("TERM")}, words...), 0, 1, 2); err != nil {
		return statusCannotRun, err
	}
	for {
		words, _, err := runner.receive()
		if err != nil || len(words) < 2 {
			return statusCannotRun, stopped
		}
		number, _ := strconv.Atoi(words[1])
		if words[0] == started {
			go forward(signals, number)
		} else if len(words) > 2 {
			return number, errors.New(words[2])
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
func forward(signals <-chan os.Signal, group int) {
	for each := range signals {
		if each == syscall.SIGTSTP {
			syscall.Kill(-group, syscall.SIGSTOP)
			syscall.Kill(os.Getpid(), syscall.SIGSTOP)
		} else {
			syscall.Kill(-group, each.(syscall.Signal))
		}
	}
}
