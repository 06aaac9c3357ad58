package held

import (
	"errors"
	"net"
	"os"
	"strconv"
	"sync"
	"time"
)

// A Container is the supervisor's end of a hold.
type Container struct {
	// PID is the hold's own, which has the app's root, user and environment.
	PID int

	commands *os.File
	mu       sync.Mutex
	hold     *peer
}

// SocketOf returns the abstract name at which the `app` command finds a hold's runner.
func SocketOf(name string) string { return name + "-app" }

// rendezvous is never closed. A hold that came late could otherwise find the shell under its name.
var rendezvous *net.UnixListener

// Await must be called before there is a shell.
func Await(name string, patience time.Duration) (_ *Container, err error) {
	if rendezvous, err = net.ListenUnix(network, address(name)); err != nil {
		return nil, err
	}
	rendezvous.SetDeadline(time.Now().Add(patience))
	connection, err := rendezvous.AcceptUnix()
	if err != nil {
		return nil, err
	}
	c := &Container{hold: &peer{UnixConn: connection}}
	if c.PID = c.hold.process(); c.PID == 0 {
		return nil, errors.New("it runs as another user")
	}
	commands, err := net.ListenUnix(network, address(SocketOf(name)))
	if err != nil {
		return nil, err
	}
	defer commands.Close()
	c.commands, err = commands.File()
	return c, err
}

func (c *Container) ask(words []string, fds ...int) ([]string, []int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.hold.send(words, fds...); err != nil {
		return nil, nil, err
	}
	words, fds, err := c.hold.receive()
	if err == nil && words[0] != done {
		err = errors.New(words[0])
	}
	return words, fds, err
}

// Start runs this program there. It has the socket as descriptor 3, and the runner's listener as 4.
func (c *Container) Start(argv []string, socket int) (pid int, err error) {
	words, _, err := c.ask(append([]string{askStart}, argv...), socket, int(c.commands.Fd()))
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(words[1])
}

// Started leaves the listener to the runner, so that `app` fails at once if that has gone.
func (c *Container) Started() { c.commands.Close() }

// OpenMemory goes through the hold, because Yama opens a process's memory only to its ancestors.
func (c *Container) OpenMemory(thread int) (int, error) {
	_, fds, err := c.ask([]string{askMemory, strconv.Itoa(thread)})
	if err != nil {
		return -1, err
	} else if len(fds) != 1 {
		return -1, errors.New("the descriptor did not arrive")
	}
	return fds[0], nil
}

// Close returns once the hold has killed all that ran there.
func (c *Container) Close(patience time.Duration) {
	c.hold.SetDeadline(time.Now().Add(patience))
	c.mu.Lock()
	defer c.mu.Unlock()
	c.hold.CloseWrite()
	c.hold.receive()
}
