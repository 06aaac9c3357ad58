package main

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"breakglass-supervisor/proc"
)

// An appFlag says how to find the app's process. It is zero without process access.
type appFlag struct{ kind, name string }

const (
	byPID       = "pid"
	byContainer = "container"
	byHold      = "held"
)

var appFlagPattern = regexp.MustCompile(`^(?:pid:[1-9]\d{0,8}|(?:container|held):[a-z0-9-]{1,63})$`)

func parseAppFlag(value string) (appFlag, error) {
	if !appFlagPattern.MatchString(value) {
		return appFlag{}, errors.New("must be pid:NUMBER, container:NAME or held:NAME")
	}
	kind, name, _ := strings.Cut(value, ":")
	return appFlag{kind, name}, nil
}

// firstProcess returns 0 if the app is not running.
func firstProcess(app appFlag) int {
	pid, _ := strconv.Atoi(app.name)
	if app.kind == byContainer {
		pid = firstProcessOf(app.name)
	}
	if !proc.IsRunning(pid) {
		return 0
	}
	return pid
}

// mainProcess goes down through whatever only starts the app, and then waits for it.
func mainProcess(pid int) int {
	for {
		var children []int
		proc.EachChild(pid, func(child int) { children = append(children, child) })
		if len(children) != 1 || !proc.IsRunning(children[0]) || !waitsFor(pid, children[0]) {
			return pid
		}
		pid = children[0]
	}
}

func waitsFor(parent, child int) bool {
	const settled = 2 * time.Second
	name := proc.Status(parent)["Name"]
	if slices.Contains(strings.Fields("tini tini-static dumb-init docker-init catatonit su runuser"), name) {
		return true
	}
	isScript := slices.Contains(strings.Fields("sh ash dash bash"), name) || strings.HasSuffix(name, ".sh")
	// A script that loops, or is still setting up, is itself the app. Its children come and go.
	return isScript && proc.Status(child)["Name"] != "sleep" && proc.AgeOf(child) >= max(settled, proc.AgeOf(parent)/2)
}

// firstProcessOf knows a container by its termination log, which the kubelet keeps under the container's name.
// Unlike its environment, any user may read a process's mounts.
func firstProcessOf(container string) (first int) {
	itsLog := regexp.MustCompile(`(?m)^\S+ \S+ \S+ \S*/containers/` + container + `/[0-9a-f]+ `)
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		// A container's first process has its parent outside the pod, and so has a probe, which came later.
		if err != nil || proc.StatOf(pid).Parent != 0 || first != 0 && proc.AgeOf(pid) <= proc.AgeOf(first) {
			continue
		}
		if mounts, _ := os.ReadFile(fmt.Sprintf("/proc/%d/mountinfo", pid)); itsLog.Match(mounts) {
			first = pid
		}
	}
	return first
}

// userOf returns uid:gid.
func userOf(pid int) string {
	status := proc.Status(pid)
	var uid, gid int
	if _, err := fmt.Sscan(status["Uid"], &uid); err != nil {
		return ""
	}
	fmt.Sscan(status["Gid"], &gid)
	return fmt.Sprintf("%d:%d", uid, gid)
}

// printUser is all that a probe does. The backend reads its log.
func printUser(app appFlag) error {
	user := userOf(mainProcess(firstProcess(app)))
	if user == "" {
		return errors.New("the app is not running")
	}
	fmt.Println(user)
	return nil
}
