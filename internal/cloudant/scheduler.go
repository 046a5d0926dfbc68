package cloudant

import (
	"context"
	"encoding/json"
	"fmt"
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
// Just after a write, or on a copy that lags, the scheduler may not know it, and State is empty.
//
// It reads the scheduler's listing, never its page for one document. On CouchDB 3.3, that page repairs
// copies that differ with a revision that lacks the credentials, and a job's end makes them differ.
func (c *Client) Job(ctx context.Context, name string, secrets map[string]string) (Job, error) {
	listed, err := c.scheduled(ctx, url.Values{"key": {string(encode(name))}})
	if err != nil {
		return Job{}, err
	}
	job := listed[name].Job
	job.Info.Error = redact(withoutLogins(job.Info.Error), slices.Collect(maps.Values(secrets)))
	job.Info.Error = strings.Join(strings.Fields(job.Info.Error), " ")
	return job, nil
}

// HasJob reports whether the scheduler still knows a replication that was deleted, which its listing
// leaves out at once. Call LevelReplication first, for the reason that Job gives.
func (c *Client) HasJob(ctx context.Context, name string) (bool, error) {
	r := onServer(http.MethodGet, "_scheduler", "_scheduler", "docs", ReplicatorDatabase, name)
	r.mayBeAbsent = true
	job, err := call[Job](ctx, c, r)
	if IsNotFound(err) || !isClosedEndpoint(err) {
		return job.State != "", IgnoreNotFound(err)
	}
	// IBM's table of roles has only the listings.
	jobs, err := c.activeJobs(ctx)
	isIts := func(job activeJob) bool { return job.Document == name && job.isOfReplicator() }
	return slices.ContainsFunc(jobs, isIts), err
}

// NewestReplication reads every copy of a replication's document, which may be absent, with its history.
// A job's end is written to one copy only, and any other read may miss it.
func (c *Client) NewestReplication(ctx context.Context, name string) (Document, error) {
	r := onDocument(http.MethodGet, ReplicatorDatabase, name)
	r.query = quorum("r", usualCopies)
	r.query.Set("revs", "true")
	r.query.Set("attachments", "true")
	r.mayBeAbsent = true
	newest, err := c.readDocument(ctx, r)
	return newest, IgnoreNotFound(err)
}

// LevelReplication gives every copy the newest revision of a replication's document, and reports whether there is one.
// A write would otherwise conflict with it. CouchDB 3.5 does not repair _replicator as it is read.
func (c *Client) LevelReplication(ctx context.Context, name string) (exists bool, err error) {
	newest, err := c.NewestReplication(ctx, name)
	// Only the replicator writes to one copy alone, and it leaves a state when it does.
	if err != nil || !newest.Get("_replication_state").Exists() {
		return newest.Exists(), err
	}

	bulk := bulkDocs(ReplicatorDatabase)
	bulk.body = fmt.Appendf(nil, `{"new_edits":false,"docs":[%s]}`, newest.Value)
	// IBM's table of roles has only this form for _replicator.
	single := onDocument(http.MethodPut, ReplicatorDatabase, name)
	single.body = []byte(newest.String())
	for _, r := range []request{bulk, single} {
		r.query = quorum("w", usualCopies)
		r.query.Set("new_edits", "false")
		r.private = true
		r.secrets = ReadReplication(newest.Value).Secrets()
		if _, err := call[json.RawMessage](ctx, c, r); !IsForbidden(err) {
			return true, err
		}
	}
	return true, nil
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

type scheduledJob struct {
	Job
	Name   string   `json:"doc_id"`
	Target Endpoint `json:"target"`
}

type scheduledPage struct {
	Docs []scheduledJob `json:"docs"`
}

const schedulerPageSize = 100

func schedulerPage(skip int) url.Values {
	return url.Values{
		"limit": {strconv.Itoa(schedulerPageSize)},
		"skip":  {strconv.Itoa(skip)},
	}
}

// scheduled returns the replications that the scheduler lists, by name. A server that ignores the filter lists all.
func (c *Client) scheduled(ctx context.Context, filter url.Values) (map[string]scheduledJob, error) {
	jobs := map[string]scheduledJob{}
	for skip := 0; ; skip += schedulerPageSize {
		r := onServer(http.MethodGet, "_scheduler", "_scheduler", "docs") // which lists those of _replicator
		r.mayBeAbsent = true
		r.query = schedulerPage(skip)
		maps.Copy(r.query, filter)
		page, err := call[scheduledPage](ctx, c, r)
		for _, job := range page.Docs {
			jobs[job.Name] = job
		}
		if len(page.Docs) < schedulerPageSize {
			return jobs, IgnoreNotFound(err)
		}
	}
}

// scheduledTargets returns the target URL of each replication that the scheduler knows, by name.
func (c *Client) scheduledTargets(ctx context.Context) (map[string]string, error) {
	jobs, err := c.scheduled(ctx, nil)
	targets := map[string]string{}
	for name, job := range jobs {
		targets[name] = job.Target.URL
	}
	return targets, err
}
