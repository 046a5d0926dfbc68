package designdoc

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework-validators/datasourcevalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/policy"
	"terraform-provider-cloudant/internal/provider/attribute"
	"terraform-provider-cloudant/internal/provider/lookup"
	"terraform-provider-cloudant/internal/provider/wiring"
	"terraform-provider-cloudant/internal/rollout"
)

const viewTypeName = "cloudant_view"

var (
	_ datasource.DataSourceWithConfigure        = (*viewDataSource)(nil)
	_ datasource.DataSourceWithConfigValidators = (*viewDataSource)(nil)
)

type viewDataSource struct {
	client *cloudant.Client
}

// NewViewDataSource returns the data source cloudant_view.
func NewViewDataSource() datasource.DataSource {
	return &viewDataSource{}
}

func (d *viewDataSource) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = viewTypeName
}

func (d *viewDataSource) Configure(_ context.Context, req datasource.ConfigureRequest, resp *datasource.ConfigureResponse) {
	d.client = wiring.From(req.ProviderData, &resp.Diagnostics).Client
}

func (d *viewDataSource) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "A bounded query of a view, as for a `check` block. It costs one query in every plan, " +
			"and waits while the index is built, for up to an hour. Its rows are kept in the state.",
		Attributes: lookup.Attributes{
			"database":        lookup.RequiredString("The database's name.", policy.ValidateDatabaseName),
			"design_document": lookup.RequiredString(nameDescription, designdoc.ValidateName),
			"name":            lookup.RequiredString("The view's name.", attribute.NotEmpty),
			"partition": schema.StringAttribute{
				MarkdownDescription: "The partition to query. A partitioned view needs one.",
				Optional:            true,
				Validators:          attribute.CheckedBy(attribute.NotEmpty),
			},
			"key":           keyArgument("Only the rows with this key. Write keys as values, such as `\"paid\"` or `[2026, 1]`, with no `jsonencode`."),
			"keys":          keyArgument(fmt.Sprintf("Only the rows with these keys: a list of at most %d.", maxViewRows)),
			"start_key":     keyArgument("The first key."),
			"end_key":       keyArgument("The last key."),
			"inclusive_end": optionArgument("Set to `false` to leave out the rows of `end_key`."),
			"descending":    optionArgument("Reads backwards, from the greater `start_key` to the lesser `end_key`."),
			"reduce":        optionArgument("Set to `false` for the map's rows of a view that has a reduce."),
			"group":         optionArgument("Reduces each key by itself, in place of all together."),
			"group_level": schema.Int64Attribute{
				MarkdownDescription: "Groups keys that are arrays by so many of their first items.",
				Optional:            true,
				Validators:          attribute.AtLeast(1),
			},
			"include_docs": optionArgument("Gives each of the map's rows its `doc`."),
			"limit": schema.Int64Attribute{
				MarkdownDescription: fmt.Sprintf("The most rows to return, up to %d. Defaults to %d.", maxViewRows, defaultViewRows),
				Optional:            true,
				Validators:          []validator.Int64{int64validator.Between(0, maxViewRows)},
			},
			"rows": schema.DynamicAttribute{
				MarkdownDescription: "The rows in the view's order, each with a `key` and a `value`. A map's rows have an `id` too.",
				Computed:            true,
			},
			"total_rows": lookup.Int64("How many rows the whole view has. It is null for reduced rows and for a partition."),
			"truncated":  lookup.Bool("Whether `limit` left rows out."),
		},
	}
}

func keyArgument(description string) schema.Attribute {
	return schema.DynamicAttribute{MarkdownDescription: description, Optional: true}
}

func optionArgument(description string) schema.Attribute {
	return schema.BoolAttribute{MarkdownDescription: description, Optional: true}
}

func (d *viewDataSource) ConfigValidators(context.Context) []datasource.ConfigValidator {
	var validators []datasource.ConfigValidator
	for _, pair := range [][2]string{
		{"key", "keys"},
		{"key", "start_key"},
		{"key", "end_key"},
		{"keys", "start_key"},
		{"keys", "end_key"},
		{"group", "group_level"},
	} {
		validators = append(validators, datasourcevalidator.Conflicting(path.MatchRoot(pair[0]), path.MatchRoot(pair[1])))
	}
	return validators
}

func (d *viewDataSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	lookup.Read(ctx, req, resp, viewTypeName, d.client, d.load)
}

func (d *viewDataSource) load(ctx context.Context, m *viewQueryModel, diags *diag.Diagnostics) error {
	query := m.toAPI(diags)
	if diags.HasError() {
		return nil
	}
	view := m.view()
	waiting, cancel := context.WithTimeout(ctx, attribute.BuildTimeout)
	defer cancel()
	page, err := rollout.Query(waiting, d.client, view, query)
	subject := fmt.Sprintf("view %q of %s", view.Name, designdoc.Describe(view.Database, view.DesignDocument))
	switch {
	case errors.Is(err, cloudant.ErrTooMuchAtOnce):
		return fmt.Errorf("the rows of %s are over %d MiB; lower limit, or leave out include_docs",
			subject, cloudant.MaxViewReplyBytes>>20)
	case cloudant.IsNotFound(err):
		return fmt.Errorf("there is no %s. If this configuration creates it, add depends_on for its resource.\n\n%w", subject, err)
	case cloudant.IsBadRequest(err):
		return fmt.Errorf("%s does not take this query. A partitioned view needs partition, and a global one takes none; "+
			"a view with a reduce needs reduce = false for include_docs, and group = true for keys.\n\n%w", subject, err)
	case err != nil && errors.Is(waiting.Err(), context.DeadlineExceeded):
		return fmt.Errorf("%s was not built within %s. The server goes on building; plan again later", subject, attribute.BuildTimeout)
	case err != nil:
		return fmt.Errorf("cannot query %s: %w", subject, err)
	}
	if err := m.fromAPI(ctx, page); err != nil {
		return fmt.Errorf("cannot take the rows of %s: %w", subject, err)
	}
	return nil
}
