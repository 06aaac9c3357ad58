package broker

import (
	"errors"
	"os"
	"strconv"
	"strings"
	"syscall"
)

// A cgroup is the kernel's own count of the container's memory.
type cgroup struct {
	usage, stat *os.File
	// kernel is for version 1, which does not say how much of the kernel's own memory is a cache.
	kernel *os.File
}

func ownCgroup() (*cgroup, error) {
	for dir, usageFile := range map[string]string{"/sys/fs/cgroup/": "memory.current", "/sys/fs/cgroup/memory/": "memory.usage_in_bytes"} {
		members, _ := os.ReadFile(dir + "cgroup.procs")
		usage, err := os.Open(dir + usageFile)
		if err != nil || strings.TrimSpace(string(members)) != strconv.Itoa(os.Getpid()) {
			continue
		}
		kernel, _ := os.Open(dir + "memory.kmem.usage_in_bytes")
		stat, err := os.Open(dir + "memory.stat")
		return &cgroup{usage, stat, kernel}, err
	}
	return nil, errors.New("it does not show a container how much memory it uses")
}

// left leaves out the caches that the kernel takes back by itself.
func (g *cgroup) left(limit int64) int64 {
	if used := numberIn(g.usage); used < limit/2 {
		return limit - used
	} else if held := g.held(); held <= limit {
		return limit - held
	}
	g.refreshStat()
	return limit - g.held()
}

// held subtracts from the total, so that a kind of memory that it has never heard of counts.
func (g *cgroup) held() int64 {
	held := numberIn(g.usage) - reclaimable(g.readStat())
	if kernel := numberIn(g.kernel); kernel > 0 {
		held += min(kernel, bufferSpace()) - kernel
	}
	return held
}

// refreshStat makes the kernel update memory.stat, which it puts off until 256 KiB for each of the
// node's processors has changed. Until then, a file that was just read would not count as a cache.
func (g *cgroup) refreshStat() {
	const batch, mostProcessors = 256 << 10, 1024
	stale := g.readStat()
	for i := 0; i < mostProcessors && g.readStat() == stale; i++ {
		if pages, err := syscall.Mmap(-1, 0, batch, syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON|syscall.MAP_POPULATE); err == nil {
			syscall.Munmap(pages)
		}
	}
}

func (g *cgroup) readStat() string { return textIn(g.stat, make([]byte, 8<<10)) }

func numberIn(file *os.File) int64 {
	var buffer [32]byte
	number, _ := strconv.ParseInt(textIn(file, buffer[:]), 10, 64)
	return number
}

func textIn(file *os.File, buffer []byte) string {
	n, _ := file.ReadAt(buffer, 0)
	return strings.TrimSpace(string(buffer[:n]))
}

// reclaimable reads memory.stat of either version.
func reclaimable(stat string) (total int64) {
	for line := range strings.Lines(stat) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		amount, _ := strconv.ParseInt(value, 10, 64)
		switch name {
		case "file", "cache", "slab_reclaimable":
			total += amount
		case "shmem", "unevictable":
			total -= amount
		}
	}
	return total
}

// bufferSpace is what the session's pipes and sockets hold when they are full.
func bufferSpace() (total int64) {
	const ofPipe, ofSocket = 64 << 10, 256 << 10
	for name := range openFiles() {
		if strings.HasPrefix(name, "pipe:") {
			total += ofPipe
		} else if strings.HasPrefix(name, "socket:") {
			total += ofSocket
		}
	}
	return total
}
