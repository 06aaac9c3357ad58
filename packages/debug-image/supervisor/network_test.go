package main

import (
	"fmt"
	"net"
	"path/filepath"
	"testing"
)

func listen(t *testing.T) (port int) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { listener.Close() })
	return listener.Addr().(*net.TCPAddr).Port
}

func dial(port int) string { return fmt.Sprintf(": </dev/tcp/127.0.0.1/%d && echo connected", port) }

func TestAPortIsReachedOnlyWithTheNetworkOrAsADestination(t *testing.T) {
	port, other := listen(t), listen(t)
	for name, terms := range map[string]struct {
		flags   []any
		allowed bool
		as      string
	}{
		"nothing":                         {nil, false, "127.0.0.1"},
		"the network":                     {[]any{"network", "allow"}, true, "127.0.0.1"},
		"its address":                     {[]any{"destinations", fmt.Sprint("127.0.0.1:", port)}, true, "127.0.0.1"},
		"its name":                        {[]any{"destinations", fmt.Sprint("localhost:", port)}, true, "localhost"},
		"the network and another address": {[]any{"network", "allow", "destinations", fmt.Sprint("127.0.0.1:", other)}, false, "127.0.0.1"},
		"process control":                 {[]any{"process-control", true}, false, "127.0.0.1"},
	} {
		t.Run(name, func(t *testing.T) {
			b := start(t, terms.flags...).connect()
			destination := fmt.Sprint(terms.as, ":", port)
			expectContains(t, b.run(dial(port)), map[bool]string{true: "connected", false: "Ask for the destination " + destination + "."}[terms.allowed])
			expectEqual(t, b.recorded("connect"), fmt.Sprint(destination, " ", terms.allowed))
		})
	}
}

func TestADatagramLeavesOnlyWithTheNetwork(t *testing.T) {
	server := must(net.ListenPacket("udp", "127.0.0.1:0"))
	t.Cleanup(func() { server.Close() })
	address := server.LocalAddr().(*net.UDPAddr)
	send := fmt.Sprintf("echo x >/dev/udp/127.0.0.1/%d && echo sent", address.Port)
	t.Run("a destination", func(t *testing.T) {
		b := start(t, "destinations", address).connect()
		expectContains(t, b.run(send), "Operation not permitted")
		expectContains(t, b.run(": >/dev/udp/127.0.0.2/53"), "may not send to 127.0.0.2:53 over UDP")
		expectEqual(t, b.recorded("connect"), "127.0.0.2:53 false")
	})
	t.Run("the network", func(t *testing.T) {
		b := start(t, "network", "allow").connect()
		expectEqual(t, b.run(send), "sent")
		expectEqual(t, b.recorded("connect"), fmt.Sprint(address, " true"))
	})
	t.Run("an address in an odd form", func(t *testing.T) {
		b := start(t, "network", "allow").connect()
		expectEqual(t, b.run(fmt.Sprint(filepath.Join(programs, "ways"), " send ", address.Port)), "2 sent")
		expectEqual(t, b.recorded("connect"), fmt.Sprintf("%s true\n%[1]s true", address))
	})
}

func TestANameThatIsNotApprovedIsNotLookedUp(t *testing.T) {
	b := start(t).connect()
	output := b.run("getent ahosts Secret.invalid; echo status=$?")
	expectContains(t, output, "Ask for the destination secret.invalid:PORT.")
	expectContains(t, output, "status=2")
	expectEqual(t, b.recorded("lookup"), "secret.invalid false")
}

func TestOnlySoManyConnectionsAreOpenAtOnce(t *testing.T) {
	port := listen(t)
	b := start(t, "network", "allow", "connections", 2).connect()
	b.run(fmt.Sprintf("exec 3</dev/tcp/127.0.0.1/%d 4</dev/tcp/127.0.0.1/%[1]d", port))
	expectContains(t, b.run(dial(port)), "its limit of 2 open connections")
	expectEqual(t, b.run("exec 3<&-; "+dial(port)), "connected")
}

func TestAClosedPortRefusesAsItWouldWithNoBroker(t *testing.T) {
	b := start(t, "network", "allow").connect()
	expectContains(t, b.run(dial(freePorts())), "Connection refused")
}
