// Server listens at an address, says where that is, and greets whoever connects.
package main

import (
	"fmt"
	"net"
	"os"
)

func main() {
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
