package provider

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/boolplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/int64default"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/members"
	"terraform-provider-cloudant/internal/objectstore"
	"terraform-provider-cloudant/internal/series"
)

var (
	_ resource.ResourceWithValidateConfig = seriesResource{}
	_ resource.ResourceWithModifyPlan     = seriesResource{}
	_ resource.ResourceWithImportState    = seriesResource{}
	_ resource.ResourceWithIdentity       = seriesResource{}
)

var seriesAddress = address{"cloudant_database_series", []addressPart{
	{attribute: "prefix", check: checkNotEmpty},
	{attribute: "period", check: stringCheckOf(series.ParsePeriod)},
	{attribute: "name_format", check: func(string) error { return nil }, optional: true}, // Read checks it against the period
}}

const (
	prefixDescription     = "What each member's name starts with."
	periodDescription     = "The time that one member covers, in UTC: `day`, `week` (ISO), `month`, `quarter` or `year`."
	nameFormatDescription = "Fits an existing scheme, such as `{prefix}-{yyyy}{mm}`. It takes `{prefix}` and the period's own fields from `{yyyy}`, `{mm}`, `{dd}`, `{ww}` and `{q}`."
	currentDescription    = "The name of the current period's database."
	databasesDescription  = "The members' names, oldest first."
	coverDescription      = "The RFC 3339 time from which there is no database to write to."
)

type seriesResource struct {
	*run
	address
}

func newSeriesResource(r *run) resource.Resource { return seriesResource{r, seriesAddress} }

// Metadata makes the identity mutable, since spelling out the default name_format changes it and no name.
func (r seriesResource) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName, resp.ResourceBehavior.MutableIdentity = r.typeName, true
}

func (r seriesResource) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	const replaces = " A change replaces the series."
	periods := []validator.Int64{int64validator.Between(0, series.MaxMembers-1)}
	designNames := []validator.Map{mapvalidator.NoNullValues(), mapvalidator.KeysAre(stringCheck(checkDesignName))}
	resp.Schema = schema.Schema{
		MarkdownDescription: "A [series](../guides/series.md) of time-boxed databases with the same design documents, indexes and security. Each apply creates the coming periods and expires the old ones.",
		Attributes: attributes{
			"prefix":      schema.StringAttribute{Required: true, Validators: checkedBy(checkNotEmpty), MarkdownDescription: prefixDescription + replaces},
			"period":      schema.StringAttribute{Required: true, Validators: parsedBy(series.ParsePeriod), MarkdownDescription: periodDescription + replaces},
			"name_format": schema.StringAttribute{Optional: true, Validators: []validator.String{stringvalidator.LengthAtLeast(1)}, MarkdownDescription: nameFormatDescription + replaces},
			"ahead": schema.Int64Attribute{Optional: true, Computed: true, Default: int64default.StaticInt64(defaultAhead), Validators: periods,
				MarkdownDescription: "How many future periods are made in advance. Defaults to 1."},
			"start":  schema.StringAttribute{Optional: true, Validators: parsedBy(series.ParseTime), MarkdownDescription: "A date. Past periods from there on are created too, within `retain`."},
			"retain": schema.Int64Attribute{Optional: true, Validators: periods, MarkdownDescription: "How many past periods are kept beside the current one. If omitted, nothing expires."},
			"hold": schema.SetAttribute{Optional: true, ElementType: types.StringType, Validators: []validator.Set{setvalidator.NoNullValues()},
				MarkdownDescription: "Names of members that never expire."},
			"on_expiry": schema.StringAttribute{Optional: true,
				Validators:          []validator.String{stringvalidator.OneOf(string(series.Archive), string(series.Delete), string(series.Release))},
				MarkdownDescription: "What happens past `retain`, which requires it: `archive` and then delete, `delete`, or `release`, which leaves the database on the server."},
			"archive_url": schema.StringAttribute{Optional: true, Validators: parsedBy(objectstore.ParseLocation),
				MarkdownDescription: "The `s3://` or `file://` folder for [archives](../guides/archives.md)."},
			"partitioned": schema.BoolAttribute{Optional: true, Computed: true, PlanModifiers: []planmodifier.Bool{boolplanmodifier.UseNonNullStateForUnknown()},
				MarkdownDescription: "Whether members made from now on are partitioned. If omitted, they follow the newest adopted or imported member, or else are plain."},
			"shards": schema.Int64Attribute{Optional: true, Validators: atLeast(1), MarkdownDescription: "The number of shards of members made from now on."},
			"design_documents": schema.MapNestedAttribute{Optional: true, Validators: designNames, NestedObject: schema.NestedAttributeObject{Attributes: designContentAttributes()},
				MarkdownDescription: "The design documents of every member, by name. Others in a member are left alone."},
			"indexes": schema.MapNestedAttribute{Optional: true, Validators: designNames, NestedObject: schema.NestedAttributeObject{Attributes: indexContentAttributes()},
				MarkdownDescription: "The Mango indexes of every member, by name. Each has a design document of the same name."},
			"security":       schema.SingleNestedAttribute{Optional: true, Attributes: securityContentAttributes(), MarkdownDescription: "The access list of every member, whatever `update_scope` says."},
			"update_scope":   choiceAttribute("Which members get changed design documents and indexes: `all`, or `current_and_future`, which spares old ones a reindex.", scopeAll, scopeCurrentAndFuture),
			"rollout":        rolloutAttribute(),
			"adopt_existing": flagAttribute(false, "Takes over databases that fit the naming and already hold documents."),
			"force_destroy":  forceDestroyAttribute(),
			"exempt":         exemptAttribute(),
			"timeouts":       timeoutsAttribute(ctx, copyTimeout),
			"current":        schema.StringAttribute{Computed: true, MarkdownDescription: currentDescription},
			"databases":      schema.ListAttribute{Computed: true, ElementType: types.StringType, MarkdownDescription: databasesDescription + " A name that a plan removes from here expires."},
			"covered_until":  schema.StringAttribute{Computed: true, MarkdownDescription: coverDescription},
			"out_of_sync":    schema.MapAttribute{Computed: true, ElementType: types.StringType, MarkdownDescription: "For each member that has drifted, how. An apply repairs them."},
		},
	}
}

