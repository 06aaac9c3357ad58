package main

import (
	"strings"
	"testing"
)

// press sends a key as the backend does after a paste: announced at once, and typed in its turn.
func (b *backend) press(key byte, after string) {
	b.send(messageFrame(kindInterrupt, interrupt{b.typed + int64(len(after)), key}))
	b.paste(after + string(key))
}

func (b *backend) paste(text string) {
	for text != "" {
		b.until(func() bool { return b.typed < b.input.Limit })
		n := min(int64(len(text)), b.input.Limit-b.typed, 16000)
		b.write(text[:n])
		text = text[n:]
	}
}

func TestASignalKeyOvertakesAPasteThatNothingReads(t *testing.T) {
	const line = "echo PAS''TED\n"
	for name, test := range map[string]struct {
		key           byte
		sent, waiting int
	}{
		"Ctrl-C, all in the kernel":      {3, 400, 0},
		"Ctrl-C, some in the supervisor": {3, 3000, 0},
		"Ctrl-C, most in the backend":    {3, 3000, 30000},
		"Ctrl-Z":                         {26, 3000, 0},
	} {
		t.Run(name, func(t *testing.T) {
			b := start(t).connect()
			b.write("sh -c \"echo de''af; exec sleep 300\"\n")
			b.await("deaf")
			b.paste(strings.Repeat(line, test.sent))
			b.await("PAS''TED")
			b.press(test.key, strings.Repeat(line, test.waiting))
			b.await(`\$ $`)
			expectEqual(t, b.run("echo back"), "back")
			expectEqual(t, strings.Contains(string(b.output.bytes), "PASTED"), false)
		})
	}
}

func TestAProgramThatTakesCtrlCAsAByteLosesNoInput(t *testing.T) {
	b := start(t).connect()
	b.write("stty raw -echo; echo r''aw; head -c 30001 | wc -c\n")
	b.await("raw\n")
	b.press(3, strings.Repeat("x", 30000))
	b.await("30001")
}
