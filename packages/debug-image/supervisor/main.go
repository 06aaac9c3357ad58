// The supervisor is the first process of a debug container. See docs/contributing/supervisor.md.
package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"breakglass-supervisor/broker"
	"breakglass-supervisor/held"
)

const usage = "usage: breakglass-supervisor serve --key=HEX --ends-at=UNIX --limit=UNIX --disconnect=SECONDS [TERM...]\n       breakglass-supervisor install DIR\n       breakglass-supervisor hold NAME [command|args WORD...]\n       breakglass-supervisor sleep"

func main() {
	if filepath.Base(os.Args[0]) == "app" {
		os.Exit(held.Command(os.Args[1:]))
	}
	if err := dispatch(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "breakglass-supervisor:", err)
		os.Exit(2)
	}
}

func dispatch(args []string) error {
	switch {
	case len(args) > 0 && args[0] == "serve":
		terms, err := parseTerms(args[1:])
		if err != nil {
			return err
		}
		return serve(terms)
	case len(args) == 2 && args[0] == "confine":
		return broker.Confine(args[1])
	case len(args) == 2 && args[0] == "install":
		return held.Install(args[1])
	case len(args) >= 2 && args[0] == "hold":
		return held.Hold(args[1])
	case len(args) == 1 && args[0] == "run":
		return held.Run()
	case len(args) == 1 && args[0] == "sleep":
		return held.Sleep()
	}
	return errors.New(usage)
}