func (r seriesResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	refresh(ctx, r.run, r.address, resp, func(m *seriesModel) error {
		naming, err := m.parse()
		if err != nil {
			return err
		}
		found, err := r.findMembers(ctx, naming)
		if err != nil {
			return err
		}
		seen, names, imported := r.observe(naming.Period), stringsOf(m.Databases), m.ForceDestroy.IsNull()
		if imported {
			if names = found; len(names) == 0 {
				return fmt.Errorf("no database has a name like %q; check the prefix and the period, or add the name_format to the id", sampleName(naming))
			}
		} else if before := observationKey.get(ctx, req.Private); before != nil {
			seen.Applied, seen.Verified = before.Applied, before.Verified
		}
		report, err := members.Series{Client: r.client, Content: m.content(ctx), Spared: series.SetOf(m.spared(names, seen.Now)), Verified: seen.Verified}.Inspect(ctx, names)
		if err != nil {
			return err
		}
		if imported {
			m.startImport(ctx, report, seen)
		}
		resp.Diagnostics.Append(m.warnOfLost(series.Without(names, report.Present), seen)...)
		m.Databases, m.OutOfSync = stringList(ctx, report.Present), stringMap(ctx, report.Drift)
		seen.Strangers, seen.Verified = series.Without(found, names), report.Verified
		resp.Diagnostics.Append(observationKey.set(ctx, resp.Private, &seen)...)
		return nil
	})
}

func (r *run) findMembers(ctx context.Context, naming series.Naming) ([]string, error) {
	all, err := r.client.KnownDatabases(ctx)
	return naming.Members(all), err
}

// startImport leaves design_documents unset: were they filled in, a configuration without them would delete them.
func (m *seriesModel) startImport(ctx context.Context, report members.Report, seen observation) {
	m.seriesWindow = windowOf(ctx, m.naming(), report.Present, seen.Now)
	m.Ahead, m.UpdateScope, m.Rollout = types.Int64Value(defaultAhead), types.StringValue(scopeAll), types.StringValue(stagedRollout)
	m.AdoptExisting, m.ForceDestroy, m.Exempt = types.BoolValue(false), types.BoolValue(false), importWaivers(ctx, m.breaches(ctx))
	for _, name := range report.Present {
		m.Partitioned = types.BoolValue(report.Databases[name].Props.Partitioned)
	}
}

// warnOfLost names the missing members that no plan will make again.
func (m *seriesModel) warnOfLost(missing []string, seen observation) diag.Diagnostics {
	schedule := m.schedule()
	wanted, _ := schedule.Wanted(seen.Now) // the plan reports the error
	lost := series.Without(series.Without(missing, wanted), schedule.Due(missing, seen.Now))
	if len(lost) == 0 {
		return nil
	}
	return warning("Members of a series are gone", "The server no longer has %s. Past periods are made again only from start on.", listed(lost))
}
