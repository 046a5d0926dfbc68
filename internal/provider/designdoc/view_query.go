package designdoc

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/values"
)

const (
	defaultViewRows = 100
	// maxViewRows is within the 2,000 that Cloudant gives for a partition, with one more to tell if they were cut.
	maxViewRows = 1000
)

var errSumOfNonNumbers = errors.New("its built-in reduce was given a value that it cannot add up; " +
	"emit only numbers, or set reduce = false to see the map's rows")

type viewQueryModel struct {
	Database       types.String `tfsdk:"database"`
	DesignDocument types.String `tfsdk:"design_document"`
	Name           types.String `tfsdk:"name"`
	Partition      types.String `tfsdk:"partition"`

	Key          types.Dynamic `tfsdk:"key"`
	Keys         types.Dynamic `tfsdk:"keys"`
	StartKey     types.Dynamic `tfsdk:"start_key"`
	EndKey       types.Dynamic `tfsdk:"end_key"`
	InclusiveEnd types.Bool    `tfsdk:"inclusive_end"`
	Descending   types.Bool    `tfsdk:"descending"`
	Reduce       types.Bool    `tfsdk:"reduce"`
	Group        types.Bool    `tfsdk:"group"`
	GroupLevel   types.Int64   `tfsdk:"group_level"`
	IncludeDocs  types.Bool    `tfsdk:"include_docs"`
	Limit        types.Int64   `tfsdk:"limit"`

	Rows      types.Dynamic `tfsdk:"rows"`
	TotalRows types.Int64   `tfsdk:"total_rows"`
	Truncated types.Bool    `tfsdk:"truncated"`
}

func (m *viewQueryModel) view() cloudant.View {
	return cloudant.View{
		Database:       m.Database.ValueString(),
		DesignDocument: m.DesignDocument.ValueString(),
		Name:           m.Name.ValueString(),
		Partition:      m.Partition.ValueString(),
	}
}

func (m *viewQueryModel) limit() int64 {
	return values.OrElse(m.Limit, types.Int64Value(defaultViewRows)).ValueInt64()
}

// toAPI asks for one row more than the limit, which tells whether there are more.
func (m *viewQueryModel) toAPI(diags *diag.Diagnostics) cloudant.ViewQuery {
	query := cloudant.ViewQuery{
		StartKey:     keyToAPI("start_key", m.StartKey, diags),
		EndKey:       keyToAPI("end_key", m.EndKey, diags),
		InclusiveEnd: m.InclusiveEnd.ValueBoolPointer(),
		Descending:   m.Descending.ValueBoolPointer(),
		Reduce:       m.Reduce.ValueBoolPointer(),
		Group:        m.Group.ValueBoolPointer(),
		GroupLevel:   m.GroupLevel.ValueInt64Pointer(),
		IncludeDocs:  m.IncludeDocs.ValueBoolPointer(),
		Limit:        m.limit() + 1,
	}
	if key := keyToAPI("key", m.Key, diags); key.Exists() {
		query.StartKey = key
		query.EndKey = key
		query.InclusiveEnd = nil
	}
	switch keys := keyToAPI("keys", m.Keys, diags); {
	case !keys.Exists():
		// Any key will do.
	case keys.Kind != jsonvalue.Array:
		diags.Append(diagnose.Invalid(path.Root("keys"), fmt.Errorf("it is %s; give a list, or use key", keys.Kind)))
	case len(keys.Items) > maxViewRows:
		err := fmt.Errorf("it has %d keys, and the limit is %d; use start_key and end_key", len(keys.Items), maxViewRows)
		diags.Append(diagnose.Invalid(path.Root("keys"), err))
	default:
		query.Keys = append([]jsonvalue.Value{}, keys.Items...) // an empty list selects nothing
	}
	return query
}

// keyToAPI returns an absent value for an argument that is not set.
func keyToAPI(name string, key types.Dynamic, diags *diag.Diagnostics) jsonvalue.Value {
	if key.IsNull() || key.IsUnderlyingValueNull() {
		return jsonvalue.Value{}
	}
	value, err := jsonEncode(key, 1)
	diags.Append(diagnose.Invalid(path.Root(name), err))
	return value
}

func (m *viewQueryModel) fromAPI(ctx context.Context, page cloudant.ViewPage) (err error) {
	rows := page.Rows[:min(int64(len(page.Rows)), m.limit())]
	for _, row := range rows {
		// The server gives this as a reduced value, together with the value that caused it.
		if !row.Get("id").Exists() && row.Get("value", "error").Text == "builtin_reduce_error" {
			return errSumOfNonNumbers
		}
	}
	m.Truncated = types.BoolValue(len(rows) < len(page.Rows))
	// For a partition, the server counts the rows of its whole shard.
	if m.Partition.IsNull() {
		m.TotalRows = types.Int64PointerValue(page.TotalRows)
	}
	m.Rows, err = dynamicOf(ctx, jsonvalue.Value{Kind: jsonvalue.Array, Items: rows})
	return err
}
