package provider

import (
	"cmp"
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/policy"
)

type accountModel struct {
	URL           types.String `tfsdk:"url"`
	Vendor        types.String `tfsdk:"vendor"`
	Version       types.String `tfsdk:"version"`
	Features      types.List   `tfsdk:"features"`
	DatabaseCount types.Int64  `tfsdk:"database_count"`
	DatabaseLimit types.Int64  `tfsdk:"database_limit"`
	Headroom      types.Int64  `tfsdk:"headroom"`
}

func newAccountDataSource(r *run) datasource.DataSource {
	return dataSource[accountModel]{run: r, typeName: "cloudant_account", load: r.loadAccount,
		description: "The server, and how many more databases it may have.",
		attributes: dataAttributes{
			"url":            computedString("The server's URL, without credentials."),
			"vendor":         computedString("Such as `IBM Cloudant` or `The Apache Software Foundation`."),
			"version":        computedString("The server's version."),
			"features":       computedStrings("The features that the server reports, such as `search`."),
			"database_count": computedNumber("The number of databases, system databases aside."),
			"database_limit": computedNumber("The policy's `max_databases`, or the server's own cap if that is lower."),
			"headroom":       computedNumber("How many more databases fit. It is never below 0."),
		}}
}

func (r *run) loadAccount(ctx context.Context, m *accountModel) error {
	server, err := r.client.Server(ctx)
	if err != nil {
		return err
	}
	names, err := r.client.ListDatabases(ctx)
	if err != nil {
		return err
	}
	limit, err := r.databaseLimit(ctx)
	count := int64(len(slices.DeleteFunc(names, policy.IsSystemDatabase)))
	m.URL, m.Vendor, m.Version = types.StringValue(r.client.URL()), types.StringValue(server.Vendor.Name), types.StringValue(server.Version)
	m.Features = stringList(ctx, append([]string{}, server.Features...))
	m.DatabaseCount, m.DatabaseLimit, m.Headroom = types.Int64Value(count), types.Int64Value(limit), types.Int64Value(max(0, limit-count))
	return err
}

func (r *run) databaseLimit(ctx context.Context) (int64, error) {
	serverCap, err := r.client.DatabaseCap(ctx)
	return min(r.maxDatabases, cmp.Or(serverCap, r.maxDatabases)), err
}
