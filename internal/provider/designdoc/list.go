package designdoc

import (
	"context"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/list"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/provider/listing"
	"terraform-provider-cloudant/internal/rollout"
)

// NewList returns the list of cloudant_design_document.
func NewList() list.ListResource {
	const description = "Lists design documents, with those of `_users` and `_replicator` that a person wrote or changed. " +
		"Those that hold Mango indexes are left to the list of `cloudant_index`."
	return listing.New(listing.Kind[model]{
		Address:     resourceAddress,
		Description: description,
		Subject:     listing.Databases,
		Walk:        listing.EachDatabaseWithSystem(find),
	})
}

// find returns a database's design documents in the order of their names.
func find(ctx context.Context, client *cloudant.Client, database string) ([]listing.Object[model], error) {
	documents, err := client.DesignDocuments(ctx, database)
	if err != nil {
		return nil, err
	}

	var objects []listing.Object[model]
	for _, name := range slices.Sorted(maps.Keys(documents)) {
		stored := rollout.StoredIn(documents, name)
		if designdoc.IsReservedName(name) || stored.Document().IsMango() || isServersOwn(database, documents[name]) {
			continue
		}
		load := func(m *model, diags *diag.Diagnostics) error {
			databasePartitioned, err := client.IsPartitioned(ctx, database)
			if err != nil {
				return err
			}
			m.fromAPI(ctx, stored, databasePartitioned, diags)
			return nil
		}
		objects = append(objects, listing.Object[model]{
			Parts: []string{database, name},
			Load:  load,
		})
	}
	return objects, nil
}
