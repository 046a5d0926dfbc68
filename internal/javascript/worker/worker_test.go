package worker

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"
)

func TestMain(m *testing.M) {
	ServeIfChild(func(Job) (func([]byte) (string, error), error) { return obey, nil })
	os.Exit(m.Run())
}

func obey(input []byte) (string, error) {
	if words, isDying := strings.CutPrefix(string(input), "die saying "); isDying {
		fmt.Fprintln(os.Stderr, words)
		os.Exit(2)
	}
	switch string(input) {
	case "hang":
		time.Sleep(time.Hour)
	case "exit":
		os.Exit(3)
	case "environment":
		return strings.Join(os.Environ(), " "), nil
	}
	return string(input), nil
}

func jobOf(inputs ...string) Job {
	job := Job{CallLimit: time.Minute}
	for _, input := range inputs {
		job.Inputs = append(job.Inputs, []byte(input))
	}
	return job
}

func TestEveryDeathUnderAMemoryCapIsNamed(t *testing.T) {
	for words, isOfMemory := range map[string]bool{
		"fatal error: runtime: out of memory":                                  true,
		"runtime/cgo: pthread_create failed: Resource temporarily unavailable": true,
		"runtime: failed to create new OS thread (have 5 already; errno=12)":   true,
		"SIGSEGV: segmentation violation":                                      true,
		"fatal error: concurrent map writes":                                   false,
	} {
		_, err := Do(jobOf("die saying " + words))
		if err == nil || errors.Is(err, ErrOutOfMemory) != isOfMemory {
			t.Errorf("%q gives %v", words, err)
		}
	}
}

func TestACrashCostsOnlyItsOwnJob(t *testing.T) {
	var jobs sync.WaitGroup
	for i := range 8 {
		jobs.Go(func() {
			own := fmt.Sprint(i)
			last := []string{"done", "exit"}[i%2]
			outputs, err := Do(jobOf(own, last))
			if len(outputs) != 2-i%2 || outputs[0] != own || (err != nil) != (last == "exit") {
				t.Errorf("job %d gives %q, %v", i, outputs, err)
			}
		})
	}
	jobs.Wait()
}

func TestAChildGetsNoCredentials(t *testing.T) {
	t.Setenv("CLOUDANT_PASSWORD", "hunter2")
	c, err := startChild()
	if err != nil {
		t.Fatal(err)
	}
	defer c.end(io.EOF) //nolint:errcheck // it only cleans up

	outputs, _, err := c.exchange(jobOf("environment"))

	if err != nil || !strings.Contains(outputs[0], childVariable) || strings.Contains(outputs[0], "hunter2") {
		t.Errorf("got %q, %v", outputs, err)
	}
}

func TestABusyChildEndsWithItsParent(t *testing.T) {
	program, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	var input bytes.Buffer
	if err := gob.NewEncoder(&input).Encode(batch{Job: jobOf("hang"), IsFirst: true}); err != nil {
		t.Fatal(err)
	}
	process := exec.CommandContext(t.Context(), program)
	process.Env = []string{childVariable + "=1"}
	// Its input ends after the job, as it does when the parent is killed.
	process.Stdin = &input

	if err := process.Run(); err != nil {
		t.Error(err)
	}
}

func TestOutputPastTheLimitIsRefused(t *testing.T) {
	outputs, err := Do(jobOf(strings.Repeat("x", MaxOutputBytes+1)))
	if len(outputs) != 0 || fmt.Sprint(err) != ErrTooMuchOutput.Error() {
		t.Errorf("got %d outputs and %v", len(outputs), err)
	}
}
