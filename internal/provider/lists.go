package provider

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/list"
	listschema "github.com/hashicorp/terraform-plugin-framework/list/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/rollout"
)

// lister is a list resource. Every kind is found database by database.
type lister[T any] struct {
	*run
	address
	description string
	find        func(ctx context.Context, database string) ([]listedObject[T], error)
}

// listedObject is an object's address, and the function that fills its state as an import would.
type listedObject[T any] struct {
	values []string
	load   func(*T) error
}

func (l lister[T]) ListResourceConfigSchema(_ context.Context, _ list.ListResourceSchemaRequest, resp *list.ListResourceSchemaResponse) {
	resp.Schema = listschema.Schema{
		MarkdownDescription: l.description + " It needs Terraform 1.14 or later, which stops at 100 results unless the `list` block sets `limit`.",
		Attributes: map[string]listschema.Attribute{
			"prefix":  listschema.StringAttribute{Optional: true, MarkdownDescription: prefixFilterDescription},
			"pattern": listschema.StringAttribute{Optional: true, MarkdownDescription: patternFilterDescription, Validators: parsedBy(regexp.Compile)},
			"exclude_pattern": listschema.StringAttribute{Optional: true, Validators: parsedBy(regexp.Compile),
				MarkdownDescription: "Leaves out the databases whose names match this regular expression, such as the members of a series."},
		},
	}
}

type listModel struct {
	nameFilter
	ExcludePattern types.String `tfsdk:"exclude_pattern"`
}

func (l lister[T]) List(ctx context.Context, req list.ListRequest, stream *list.ListResultsStream) {
	stream.Results = func(yield func(list.ListResult) bool) {
		if err := l.stream(ctx, req, yield); err != nil {
			yield(list.ListResult{Diagnostics: failed("Cannot list "+l.typeName, err)})
		}
	}
}

func (l lister[T]) stream(ctx context.Context, req list.ListRequest, yield func(list.ListResult) bool) error {
	if l.client == nil {
		return errServerUnknown
	}
	config := cmp.Or(modelOf[listModel](ctx, req.Config), &listModel{})
	excluded, err := regexp.Compile(cmp.Or(config.ExcludePattern.ValueString(), "^$"))
	if err != nil {
		return err
	}
	databases, err := config.databases(ctx, l.client)
	if err != nil {
		return err
	}
	var count int64
	for batch := range slices.Chunk(slices.DeleteFunc(databases, excluded.MatchString), cloudant.Parallelism) {
		found, err := cloudant.Map(ctx, batch, func(database string) ([]listedObject[T], error) { return l.find(ctx, database) })
		if err != nil {
			return err
		}
		for _, object := range slices.Concat(found...) {
			result := l.result(ctx, req, object)
			if count++; count == req.Limit {
				result.Diagnostics.Append(warning("The list may be cut short", "It stops at its limit of %d. Raise limit in the list block.", req.Limit)...)
			}
			if !yield(result) || count == req.Limit {
				return nil
			}
		}
	}
	return nil
}

func (l lister[T]) result(ctx context.Context, req list.ListRequest, object listedObject[T]) list.ListResult {
	result := req.NewListResult(ctx)
	result.DisplayName = importID(object.values...)
	state := tfsdk.State{Schema: result.Resource.Schema, Raw: result.Resource.Raw}
	result.Diagnostics = l.start(ctx, &state, result.Identity, object.values...)
	if req.IncludeResource {
		model := modelOf[T](ctx, state)
		result.Diagnostics.Append(failed("Cannot read "+result.DisplayName, object.load(model))...)
		result.Diagnostics.Append(result.Resource.Set(ctx, model)...)
	}
	return result
}

func newDatabaseList(r *run) list.ListResource {
	return lister[databaseModel]{r, databaseAddress, "Lists databases, system databases aside.",
		func(ctx context.Context, database string) ([]listedObject[databaseModel], error) {
			return []listedObject[databaseModel]{{[]string{database}, func(m *databaseModel) error {
				info, err := r.client.KnownDatabase(ctx, database)
				m.load(ctx, info)
				return err
			}}}, nil
		}}
}

func newDesignDocumentList(r *run) list.ListResource {
	return lister[designDocumentModel]{r, designDocumentAddress, "Lists design documents. Those that hold Mango indexes are left to the list of `cloudant_index`.",
		func(ctx context.Context, database string) (found []listedObject[designDocumentModel], err error) {
			documents, err := r.client.DesignDocuments(ctx, database)
			for _, name := range slices.Sorted(maps.Keys(documents)) {
				if stored := rollout.StoredIn(documents, name); !designdoc.IsReservedName(name) && !stored.Document().IsMango() {
					found = append(found, listedObject[designDocumentModel]{[]string{database, name}, func(m *designDocumentModel) error {
						partitioned, err := r.client.IsPartitioned(ctx, database)
						m.load(ctx, stored, partitioned)
						return err
					}})
				}
			}
			return found, err
		}}
}

func newIndexList(r *run) list.ListResource {
	return lister[indexModel]{r, indexAddress, "Lists Mango indexes.",
		func(ctx context.Context, database string) (found []listedObject[indexModel], err error) {
			documents, err := r.client.DesignDocuments(ctx, database)
			maps.DeleteFunc(documents, func(name string, _ cloudant.Document) bool { return designdoc.IsReservedName(name) })
			for _, designName := range slices.Sorted(maps.Keys(documents)) {
				indexes := designdoc.New(documents[designName].Value).MangoIndexes()
				for _, name := range slices.Sorted(maps.Keys(indexes)) {
					found = append(found, listedObject[indexModel]{[]string{database, designName, name}, func(m *indexModel) error {
						partitioned, err := r.client.IsPartitioned(ctx, database)
						m.load(ctx, indexes[name], partitioned)
						return err
					}})
				}
			}
			return found, err
		}}
}
