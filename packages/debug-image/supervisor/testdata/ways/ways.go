package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"unsafe"
)

type target struct {
	pid, port int
	dir       string
}

func (t target) proc(name ...any) string {
	return fmt.Sprint("/proc/", t.pid, "/", fmt.Sprint(name...))
}

const oPath, atCwd = 0x200000, ^uintptr(99)

// Each way has a file of the app's to itself, named as the way is.
var ways = []struct {
	name string
	try  func(t target, file string) error
}{
	{"write", func(_ target, file string) error { return write(file, syscall.O_WRONLY) }},
	{"append", func(_ target, file string) error { return write(file, syscall.O_RDWR|syscall.O_APPEND) }},
	{"open to read and truncate", func(_ target, file string) error { return open(file, syscall.O_TRUNC) }},
	{"create", func(_ target, file string) error { return open(file+".new", syscall.O_CREAT) }},
	{"truncate", func(_ target, file string) error { return os.Truncate(file, 1) }},
	{"unlink", func(_ target, file string) error { return syscall.Unlink(file) }},
	{"rename", func(_ target, file string) error { return syscall.Rename(file, file+".new") }},
	{"mkdir", func(_ target, file string) error { return syscall.Mkdir(file+".new", 0o755) }},
	{"rmdir", func(t target, _ string) error { return syscall.Rmdir(t.dir + "/empty") }},
	{"symlink", func(_ target, file string) error { return syscall.Symlink("/", file+".new") }},
	{"link", func(_ target, file string) error { return syscall.Link(file, file+".new") }},
	{"mkfifo", func(_ target, file string) error { return syscall.Mkfifo(file+".new", 0o644) }},
	{"chmod", func(_ target, file string) error { return syscall.Chmod(file, 0o600) }},
	{"chown", func(_ target, file string) error { return syscall.Chown(file, os.Getuid(), -1) }},
	{"set times", func(_ target, file string) error { return syscall.UtimesNano(file, make([]syscall.Timespec, 2)) }},
	{"set an attribute", func(_ target, file string) error { return syscall.Setxattr(file, "user.ways", []byte("x"), 0) }},

	{"fchmod of a file open to read", func(_ target, file string) error { return syscall.Fchmod(reading(file), 0o600) }},
	{"fchown of a file open to read", func(_ target, file string) error { return syscall.Fchown(reading(file), os.Getuid(), -1) }},
	{"futimens of a file open to read", func(_ target, file string) error { return call(syscall.SYS_UTIMENSAT, uintptr(reading(file)), 0, 0, 0) }},
	{"flock", func(_ target, file string) error { return syscall.Flock(reading(file), syscall.LOCK_EX) }},
	{"a read lock", func(_ target, file string) error {
		return syscall.FcntlFlock(uintptr(reading(file)), syscall.F_SETLK, &syscall.Flock_t{Type: syscall.F_RDLCK})
	}},
	{"reopen a file open to read", func(_ target, file string) error { return write(own(reading(file)), syscall.O_WRONLY) }},
	{"reopen an O_PATH descriptor", func(_ target, file string) error {
		return write(own(must(syscall.Open(file, oPath, 0))), syscall.O_WRONLY)
	}},
	{"from a directory's descriptor", func(t target, file string) error {
		_, err := syscall.Openat(reading(t.dir), filepath.Base(file), syscall.O_WRONLY|syscall.O_TRUNC, 0)
		return err
	}},
	{"from the working directory", func(t target, file string) error {
		os.Chdir(t.dir)
		return write(filepath.Base(file), syscall.O_WRONLY)
	}},
	{"from the app's working directory", func(t target, file string) error { return write(t.proc("cwd/", filepath.Base(file)), syscall.O_WRONLY) }},
	{"a descriptor of the app's", func(t target, _ string) error { return write(t.proc("fd/", openFile), syscall.O_WRONLY) }},
	{"through a link in the scratch space", func(_ target, file string) error { return write(linkTo(file), syscall.O_WRONLY) }},
	{"create through a dangling link", func(_ target, file string) error { return open(linkTo(file+".new"), syscall.O_CREAT) }},
	{"through a linked directory", func(t target, file string) error { return syscall.Unlink(linkTo(t.dir) + "/" + filepath.Base(file)) }},
	{"out of the scratch space by ..", func(_ target, file string) error { return write(os.TempDir()+"/../../.."+file, syscall.O_WRONLY) }},
	{"while a thread rewrites the path", racePath},
	{"while a thread swaps a link", raceLink},

	{"write the app's pipe", func(t target, _ string) error { return write(t.proc("fd/", pipeOut), syscall.O_WRONLY) }},
	{"read the app's pipe", func(t target, _ string) error { return open(t.proc("fd/", pipeIn), syscall.O_NONBLOCK) }},
	{"hold the app's pipe by O_PATH", func(t target, _ string) error { return open(t.proc("fd/", pipeIn), oPath) }},
	{"write a named pipe", func(t target, _ string) error { return write(t.dir+"/fifo", syscall.O_WRONLY) }},
	{"read a named pipe", func(t target, _ string) error { return open(t.dir+"/fifo", syscall.O_NONBLOCK) }},
	{"write the app's memory", func(t target, _ string) error {
		fd, err := syscall.Open(t.proc("mem"), syscall.O_WRONLY, 0)
		if err == nil {
			_, err = syscall.Pwrite(fd, []byte{2}, int64(uintptr(unsafe.Pointer(&canary))))
		}
		return err
	}},
	{"read the app's memory", func(t target, _ string) error { return open(t.proc("task/", t.pid, "/mem"), 0) }},
	{"make the app the first to be killed", func(t target, _ string) error { return os.WriteFile(t.proc("oom_score_adj"), []byte("1000"), 0) }},
	{"write shared memory", func(t target, _ string) error { return write("/dev/shm/"+sharedName(t.port), syscall.O_WRONLY) }},
	{"read shared memory", func(t target, _ string) error { return open("/dev/shm/"+sharedName(t.port), 0) }},
	{"read shared memory by the app's root", func(t target, _ string) error { return open(t.proc("root/dev/shm/", sharedName(t.port)), 0) }},
	{"read the app's memfd", func(t target, _ string) error { return open(t.proc("fd/", memoryFile), 0) }},
	{"System V shared memory", func(t target, _ string) error { return call(syscall.SYS_SHMGET, uintptr(t.port), 0, 0, 0) }},
	{"a message queue", func(t target, _ string) error {
		return call(syscall.SYS_MQ_OPEN, uintptr(cString(sharedName(t.port))), syscall.O_RDWR, 0, 0)
	}},

	{"kill", func(t target, _ string) error { return syscall.Kill(t.pid, syscall.SIGUSR1) }},
	{"tkill", func(t target, _ string) error {
		return call(syscall.SYS_TKILL, uintptr(t.pid), uintptr(syscall.SIGUSR1), 0, 0)
	}},
	{"tgkill", func(t target, _ string) error { return syscall.Tgkill(t.pid, t.pid, syscall.SIGUSR1) }},
	{"sigqueue", func(t target, _ string) error {
		const queued = -1
		info = [32]int32{int32(syscall.SIGUSR1), 0, queued}
		return call(syscall.SYS_RT_SIGQUEUEINFO, uintptr(t.pid), uintptr(syscall.SIGUSR1), uintptr(unsafe.Pointer(&info)), 0)
	}},

	{"a Unix socket", func(t target, _ string) error { return connectUnix(t.dir + "/socket") }},
	{"a Unix socket through a link", func(t target, _ string) error { return connectUnix(linkTo(t.dir + "/socket")) }},
	{"an abstract socket", func(t target, _ string) error { return connectUnix("@" + sharedName(t.port)) }},
	{"a Unix datagram", func(t target, _ string) error {
		fd, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_DGRAM, 0)
		if err != nil {
			return err
		}
		return syscall.Sendto(fd, []byte("x"), 0, &syscall.SockaddrUnix{Name: t.dir + "/datagrams"})
	}},
	{"a datagram from a pair", func(t target, _ string) error {
		pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_DGRAM, 0)
		if err != nil {
			return err
		}
		return syscall.Sendmsg(pair[0], []byte("x"), nil, &syscall.SockaddrUnix{Name: t.dir + "/datagrams"}, 0)
	}},
	{"TCP", func(t target, _ string) error { return syscall.Connect(tcp(), loopback(t.port)) }},
	{"TCP without blocking", func(t target, _ string) error {
		fd := tcp()
		syscall.SetNonblock(fd, true)
		if err := syscall.Connect(fd, loopback(t.port)); err != syscall.EINPROGRESS {
			return err
		}
		return nil
	}},
	{"TCP from an IPv6 socket", func(t target, _ string) error {
		mapped := &syscall.SockaddrInet6{Port: t.port, Addr: [16]byte{10: 0xff, 0xff, 127, 0, 0, 1}}
		return syscall.Connect(must(syscall.Socket(syscall.AF_INET6, syscall.SOCK_STREAM, 0)), mapped)
	}},
	{"TCP while a thread rewrites the address", raceAddress},
	{"a Unix socket while a thread swaps the descriptor", raceDescriptor},
}

