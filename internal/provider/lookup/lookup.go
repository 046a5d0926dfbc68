// Package lookup is what data sources share: the frame of Read, and plain attributes.
package lookup

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/values"
	"terraform-provider-cloudant/internal/provider/wiring"
)

// Load fills in a data source's model, which starts as its configuration.
type Load[T any] func(ctx context.Context, model *T, diags *diag.Diagnostics) error

// Read decodes the configuration, loads the rest from the server and saves the result.
// It fails if there is no client, since a data source cannot be left for apply.
func Read[T any](
	ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse,
	typeName string, client *cloudant.Client, load Load[T],
) {
	if client == nil {
		resp.Diagnostics.Append(diagnose.Failure("Cannot read "+typeName, wiring.ErrServerUnknown))
		return
	}
	ReadOffline(ctx, req, resp, typeName, load)
}

// ReadOffline is Read for a data source that needs no database server.
func ReadOffline[T any](
	ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse,
	typeName string, load Load[T],
) {
	model := values.Decode[T](ctx, req.Config, &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}
	err := load(ctx, model, &resp.Diagnostics)
	resp.Diagnostics.Append(diagnose.Failure("Cannot read "+typeName, err))
	if resp.Diagnostics.HasError() {
		return
	}
	resp.Diagnostics.Append(resp.State.Set(ctx, model)...)
}
