package security

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/list"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/listing"
)

// NewList returns the list of cloudant_database_security.
func NewList() list.ListResource {
	return listing.New(listing.Kind[model]{
		Address:     resourceAddress,
		Description: "Lists the access lists that are not the private default, those of `_users` and `_replicator` too.",
		Subject:     listing.Databases,
		Walk:        walk,
	})
}

func walk(ctx context.Context, scope listing.Scope, yield func(listing.Object[model]) bool, diags *diag.Diagnostics) error {
	err := listing.EachDatabaseWithSystem(find)(ctx, scope, yield, diags)
	if cloudant.IsForbidden(err) {
		diags.Append(diagnose.Warning("The list leaves out access lists",
			"The credentials may not read all of them; on Cloudant, only the Manager role may."))
		return nil
	}
	return err
}

// find returns a database's access list, unless it is the default.
func find(ctx context.Context, client *cloudant.Client, database string) ([]listing.Object[model], error) {
	stored, err := client.Security(ctx, database)
	if err != nil {
		return nil, err
	}
	isDefault, err := client.IsDefaultSecurity(ctx, stored)
	if err != nil || isDefault {
		return nil, err
	}
	object := listing.Object[model]{
		Parts: []string{database},
		Load: func(m *model, diags *diag.Diagnostics) error {
			effective, err := client.SecurityInEffect(ctx, stored)
			m.fromAPI(ctx, effective, diags)
			return err
		},
	}
	return []listing.Object[model]{object}, nil
}
