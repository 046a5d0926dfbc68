// Package attribute has the attributes and validators that several schemas share.
package attribute

import (
	"fmt"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/setdefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/policy"
	"terraform-provider-cloudant/internal/provider/values"
)

// Map is the attributes of a resource or of a nested object, by name.
type Map = map[string]schema.Attribute

// Merge joins sets of attributes. Of two with one name, the later wins.
func Merge(sets ...Map) Map {
	all := Map{}
	for _, set := range sets {
		maps.Copy(all, set)
	}
	return all
}

// Replaces ends the description of an attribute whose change replaces its resource.
func Replaces(description string) string {
	return description + " A change replaces the resource."
}

// Name is a required part of a resource's address.
func Name(description string, check Check) schema.StringAttribute {
	return schema.StringAttribute{
		MarkdownDescription: Replaces(description),
		Required:            true,
		Validators:          CheckedBy(check),
		PlanModifiers:       []planmodifier.String{stringplanmodifier.RequiresReplace()},
	}
}

// Database names the database that an object lives in.
func Database() schema.StringAttribute {
	return Name("The database's name.", policy.ValidateDatabaseName)
}

// ComputedString is a string that only the provider sets.
func ComputedString(description string) schema.StringAttribute {
	return schema.StringAttribute{MarkdownDescription: description, Computed: true}
}

// ComputedInt64 is a number that only the provider sets.
func ComputedInt64(description string) schema.Int64Attribute {
	return schema.Int64Attribute{MarkdownDescription: description, Computed: true}
}

// Flag is a boolean with a default.
func Flag(byDefault bool, description string) schema.BoolAttribute {
	return schema.BoolAttribute{
		MarkdownDescription: fmt.Sprintf("%s Defaults to `%t`.", description, byDefault),
		Optional:            true,
		Computed:            true,
		Default:             booldefault.StaticBool(byDefault),
	}
}

// ForceDestroy is the flag that lifts the guard on a resource's data.
func ForceDestroy() schema.BoolAttribute {
	return Flag(false, "Allows a destroy or a replacement to delete documents other than "+
		"design documents. It counts only once it has been applied.")
}

// Choice is one of a few words. It defaults to the first.
func Choice(description string, choices ...string) schema.StringAttribute {
	return schema.StringAttribute{
		MarkdownDescription: fmt.Sprintf("%s Defaults to `%s`.", description, choices[0]),
		Optional:            true,
		Computed:            true,
		Default:             stringdefault.StaticString(choices[0]),
		Validators:          []validator.String{stringvalidator.OneOf(choices...)},
	}
}

// StringSet is a set of strings, none of them empty. It defaults to the empty set.
func StringSet(description string) schema.SetAttribute {
	return schema.SetAttribute{
		MarkdownDescription: description,
		ElementType:         types.StringType,
		Optional:            true,
		Computed:            true,
		Default:             setdefault.StaticValue(values.StringSet(nil)),
		Validators: []validator.Set{
			setvalidator.NoNullValues(),
			setvalidator.ValueStringsAre(Check(NotEmpty)),
		},
	}
}
