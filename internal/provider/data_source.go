package provider

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	dataschema "github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// dataSource is a data source made of a schema and a function that fills its model.
type dataSource[T any] struct {
	*run
	typeName, description string
	attributes            map[string]dataschema.Attribute
	load                  func(context.Context, *T) error
	// offline is set if load needs no database server.
	offline bool
}

func (d dataSource[T]) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = d.typeName
}

func (d dataSource[T]) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema = dataschema.Schema{MarkdownDescription: d.description, Attributes: d.attributes}
}

var errServerUnknown = errors.New("the provider's url or credentials are not known until apply; add depends_on for the resource that they come from, so that this waits too")

func (d dataSource[T]) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	model, err := modelOf[T](ctx, req.Config), errServerUnknown
	if d.client != nil || d.offline {
		err = d.load(ctx, model)
	}
	if resp.Diagnostics.Append(failed("Cannot read "+d.typeName, err)...); err == nil {
		resp.Diagnostics.Append(resp.State.Set(ctx, model)...)
	}
}

type dataAttributes = map[string]dataschema.Attribute

func requiredString(description string, check func(string) error) dataschema.Attribute {
	return dataschema.StringAttribute{Required: true, MarkdownDescription: description, Validators: checkedBy(check)}
}

func computedString(description string) dataschema.Attribute {
	return dataschema.StringAttribute{Computed: true, MarkdownDescription: description}
}

func computedNumber(description string) dataschema.Attribute {
	return dataschema.Int64Attribute{Computed: true, MarkdownDescription: description}
}

func computedBool(description string) dataschema.Attribute {
	return dataschema.BoolAttribute{Computed: true, MarkdownDescription: description}
}

func computedStrings(description string) dataschema.Attribute {
	return dataschema.ListAttribute{Computed: true, ElementType: types.StringType, MarkdownDescription: description}
}

func computedObjects(description string, attributes dataAttributes) dataschema.Attribute {
	return dataschema.ListNestedAttribute{Computed: true, MarkdownDescription: description, NestedObject: dataschema.NestedAttributeObject{Attributes: attributes}}
}
