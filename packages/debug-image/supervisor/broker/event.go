package broker

import (
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf8"
)

// An Event is one entry of the activity record. docs/reference/activity.md describes the fields.
type Event struct {
	Kind        string   `json:"kind"`
	PID         int      `json:"pid"`
	Allowed     bool     `json:"allowed"`
	Argv        []string `json:"argv,omitempty"`
	Path        string   `json:"path,omitempty"`
	Call        string   `json:"call,omitempty"`
	Destination string   `json:"destination,omitempty"`
	Protocol    string   `json:"protocol,omitempty"`
	Name        string   `json:"name,omitempty"`
	Signal      int      `json:"signal,omitempty"`
	Target      int      `json:"target,omitempty"`
	Limit       string   `json:"limit,omitempty"`
	Truncated   bool     `json:"truncated,omitempty"`

	// Of a download or a forwarded connection.
	Stream   uint32 `json:"stream,omitempty"`
	Resolved string `json:"resolved,omitempty"`
	Size     *int64 `json:"size,omitempty"`
	Offset   int64  `json:"offset,omitempty"`
	BytesIn  *int64 `json:"bytesIn,omitempty"`
	BytesOut *int64 `json:"bytesOut,omitempty"`
	SHA256   string `json:"sha256,omitempty"`
}

// Encode returns one line of JSON, of at most this size. What does not fit is cut from the end, and the event says so.
func (e Event) Encode(size int) []byte {
	longestPath := size / 8 // which JSON can make six times as long
	if e.Path = printable(e.Path); len(e.Path) > longestPath {
		e.Path, e.Truncated = shorten(e.Path, longestPath), true
	}
	for e.Resolved = printable(e.Resolved); e.Resolved != "" && len(marshal(e)) >= size; e.Truncated = true {
		e.Resolved = shorten(e.Resolved, len(e.Resolved)/2)
	}
	argv := e.Argv
	e.Argv = nil
	room := size - len(marshal(e)) - len(`,"argv":[],"truncated":true`+"\n")
	for _, argument := range argv {
		argument = printable(argument)
		cost := len(marshal(argument)) + 1
		if cost <= room {
			e.Argv, room = append(e.Argv, argument), room-cost
			continue
		}
		for ; cost > room && argument != ""; cost = len(marshal(argument)) + 1 {
			argument = shorten(argument, len(argument)*room/cost-1)
		}
		if argument != "" {
			e.Argv = append(e.Argv, argument)
		}
		e.Truncated = true
		break
	}
	return append(marshal(e), '\n')
}

func marshal(value any) []byte {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err) // it holds only strings and numbers
	}
	return text
}

func shorten(text string, length int) string {
	return strings.ToValidUTF8(text[:max(length, 0)], "")
}

// printable writes each byte that is not UTF-8 as \xNN, where JSON would lose it.
func printable(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	var result strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if r == utf8.RuneError && size == 1 {
			fmt.Fprintf(&result, `\x%02x`, text[0])
		} else {
			result.WriteString(text[:size])
		}
		text = text[size:]
	}
	return result.String()
}
