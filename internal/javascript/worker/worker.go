// Package worker does jobs in child processes of the running program. Go cannot recover from a
// failed allocation or stop a goroutine, so only a process can hold users' code to a limit.
package worker

import (
	"bufio"
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"time"
)

const (
	// MaxMemoryBytes limits a child's heap.
	MaxMemoryBytes = 256 << 20
	// MaxOutputBytes limits the outputs for one batch of inputs.
	MaxOutputBytes = 8_000_000

	// batchBytes keeps a job's waiting inputs from taking up a child's memory.
	batchBytes = 2 << 20
	// maxChildren bounds the memory of all jobs together.
	maxChildren = 2
)

// Job is a function to call once for each input.
type Job struct {
	// Task tells the Handler how to call the function.
	Task   string
	Script string
	// Prelude prepares the engine for the script.
	Prelude string
	// Context is what all the calls share.
	Context string
	Inputs  [][]byte
	// CallLimit is the time for one input.
	CallLimit time.Duration
	// JobLimit is the time for all of them. Zero sets no limit.
	JobLimit time.Duration
	// EnoughBytes, if set, ends the job once its outputs take so many. The rest of the inputs get none.
	EnoughBytes int
}

func (j Job) hasEnough(outputBytes int) bool {
	return j.EnoughBytes > 0 && outputBytes >= j.EnoughBytes
}

// batch is what a parent sends: a job with some of its inputs.
type batch struct {
	Job     Job
	IsFirst bool
}

// message is what a child sends: one for each output, and one more to end the batch.
type message struct {
	Output  string
	IsLast  bool
	Failure string
}

// slots holds the children that are free. Nil stands for one that is yet to be started.
var slots = func() chan *child {
	free := make(chan *child, maxChildren)
	for range maxChildren {
		free <- nil
	}
	return free
}()

// Do returns a job's outputs. With an error, it returns those that came before the failure.
func Do(job Job) ([]string, error) {
	c := takeChild()
	defer func() { slots <- c }()
	if c == nil {
		var err error
		if c, err = startChild(); err != nil {
			return nil, fmt.Errorf("the provider could not start a process to run it in: %w", err)
		}
	}

	outputs, failure, err := c.exchange(job)
	if err != nil {
		err = c.end(err)
		c = nil
		return outputs, err
	}
	if failure != "" {
		return outputs, errors.New(failure)
	}
	return outputs, nil
}

// takeChild waits for a slot, and prefers one whose child is running.
func takeChild() *child {
	if c := <-slots; c != nil {
		return c
	}
	select {
	case other := <-slots:
		slots <- nil
		return other
	default:
		return nil
	}
}

// child is a process that does one job after another. It exits when its input is closed,
// and so with its parent.
type child struct {
	process  *exec.Cmd
	batches  *gob.Encoder
	messages *gob.Decoder
	// lastWords is its standard error, which it writes only as it dies.
	lastWords bytes.Buffer
}

func startChild() (*child, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	c := &child{process: exec.Command(program)} //nolint:gosec,noctx // it is this program, and outlives any one request
	// It gets none of the provider's credentials.
	c.process.Env = []string{childVariable + "=1", "GOTRACEBACK=none"}
	c.process.Stderr = &c.lastWords
	input, err := c.process.StdinPipe()
	if err != nil {
		return nil, err
	}
	output, err := c.process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := c.process.Start(); err != nil {
		return nil, err
	}
	c.batches = gob.NewEncoder(input)
	c.messages = gob.NewDecoder(bufio.NewReader(output))

	// The time that it takes to start must not count against a job.
	if err := c.messages.Decode(&message{}); err != nil {
		return nil, c.end(err)
	}
	return c, nil
}

// timeoutError is the limit that a job passed.
type timeoutError time.Duration

func (e timeoutError) Error() string {
	return fmt.Sprintf("it was still running after %s; look for an endless loop", time.Duration(e))
}

// exchange sends a job and gathers its outputs. After an error the child is of no more use.
func (c *child) exchange(job Job) (outputs []string, failure string, err error) {
	started := time.Now()
	received := 0
	if err := c.send(job, 0); err != nil {
		return nil, "", err
	}
	for {
		next, err := c.receive(job.CallLimit)
		switch {
		case err != nil:
			return outputs, "", err
		case job.JobLimit > 0 && time.Since(started) > job.JobLimit:
			return outputs, "", timeoutError(job.JobLimit)
		case !next.IsLast:
			outputs = append(outputs, next.Output)
			received += len(next.Output)
		case next.Failure != "" || len(outputs) == len(job.Inputs) || job.hasEnough(received):
			return outputs, next.Failure, nil
		default:
			if err := c.send(job, len(outputs)); err != nil {
				return outputs, "", err
			}
		}
	}
}

// send gives the child the batch of a job's inputs that begins at start.
func (c *child) send(job Job, start int) error {
	end := start
	for size := 0; end < len(job.Inputs) && size < batchBytes; end++ {
		size += len(job.Inputs[end])
	}
	job.Inputs = job.Inputs[start:end]
	return c.batches.Encode(batch{Job: job, IsFirst: start == 0})
}

// receive waits for a message, and kills a child that sends none in time.
func (c *child) receive(limit time.Duration) (message, error) {
	var next message
	timer := time.AfterFunc(limit, c.kill)
	err := c.messages.Decode(&next)
	if !timer.Stop() {
		return message{}, timeoutError(limit)
	}
	return next, err
}

func (c *child) kill() {
	_ = c.process.Process.Kill() // it may have died already
}

// lackOfMemory matches the last words of a child that ran out of it. Under a cap on the process,
// Go may die first of a thread that gets no stack, or of a fault in its collector.
var lackOfMemory = regexp.MustCompile(`memory|pthread_create failed|failed to create new OS thread|^SIGSEGV`)

// end disposes of a child that an exchange failed with, and says what happened to it.
func (c *child) end(cause error) error {
	c.kill()
	exit := c.process.Wait()
	_, timedOut := errors.AsType[timeoutError](cause)
	switch words := c.lastWords.String(); {
	case timedOut:
		return cause
	case strings.Contains(words, "stack overflow"):
		return errors.New("it built a value that is nested too deeply")
	case lackOfMemory.MatchString(words):
		return ErrOutOfMemory
	default:
		return fmt.Errorf("the process that ran it ended early: %w", errors.Join(exit, cause))
	}
}
