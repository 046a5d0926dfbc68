package account

import (
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/policy"
	"terraform-provider-cloudant/internal/provider/values"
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

func (m *accountModel) setServer(url string, server cloudant.Server) {
	m.URL = types.StringValue(url)
	m.Vendor = types.StringValue(server.Vendor.Name)
	m.Version = types.StringValue(server.Version)
	m.Features = values.StringList(server.Features)
}

// setDatabases counts the account's databases against its limit. System databases do not count.
func (m *accountModel) setDatabases(names []string, limit int64) {
	var count int64
	for _, name := range names {
		if !policy.IsSystemDatabase(name) {
			count++
		}
	}
	m.DatabaseCount = types.Int64Value(count)
	m.DatabaseLimit = types.Int64Value(limit)
	m.Headroom = types.Int64Value(max(0, limit-count))
}
