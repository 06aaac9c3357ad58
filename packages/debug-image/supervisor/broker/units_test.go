package broker

import (
	"encoding/json"
	"math/rand"
	"net/netip"
	"strings"
	"sync"
	"testing"
)

func TestAnEventFitsItsLimitAndSaysWhenItIsCut(t *testing.T) {
	random := rand.New(rand.NewSource(1))
	text := func(most int) string {
		return strings.Repeat([]string{"a", "é", "\x01", "\xff", `"`, "😀"}[random.Intn(6)], random.Intn(most))
	}
	for range 500 {
		event := Event{Kind: "exec", PID: 1 << 22, Path: text(1500)}
		for range random.Intn(6) {
			event.Argv = append(event.Argv, text(2500))
		}
		line := event.Encode(8 << 10)
		var read Event
		if err := json.Unmarshal(line, &read); err != nil || len(line) > 8<<10 {
			t.Fatalf("%d bytes: %v", len(line), err)
		}
		whole, kept := printable(strings.Join(event.Argv, " ")), strings.Join(read.Argv, " ")
		if isWhole := kept == whole && read.Path == printable(event.Path); !strings.HasPrefix(whole, kept) || !isWhole && !read.Truncated {
			t.Fatalf("%q became %q", whole, kept)
		}
	}
}

func TestAnAddressIsApprovedByItsNameAndPortAndOnlyApprovedNamesAreLookedUp(t *testing.T) {
	var asked sync.Map
	n := newNames([]Destination{{"db", 5432}, {"10.0.0.9", 80}, {"fd00::1", 443}}, nil, func(host string) ([]netip.Addr, error) {
		asked.Store(host, true)
		return []netip.Addr{netip.MustParseAddr("::ffff:10.0.0.1"), netip.MustParseAddr("fd00::2")}, nil
	})
	for _, want := range [][3]string{
		{"10.0.0.1:5432", "db:5432", "approved"}, {"[fd00::2]:5432", "db:5432", "approved"}, {"10.0.0.1:5433", "db:5433"},
		{"10.0.0.2:5432", "10.0.0.2:5432"}, {"10.0.0.9:80", "10.0.0.9:80", "approved"}, {"10.0.0.9:5432", "10.0.0.9:5432"},
		{"[fd00::1]:443", "[fd00::1]:443", "approved"}, {"0.0.0.0:80", "0.0.0.0:80"},
	} {
		if destination, approved := n.judge(netip.MustParseAddrPort(want[0])); destination != want[1] || approved != (want[2] != "") {
			t.Errorf("%v: %s, %t", want, destination, approved)
		}
	}
	for host := range asked.Range {
		if host != "db" {
			t.Errorf("%s was looked up", host)
		}
	}
}

func FuzzQuery(f *testing.F) {
	f.Add([]byte("\x00\x01\x01\x00\x00\x01\x00\x00\x00\x00\x00\x00\x02Db\x02\x1b[\x00\x00\x01\x00\x01"))
	f.Add([]byte("\x00\x01\x01\x00\x00\x01\x00\x00\x00\x00\x00\x00\xc0\x0c"))
	f.Fuzz(func(t *testing.T, message []byte) {
		if q, ok := parseQuery(message); ok {
			if strings.ContainsFunc(q.name, func(r rune) bool { return r < ' ' || r > '~' }) {
				t.Errorf("%q is not safe to print", q.name)
			}
			q.reply(0, []netip.Addr{loopback})
		}
	})
}

func TestCachesDoNotCountAsMemoryInEitherVersionOfCgroups(t *testing.T) {
	for stat, want := range map[string]int64{
		"anon 1\nfile 1000\nkernel 500\nshmem 16\nfile_mapped 7\nunevictable 4\nslab_reclaimable 400\nslab_unreclaimable 32\n": 1380,
		"cache 1000\nrss 1\nshmem 2\nunevictable 4\ntotal_cache 1000\ntotal_shmem 2\n":                                         994,
	} {
		if got := reclaimable(stat); got != want {
			t.Errorf("%d, wanted %d", got, want)
		}
	}
}
