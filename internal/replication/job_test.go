package replication

import (
	"errors"
	"strings"
	"testing"
	"time"

	"terraform-provider-cloudant/internal/cloudant"
)

func TestFailedJobsGiveTheServersReason(t *testing.T) {
	for _, state := range []string{"crashing", "error", "failed"} {
		job := cloudant.Job{State: state}
		job.Info.Error = "db_not_found"
		err := failureOf(job)
		if !errors.Is(err, ErrJobFailed) || !strings.Contains(err.Error(), "because of db_not_found") {
			t.Errorf("%s gives %v", state, err)
		}
	}
	for _, state := range []string{"", "initializing", "pending", "running", "completed"} {
		if err := failureOf(cloudant.Job{State: state}); err != nil {
			t.Errorf("%q gives %v", state, err)
		}
	}
}

func TestWhenTheWaitIsOver(t *testing.T) {
	for name, test := range map[string]struct {
		state          string
		untilCompleted bool
		hasStatistics  bool
		isActive       bool
		waited         time.Duration

		wantReady   bool
		wantRequest bool
	}{
		"not yet scheduled":     {state: "", waited: time.Hour},
		"completed":             {state: "completed", untilCompleted: true, wantReady: true},
		"copying":               {state: "running", hasStatistics: true, wantReady: true},
		"copying, not complete": {state: "running", hasStatistics: true, untilCompleted: true},
		"idle":                  {state: "running", isActive: true, wantReady: true, wantRequest: true},
		"opening its databases": {state: "running", wantRequest: true},
		"just queued":           {state: "pending", waited: time.Second},
		"long queued":           {state: "pending", waited: time.Minute, wantReady: true},
		"queued, not complete":  {state: "pending", waited: time.Minute, untilCompleted: true},
	} {
		job := cloudant.Job{State: test.state}
		if test.hasStatistics {
			job.Info.DocsWritten = new(int64)
		}
		requested := false
		r := Replication{UntilCompleted: test.untilCompleted}
		ready := r.isReady(job, test.waited, func() bool {
			requested = true
			return test.isActive
		})
		if ready != test.wantReady || requested != test.wantRequest {
			t.Errorf("%s: ready is %t, and a request was made is %t", name, ready, requested)
		}
	}
}
