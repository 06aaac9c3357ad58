package broker

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"

	"breakglass-supervisor/held"
	"breakglass-supervisor/proc"
)

// A stage is a second run of this program, which confines itself and then becomes the shell. A
// plain fork cannot do that: Go holds its thread until the exec, which waits for the broker.
type stage struct {
	Terms      Terms
	Argv       []string
	Umask      int
	Supervisor int
	// Defaults are variables to set, unless the container has them.
	Defaults               []string
	Brokered, FollowsLinks bool
	IsRunner               bool
	// IsCommand: it has no terminal, and looks for its program in PATH.
	IsCommand bool
	// Opens is a file that it hands over on its stdout, in place of running a program.
	Opens string
}

// forRunner is the stage of a held app's container. That has its own paths, and the kernel bounds its memory.
func (s stage) forRunner() stage {
	s.Argv, s.IsRunner, s.FollowsLinks, s.Terms.Memory = []string{"/proc/self/exe", "run"}, true, false, 0
	return s
}

// What a stage reports, unless it is an error.
const (
	stageSocket = 3
	modern      = "modern"
	confined    = "confined"
)

// run calls onFork, if there is one, before the program can have started.
func (s stage) run(environment []string, streams [3]int, onFork func(pid int)) (int, listener, error) {
	pid, l, err := s.launch(openMemory, func(argv []string, socket int) (int, error) {
		pid, err := syscall.ForkExec("/proc/self/exe", argv, &syscall.ProcAttr{
			Env:   environment,
			Files: []uintptr{uintptr(streams[0]), uintptr(streams[1]), uintptr(streams[2]), uintptr(socket)},
			Sys:   &syscall.SysProcAttr{Setsid: true},
		})
		if err == nil && onFork != nil {
			onFork(pid)
		}
		return pid, err
	})
	if err != nil && pid != 0 {
		syscall.Wait4(pid, nil, 0, nil)
	}
	return pid, l, err
}

func (s stage) runIn(app *held.Container) (int, listener, error) {
	return s.launch(app.OpenMemory, app.Start)
}

func (s stage) launch(openMemory func(thread int) (int, error), start func(argv []string, socket int) (int, error)) (pid int, l listener, err error) {
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_SEQPACKET|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return 0, l, err
	}
	defer syscall.Close(pair[0])
	pid, err = start([]string{"breakglass-supervisor", "confine", string(marshal(s))}, pair[1])
	syscall.Close(pair[1])
	if err != nil {
		return 0, l, fmt.Errorf("run the supervisor again: %w", err)
	}
	if l, err = s.hear(pair[0], func() (int, error) { return openMemory(pid) }); err == nil {
		_, err = syscall.Write(pair[0], []byte{0})
	}
	if err != nil {
		syscall.Kill(pid, syscall.SIGKILL)
	}
	return pid, l, err
}

func (s stage) hear(socket int, openMemory func() (int, error)) (l listener, err error) {
	report, control := make([]byte, 1024), make([]byte, syscall.CmsgSpace(4))
	n, controlSize := 0, 0
	for err = syscall.EINTR; err == syscall.EINTR; {
		n, controlSize, _, _, err = syscall.Recvmsg(socket, report, control, syscall.MSG_CMSG_CLOEXEC)
	}
	if err != nil {
		return l, err
	}
	said := string(report[:n])
	if said != modern && said != confined {
		return l, errors.New(said)
	} else if !s.Brokered {
		return l, nil
	}
	messages, _ := syscall.ParseSocketControlMessage(control[:controlSize])
	if len(messages) != 1 {
		return l, errors.New("the filter's listener did not arrive")
	}
	fds, _ := syscall.ParseUnixRights(&messages[0])
	l = listener{fd: fds[0], modern: said == modern}
	memory, err := openMemory()
	if err != nil {
		return l, errors.New("it does not let a process read its child's memory, as with kernel.yama.ptrace_scope above 1")
	}
	syscall.Close(memory)
	return l, l.prepare()
}

