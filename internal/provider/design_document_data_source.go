package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	dataschema "github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/policy"
)

type designDocumentDataModel struct {
	designContent
	Database types.String `tfsdk:"database"`
	Name     types.String `tfsdk:"name"`
	Rev      types.String `tfsdk:"rev"`
}

func newDesignDocumentDataSource(r *run) datasource.DataSource {
	byName := func(description string, element attr.Type) dataschema.Attribute {
		return dataschema.MapAttribute{Computed: true, ElementType: element, MarkdownDescription: description}
	}
	return dataSource[designDocumentDataModel]{run: r, typeName: "cloudant_design_document", load: r.loadDesignDocument,
		description: "A design document, both whole and taken apart. It fails if the document does not exist.",
		attributes: dataAttributes{
			"database":            requiredString("The database's name.", policy.ValidateDatabaseName),
			"name":                requiredString("The design document's name, without `_design/`.", checkDesignName),
			"json":                computedString("The whole document, without `_id` and `_rev`."),
			"views":               byName("JavaScript views, by name.", viewsType.ElemType),
			"search_indexes":      byName("Search indexes, by name.", searchIndexesType.ElemType),
			"filters":             byName("Filter functions, by name.", types.StringType),
			"lib":                 byName("CommonJS modules, by name.", types.StringType),
			"validate_doc_update": computedString("The validator."),
			"partitioned":         computedBool("Whether the indexes are partitioned."),
			"autoupdate":          computedBool("The document's `autoupdate`, if it has one."),
			"extra_json":          computedString("The fields that have no attribute, as a JSON object."),
			"rev":                 computedString("The document's revision."),
		}}
}

func (r *run) loadDesignDocument(ctx context.Context, m *designDocumentDataModel) error {
	stored, partitioned, err := r.readDesignDocument(ctx, m.Database.ValueString(), m.Name.ValueString())
	live := stored.Document()
	m.designContent = designContentOf(ctx, live, false)
	m.JSON, m.Partitioned, m.Rev = types.StringValue(live.Body.String()), types.BoolValue(live.Partitioned(partitioned)), types.StringValue(stored.Live.Rev())
	return err
}
