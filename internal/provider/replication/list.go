package replication

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/list"

	"terraform-provider-cloudant/internal/cloudant"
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
