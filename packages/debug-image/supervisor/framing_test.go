package main

import (
	"bytes"
	"io"
	"math/rand"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// splits cuts a stream in two at each boundary, and then at all of them.
func splits(stream []byte) (all [][][]byte) {
	for at := range len(stream) + 1 {
		all = append(all, [][]byte{stream[:at], stream[at:]})
	}
	return append(all, slices.Collect(slices.Chunk(stream, 1)))
}

func parseLines(chunks ...[]byte) (lines []line) {
	var parser lineParser
	for _, chunk := range chunks {
		lines = append(lines, parser.feed(chunk)...)
	}
	return lines
}

func parseFrames(chunks ...[]byte) (frames []frame) {
	var readers []io.Reader
	for _, chunk := range chunks {
		readers = append(readers, bytes.NewReader(chunk))
	}
	for stream := io.MultiReader(readers...); ; {
		f, err := readFrame(stream)
		if err != nil {
			return frames
		}
		frames = append(frames, f)
	}
}

func randomBytes(random *rand.Rand, least, most int) []byte {
	data := make([]byte, least+random.Intn(most-least+1))
	random.Read(data)
	return data
}

func TestLinesAreTheSameWhereverTheStreamIsSplit(t *testing.T) {
	random := rand.New(rand.NewSource(1))
	for round := range 100 {
		var stream []byte
		var want []line
		for range 1 + random.Intn(5) {
			noise := [][]byte{nil, randomBytes(random, 0, 30), []byte("~other QUJD"), []byte("~other !!\n")}
			stream = append(stream, noise[random.Intn(len(noise))]...)
			want = append(want, line{"mine", randomBytes(random, 1, 60)})
			stream = append(stream, encodeLines("mine", want[len(want)-1].data)...)
		}
		for _, chunks := range splits(stream) {
			if got := parseLines(chunks...); !reflect.DeepEqual(got, want) {
				t.Fatalf("round %d, split as %q: got %v", round, chunks, got)
			}
		}
	}
}

func TestTheLongestLineIsTakenAndALongerOneSkipped(t *testing.T) {
	longest := "~a " + strings.Repeat("A", 4092) + "\n"
	expectEqual(t, len(longest), maxLine)
	for _, chunks := range splits([]byte("~a" + longest[1:] + longest)) {
		lines := parseLines(chunks...)
		expectEqual(t, len(lines), 1)
		expectEqual(t, lines[0].address, "a")
	}
}

func TestFramesAreTheSameWhereverTheStreamIsSplit(t *testing.T) {
	random := rand.New(rand.NewSource(2))
	for round := range 100 {
		var stream []byte
		var want []frame
		for range 1 + random.Intn(5) {
			want = append(want, frame{byte(random.Intn(256)), randomBytes(random, 0, 60)})
			stream = append(stream, want[len(want)-1].encode()...)
		}
		for _, chunks := range splits(stream) {
			if got := parseFrames(chunks...); !reflect.DeepEqual(got, want) {
				t.Fatalf("round %d, split as %q: got %v", round, chunks, got)
			}
		}
	}
}

func FuzzFraming(f *testing.F) {
	f.Add(encodeLines("address", []byte("data")), uint(3))
	f.Add(slices.Concat(numberedFrame(kindInput, 0, []byte("ls\n")).encode(), messageFrame(kindAck, ack{Durable: 2}).encode()), uint(7))
	f.Add(slices.Concat(messageFrame(kindResize, size{1, 1}).encode(), messageFrame(kindDeadline, deadline{5}).encode()), uint(0))
	f.Fuzz(func(t *testing.T, stream []byte, cut uint) {
		at := cut % uint(len(stream)+1)
		if !reflect.DeepEqual(parseLines(stream), parseLines(stream[:at], stream[at:])) {
			t.Fatal("the lines depend on the split")
		}
		var carried []byte
		for _, line := range parseLines(stream, encodeLines("address", stream))[len(parseLines(stream)):] {
			carried = append(carried, line.data...)
		}
		if !bytes.Equal(carried, stream) {
			t.Fatal("lines that follow garbage lose data")
		}

		s := newSession(terms{}, findings{}, newLogBudget(0))
		s.output.add([]byte("output"))
		c := &connection{session: s}
		for _, frame := range parseFrames(stream[:at], stream[at:]) {
			if c.apply(frame) != nil {
				break
			}
			c.next()
		}
		if len(s.input.bytes) > inputWindow || s.output.start > c.sent || s.endsAt.After(s.terms.limit) {
			t.Fatal("a frame broke a bound")
		}
	})
}
