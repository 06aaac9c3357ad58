package broker

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strconv"
	"syscall"

	"breakglass-supervisor/proc"
)

// A stage is a second run of this program, which confines itself and then becomes the shell. A
// plain fork cannot do that: Go holds its thread until the exec, which waits for the broker.
type stage struct {
	Terms    Terms
	Program  string
	Umask    int
	Brokered bool
}

// What a stage reports, unless it is an error.
const (
	stageSocket = 3
	modern      = "modern"
	confined    = "confined"
)

func (s stage) run(environment []string, tty int) (pid int, l listener, err error) {
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_SEQPACKET|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return 0, l, err
	}
	defer syscall.Close(pair[0])
	pid, err = syscall.ForkExec("/proc/self/exe", []string{"breakglass-supervisor", "confine", string(marshal(s))}, &syscall.ProcAttr{
		Env:   environment,
		Files: []uintptr{uintptr(tty), uintptr(tty), uintptr(tty), uintptr(pair[1])},
		Sys:   &syscall.SysProcAttr{Setsid: true},
	})
	syscall.Close(pair[1])
	if err != nil {
		return 0, l, fmt.Errorf("run the supervisor again: %w", err)
	}
	if l, err = s.hear(pair[0], pid); err == nil {
		_, err = syscall.Write(pair[0], []byte{0})
	}
	if err != nil {
		syscall.Kill(pid, syscall.SIGKILL)
		syscall.Wait4(pid, nil, 0, nil)
	}
	return pid, l, err
}

func (s stage) hear(socket, pid int) (l listener, err error) {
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
	memory, err := os.OpenFile("/proc/"+strconv.Itoa(pid)+"/mem", os.O_RDWR, 0)
	if err != nil {
		return l, errors.New("it does not let a process read its child's memory, as with kernel.yama.ptrace_scope above 1")
	}
	memory.Close()
	return l, l.prepare()
}

// Confine is the stage's own side. It returns only with an error.
func Confine(description string) error {
	var s stage
	if err := json.Unmarshal([]byte(description), &s); err != nil {
		return err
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

	// Only now, since a terminal that loses its controlling process is hung up.
	if err := do("ioctl", 0, syscall.TIOCSCTTY, 0); err != nil {
		return fmt.Errorf("take the terminal: %w", err)
	}
	return fmt.Errorf("run %s: %w", s.Program, syscall.Exec(s.Program, []string{s.Program}, os.Environ()))
}

func (s stage) confine() (report string, rights []byte) {
	if err := s.stepBack(); err != nil {
		return err.Error(), nil
	}
	filter := shellFilter(native, s.Terms, s.Brokered, os.Getppid())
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
