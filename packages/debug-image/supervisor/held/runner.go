package held

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"breakglass-supervisor/proc"
)

// What a runner tells the `app` command: started and the process, then exited and the status.
const (
	started = "started"
	exited  = "exited"
)

// As a shell has them.
const (
	statusCannotRun = 126
	statusNotFound  = 127
)

type runner struct {
	mu          sync.Mutex
	waiting     map[int]*peer
	environment []string
}

// Run starts what the `app` command asks for. It is under the filter itself, so it need trust nothing that it is told.
func Run() error {
	const commandsFD = 4
	file := os.NewFile(commandsFD, "commands")
	listener, err := net.FileListener(file)
	if err = errors.Join(err, file.Close(), proc.AdoptOrphans()); err != nil {
		return err
	}
	signal.Ignore(syscall.SIGXFSZ)
	r := &runner{waiting: map[int]*peer{}, environment: os.Environ()}
	childEnded := make(chan os.Signal, 1)
	signal.Notify(childEnded, syscall.SIGCHLD)
	go func() {
		for range childEnded {
			r.reap()
		}
	}()
	for {
		connection, err := listener.Accept()
		if err != nil {
			return err
		}
		go r.serve(&peer{UnixConn: connection.(*net.UnixConn)})
	}
}

func (r *runner) reap() {
	r.mu.Lock()
	defer r.mu.Unlock()
	proc.ReapChildren(func(pid, status int) {
		if client := r.waiting[pid]; client != nil {
			client.send([]string{exited, strconv.Itoa(status)})
			delete(r.waiting, pid)
		}
	})
}

func (r *runner) serve(client *peer) {
	defer client.Close()
	if client.process() == 0 {
		return
	}
	words, streams, err := client.receive()
	if err != nil {
		return
	}
	pid := r.start(client, words, streams)
	closeAll(streams)
	client.receive()
	// The command has gone first, so nobody is left to stop the program.
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.waiting[pid] == client {
		syscall.Kill(-pid, syscall.SIGKILL)
	}
}

func (r *runner) start(client *peer, words []string, streams []int) (pid int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	environment, argv := withAssignments(slices.Clone(r.environment), words)
	if len(argv) == 0 {
		client.send([]string{exited, "2", usage + "\n" + howItStarts()})
		return 0
	}
	program, err := lookPath(argv[0], environment)
	if err == nil {
		pid, err = syscall.ForkExec(program, argv, &syscall.ProcAttr{Env: environment, Files: asFiles(streams...), Sys: &syscall.SysProcAttr{Setsid: true}})
	}
	switch {
	case err == nil:
		r.waiting[pid] = client
		client.send([]string{started, strconv.Itoa(pid)})
	case program == "" && !errors.Is(err, os.ErrPermission):
		client.send([]string{exited, strconv.Itoa(statusNotFound), fmt.Sprintf("The app's container has no program %q.", argv[0])})
	default:
		client.send([]string{exited, strconv.Itoa(statusCannotRun), fmt.Sprintf("%q cannot run: %v.", argv[0], err)})
	}
	return pid
}

// lookPath searches the program's own PATH, which the library takes only from this process's.
func lookPath(name string, environment []string) (string, error) {
	os.Unsetenv("PATH")
	for _, entry := range environment {
		if path, is := strings.CutPrefix(entry, "PATH="); is {
			os.Setenv("PATH", path)
		}
	}
	return exec.LookPath(name)
}

var assignment = regexp.MustCompile(`^[\w.-]+=`)

// withAssignments does as env(1), which the app's image may lack.
func withAssignments(environment, words []string) (changed, argv []string) {
	for ; len(words) > 0 && assignment.MatchString(words[0]); words = words[1:] {
		name := assignment.FindString(words[0])
		environment = slices.DeleteFunc(environment, func(entry string) bool { return strings.HasPrefix(entry, name) })
		environment = append(environment, words[0])
	}
	return environment, words
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// howItStarts reads what the backend has put among the hold's arguments for this.
func howItStarts() string {
	line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", os.Getppid()))
	words := strings.Split(strings.TrimSuffix(string(line), "\x00"), "\x00")
	const kindAt = 3 // after the program, `hold` and the name
	if len(words) <= kindAt {
		return "The pod sets no command, so it starts the image's ENTRYPOINT and CMD."
	}
	for i, word := range words {
		if !plainWord.MatchString(word) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	if words[kindAt] == "args" {
		return "The pod starts the image's ENTRYPOINT with: " + strings.Join(words[kindAt+1:], " ")
	}
	return "The pod starts it as: " + strings.Join(words[kindAt+1:], " ")
}
