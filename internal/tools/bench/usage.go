package main

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// The fields of /proc/<id>/stat that hold CPU time, and their unit.
const (
	userTimeField   = 13
	systemTimeField = 14
	clockTick       = 10 * time.Millisecond
)

var peakResident = regexp.MustCompile(`VmHWM:\s+(\d+) kB`)

// usage is the measured program's own, without the servers' or the CLI's.
type usage struct {
	cpu       time.Duration
	peakBytes int64
}

// processes holds the last sample of each process, by its id.
type processes map[int]usage

// sample reads a process's usage. One that has ended keeps its last sample.
func (p processes) sample(id int) {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", id))
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", id))
	fields := strings.Fields(string(stat))
	peak := peakResident.FindStringSubmatch(string(status))
	if len(fields) <= systemTimeField || peak == nil {
		return
	}
	ticks := number(fields[userTimeField]) + number(fields[systemTimeField])
	p[id] = usage{
		cpu:       time.Duration(ticks) * clockTick,
		peakBytes: max(p[id].peakBytes, number(peak[1])<<10),
	}
}

// total adds up the CPU time, and takes the highest peak, since the processes run in turn.
func (p processes) total() usage {
	var total usage
	for _, used := range p {
		total.cpu += used.cpu
		total.peakBytes = max(total.peakBytes, used.peakBytes)
	}
	return total
}

func number(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64) // the kernel wrote it
	return n
}
