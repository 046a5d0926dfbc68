package worker

import (
	"encoding/gob"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// childVariable is set in the environment of a child.
const childVariable = "TERRAFORM_PROVIDER_CLOUDANT_WORKER"

const (
	maxStackBytes = 64 << 20
	// maxFailureLength cuts short a message that quotes what a function threw.
	maxFailureLength = 1000
)

var (
	// ErrOutOfMemory is the failure of a job that passed MaxMemoryBytes.
	ErrOutOfMemory = fmt.Errorf("it took more than %d MiB of memory; look for an endless loop or a huge value",
		MaxMemoryBytes>>20)

	// ErrTooMuchOutput is the failure of one that passed MaxOutputBytes.
	ErrTooMuchOutput = fmt.Errorf("its results are more than %d bytes of JSON, which is the limit", MaxOutputBytes)
)

// Handler prepares a job in a child, and returns what to call for each input.
type Handler func(job Job) (call func(input []byte) (string, error), err error)

// ServeIfChild returns at once in any other process. In a child it does jobs, and never returns.
func ServeIfChild(prepare Handler) {
	if os.Getenv(childVariable) == "" {
		return
	}
	// Users' JavaScript must read a date alike on every machine, and as the servers do.
	time.Local = time.UTC
	// Ctrl-C reaches the whole process group, and the parent decides what it means.
	signal.Ignore(os.Interrupt)
	debug.SetMaxStack(maxStackBytes)
	// The collector works harder near the limit, so that garbage does not count against it.
	debug.SetMemoryLimit(MaxMemoryBytes * 3 / 4)

	batches := make(chan batch)
	go readBatches(batches)
	messages := gob.NewEncoder(os.Stdout)
	send := func(m message) {
		if messages.Encode(m) != nil {
			os.Exit(0)
		}
	}

	send(message{})
	s := server{prepare: prepare, send: send}
	for next := range batches {
		done := make(chan struct{})
		go watchMemory(done)
		last := message{IsLast: true}
		if err := s.perform(next); err != nil {
			last.Failure = fmt.Sprintf("%.*s", maxFailureLength, err)
		}
		close(done)
		send(last)
	}
}

// readBatches ends the process when the parent has gone, even in the middle of a job.
func readBatches(batches chan<- batch) {
	input := gob.NewDecoder(os.Stdin)
	for {
		var next batch
		if input.Decode(&next) != nil {
			os.Exit(0)
		}
		batches <- next
	}
}

// server holds the job that a child is in the middle of.
type server struct {
	prepare Handler
	send    func(message)
	call    func(input []byte) (string, error)
}

// perform sends each output as it comes, so that the parent knows where a crash happened.
func (s *server) perform(next batch) (err error) {
	defer func() {
		if failure := recover(); failure != nil {
			err = fmt.Errorf("the engine gave up on it: %v", failure)
		}
	}()
	if next.IsFirst {
		s.call = nil // the last job's memory must not count against this one
		if s.call, err = s.prepare(next.Job); err != nil {
			return err
		}
	}
	sent := 0
	for _, input := range next.Job.Inputs {
		output, err := s.call(input)
		if err != nil {
			return err
		}
		sent += len(output)
		if next.Job.hasEnough(sent) {
			s.send(message{Output: output})
			return nil
		}
		if sent > MaxOutputBytes {
			return ErrTooMuchOutput
		}
		s.send(message{Output: output})
	}
	return nil
}

// watchMemory ends the process when its heap passes the limit. A huge value counts
// as soon as it is allocated, before its pages are touched.
func watchMemory(done <-chan struct{}) {
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	checks := time.NewTicker(5 * time.Millisecond)
	defer checks.Stop()
	for {
		select {
		case <-done:
			return
		case <-checks.C:
		}
		metrics.Read(heap)
		if heap[0].Value.Uint64() > MaxMemoryBytes {
			fmt.Fprintln(os.Stderr, ErrOutOfMemory)
			os.Exit(1)
		}
	}
}
