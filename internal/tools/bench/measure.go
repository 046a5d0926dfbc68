package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"terraform-provider-cloudant/internal/testenv"
)

const (
	sampleInterval = 20 * time.Millisecond
	repeats        = 3
)

// cost is what one piece of work took.
type cost struct {
	usage
	wall time.Duration
	// requests is empty unless the work went through a proxy.
	requests []string
	// output is what the CLI printed.
	output string
}

// median returns the measurement with the middle wall time.
func median(costs []cost) cost {
	slices.SortFunc(costs, func(a, b cost) int { return cmp.Compare(a.wall, b.wall) })
	return costs[len(costs)/2]
}

func highestPeak(costs []cost) int64 {
	var peak int64
	for _, measured := range costs {
		peak = max(peak, measured.peakBytes)
	}
	return peak
}

// terraform runs a command, and samples the provider's processes meanwhile.
func (b *bench) terraform(w *testenv.Workspace, arguments ...string) cost {
	if b.err != nil {
		return cost{}
	}
	started := time.Now()
	done := make(chan error)
	var output string
	go func() {
		var err error
		output, err = w.Run(b.ctx, arguments...)
		done <- err
	}()

	providers := processes{}
	tick := time.Tick(sampleInterval)
	for {
		select {
		case b.err = <-done:
			return cost{usage: providers.total(), wall: time.Since(started), output: output}
		case <-tick:
			if id, err := w.ProviderID(); err == nil {
				providers.sample(id)
			}
		}
	}
}

// through is terraform for a workspace that uses a proxy, and also records the requests.
func (b *bench) through(proxy *testenv.Proxy, w *testenv.Workspace, arguments ...string) cost {
	proxy.Requests()
	measured := b.terraform(w, arguments...)
	measured.requests = proxy.Requests()
	return measured
}

// emptyPlan measures a plan, which must show no change.
func (b *bench) emptyPlan(proxy *testenv.Proxy, w *testenv.Workspace) cost {
	return b.through(proxy, w, "plan", "-detailed-exitcode")
}

func (b *bench) medianEmptyPlan(proxy *testenv.Proxy, w *testenv.Workspace) cost {
	var costs []cost
	for range repeats {
		costs = append(costs, b.emptyPlan(proxy, w))
	}
	return median(costs)
}

// shell measures a command line, which finds in $COUCH_URL the single node, as reached at a URL.
func (b *bench) shell(url, format string, arguments ...any) cost {
	if b.err != nil {
		return cost{}
	}
	line := fmt.Sprintf(format, arguments...)
	command := exec.CommandContext(b.ctx, "bash", "-o", "pipefail", "-c", line)
	command.Dir = b.folder
	command.Env = append(os.Environ(), "COUCH_URL="+strings.Replace(url, "://", "://"+b.server.Admin().String()+"@", 1))

	started := time.Now()
	if output, err := command.CombinedOutput(); err != nil {
		b.err = fmt.Errorf("%s: %w\n%s", line, err, output)
		return cost{}
	}
	measured := cost{wall: time.Since(started)}
	measured.cpu = command.ProcessState.UserTime() + command.ProcessState.SystemTime()
	if used, ok := command.ProcessState.SysUsage().(*syscall.Rusage); ok {
		measured.peakBytes = used.Maxrss << 10
	}
	return measured
}
