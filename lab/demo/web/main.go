// Command web is the demo app: a shop that is healthy, but cannot take an order
// unless it reaches the database that its configuration names.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"net"
	"net/http"
	_ "net/http/pprof"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"
)

type config struct {
	Listen   string
	Database struct {
		Host string
		Port int
	}
}

func readConfig(path string) (config, error) {
	var c config
	content, err := os.ReadFile(path)
	if err != nil {
		return c, err
	}
	err = json.Unmarshal(content, &c)
	return c, err
}

func reachDatabase(c config) error {
	address := net.JoinHostPort(c.Database.Host, strconv.Itoa(c.Database.Port))
	connection, err := net.DialTimeout("tcp", address, 2*time.Second)
	if err != nil {
		return err
	}
	return connection.Close()
}

func main() {
	c, err := readConfig(os.Getenv("SHOP_CONFIG"))
	if err != nil {
		log.Fatalf("cannot read the configuration: %v", err)
	}

	http.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintln(w, "ok")
	})
	http.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintln(w, "Welcome to the shop. Orders are at /orders.")
	})
	http.HandleFunc("GET /orders", func(w http.ResponseWriter, _ *http.Request) {
		if reachDatabase(c) != nil {
			log.Print("orders: the database is unavailable")
			http.Error(w, "The database is unavailable.", http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "No orders yet.")
	})

	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGTERM, syscall.SIGINT)
	go func() { log.Fatal(http.ListenAndServe(c.Listen, nil)) }()
	go http.ListenAndServe("localhost:6060", nil) // where Go apps serve their profiles
	log.Printf("listening on %s", c.Listen)
	<-stop
}
