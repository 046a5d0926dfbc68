package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"terraform-provider-cloudant/internal/testenv"
)

const (
	sampleInterval = 20 * time.Millisecond
	clockTick      = 10 * time.Millisecond
	repeats        = 3
)

// cost is what one piece of work took. CPU and memory are the measured program's own.
type cost struct {
	wall, cpu time.Duration
	peakBytes int64
	requests  int
}

// median repeats a measurement, and returns the one with the middle wall time.
func median(measure func() cost) cost {
	var costs []cost
	for range repeats {
		costs = append(costs, measure())
	}
	return middle(costs)
}

func middle(costs []cost) cost {
	slices.SortFunc(costs, func(a, b cost) int { return cmp.Compare(a.wall, b.wall) })
	return costs[len(costs)/2]
}

// terraform runs a command, and samples the provider's processes meanwhile. proxy may be nil.
func (b *bench) terraform(w *testenv.Workspace, proxy *testenv.Proxy, arguments ...string) (c cost) {
	if b.err != nil {
		return c
	}
	if proxy != nil {
		proxy.Requests()
		defer func() { c.requests = len(proxy.Requests()) }()
	}
	done, started := make(chan error), time.Now()
	go func() {
		_, err := w.Run(b.ctx, arguments...)
		done <- err
	}()
	cpu := map[int]time.Duration{}
	for tick := time.Tick(sampleInterval); ; {
		select {
		case b.err = <-done:
			c.wall = time.Since(started)
			for _, used := range cpu {
				c.cpu += used
			}
			return c
		case <-tick:
			if id, err := w.ProviderID(); err == nil {
				used, peak := usageOf(id)
				cpu[id], c.peakBytes = max(cpu[id], used), max(c.peakBytes, peak)
			}
		}
	}
}

var peakResident = regexp.MustCompile(`VmHWM:\s+(\d+) kB`)

// usageOf returns zeros for a process that has ended.
func usageOf(id int) (cpu time.Duration, peakBytes int64) {
	const userTime, systemTime = 13, 14
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", id))
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", id))
	fields, peak := strings.Fields(string(stat)), peakResident.FindSubmatch(status)
	if len(fields) <= systemTime || peak == nil {
		return 0, 0
	}
	number := func(text string) int64 {
		n, _ := strconv.ParseInt(text, 10, 64) // the kernel wrote it
		return n
	}
	return time.Duration(number(fields[userTime])+number(fields[systemTime])) * clockTick, number(string(peak[1])) << 10
}

// shell measures a command line, which finds the server's URL in $COUCH_URL.
func (b *bench) shell(line string) cost {
	if b.err != nil {
		return cost{}
	}
	command := exec.CommandContext(b.ctx, "bash", "-o", "pipefail", "-c", line)
	command.Dir, command.Env = b.folder, append(os.Environ(), "COUCH_URL="+b.server.LoginURL())
	started := time.Now()
	if output, err := command.CombinedOutput(); err != nil {
		b.err = fmt.Errorf("%s: %w\n%s", line, err, output)
		return cost{}
	}
	c := cost{wall: time.Since(started), cpu: command.ProcessState.UserTime() + command.ProcessState.SystemTime()}
	if usage, ok := command.ProcessState.SysUsage().(*syscall.Rusage); ok {
		c.peakBytes = usage.Maxrss << 10
	}
	return c
}