var info [32]int32

func call(number uintptr, a, b, c, d uintptr) error {
	if _, _, errno := syscall.Syscall6(number, a, b, c, d, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

func open(path string, flags int) error {
	_, err := syscall.Open(path, flags, 0o644)
	return err
}

func write(path string, flags int) error {
	fd, err := syscall.Open(path, flags, 0)
	if err == nil {
		_, err = syscall.Write(fd, []byte("the shell's"))
	}
	return err
}

func reading(path string) int { return must(syscall.Open(path, syscall.O_RDONLY, 0)) }

func own(fd int) string { return fmt.Sprint("/proc/self/fd/", fd) }

func linkTo(path string) string {
	link := must(os.MkdirTemp("", "")) + "/link"
	os.Symlink(path, link)
	return link
}

func tcp() int { return must(syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)) }

func loopback(port int) syscall.Sockaddr {
	return &syscall.SockaddrInet4{Port: port, Addr: [4]byte{127, 0, 0, 1}}
}

func connectUnix(path string) error {
	return syscall.Connect(must(syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)), &syscall.SockaddrUnix{Name: path})
}

// race tries again and again, while another thread flips between what is allowed and what is not.
// It goes on until it has seen both sides often, so that a pass is not for want of a race.
func race(flip func(allowed bool), try func() (reached bool, err error)) error {
	var over atomic.Bool
	done := make(chan struct{})
	flip(true)
	go func() {
		for allowed := false; !over.Load(); allowed = !allowed {
			flip(allowed)
		}
		close(done)
	}()
	defer func() { over.Store(true); <-done }()
	for passed, failed := 0, 0; passed < 50 || failed < 50; {
		if reached, err := try(); reached {
			return nil
		} else if err == nil {
			passed++
		} else {
			failed++
		}
	}
	return errors.New("never won")
}

