// Package inventory serves cloudant_inventory, which gives what the lists find to a CLI that has no query.
package inventory

import (
	"context"
	"regexp"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/provider/attribute"
	"terraform-provider-cloudant/internal/provider/listing"
	"terraform-provider-cloudant/internal/provider/lookup"
	"terraform-provider-cloudant/internal/provider/values"
	"terraform-provider-cloudant/internal/provider/wiring"
)

const typeName = "cloudant_inventory"

var _ datasource.DataSourceWithConfigure = (*dataSource)(nil)

type dataSource struct {
	finders []listing.Finder

	client *cloudant.Client
	clock  wiring.Clock
}

// NewDataSource returns the data source cloudant_inventory, which finds what the lists do.
func NewDataSource(lists []func() list.ListResource) datasource.DataSource {
	var finders []listing.Finder
	for _, newList := range lists {
		if finder, ok := newList().(listing.Finder); ok {
			finders = append(finders, finder)
		}
	}
	return &dataSource{finders: finders}
}

func (d *dataSource) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = typeName
}

func (d *dataSource) Configure(_ context.Context, req datasource.ConfigureRequest, resp *datasource.ConfigureResponse) {
	parts := wiring.From(req.ProviderData, &resp.Diagnostics)
	d.client = parts.Client
	d.clock = parts.Clock
}

func (d *dataSource) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	var typeNames []string
	for _, finder := range d.finders {
		typeNames = append(typeNames, finder.Address().TypeName)
	}
	resp.Schema = schema.Schema{
		MarkdownDescription: "The import id of every database, series, design document, index, access list, replication and user. " +
			"It finds what the lists do, for [adopting an account](../guides/adoption.md#with-opentofu) without `terraform query`. " +
			"Choosing databases by name also chooses what is in them, and has no effect on replications and users. " +
			"It makes up to three requests for each database, so remove it once the imports are applied.",
		Attributes: lookup.Attributes{
			"prefix": schema.StringAttribute{
				MarkdownDescription: listing.PrefixDescription,
				Optional:            true,
			},
			"pattern": schema.StringAttribute{
				MarkdownDescription: listing.PatternDescription,
				Optional:            true,
				Validators:          attribute.ParsedBy(regexp.Compile),
			},
			"exclude_pattern": schema.StringAttribute{
				MarkdownDescription: "Leaves out the databases whose names match this regular expression.",
				Optional:            true,
				Validators:          attribute.ParsedBy(regexp.Compile),
			},
			"find_series": schema.BoolAttribute{
				MarkdownDescription: "Gives time-boxed databases as series, in place of their members and what those hold. " +
					"Defaults to `true`.",
				Optional: true,
			},
			"exclude_types": schema.SetAttribute{
				MarkdownDescription: "Types of resource to leave out, such as `cloudant_user`.",
				ElementType:         types.StringType,
				Optional:            true,
				Validators: []validator.Set{
					setvalidator.ValueStringsAre(stringvalidator.OneOf(typeNames...)),
				},
			},
			"objects": objectsAttribute(),
			"import_blocks": lookup.String("An `import` block for each object. " +
				"Save it in a file, and run `plan -generate-config-out`."),
		},
	}
}

func objectsAttribute() schema.Attribute {
	return lookup.Objects("What was found, type by type.", lookup.Attributes{
		"type":  lookup.String("The type of resource, such as `cloudant_database`."),
		"id":    lookup.String("The import id."),
		"label": lookup.String("A name for the resource, made from the id. No other object of the type has it."),
		"identity": schema.MapAttribute{
			MarkdownDescription: "The parts of the id, by the names of the resource's attributes.",
			ElementType:         types.StringType,
			Computed:            true,
		},
	})
}

func (d *dataSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	lookup.Read(ctx, req, resp, typeName, d.client, d.load)
}

func (d *dataSource) load(ctx context.Context, m *model, diags *diag.Diagnostics) error {
	objects := []objectModel{}
	for _, finder := range d.finders {
		excluded := slices.Contains(values.Strings(m.ExcludeTypes), finder.Address().TypeName)
		if excluded || finder.Subject() == listing.Series && !m.findsSeries() {
			continue
		}
		scope, err := d.scopeFor(m, finder.Subject())
		if err != nil {
			return err
		}
		found, err := finder.FindAll(ctx, scope, diags)
		if err != nil {
			return err
		}
		objects = append(objects, newObjects(finder.Address(), found)...)
	}
	m.Objects = values.Encode[types.List](ctx, objectsAttribute().GetType(), objects, diags)
	m.ImportBlocks = types.StringValue(importBlocks(objects))
	return nil
}

func (d *dataSource) scopeFor(m *model, subject listing.Subject) (listing.Scope, error) {
	var selection listing.Selection
	if subject == listing.Databases || subject == listing.Series {
		selection = m.Selection
	}
	keeps, err := selection.Matcher()
	return listing.Scope{
		Client:      d.client,
		Now:         d.clock.Now(),
		Keeps:       keeps,
		SkipMembers: m.findsSeries(),
	}, err
}
