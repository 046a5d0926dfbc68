package rules

import (
	"errors"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/policy"
	"terraform-provider-cloudant/internal/provider/attribute"
	"terraform-provider-cloudant/internal/provider/values"
)

const importReason = "It existed before Terraform managed it."

// IDs returns every rule's id, as a configuration spells it.
func IDs() []string {
	var ids []string
	for _, id := range policy.RuleIDs() {
		ids = append(ids, string(id))
	}
	return ids
}

// ExemptAttribute is the attribute that holds a resource's waivers.
func ExemptAttribute() schema.MapAttribute {
	return schema.MapAttribute{
		MarkdownDescription: "Waives [rules](../guides/rules.md) for this resource: " +
			"each key is a rule's id, and its value is the reason.",
		ElementType: types.StringType,
		Optional:    true,
		Validators: []validator.Map{
			mapvalidator.KeysAre(stringvalidator.OneOf(IDs()...)),
			mapvalidator.NoNullValues(),
			mapvalidator.ValueStringsAre(attribute.Check(CheckReason)),
		},
	}
}

// CheckReason refuses a waiver's reason if it is blank.
func CheckReason(reason string) error {
	if strings.TrimSpace(reason) == "" {
		return errors.New("the waiver has no reason; tell reviewers why the rule does not apply")
	}
	return nil
}

// ImportWaivers returns the exempt of an imported object. It waives the errors
// that the object already has, so that generated configuration validates.
func ImportWaivers(breaches []Breach) types.Map {
	reasons := map[string]string{}
	for _, breach := range breaches {
		if breach.isError() {
			reasons[string(breach.Rule)] = importReason
		}
	}
	if len(reasons) == 0 {
		return types.MapNull(types.StringType)
	}
	return values.StringMap(reasons)
}

// waives reports whether exempt names a rule. An unknown one gets the benefit of
// the doubt, since Terraform validates again at apply.
func waives(exempt types.Map, rule policy.RuleID) bool {
	_, named := exempt.Elements()[string(rule)]
	return named || exempt.IsUnknown()
}