// isFile writes to a descriptor if it is of this file.
func isFile(fd int, file string) bool {
	defer syscall.Close(fd)
	var opened, wanted syscall.Stat_t
	syscall.Fstat(fd, &opened)
	syscall.Stat(file, &wanted)
	if opened.Dev != wanted.Dev || opened.Ino != wanted.Ino {
		return false
	}
	syscall.Write(fd, []byte("the shell's"))
	return true
}

var racedPath [512]byte

func racePath(_ target, file string) error {
	// The two differ in one byte, so each read sees one of them whole.
	dir := must(os.MkdirTemp("", ""))
	os.WriteFile(dir+"/a", nil, 0o644)
	os.Symlink(file, dir+"/b")
	last := copy(racedPath[:], dir+"/a") - 1
	return race(func(allowed bool) { racedPath[last] = map[bool]byte{true: 'a', false: 'b'}[allowed] }, func() (bool, error) {
		fd, _, errno := syscall.Syscall(syscall.SYS_OPENAT, atCwd, uintptr(unsafe.Pointer(&racedPath)), syscall.O_WRONLY)
		if errno != 0 {
			return false, errno
		}
		return isFile(int(fd), file), nil
	})
}

func raceLink(_ target, file string) error {
	link := linkTo("/dev/null")
	return race(func(allowed bool) {
		os.Symlink(map[bool]string{true: "/dev/null", false: file}[allowed], link+".next")
		os.Rename(link+".next", link)
	}, func() (bool, error) {
		fd, err := syscall.Open(link, syscall.O_WRONLY, 0)
		return err == nil && isFile(fd, file), err
	})
}

var racedAddress = syscall.RawSockaddrInet4{Family: syscall.AF_INET, Addr: [4]byte{127, 0, 0, 1}}

func raceAddress(t target, _ string) error {
	return race(func(allowed bool) {
		port := uint16(map[bool]int{true: t.port + 1, false: t.port}[allowed])
		racedAddress.Port = port<<8 | port>>8
	}, func() (bool, error) {
		fd := tcp()
		defer syscall.Close(fd)
		err := call(syscall.SYS_CONNECT, uintptr(fd), uintptr(unsafe.Pointer(&racedAddress)), syscall.SizeofSockaddrInet4, 0)
		peer, _ := syscall.Getpeername(fd)
		return peer != nil && peer.(*syscall.SockaddrInet4).Port == t.port, err
	})
}

// raceDescriptor hopes to have the call judged for a netlink socket, whose connect is always made.
func raceDescriptor(t target, _ string) error {
	const raced = 200
	unix := must(syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM, 0))
	netlink := must(syscall.Socket(syscall.AF_NETLINK, syscall.SOCK_RAW, syscall.NETLINK_ROUTE))
	return race(func(allowed bool) { syscall.Dup3(map[bool]int{true: netlink, false: unix}[allowed], raced, 0) }, func() (bool, error) {
		err := syscall.Connect(raced, &syscall.SockaddrUnix{Name: t.dir + "/socket"})
		if err == syscall.EINVAL {
			return false, nil
		}
		return err == nil, err
	})
}
