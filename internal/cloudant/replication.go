package cloudant

import (
	"context"
	"strconv"
	"strings"

	"terraform-provider-cloudant/internal/jsonvalue"
)

// The system databases.
const (
	ReplicatorDatabase = "_replicator"
	UsersDatabase      = "_users"
)

// passHeader tells one pass over a source from another.
const passHeader = "X-Terraform-Pass"

// Replication is the part of a document of _replicator that the provider has attributes for.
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

// UnmarshalJSON is ReadReplication.
func (r *Replication) UnmarshalJSON(text []byte) error {
	var stored jsonvalue.Value
	err := stored.UnmarshalJSON(text)
	*r = ReadReplication(stored)
	return err
}

// ReadReplication reads a document in any spelling that the replicator takes.
// A value that no attribute could hold reads as absent, and so is kept by Over.
func ReadReplication(stored jsonvalue.Value) Replication {
	r := Replication{
		Source:          readEndpoint(stored.Get("source")),
		Target:          readEndpoint(stored.Get("target")),
		Continuous:      isOn(stored.Get("continuous")),
		CreateTarget:    isOn(stored.Get("create_target")),
		Filter:          optionalText(stored.Get("filter")),
		SinceSeq:        optionalText(stored.Get("since_seq")),
		WinningRevsOnly: isOn(stored.Get("winning_revs_only")),
		WorkerProcesses: positiveNumber(stored.Get("worker_processes")),
		WorkerBatchSize: positiveNumber(stored.Get("worker_batch_size")),
		HTTPConnections: positiveNumber(stored.Get("http_connections")),
	}
	if isOn(stored.Get("create_target_params", "partitioned")) {
		r.TargetParams = &TargetParams{Partitioned: true}
	}
	if selector := stored.Get("selector"); selector.Kind == jsonvalue.Object {
		r.Selector = selector
	}
	for _, id := range stored.Get("doc_ids").Items {
		r.DocIDs = append(r.DocIDs, asText(id))
	}
	for _, parameter := range stored.Get("query_params").Members {
		if r.QueryParams == nil {
			r.QueryParams = map[string]string{}
		}
		r.QueryParams[parameter.Key] = asText(parameter.Value)
	}
	return r
}

func isGiven(v jsonvalue.Value) bool { return v.Exists() && v.Kind != jsonvalue.Null }

func isOn(flag jsonvalue.Value) bool { return isGiven(flag) && flag.Text != "false" }

// asText returns a string's content, and anything else as JSON.
func asText(v jsonvalue.Value) string {
	if v.Kind == jsonvalue.String {
		return v.Text
	}
	return v.String()
}

func optionalText(v jsonvalue.Value) *string {
	if !isGiven(v) {
		return nil
	}
	return new(asText(v))
}

// positiveNumber reads a number or a numeric string.
func positiveNumber(v jsonvalue.Value) *int64 {
	number, err := strconv.ParseInt(v.Text, 10, 64)
	if err != nil || number < 1 {
		return nil
	}
	return &number
}

// Over returns the body to store in place of another, which may be absent.
// It keeps whatever r does not change.
func (r Replication) Over(stored jsonvalue.Value) jsonvalue.Value {
	before := ReadReplication(stored)
	wasFiltered := before.Selector.Exists() || before.Filter != nil
	if !wasFiltered && (r.Selector.Exists() || r.Filter != nil) {
		stored = stored.Without("doc_ids") // even an empty list would clash with it
	}
	return stored.
		With("source", r.Source.over(stored.Get("source"))).
		With("target", r.Target.over(stored.Get("target"))).
		Edit(before.options(), r.options())
}

// options returns all but the endpoints, in a form that is the same for all that mean the same.
func (r Replication) options() jsonvalue.Value {
	r.DocIDs = sortedSet(r.DocIDs)
	return jsonvalue.From(r).Without("source", "target")
}

// Secrets maps shell variables to the replication's secrets.
func (r Replication) Secrets() map[string]string {
	secrets := map[string]string{}
	r.Source.addSecrets(secrets, "SOURCE")
	r.Target.addSecrets(secrets, "TARGET")
	return secrets
}

// WithoutOutcome removes what the server wrote into a replication when it ended, so that it can run again.
func WithoutOutcome(body jsonvalue.Value) jsonvalue.Value {
	return body.MapMembers(func(key string, value jsonvalue.Value) jsonvalue.Value {
		if strings.HasPrefix(key, "_replication_") {
			return jsonvalue.Value{}
		}
		return value
	})
}

// FromTheStart makes a replication read its source anew, with its counts at zero. The server finds
// checkpoints by a hash of the endpoints and their headers, so a header that is new finds none.
func FromTheStart(body jsonvalue.Value, pass string) jsonvalue.Value {
	target := body.Get("target")
	headers := target.Get("headers").With(passHeader, jsonvalue.NewString(pass))
	return body.With("target", target.
		With("url", jsonvalue.NewString(storedURL(target))).
		With("headers", headers))
}

// ReplicationTargets returns the target URL of each replication that the credentials may list, by name.
func (c *Client) ReplicationTargets(ctx context.Context) (map[string]string, error) {
	documents, err := c.AllDocuments(ctx, ReplicatorDatabase)
	if IsForbidden(err) { // IAM lists no action for it
		targets, err := c.scheduledTargets(ctx)
		if IsForbidden(err) {
			return nil, nil
		}
		return targets, err
	}
	targets := map[string]string{}
	for _, document := range documents {
		if target := readEndpoint(document.Get("target")); target.URL != "" {
			targets[document.ID()] = target.URL
		}
	}
	return targets, IgnoreNotFound(err)
}
