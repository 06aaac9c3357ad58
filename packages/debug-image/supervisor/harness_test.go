package main

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
	"time"
)

// patience bounds a wait that only a failing test reaches.
const patience = 60 * time.Second

// programs holds the supervisor and the probes, where any user can run them.
var programs string

func TestMain(m *testing.M) {
	var err error
	if programs, err = os.MkdirTemp("", "supervisor-test-"); err != nil {
		panic(err)
	}
	os.Chmod(programs, 0o755)
	build("supervisor", ".")
	os.Symlink("supervisor", filepath.Join(programs, "app"))
	for _, name := range []string{"probe", "server", "ways", "without"} {
		build(name, "./testdata/"+name)
	}
	code := m.Run()
	os.RemoveAll(programs)
	os.Exit(code)
}

func build(name, source string, environment ...string) string {
	program := filepath.Join(programs, name)
	command := exec.Command("go", "build", "-buildvcs=false", "-o", program, source)
	command.Env = append(append(os.Environ(), "CGO_ENABLED=0"), environment...)
	if output, err := command.CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v: %s", err, output))
	}
	os.Chmod(program, 0o755)
	return program
}

// unprivileged runs a program as a debug container would: root could pass most guards.
func unprivileged(program string, args ...string) *exec.Cmd {
	command := exec.Command(program, args...)
	command.Dir = "/"
	command.Env = []string{"PATH=" + programs + ":/usr/bin:/bin", "HOME=/nonexistent"}
	command.SysProcAttr = &syscall.SysProcAttr{}
	if os.Getuid() == 0 {
		command.SysProcAttr.Credential = &syscall.Credential{Uid: 65532, Gid: 65532}
	}
	return command
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for start := time.Now(); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Since(start) > patience {
			t.Fatalf("never happened: %s", what)
		}
	}
}

// A container is a real supervisor, behind streams that every attach shares.
type container struct {
	t       *testing.T
	process *os.Process
	key     tls.Certificate
	stdin   io.Writer
	stdout  *os.File // the end that the supervisor writes to
	limit   int64
	gone    chan struct{}
	status  int // once it is gone
	// frozen, while locked, stops stdout from being read.
	frozen sync.Mutex

	mu    sync.Mutex
	log   []byte
	links map[string]*link
}

func unixIn(seconds int) int64 { return time.Now().Unix() + int64(seconds) }

// start takes flags as pairs of name and value. The name "without" is for what the node lacks.
func start(t *testing.T, overrides ...any) *container {
	t.Parallel()
	c := &container{t: t, key: must(newIdentity()), gone: make(chan struct{}), links: map[string]*link{}}
	sum := sha256.Sum256(must(x509.ParseCertificate(c.key.Certificate[0])).RawSubjectPublicKeyInfo)
	flags := map[any]any{"key": hex.EncodeToString(sum[:]), "ends-at": 600, "limit": 600, "disconnect": 600, "without": "nothing"}
	for i := 0; i < len(overrides); i += 2 {
		flags[overrides[i]] = overrides[i+1]
	}
	flags["ends-at"], flags["limit"] = unixIn(flags["ends-at"].(int)), unixIn(flags["limit"].(int))
	command := unprivileged(filepath.Join(programs, "without"), flags["without"].(string), filepath.Join(programs, "supervisor"), "serve")
	delete(flags, "without")
	for name, value := range flags {
		command.Args = append(command.Args, fmt.Sprintf("--%v=%v", name, value))
	}
	c.stdin = must(command.StdinPipe())
	stdout, stderr := c.collect(&c.frozen), c.collect(new(sync.Mutex))
	command.Stdout, command.Stderr = stdout, stderr
	command.ExtraFiles = []*os.File{nil, nil, stderr} // which the shell must not inherit
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	c.stdout, c.limit = stdout, flags["limit"].(int64)
	stderr.Close()
	c.process = command.Process
	go func() {
		command.Wait()
		c.status = command.ProcessState.ExitCode()
		close(c.gone)
	}()
	t.Cleanup(func() {
		c.process.Signal(syscall.SIGTERM)
		eventually(t, "the session's processes end", func() bool { return c.isGone() || len(c.children()) == 0 })
		c.process.Kill()
		stdout.Close()
		c.awaitGone()
	})
	return c
}

func (c *container) collect(frozen *sync.Mutex) *os.File {
	reader, writer, err := os.Pipe()
	if err != nil {
		c.t.Fatal(err)
	}
	go func() {
		defer reader.Close()
		var parser lineParser
		for chunk := make([]byte, 64<<10); ; {
			n, err := reader.Read(chunk)
			if err != nil {
				return
			}
			frozen.Lock()
			c.mu.Lock()
			c.log = append(c.log, chunk[:n]...)
			for _, line := range parser.feed(chunk[:n]) {
				if peer := c.links[line.address]; peer != nil {
					peer.deliver(line.data)
				}
			}
			c.mu.Unlock()
			frozen.Unlock()
		}
	}()
	return writer
}

func (c *container) logged() []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.log
}

func (c *container) isGone() bool {
	select {
	case <-c.gone:
		return true
	default:
		return false
	}
}

func (c *container) awaitGone() {
	c.t.Helper()
	eventually(c.t, "the supervisor exits", c.isGone)
}

func (c *container) expectStatus(status int) {
	c.t.Helper()
	c.awaitGone()
	expectEqual(c.t, c.status, status)
}

func newAddress(lane string) string {
	random := make([]byte, 16)
	rand.Read(random)
	return lane + hex.EncodeToString(random)
}

// dial opens a connection that has said nothing yet.
func (c *container) dial(lane string, key tls.Certificate) *backend {
	address := newAddress(lane)
	peer := &link{
		replyAddress: address,
		lane:         openLane(c.stdin),
		budget:       newLogBudget(0),
		arrived:      make(chan struct{}, 1),
		closed:       make(chan struct{}),
	}
	peer.authenticated.Store(true)
	c.mu.Lock()
	c.links[replyAddress(address)] = peer
	c.mu.Unlock()
	time.AfterFunc(patience, func() { peer.Close() })
	config := &tls.Config{ServerName: "supervisor", InsecureSkipVerify: true, Certificates: []tls.Certificate{key}}
	return &backend{t: c.t, link: peer, tls: tls.Client(peer, config)}
}
