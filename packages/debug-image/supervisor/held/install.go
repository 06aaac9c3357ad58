// Package held runs programs in the container of a held app. See docs/contributing/broker.md.
//
// That container's first process is this program's `hold`. The supervisor has it start one runner,
// under the session's filter. Whatever the `app` command asks of the runner inherits that filter.
package held

import (
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"breakglass-supervisor/proc"
)

// Install copies this program to where a held app's container can run it, as any user.
func Install(directory string) error {
	program, err := os.ReadFile("/proc/self/exe")
	if err != nil {
		return fmt.Errorf("cannot read this program: %w", err)
	}
	target := filepath.Join(directory, "breakglass-supervisor")
	if err := os.WriteFile(target, program, 0o755); err != nil {
		return fmt.Errorf("cannot install: %w", err)
	}
	return os.Chmod(target, 0o755)
}

// Sleep keeps the installer's container up for its hook. It has no filter, so the shell must not open it.
func Sleep() error {
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGTERM, syscall.SIGINT)
	if err := proc.Prctl(syscall.PR_SET_DUMPABLE, 0); err != nil {
		return err
	}
	<-stop
	return nil
}
