package database

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/list"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/provider/listing"
)

// NewList returns the list of cloudant_database.
func NewList() list.ListResource {
	return listing.New(listing.Kind[model]{
		Address:     resourceAddress,
		Description: "Lists databases, system databases aside.",
		Subject:     listing.Databases,
		Walk:        listing.EachDatabase(find),
	})
}

// find returns the database itself.
func find(ctx context.Context, client *cloudant.Client, name string) ([]listing.Object[model], error) {
	object := listing.Object[model]{
		Parts: []string{name},
		Load: func(m *model, _ *diag.Diagnostics) error {
			return read(ctx, client, m)
		},
	}
	return []listing.Object[model]{object}, nil
}
