package replication

import (
	"context"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/list"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/listing"
	"terraform-provider-cloudant/internal/provider/secrets"
)

// NewList returns the list of cloudant_replication.
func NewList() list.ListResource {
	return listing.New(listing.Kind[model]{
		Address: resourceAddress,
		Description: "Lists the replications in `_replicator`, finished ones too. " +
			"Generated configuration has no secrets, and leaves them as they are.",
		Subject: listing.Replications,
		Walk:    walk,
	})
}

func walk(ctx context.Context, scope listing.Scope, yield func(listing.Object[model]) bool, diags *diag.Diagnostics) error {
	diags.Append(warnOfOtherReplicators(ctx, scope.Client))
	names, err := scope.Client.ReplicationNames(ctx)
	if cloudant.IsForbidden(err) {
		diags.Append(listing.WarnOfForbidden(cloudant.ReplicatorDatabase))
		return nil
	}
	if err != nil {
		return cloudant.IgnoreNotFound(err)
	}
	r := replicationResource{
		client:  scope.Client,
		secrets: secrets.NewDocuments(scope.Client),
	}
	load := func(m *model, diags *diag.Diagnostics) error {
		return r.load(ctx, m, diags)
	}
	for _, name := range names {
		if scope.Keeps(name) && !yield(listing.Object[model]{Parts: []string{name}, Load: load}) {
			break
		}
	}
	return nil
}

// warnOfOtherReplicators names the other databases whose documents the server runs as replications, or returns nil.
func warnOfOtherReplicators(ctx context.Context, client *cloudant.Client) diag.Diagnostic {
	names, err := client.KnownDatabases(ctx)
	if err != nil && !cloudant.IsForbidden(err) {
		return diagnose.Failure("Cannot look for other replicator databases", err)
	}
	var jobs []string
	for _, database := range names {
		if !strings.HasSuffix(database, "/"+cloudant.ReplicatorDatabase) {
			continue
		}
		documents, err := client.AllDocuments(ctx, database)
		if err != nil {
			jobs = append(jobs, "those in "+database)
		}
		for _, document := range documents {
			if document.Get("source").Exists() {
				jobs = append(jobs, fmt.Sprintf("%q in %s", document.ID(), database))
			}
		}
	}
	if len(jobs) == 0 {
		return nil
	}
	return diagnose.Warning("The list leaves out some replications",
		"The server also runs %s. cloudant_replication manages only those in _replicator: "+
			"write one for each, apply, and then delete the old document.", diagnose.List(jobs))
}