// Confine is the stage's own side. It returns only with an error.
func Confine(description string) error {
	var s stage
	if err := json.Unmarshal([]byte(description), &s); err != nil {
		return err
	}
	for _, entry := range s.Defaults {
		if name, value, _ := strings.Cut(entry, "="); os.Getenv(name) == "" {
			os.Setenv(name, value)
		}
	}
	// From the filter on, a thread that Go starts or signals would wait for the broker.
	debug.SetGCPercent(-1)
	runtime.LockOSThread()
	syscall.CloseOnExec(stageSocket)

	// The filter binds this thread alone, so another can still send.
	reports, sent := make(chan func()), make(chan struct{})
	go func() {
		runtime.LockOSThread()
		close(sent)
		(<-reports)()
	}()
	<-sent
	report, rights := s.confine()
	reports <- func() { syscall.Sendmsg(stageSocket, []byte(report), rights, nil, 0) }
	if n, _ := syscall.Read(stageSocket, make([]byte, 1)); n != 1 {
		os.Exit(1) // the supervisor says why
	}

	if s.Opens != "" {
		handOver(s.Opens)
	} else if s.IsCommand {
		becomeCommand(s.Argv)
	}
	// Only now, since a terminal that loses its controlling process is hung up.
	if !s.IsRunner {
		if err := do("ioctl", 0, syscall.TIOCSCTTY, 0); err != nil {
			return fmt.Errorf("take the terminal: %w", err)
		}
	}
	return fmt.Errorf("run %s: %w", s.Argv[0], syscall.Exec(s.Argv[0], s.Argv, os.Environ()))
}

func (s stage) confine() (report string, rights []byte) {
	if err := s.stepBack(); err != nil {
		return err.Error(), nil
	}
	filter := shellFilter(native, s)
	if !s.Brokered {
		if _, err := installFilter(filter, 0); err != nil {
			return "it cannot filter system calls: " + err.Error(), nil
		}
		return confined, nil
	}
	report = modern
	fd, err := installFilter(filter, filterNewListener|filterWaitKillable)
	if err == syscall.EINVAL {
		report = confined
		fd, err = installFilter(filter, filterNewListener)
	}
	if err != nil {
		return "it offers no seccomp listener: " + err.Error(), nil
	}
	return report, syscall.UnixRights(fd)
}

// stepBack puts the shell behind the app for the processor, the disk and memory.
func (s stage) stepBack() error {
	const niceness, lowestBestEffort = 10, 2<<13 | 7
	syscall.Umask(s.Umask)
	// A full scratch space is then an error, and not the end of the shell. An interactive bash puts
	// its own handler in the place of "ignore", but leaves the mask.
	signal.Ignore(syscall.SIGXFSZ)
	maskSignals(sigBlock, 1<<(syscall.SIGXFSZ-1))
	// A sandbox such as gVisor has neither of these, and no neighbour that needs them.
	do("ioprio_set", ioprioWhoProcess, 0, lowestBestEffort)
	syscall.Setpriority(syscall.PRIO_PROCESS, 0, niceness)
	if s.Terms.Memory > 0 {
		// The kernel ignores this limit, but sort sizes its buffer by it, and by the node's memory otherwise.
		const rlimitRSS = 5
		setLimit(0, rlimitRSS, uint64(max(s.Terms.Memory-s.Terms.Scratch, 0)/3), rlimitUnlimited)
	}
	if s.Brokered && s.Terms.Memory > 0 {
		if err := yieldToWatch(); err != nil {
			return err
		}
	}
	return errors.Join(
		os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0),
		// The kernel would write a core dump by itself, wherever the process is.
		setLimit(0, syscall.RLIMIT_CORE, 0, 0),
		setLimit(0, syscall.RLIMIT_FSIZE, uint64(s.Terms.Scratch), rlimitUnlimited),
		proc.Prctl(prSetNoNewPrivs, 1),
	)
}
