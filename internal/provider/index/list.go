package index

import (
	"context"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/list"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/provider/listing"
)

// NewList returns the list of cloudant_index.
func NewList() list.ListResource {
	return listing.New(listing.Kind[model]{
		Address:     resourceAddress,
		Description: "Lists Mango indexes, those of `_users` and `_replicator` too.",
		Subject:     listing.Databases,
		Walk:        listing.EachDatabaseWithSystem(find),
	})
}

// find returns a database's indexes, in the order of their design documents and then of their names.
func find(ctx context.Context, client *cloudant.Client, database string) ([]listing.Object[model], error) {
	documents, err := client.DesignDocuments(ctx, database)
	if err != nil {
		return nil, err
	}

	var objects []listing.Object[model]
	for _, designName := range slices.Sorted(maps.Keys(documents)) {
		if designdoc.IsReservedName(designName) {
			continue
		}
		indexes := designdoc.New(documents[designName].Value).MangoIndexes()
		for _, name := range slices.Sorted(maps.Keys(indexes)) {
			load := func(m *model, _ *diag.Diagnostics) error {
				databasePartitioned, err := client.IsPartitioned(ctx, database)
				if err != nil {
					return err
				}
				m.fromAPI(indexes[name], databasePartitioned)
				return nil
			}
			objects = append(objects, listing.Object[model]{
				Parts: []string{database, designName, name},
				Load:  load,
			})
		}
	}
	return objects, nil
}
