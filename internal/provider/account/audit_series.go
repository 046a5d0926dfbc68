package account

import (
	"context"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/audit"
	"terraform-provider-cloudant/internal/provider/attribute"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/lookup"
	"terraform-provider-cloudant/internal/provider/values"
	"terraform-provider-cloudant/internal/series"
)

// seriesModel is what tells how far a series will grow. Terraform drops its other attributes.
type seriesModel struct {
	Prefix     string       `tfsdk:"prefix"`
	Period     string       `tfsdk:"period"`
	NameFormat types.String `tfsdk:"name_format"`
	Ahead      types.Int64  `tfsdk:"ahead"`
	Retain     types.Int64  `tfsdk:"retain"`
	Hold       types.Set    `tfsdk:"hold"`
	OnExpiry   types.String `tfsdk:"on_expiry"`
}

func seriesAttribute() schema.Attribute {
	periods := func(description string) schema.Attribute {
		return schema.Int64Attribute{
			MarkdownDescription: description,
			Optional:            true,
			Validators:          []validator.Int64{int64validator.Between(0, series.MaxMembers-1)},
		}
	}
	return schema.ListNestedAttribute{
		MarkdownDescription: "Whole series, as in `[cloudant_database_series.events]`. The server does not know their settings; " +
			"with them, `database_limit` judges the [forecast](../guides/rules.md#database_limit). Terraform fills in the attributes.",
		Optional:   true,
		Validators: []validator.List{listvalidator.NoNullValues()},
		NestedObject: schema.NestedAttributeObject{Attributes: lookup.Attributes{
			"prefix":      lookup.RequiredString("The series' `prefix`.", attribute.NotEmpty),
			"period":      lookup.RequiredString("Its `period`.", attribute.Parses(series.ParsePeriod)),
			"name_format": optionalString("Its `name_format`."),
			"ahead":       periods("Its `ahead`."),
			"retain":      periods("Its `retain`."),
			"on_expiry":   optionalString("Its `on_expiry`."),
			"hold": schema.SetAttribute{
				MarkdownDescription: "Its `hold`.",
				ElementType:         types.StringType,
				Optional:            true,
			},
		}},
	}
}

// series returns those that the audit was given.
func (m *auditModel) series(ctx context.Context, now time.Time, diags *diag.Diagnostics) []audit.Series {
	var given []seriesModel
	diags.Append(m.Series.ElementsAs(ctx, &given, false)...)

	var all []audit.Series
	for i, s := range given {
		naming, err := series.NewNaming(s.Prefix, series.Period(s.Period), s.NameFormat.ValueString())
		if err != nil {
			diags.Append(diagnose.Invalid(path.Root("series").AtListIndex(i), err))
			continue
		}
		all = append(all, audit.Series{
			Prefix: s.Prefix,
			Now:    now,
			Schedule: series.Schedule{
				Naming:   naming,
				Ahead:    int(s.Ahead.ValueInt64()),
				Retain:   values.PointerIfSet(s.Retain, int(s.Retain.ValueInt64())),
				Hold:     values.Strings(s.Hold),
				OnExpiry: series.Expiry(s.OnExpiry.ValueString()),
			},
		})
	}
	return all
}
