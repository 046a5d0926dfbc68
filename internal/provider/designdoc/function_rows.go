package designdoc

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/provider/diagnose"
)

// The positions of view_rows' arguments. lib is where emit has it.
const (
	viewArgument = iota
	documentsArgument
)

type viewRowsFunction struct{}

// NewViewRowsFunction returns the function view_rows, which queries a view without a server.
func NewViewRowsFunction() function.Function {
	return viewRowsFunction{}
}

func (viewRowsFunction) Metadata(_ context.Context, _ function.MetadataRequest, resp *function.MetadataResponse) {
	resp.Name = "view_rows"
}

func (viewRowsFunction) Definition(_ context.Context, _ function.DefinitionRequest, resp *function.DefinitionResponse) {
	resp.Definition = function.Definition{
		Summary: "Runs a view on some documents, and returns its rows as a server would.",
		MarkdownDescription: "Runs a view's map and its reduce, built-in or JavaScript, with no server. " +
			"The rows come in the server's order of keys. With a reduce there is one `{ key, value }` for each key, " +
			"as with `group=true`. Without one, a row also has the `id` of its document, if that has an `_id`. " +
			"As on a server, a document that the map throws on has no rows; `emit` shows the error. " +
			limitsDescription,
		Parameters: []function.Parameter{
			function.DynamicParameter{
				Name: "view",
				MarkdownDescription: "An object with a `map` and perhaps a `reduce`, such as one of a design document's `views`. " +
					"It may also have a `group_level`, which groups keys that are arrays by so many of their first items.",
			},
			function.DynamicParameter{
				Name:                "documents",
				MarkdownDescription: "A list of documents, each an object or JSON text; or the JSON text of such a list.",
			},
		},
		VariadicParameter: libParameter,
		Return:            function.DynamicReturn{},
	}
}

func (viewRowsFunction) Run(ctx context.Context, req function.RunRequest, resp *function.RunResponse) {
	var (
		givenView      types.Dynamic
		givenDocuments types.Dynamic
		libs           []types.Dynamic
	)
	resp.Error = req.Arguments.Get(ctx, &givenView, &givenDocuments, &libs)
	if resp.Error != nil {
		return
	}
	view, viewErr := sourceOrObject(givenView, "map")
	documents, documentsErr := documentsOf(givenDocuments)
	modules, libErr := mergedObjects(libs)
	resp.Error = function.ConcatFuncErrors(
		diagnose.InvalidArgument(viewArgument, viewErr),
		diagnose.InvalidArgument(documentsArgument, documentsErr),
		diagnose.InvalidArgument(libArgument, libErr),
	)
	if resp.Error != nil {
		return
	}

	rows, err := designdoc.ViewRows(view, documents, modules)
	if err == nil {
		err = setResult(ctx, resp, rows)
	}
	if err != nil {
		resp.Error = diagnose.InvalidArgument(viewArgument, err)
	}
}

// documentsOf reads a list of documents that could all be in one database.
func documentsOf(argument types.Dynamic) ([]jsonvalue.Value, error) {
	list, err := jsonEncode(argument, 0) // the list is no level of its documents
	if err == nil && list.Kind == jsonvalue.String {
		list, err = jsonvalue.Parse(list.Text)
	}
	if err != nil {
		return nil, err
	}
	if list.Kind != jsonvalue.Array {
		return nil, fmt.Errorf(`it is %s; pass a list, as in [{ type = "order" }]`, list.Kind)
	}

	documents := make([]jsonvalue.Value, len(list.Items))
	positions := map[string]int{}
	for i, item := range list.Items {
		if documents[i], err = asObject(item); err != nil {
			return nil, fmt.Errorf("element %d is not a document: %w", i, err)
		}
		id := documents[i].Get("_id")
		if !id.Exists() || id.Kind == jsonvalue.Null {
			continue
		}
		if id.Kind != jsonvalue.String {
			return nil, fmt.Errorf("the _id of element %d is %s; make it a string", i, id.Kind)
		}
		if first, taken := positions[id.Text]; taken {
			return nil, fmt.Errorf("elements %d and %d both have the _id %s; a database holds only one of them", first, i, id)
		}
		positions[id.Text] = i
	}
	return documents, nil
}
