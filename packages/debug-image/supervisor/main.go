// The supervisor is the first process of a debug container. See docs/contributing/supervisor.md.
package main

import (
	"errors"
	"fmt"
	"os"

	"breakglass-supervisor/broker"
)

const usage = "usage: breakglass-supervisor serve --key=HEX --ends-at=UNIX --limit=UNIX --disconnect=SECONDS [TERM...]\n       breakglass-supervisor install DIR\n       breakglass-supervisor sleep"

func main() {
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
		return install(args[1])
	case len(args) == 1 && args[0] == "sleep":
		sleep()
		return nil
	}
	return errors.New(usage)
}
