package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"breakglass-supervisor/broker"
	"breakglass-supervisor/held"
	"breakglass-supervisor/proc"
)

// findings are what the supervisor saw when it tried what the terms promise.
type findings struct {
	app broker.App
	// isClosed: there is process access, and yet the shell cannot read the app.
	isClosed  bool
	sentences []string
}

func (f *findings) say(format string, args ...any) {
	f.sentences = append(f.sentences, fmt.Sprintf(format, args...))
}

// inspect runs as the shell will, since they have one user and no capability.
func inspect(app appFlag) (f findings) {
	// The kubelet has started the hold before this container, or has failed to.
	const holdPatience = 3 * time.Second
	if app.kind == byHold {
		f.app.HeldAs = app.name
		if container, err := held.Await(app.name, holdPatience); err == nil {
			f.app.Held, f.app.PID, f.app.RootPID = container, container.PID, container.PID
		}
	} else if app.kind != "" {
		f.app.RootPID = firstProcess(app)
		if f.app.PID = mainProcess(f.app.RootPID); !opensRootOf(f.app.RootPID) {
			f.app.RootPID = f.app.PID
		}
	}
	if app.kind != "" {
		f.tryProcess()
	}
	f.tryVolumes(broker.VolumeRoot, broker.WholeVolumeRoot)
	return f
}

func opensRootOf(pid int) bool {
	_, err := os.Stat(fmt.Sprintf("/proc/%d/root/", pid))
	return err == nil
}

func (f *findings) tryProcess() {
	pid := f.app.PID
	ours, its := userOf(os.Getpid()), userOf(pid)
	environment, environmentErr := os.Open(fmt.Sprintf("/proc/%d/environ", pid))
	environment.Close()
	f.isClosed = !opensRootOf(f.app.RootPID) || environmentErr != nil
	switch {
	case its == "":
		f.say("The app's container is not running. The session's page says why, and has its log.")
	case f.app.Held != nil && !f.isClosed:
		f.say("As %s, the shell reads the held app's environment in /proc/$APP_PID/environ, and its files under $APP_ROOT. Run a program in its container with `app COMMAND`, or see how it starts with `app`.", ours)
	case !f.isClosed:
		f.say("$APP_PID is %d, %q. As %s, the shell reads its environment in /proc/$APP_PID/environ, and its files under $APP_ROOT.", pid, proc.Status(pid)["Name"], ours)
	case its == ours:
		f.say("The app, or the node, has closed its process to others of its user. Ask for a held copy to read its environment and files.")
	case strings.HasPrefix(its, "0:") || strings.HasSuffix(its, ":0"):
		f.say("The app runs as %s, and a shell never has root's user or group. Ask for a held copy to read its environment and files.", its)
	default:
		f.say("The app runs as %s, and the shell as %s. Ask again, to run as %[1]s.", its, ours)
	}
}

// tryVolumes looks at their top levels, and gives up on storage that does not answer.
func (f *findings) tryVolumes(roots ...string) {
	const patience = 500 * time.Millisecond
	for _, root := range roots {
		if entries, _ := os.ReadDir(root); len(entries) > 0 {
			f.app.HasVolumes = true
		}
	}
	found := make(chan []string, 1)
	go func() { found <- unreadableUnder(roots) }()
	select {
	case closed := <-found:
		if len(closed) > 0 {
			f.say("As %s, the shell cannot read %d of the volumes' files or folders, such as %q.", userOf(os.Getpid()), len(closed), closed[0])
		}
	case <-time.After(patience):
	}
}

// unreadableUnder goes breadth first, so that a large volume does not hide a small one.
func unreadableUnder(roots []string) (closed []string) {
	const most, mostInOne, mayRead = 1000, 100, 4
	paths := append([]string{}, roots...)
	for i := 0; i < len(paths) && i < most; i++ {
		info, err := os.Lstat(paths[i])
		if errors.Is(syscall.Access(paths[i], mayRead), fs.ErrPermission) {
			closed = append(closed, paths[i])
		} else if err == nil && info.IsDir() {
			directory, _ := os.Open(paths[i])
			names, _ := directory.Readdirnames(mostInOne)
			directory.Close()
			for _, name := range names {
				// The kubelet's own folders hold each key a second time.
				if !strings.HasPrefix(name, "..") && name != "lost+found" {
					paths = append(paths, filepath.Join(paths[i], name))
				}
			}
		}
	}
	return closed
}

// greet adds the findings to the backend's greeting, as one more of its topics.
func greet(hello hello, f findings, isUnbrokered bool) string {
	const topic, widest = "Checked    ", 120
	text := hello.Greeting
	if f.isClosed {
		text = hello.GreetingIfClosed
	}
	if isUnbrokered {
		f.say("This node cannot record activity, so only the terminal is recorded. $TMPDIR is in the copy's /dev/shm, and has only that size.")
	}
	text = strings.ReplaceAll(text, "\r\n", "\n")
	if len(f.sentences) > 0 {
		lines := wrap(strings.Join(f.sentences, " "), min(int(hello.Cols), widest)-1-len(topic))
		text = strings.TrimRight(text, "\n") + "\n\x1b[1m" + topic + "\x1b[0m" + strings.Join(lines, "\n"+strings.Repeat(" ", len(topic))) + "\n\n"
	}
	return strings.ReplaceAll(text, "\n", "\r\n")
}

func wrap(text string, width int) (lines []string) {
	for word := range strings.FieldsSeq(text) {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+1+len(word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}
