package broker

import (
	"fmt"
	"os"
	"strconv"
	"syscall"
	"time"

	"breakglass-supervisor/held"
	"breakglass-supervisor/proc"
)

// A Shell is a session's first process, and what was set up for it.
type Shell struct {
	PID int
	// Unbrokered says why there is no broker, and so no record of activity. It is empty if there is one.
	Unbrokered string
	// Close removes the scratch space. The session's processes must have ended.
	Close func()

	broker *broker
	// Whatever else starts in the session does so as the shell did.
	stage       stage
	environment []string
}

// Variables are those that Start sets in the shell's environment.
var Variables = []string{"TMPDIR", "TMUX_TMPDIR", "RES_OPTIONS", "LOCALDOMAIN", "APP_PID", "APP_ROOT", held.SocketVariable}

// Start runs a shell on the terminal, which is open as tty.
func Start(terms Terms, app App, program string, environment []string, terminal string, tty int, recorder Recorder) (*Shell, error) {
	// Files get the mode that their caller asks for, under the caller's own mask.
	mask := syscall.Umask(0)
	b := &broker{terms: terms, app: app, recorder: recorder, terminal: terminal, sockets: newSockets(), told: map[string]time.Time{}, stderrs: map[int]*os.File{}}
	var err error
	if b.scratch, err = newScratch(terms.Scratch); err != nil {
		return nil, fmt.Errorf("there is no place for its scratch space: %w", err)
	}
	if app.Held != nil {
		defer app.Held.Started()
	}
	first := stage{
		Terms: terms, Argv: []string{program}, Umask: mask, Supervisor: os.Getpid(),
		Brokered: true, FollowsLinks: app.PID != 0 || app.HasVolumes,
		Defaults: []string{"TMPDIR=" + b.scratch.path},
	}
	environment = append(append(environment, "TMUX_TMPDIR="+b.scratch.path), app.variables()...)
	shell := &Shell{Close: b.scratch.remove, broker: b, stage: first, environment: environment}

	if err = b.start(&shell.stage, environment, tty); err == nil {
		shell.PID = b.shell
		return shell, nil
	}
	cause := err
	if terms.Downloads {
		err = fmt.Errorf("this node cannot hold a download to what the shell may read (%w). Ask for a held copy with no process access and no downloads", cause)
	} else if len(terms.Destinations) > 0 {
		err = fmt.Errorf("this node cannot hold a shell to its destinations (%w). Ask for a held copy with no process access, and with a network in place of destinations", cause)
	} else if !terms.Fallback {
		err = fmt.Errorf("this node cannot keep a shell from changing or starving the app (%w). Ask for a held copy with no process access, or for a copy with process control", cause)
	} else {
		first.Brokered, shell.Unbrokered = false, cause.Error()
		if app.Held != nil {
			first.forRunner().runIn(app.Held)
		}
		shell.PID, _, err = first.run(environment, [3]int{tty, tty, tty}, nil)
	}
	if err != nil {
		shell.Close()
		return nil, err
	}
	return shell, nil
}

func (a App) variables() (variables []string) {
	if a.PID != 0 {
		variables = append(variables, "APP_PID="+strconv.Itoa(a.PID), "APP_ROOT="+a.root())
	}
	if a.HeldAs != "" {
		variables = append(variables, held.SocketVariable+"="+held.SocketOf(a.HeldAs))
	}
	return variables
}

func (a App) root() string { return fmt.Sprintf("/proc/%d/root", a.RootPID) }

func (b *broker) start(first *stage, environment []string, tty int) (err error) {
	if b.files, err = newFiles("/"); err != nil {
		return err
	}
	if first.FollowsLinks {
		b.files.links = newAppLinks(b.app)
	}
	if b.terms.Memory > 0 {
		if b.memory, err = ownCgroup(); err != nil {
			return err
		} else if err = keepToOneProcessor(); err != nil {
			return err
		}
	}
	if !b.terms.openNetwork() {
		// glibc then asks over TCP, which the broker can answer, and for a name as it was typed.
		first.Defaults = append(first.Defaults, "RES_OPTIONS=use-vc ndots:0", "LOCALDOMAIN=.")
	}
	containers := []*container{{files: b.files}}
	// Before the shell, which could otherwise reach the runner while that has no filter.
	if b.app.Held != nil {
		// If only this fails, the app's container has stopped, which `app` then says.
		if app, err := b.startRunner(first.forRunner()); err == nil {
			containers = append(containers, app)
		}
	}
	if b.shell, containers[0].listener, err = first.run(environment, [3]int{tty, tty, tty}, nil); err != nil {
		return err
	}
	b.forks.atMost = 1 // the shell
	b.answered = make(chan struct{}, 1)
	resolvConf, _ := os.ReadFile("/etc/resolv.conf")
	b.names = newNames(b.terms.Destinations, nameserversIn(string(resolvConf)), lookUp)
	for _, each := range containers {
		b.addWorker(each)
	}
	go b.watch()
	return nil
}

func (b *broker) startRunner(s stage) (app *container, err error) {
	app = &container{held: b.app.Held}
	if app.files, err = newFiles(b.app.root()); err != nil {
		return nil, err
	}
	if b.runner, app.listener, err = s.runIn(app.held); err == nil {
		proc.Adopt(b.runner)
	}
	return app, err
}
