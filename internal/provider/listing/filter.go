package listing

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/policy"
)

// The descriptions of a Filter's attributes.
const (
	PrefixDescription  = "Keeps the databases whose names start with this."
	PatternDescription = "Keeps the databases whose names match this regular expression, in Go's syntax."
)

// Filter selects databases by name, in a list or a data source.
type Filter struct {
	Prefix  types.String `tfsdk:"prefix"`
	Pattern types.String `tfsdk:"pattern"`
}

// Databases returns the sorted names that pass the filter. System databases never do.
func (f Filter) Databases(ctx context.Context, client *cloudant.Client) ([]string, error) {
	names, err := client.ListDatabases(ctx)
	if err != nil {
		return nil, err
	}
	return f.keep(names)
}

func (f Filter) keep(names []string) ([]string, error) {
	keeps, err := Selection{Filter: f}.Matcher()
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(names, func(name string) bool {
		return policy.IsSystemDatabase(name) || !keeps(name)
	}), nil
}
