package series

import (
	"context"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/policy"
	"terraform-provider-cloudant/internal/provider/values"
	"terraform-provider-cloudant/internal/series"
)

// The descriptions that the resource, the data source and the functions share.
const (
	prefixDescription = "What each member's name starts with."
	periodDescription = "The time that one member covers, in UTC: " +
		"`day`, `week` (ISO), `month`, `quarter` or `year`."
	nameFormatDescription = "Fits an existing scheme, such as `{prefix}-{yyyy}{mm}`. It takes `{prefix}` " +
		"and the period's own fields from `{yyyy}`, `{mm}`, `{dd}`, `{ww}` and `{q}`. " +
		"A change replaces the resource, unless the members' names stay the same."
	currentDescription      = "The name of the current period's database."
	databasesDescription    = "The members' names, oldest first."
	coveredUntilDescription = "The RFC 3339 time from which there is no database to write to."
	strftimeDescription     = "The pattern with which `strftime` makes a member's name from a time in UTC, such as `events_%Y_%m`. " +
		"It is null for quarters, which `strftime` has no code for."
)

// namingModel is what names a series, in its resource and its data source.
type namingModel struct {
	Prefix     types.String `tfsdk:"prefix"`
	Period     types.String `tfsdk:"period"`
	NameFormat types.String `tfsdk:"name_format"`
}

func (n namingModel) namingIsKnown(ctx context.Context) bool {
	return values.AllKnown(ctx, n.Prefix, n.Period, n.NameFormat)
}

func (n namingModel) parseNaming() (series.Naming, error) {
	return parseNaming(n.Prefix.ValueString(), n.Period.ValueString(), n.NameFormat.ValueString())
}

// naming is parseNaming for attributes that are known, and have been validated.
func (n namingModel) naming() series.Naming {
	naming, _ := n.parseNaming()
	return naming
}

func (n namingModel) strftimePattern(ctx context.Context) types.String {
	if !n.namingIsKnown(ctx) {
		return types.StringUnknown()
	}
	pattern, exists := n.naming().Strftime()
	if !exists {
		return types.StringNull()
	}
	return types.StringValue(pattern)
}

// parseNaming returns a naming, and fails unless the server would accept its names.
func parseNaming(prefix, periodName, format string) (series.Naming, error) {
	period, err := series.ParsePeriod(periodName)
	if err != nil {
		return series.Naming{}, err
	}
	naming, err := series.NewNaming(prefix, period, format)
	if err != nil {
		return series.Naming{}, err
	}
	return naming, policy.ValidateDatabaseName(sampleName(naming))
}

// sampleName stands for every member where the verdict must not depend on the date.
func sampleName(naming series.Naming) string {
	day := time.Date(2026, time.January, 31, 0, 0, 0, 0, time.UTC)
	return naming.Name(naming.Period.Box(day))
}

// windowModel is the time that a series covers, in its resource and its data source.
type windowModel struct {
	Current      types.String `tfsdk:"current"`
	Databases    types.List   `tfsdk:"databases"`
	CoveredUntil types.String `tfsdk:"covered_until"`
}

func newWindow(naming series.Naming, names []string, now time.Time) windowModel {
	return windowModel{
		Current:      types.StringValue(naming.Name(naming.Period.Box(now))),
		Databases:    values.StringList(names),
		CoveredUntil: types.StringValue(naming.CoveredUntil(names, now).Format(time.RFC3339)),
	}
}

func unknownWindow() windowModel {
	return windowModel{
		Current:      types.StringUnknown(),
		Databases:    types.ListUnknown(types.StringType),
		CoveredUntil: types.StringUnknown(),
	}
}
