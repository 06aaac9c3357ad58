package main

import (
	"bytes"
	"math/rand"
	"testing"
)

func TestAWindowKeepsItsBytesWhileItReusesItsStore(t *testing.T) {
	random := rand.New(rand.NewSource(1))
	var w window
	var all []byte
	for range 2000 {
		piece := make([]byte, random.Intn(100))
		random.Read(piece)
		all = append(all, piece...)
		w.add(piece)
		w.dropBefore(w.end() - random.Int63n(300))
		expectEqual(t, bytes.Equal(w.bytes, all[w.start:]), true)
	}
	expectEqual(t, len(w.store) <= 2*400, true)
}
