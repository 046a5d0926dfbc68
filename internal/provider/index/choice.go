package index

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/provider/attribute"
	"terraform-provider-cloudant/internal/provider/jsontype"
)

// choiceUnlessJSON is a choice whose default does not apply beside json, which may say otherwise.
func choiceUnlessJSON(description string, choices ...string) schema.StringAttribute {
	choice := attribute.Choice(description, choices...)
	choice.PlanModifiers = []planmodifier.String{nullBesideJSON{}}
	return choice
}

type nullBesideJSON struct{}

func (nullBesideJSON) Description(context.Context) string {
	return "It has no default if json is set."
}

func (m nullBesideJSON) MarkdownDescription(ctx context.Context) string {
	return m.Description(ctx)
}

func (nullBesideJSON) PlanModifyString(ctx context.Context, req planmodifier.StringRequest, resp *planmodifier.StringResponse) {
	var request jsontype.Value
	resp.Diagnostics.Append(req.Config.GetAttribute(ctx, req.Path.ParentPath().AtName("json"), &request)...)
	switch {
	case !req.ConfigValue.IsNull() || request.IsNull():
	case request.IsUnknown():
		resp.PlanValue = types.StringUnknown()
	default:
		resp.PlanValue = types.StringNull()
	}
}
