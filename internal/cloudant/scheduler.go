package cloudant

import (
	"context"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"terraform-provider-cloudant/internal/jsonvalue"
)

// Job is the scheduler's view of a replication.
type Job struct {
	// ID changes with the endpoints and the filter.
	ID         string `json:"id"`
	State      string `json:"state"`
	ErrorCount int64  `json:"error_count"`
	Info       struct {
		Error string `json:"error"`
		Progress
	} `json:"info"`
}

// Progress is a job's statistics. They go on from those of its last checkpoint.
type Progress struct {
	// DocsWritten is nil if there are no statistics.
	DocsWritten      *int64 `json:"docs_written"`
	DocWriteFailures int64  `json:"doc_write_failures"`
	// ChangesPending is nil if the source has not told.
	ChangesPending *int64 `json:"changes_pending"`
}

// LacksAccess reports whether a database refused the job. A refused login reads otherwise.
func (j Job) LacksAccess() bool { return strings.HasPrefix(j.Info.Error, "unauthorized:") }

// lostLogin matches the replicator's ways of saying that a connection closed under its login.
var lostLogin = regexp.MustCompile(`session_request_failed.*(sel_conn_closed|connection_closed|connection_closing)`)

// LostLogin reports whether the job's login got no answer, because its connection closed.
func (j Job) LostLogin() bool { return lostLogin.MatchString(j.Info.Error) }

// Job reads a replication's state, with the secrets blanked in its error.
// Just after a write, the scheduler may not know it yet, and State is empty.
func (c *Client) Job(ctx context.Context, name string, secrets map[string]string) (Job, error) {
	r := onServer(http.MethodGet, "_scheduler", "_scheduler", "docs", ReplicatorDatabase, name)
	r.mayBeAbsent = true
	job, err := call[Job](ctx, c, r)
	if err != nil {
		return Job{}, IgnoreNotFound(err)
	}
	job.Info.Error = redact(withoutLogins(job.Info.Error), slices.Collect(maps.Values(secrets)))
	job.Info.Error = strings.Join(strings.Fields(job.Info.Error), " ")
	return job, nil
}

// AlignReplication reads every copy of a replication's document, which brings up to date any that is behind.
//
// Call it before Job while the document may be changing. A job's end is written to one copy only,
// and on CouchDB 3.3 the scheduler's own read passes it on to the others without its credentials.
func (c *Client) AlignReplication(ctx context.Context, name string) error {
	const usualCopies = 3 // the server reads as many as it has
	r := onDocument(http.MethodGet, ReplicatorDatabase, name)
	r.query = quorum("r", usualCopies)
	r.mayBeAbsent = true
	_, err := c.readDocument(ctx, r)
	return IgnoreNotFound(err)
}

// CompletedJob returns the job that a document records, if it says that the job has completed.
func CompletedJob(stored Document) (job Job, found bool) {
	job.State = stored.Get("_replication_state").Text
	job.Info.Progress, _ = jsonvalue.Decode[Progress](stored.Get("_replication_stats")) // a restored one may have none
	return job, job.State == "completed"
}

type activeTask struct {
	ReplicationID string `json:"replication_id"`
	Progress
}

// ActiveProgress finds a job that has opened both of its databases. The scheduler has
// no statistics of an idle job until its first checkpoint, but it is an active task at once.
func (c *Client) ActiveProgress(ctx context.Context, job Job) (progress Progress, found bool) {
	r := onServer(http.MethodGet, "_active_tasks", "_active_tasks")
	r.once = true
	tasks, _ := call[[]activeTask](ctx, c, r) // the scheduler will tell in the end
	for _, task := range tasks {
		if job.ID != "" && task.ReplicationID == job.ID {
			return task.Progress, true
		}
	}
	return Progress{}, false
}

type scheduledTargetsPage struct {
	Docs []struct {
		Name   string   `json:"doc_id"`
		Target Endpoint `json:"target"`
	} `json:"docs"`
}

// scheduledTargets returns the target URL of each replication that the scheduler knows, by name.
func (c *Client) scheduledTargets(ctx context.Context) (map[string]string, error) {
	const pageSize = 100
	targets := map[string]string{}
	for skip := 0; ; skip += pageSize {
		r := onServer(http.MethodGet, "_scheduler", "_scheduler", "docs", ReplicatorDatabase)
		r.query = url.Values{
			"limit": {strconv.Itoa(pageSize)},
			"skip":  {strconv.Itoa(skip)},
		}
		page, err := call[scheduledTargetsPage](ctx, c, r)
		for _, job := range page.Docs {
			targets[job.Name] = job.Target.URL
		}
		if len(page.Docs) < pageSize {
			return targets, IgnoreNotFound(err)
		}
	}
}
