package main

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"breakglass-supervisor/broker"
)

// terms are what the pod's spec tells the supervisor. Admission checks few of them, so none
// may ever name a program or weaken the channel.
type terms struct {
	key         [sha256.Size]byte
	endsAt      time.Time
	limit       time.Time
	disconnect  time.Duration
	logCap      int64 // 0 for none
	activityCap int64
	shell       broker.Terms
	app         appFlag

	downloadBytes, downloadFiles int64
	// findUser opens no session, and only prints who the app runs as.
	findUser bool
}

// parseTerms is stricter than the flag package: one spelling, and no flag twice. The admission
// policies count on that when they look for a flag such as --network.
func parseTerms(args []string) (terms, error) {
	parsed := terms{activityCap: 100_000, downloadBytes: 8 << 30, downloadFiles: 100, shell: broker.Terms{Scratch: 16 << 20, Processes: 128, Connections: 64, EventSize: 8 << 10}}
	seen := map[string]bool{}
	for _, arg := range args {
		name, value, _ := strings.Cut(arg, "=")
		if seen[name] {
			return terms{}, fmt.Errorf("%s is given twice", name)
		}
		seen[name] = true
		if err := parsed.set(name, value); err != nil {
			return terms{}, fmt.Errorf("%s %w", name, err)
		}
	}
	for _, name := range []string{"--key", "--ends-at", "--limit", "--disconnect"} {
		if !seen[name] {
			return terms{}, fmt.Errorf("%s is required", name)
		}
	}
	if parsed.endsAt.After(parsed.limit) {
		return terms{}, errors.New("--ends-at is after --limit")
	}
	return parsed, nil
}

func (t *terms) set(name, value string) (err error) {
	const largest = 1 << 40
	var number int64
	switch name {
	case "--key":
		key, err := hex.DecodeString(value)
		if err != nil || len(key) != len(t.key) {
			return errors.New("must be a SHA-256, as 64 hex digits")
		}
		copy(t.key[:], key)
	case "--ends-at":
		number, err = wholeNumber(value, 1, largest)
		t.endsAt = time.Unix(number, 0)
	case "--limit":
		number, err = wholeNumber(value, 1, largest)
		t.limit = time.Unix(number, 0)
	case "--disconnect":
		number, err = wholeNumber(value, 1, 24*60*60)
		t.disconnect = time.Duration(number) * time.Second
	case "--network":
		t.shell.Network, err = either(value, "none", "allow")
	case "--process-control":
		t.shell.Control, err = either(value, "false", "true")
	case "--downloads":
		t.shell.Downloads, err = either(value, "false", "true")
	case "--forwarding":
		t.shell.Forwarding, err = either(value, "false", "true")
	case "--download-bytes":
		t.downloadBytes, err = wholeNumber(value, 1, largest)
	case "--download-files":
		t.downloadFiles, err = wholeNumber(value, 1, 1000)
	case "--fallback":
		t.shell.Fallback, err = either(value, "none", "allow")
	case "--destinations":
		for text := range strings.FieldsFuncSeq(value, func(r rune) bool { return r == ',' }) {
			destination, err := broker.ParseDestination(text)
			if err != nil {
				return err
			}
			t.shell.Destinations = append(t.shell.Destinations, destination)
		}
	case "--app":
		t.app, err = parseAppFlag(value)
	case "--find-user":
		t.findUser, err = either(value, "false", "true")
	case "--memory":
		t.shell.Memory, err = wholeNumber(value, 1<<20, largest)
	case "--scratch":
		t.shell.Scratch, err = wholeNumber(value, 1<<10, largest)
	case "--processes":
		t.shell.Processes, err = wholeNumber(value, 8, 4096)
	case "--connections":
		t.shell.Connections, err = wholeNumber(value, 1, 4096)
	case "--event-size":
		t.shell.EventSize, err = wholeNumber(value, 2<<10, 15<<10) // one must fit in a frame
	case "--activity-cap":
		t.activityCap, err = wholeNumber(value, 1, largest)
	case "--log-cap":
		t.logCap, err = wholeNumber(value, smallestLogCap, 1<<62)
	case "--warrant":
		// Who signed for this shell. It is there for the admission policies to check.
	default:
		return errors.New("is not a flag of serve")
	}
	return err
}

func either(text, off, on string) (bool, error) {
	if text != off && text != on {
		return false, fmt.Errorf("must be %s or %s", off, on)
	}
	return text == on, nil
}

func wholeNumber(text string, least, most int64) (int64, error) {
	number, err := strconv.ParseInt(text, 10, 64)
	if err != nil || number < least || number > most {
		return 0, fmt.Errorf("must be a whole number from %d to %d", least, most)
	}
	return number, nil
}
