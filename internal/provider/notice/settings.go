package notice

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/policy"
	"terraform-provider-cloudant/internal/provider/values"
)

// SettingsName is the name of SettingsAttribute.
const SettingsName = "provider_settings"

var settingsTypes = map[string]attr.Type{
	"max_databases":      types.Int64Type,
	"allow_expiration":   types.BoolType,
	"allow_weaker_check": types.BoolType,
	"recreate_missing":   types.BoolType,
	"account_moved_from": types.BoolType,
}

// SettingsAttribute repeats the provider's arguments that a policy must know. A plan's JSON has
// no value for an argument that refers to anything, nor for its siblings in a nested one.
func SettingsAttribute() schema.Attribute {
	return schema.ObjectAttribute{
		MarkdownDescription: "The provider's `max_databases`, and whether it sets each argument that lifts a safeguard, " +
			"for a [policy](../guides/pipeline.md#what-a-plan-says) to read. It is null while all have their defaults.",
		AttributeTypes: settingsTypes,
		Computed:       true,
	}
}

// Settings holds those arguments. Any of them may be null or unknown.
type Settings struct {
	MaxDatabases     types.Int64
	AllowExpiration  types.Bool
	AllowWeakerCheck types.Bool
	RecreateMissing  types.Set
	AccountMovedFrom types.String
}

// Value returns the attribute's value.
func (s Settings) Value() types.Object {
	shown := s.object()
	if shown.Equal(Settings{}.object()) {
		return types.ObjectNull(settingsTypes)
	}
	return shown
}

func (s Settings) object() types.Object {
	maxDatabases := s.MaxDatabases
	if maxDatabases.IsNull() {
		maxDatabases = types.Int64Value(policy.Defaults.MaxDatabases)
	}
	return types.ObjectValueMust(settingsTypes, map[string]attr.Value{
		"max_databases":      maxDatabases,
		"allow_expiration":   flag(s.AllowExpiration, s.AllowExpiration.ValueBool()),
		"allow_weaker_check": flag(s.AllowWeakerCheck, s.AllowWeakerCheck.ValueBool()),
		"recreate_missing":   flag(s.RecreateMissing, len(s.RecreateMissing.Elements()) > 0),
		"account_moved_from": flag(s.AccountMovedFrom, s.AccountMovedFrom.ValueString() != ""),
	})
}

func flag(argument attr.Value, isSet bool) types.Bool {
	if argument.IsUnknown() {
		return types.BoolUnknown()
	}
	return types.BoolValue(isSet)
}

// RefreshedSettings returns the value for a state, which can hold nothing unknown.
func RefreshedSettings(ctx context.Context, settings, stored types.Object) types.Object {
	if values.AllKnown(ctx, settings) {
		return settings
	}
	return stored
}
