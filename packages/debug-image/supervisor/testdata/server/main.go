// Server listens at an address, says where that is, and greets whoever connects.
package main

import (
	"fmt"
	"net"
	"os"
	"syscall"
)

// rebound binds to the loopback with no port, which lets it bind again, and then tries to listen everywhere.
func rebound() error {
	const bindAddressNoPort = 24
	fd, _ := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	syscall.SetsockoptInt(fd, syscall.IPPROTO_IP, bindAddressNoPort, 1)
	syscall.Bind(fd, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}})
	syscall.SetsockoptInt(fd, syscall.IPPROTO_IP, bindAddressNoPort, 0)
	syscall.Bind(fd, &syscall.SockaddrInet4{})
	return syscall.Listen(fd, 1)
}

func main() {
	if os.Args[1] == "rebound" {
		fmt.Println(rebound())
		return
	}
	listener, err := net.Listen(os.Args[1], os.Args[2])
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Printf("listening at %s.\n", listener.Addr())
	for {
		if connection, err := listener.Accept(); err == nil {
			fmt.Fprintln(connection, "served")
			connection.Close()
		}
	}
}
