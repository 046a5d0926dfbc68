package cloudant

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"terraform-provider-cloudant/internal/jsonvalue"
)

// The system databases.
const (
	ReplicatorDatabase = "_replicator"
	UsersDatabase      = "_users"
)

// Replication is a document of _replicator.
type Replication struct {
	Source          Endpoint          `json:"source"`
	Target          Endpoint          `json:"target"`
	Continuous      bool              `json:"continuous,omitempty"`
	CreateTarget    bool              `json:"create_target,omitempty"`
	TargetParams    *TargetParams     `json:"create_target_params,omitempty"`
	Selector        jsonvalue.Value   `json:"selector,omitzero"`
	DocIDs          []string          `json:"doc_ids,omitempty"`
	Filter          *string           `json:"filter,omitempty"`
	QueryParams     map[string]string `json:"query_params,omitempty"`
	SinceSeq        *string           `json:"since_seq,omitempty"`
	WinningRevsOnly bool              `json:"winning_revs_only,omitempty"`
	WorkerProcesses *int64            `json:"worker_processes,omitempty"`
	WorkerBatchSize *int64            `json:"worker_batch_size,omitempty"`
	HTTPConnections *int64            `json:"http_connections,omitempty"`
}

// TargetParams is the layout of a target that the replicator creates.
type TargetParams struct {
	Partitioned bool `json:"partitioned"`
}

// Endpoint is one end of a replication.
type Endpoint struct {
	URL  string       `json:"url"`
	Auth EndpointAuth `json:"auth,omitzero"`
}

// EndpointAuth holds basic or IAM credentials.
type EndpointAuth struct {
	Basic struct {
		Username string `json:"username"`
		Password string `json:"password"`
	} `json:"basic,omitzero"`
	IAM struct {
		APIKey string `json:"api_key"`
	} `json:"iam,omitzero"`
}

// UnmarshalJSON also reads the older forms, and moves credentials out of the URL.
func (e *Endpoint) UnmarshalJSON(text []byte) error {
	type object Endpoint
	if json.Unmarshal(text, &e.URL) != nil {
		if err := json.Unmarshal(text, (*object)(e)); err != nil {
			return err
		}
	}
	if u, err := url.Parse(e.URL); err == nil && u.User != nil {
		e.Auth.Basic.Username = u.User.Username()
		e.Auth.Basic.Password, _ = u.User.Password()
	}
	e.URL = withoutLogins(e.URL)
	return nil
}

var urlLogin = regexp.MustCompile(`://[^\s"]*@`)

func withoutLogins(text string) string { return urlLogin.ReplaceAllString(text, "://") }

// Secrets maps shell variables to the replication's secrets.
func (r Replication) Secrets() map[string]string {
	return map[string]string{
		"SOURCE_PASSWORD": r.Source.Auth.Basic.Password, "SOURCE_API_KEY": r.Source.Auth.IAM.APIKey,
		"TARGET_PASSWORD": r.Target.Auth.Basic.Password, "TARGET_API_KEY": r.Target.Auth.IAM.APIKey,
	}
}

// ReplicationTargets returns the target URL of each replication, by name.
func (c *Client) ReplicationTargets(ctx context.Context) (map[string]string, error) {
	documents, err := c.AllDocuments(ctx, ReplicatorDatabase)
	targets := map[string]string{}
	for _, document := range documents {
		if target, err := jsonvalue.Decode[Endpoint](document.Get("target")); err == nil && target.URL != "" {
			targets[document.ID()] = target.URL
		}
	}
	return targets, IgnoreNotFound(err)
}

// Job is the scheduler's view of a replication.
type Job struct {
	// ID changes with the endpoints and the filter.
	ID         string `json:"id"`
	State      string `json:"state"`
	ErrorCount int64  `json:"error_count"`
	Info       struct {
		Error            string `json:"error"`
		DocsWritten      *int64 `json:"docs_written"`
		DocWriteFailures int64  `json:"doc_write_failures"`
	} `json:"info"`
}

// LacksAccess reports whether a database refused the job. A refused login reads otherwise.
func (j Job) LacksAccess() bool { return strings.HasPrefix(j.Info.Error, "unauthorized:") }

// Job reads a replication's state. Just after a write, the scheduler may not know it yet, and State is empty.
func (c *Client) Job(ctx context.Context, name string, secrets map[string]string) (Job, error) {
	job, err := call[Job](ctx, c, request{method: http.MethodGet, path: pathOf("_scheduler", "docs", ReplicatorDatabase, name), kind: "_scheduler", mayBeAbsent: true})
	job.Info.Error = withoutLogins(job.Info.Error)
	for _, secret := range secrets {
		job.Info.Error = redact(job.Info.Error, []string{secret})
	}
	return job, IgnoreNotFound(err)
}

// IsReplicating reports whether a job has opened both of its databases. An idle
// job has no statistics until its first checkpoint, but it is an active task at once.
func (c *Client) IsReplicating(ctx context.Context, job Job) bool {
	type task struct {
		ReplicationID string `json:"replication_id"`
	}
	tasks, err := call[[]task](ctx, c, request{method: http.MethodGet, path: "/_active_tasks", kind: "_active_tasks", once: true})
	return err == nil && job.ID != "" && slices.Contains(tasks, task{job.ID})
}
