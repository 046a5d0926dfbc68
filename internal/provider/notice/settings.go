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
	"max_databases":    types.Int64Type,
	"allow_expiration": types.BoolType,
}

// SettingsAttribute repeats the provider's nested arguments that a policy must know. A plan's JSON
// has no value for any part of a nested argument once one of its parts refers to a variable.
func SettingsAttribute() schema.Attribute {
	return schema.ObjectAttribute{
		MarkdownDescription: "The provider's `policy.max_databases` and `object_storage.allow_expiration`, " +
			"for a [policy](../guides/pipeline.md#what-a-plan-says) to read. It is null while both have their defaults.",
		AttributeTypes: settingsTypes,
		Computed:       true,
	}
}

// Settings returns the attribute's value. Either argument may be null or unknown.
func Settings(maxDatabases types.Int64, allowExpiration types.Bool) types.Object {
	usualLimit := types.Int64Value(policy.Defaults.MaxDatabases)
	if maxDatabases.IsNull() {
		maxDatabases = usualLimit
	}
	if allowExpiration.IsNull() {
		allowExpiration = types.BoolValue(false)
	}
	if maxDatabases.Equal(usualLimit) && allowExpiration.Equal(types.BoolValue(false)) {
		return DefaultSettings()
	}
	return types.ObjectValueMust(settingsTypes, map[string]attr.Value{
		"max_databases":    maxDatabases,
		"allow_expiration": allowExpiration,
	})
}

// DefaultSettings is the value for a provider that sets neither.
func DefaultSettings() types.Object { return types.ObjectNull(settingsTypes) }

// RefreshedSettings returns the value for a state, which can hold nothing unknown.
func RefreshedSettings(ctx context.Context, settings, stored types.Object) types.Object {
	if values.AllKnown(ctx, settings) {
		return settings
	}
	return stored
}
