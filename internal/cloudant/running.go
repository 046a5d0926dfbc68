package cloudant

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"
)

// Running is a replication that the account runs, or will run when its turn comes.
type Running struct {
	// Name is its document's id, or else its job's.
	Name   string
	Source Endpoint
	Target Endpoint
}

// RunningReplications returns the continuous replications of _replicator, and every job that the scheduler has.
// It fails as forbidden only if the credentials may list neither.
func (c *Client) RunningReplications(ctx context.Context) ([]Running, error) {
	documents, documentsErr := c.AllDocuments(ctx, ReplicatorDatabase)
	if err := IgnoreNotFound(documentsErr); err != nil && !IsForbidden(err) {
		return nil, err
	}
	jobs, err := c.activeJobs(ctx)
	if err != nil && (!isClosedEndpoint(err) || IsForbidden(documentsErr)) {
		return nil, err
	}

	// A document has the credentials, and may be too new for the scheduler.
	byName := map[string]Running{}
	for _, document := range documents {
		if ReadReplication(document.Value).Continuous && document.Get("_replication_state").Text != "failed" {
			byName[document.ID()] = runningOf(document)
		}
	}
	for _, job := range jobs {
		if _, isKnown := byName[job.name()]; isKnown {
			continue
		}
		if !job.isOfReplicator() || IsForbidden(documentsErr) {
			byName[job.name()] = job.running()
			continue
		}
		// A job outlasts its document for a moment.
		document, err := c.FindDocument(ctx, ReplicatorDatabase, job.Document)
		if err != nil {
			return nil, err
		}
		if document.Exists() {
			byName[job.Document] = runningOf(document)
		}
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b Running) int { return cmp.Compare(a.Name, b.Name) }), nil
}

func runningOf(document Document) Running {
	stored := ReadReplication(document.Value)
	return Running{Name: document.ID(), Source: stored.Source, Target: stored.Target}
}

// activeJob is an entry of the scheduler's jobs. One that was started without a document has no database.
type activeJob struct {
	ID       string   `json:"id"`
	Database string   `json:"database"`
	Document string   `json:"doc_id"`
	Source   Endpoint `json:"source"`
	Target   Endpoint `json:"target"`
}

func (j activeJob) isOfReplicator() bool { return j.Database == ReplicatorDatabase }

// name tells apart the documents of one id in several replicator databases.
func (j activeJob) name() string {
	if j.Document != "" && !j.isOfReplicator() {
		return j.Database + "/" + j.Document
	}
	return cmp.Or(j.Document, j.ID)
}

// running leaves out the credentials, which the scheduler masks.
func (j activeJob) running() Running {
	return Running{
		Name:   j.name(),
		Source: Endpoint{URL: j.Source.URL},
		Target: Endpoint{URL: j.Target.URL},
	}
}

func (c *Client) activeJobs(ctx context.Context) ([]activeJob, error) {
	type jobsPage struct {
		Jobs []activeJob `json:"jobs"`
	}
	var jobs []activeJob
	for skip := 0; ; skip += schedulerPageSize {
		r := onServer(http.MethodGet, "_scheduler", "_scheduler", "jobs")
		r.query = schedulerPage(skip)
		page, err := call[jobsPage](ctx, c, r)
		jobs = append(jobs, page.Jobs...)
		if len(page.Jobs) < schedulerPageSize {
			return jobs, err
		}
	}
}
