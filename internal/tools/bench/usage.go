package main

import (
	"fmt"
	"os"
	"path/filepath"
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
	// childBytes adds up the peaks of the processes that it has started.
	childBytes int64
}

// processes holds the last sample of each process, by its id.
type processes map[int]usage

// sample reads a process's usage. One that has ended keeps its last sample.
func (p processes) sample(id int) {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", id))
	fields := strings.Fields(string(stat))
	peak := peakOf(strconv.Itoa(id))
	if len(fields) <= systemTimeField || peak == 0 {
		return
	}
	ticks := number(fields[userTimeField]) + number(fields[systemTimeField])
	p[id] = usage{
		cpu:        time.Duration(ticks) * clockTick,
		peakBytes:  max(p[id].peakBytes, peak),
		childBytes: max(p[id].childBytes, peakOfChildren(id)),
	}
}

// peakOf is 0 for a process that has ended.
func peakOf(id string) int64 {
	status, _ := os.ReadFile(filepath.Join("/proc", id, "status")) //nolint:gosec // the kernel gave the id
	if peak := peakResident.FindSubmatch(status); peak != nil {
		return number(string(peak[1])) << 10
	}
	return 0
}

func peakOfChildren(id int) (total int64) {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", id)) // the pattern is valid
	for _, list := range lists {
		children, _ := os.ReadFile(list) //nolint:gosec // as above
		for child := range strings.FieldsSeq(string(children)) {
			total += peakOf(child)
		}
	}
	return total
}

// total adds up the CPU time, and takes the highest peak, since the processes run in turn.
func (p processes) total() usage {
	var total usage
	for _, used := range p {
		total.cpu += used.cpu
		total.peakBytes = max(total.peakBytes, used.peakBytes)
		total.childBytes = max(total.childBytes, used.childBytes)
	}
	return total
}

func number(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64) // the kernel wrote it
	return n
}
