package broker

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"

	"breakglass-supervisor/proc"
)

// Run starts a command under a filter like the shell's, as the leader of a process group. onFork hears its id before
// it can have ended. Refusals are explained on its stderr until forget is called.
func (shell *Shell) Run(argv []string, stdin, stdout, stderr *os.File, onFork func(pid int)) (forget func(), err error) {
	b, s := shell.broker, shell.stage
	s.Argv, s.IsCommand = argv, true
	environment := slices.DeleteFunc(slices.Clone(shell.environment), func(entry string) bool { return strings.HasPrefix(entry, "TERM=") })
	var command int
	forget = func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		delete(b.stderrs, command)
	}
	return forget, b.launch(s, environment, [3]int{int(stdin.Fd()), int(stdout.Fd()), int(stderr.Fd())}, func(pid int) {
		onFork(pid)
		b.mu.Lock()
		defer b.mu.Unlock()
		command, b.stderrs[pid] = pid, stderr
	})
}

// launch starts a stage beside the running shell. Only the broker keeps that from writing to the stage before it has a filter.
func (b *broker) launch(s stage, environment []string, streams [3]int, onFork func(pid int)) error {
	b.launching.Lock()
	defer b.launching.Unlock()
	if _, threads := proc.Descendants(); int64(threads) >= b.terms.Processes {
		return fmt.Errorf("the session has reached its limit of %d processes", b.terms.Processes)
	}
	_, l, err := s.run(environment, streams, onFork)
	if err == nil {
		b.forks.Lock()
		defer b.forks.Unlock()
		b.forks.atMost++
		b.addWorker(&container{listener: l, files: b.files, turn: new(sync.Mutex)})
	}
	return err
}

// becomeCommand is the stage's side. It fails as a shell does.
func becomeCommand(argv []string) {
	const cannotRun, notFound = 126, 127
	program, err := exec.LookPath(argv[0])
	if err == nil {
		err = syscall.Exec(program, argv, os.Environ())
	}
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		fmt.Fprintf(os.Stderr, "breakglass: The debug container has no program %q.\n", argv[0])
		os.Exit(notFound)
	}
	var cause syscall.Errno
	if errors.As(err, &cause) {
		err = cause
	}
	fmt.Fprintf(os.Stderr, "breakglass: %q cannot run: %v.\n", argv[0], err)
	os.Exit(cannotRun)
}
