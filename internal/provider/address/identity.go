package address

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/identityschema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/provider/values"
)

// Source is a state or an identity.
type Source interface {
	GetAttribute(ctx context.Context, at path.Path, target any) diag.Diagnostics
}

// IdentitySchema implements resource.ResourceWithIdentity.
func (a Address) IdentitySchema(_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse) {
	resp.IdentitySchema.Attributes = map[string]identityschema.Attribute{}
	for _, part := range a.Parts {
		resp.IdentitySchema.Attributes[part.Attribute] = identityschema.StringAttribute{
			Description:       "The resource's `" + part.Attribute + "`.",
			RequiredForImport: !part.Optional,
			OptionalForImport: part.Optional,
		}
	}
}

// Save writes a model to state, and its address to the identity.
func (a Address) Save(ctx context.Context, state *tfsdk.State, identity *tfsdk.ResourceIdentity, model any) diag.Diagnostics {
	diags := state.Set(ctx, model)
	diags.Append(a.Identify(ctx, *state, identity)...)
	return diags
}

// Start fills a blank state and identity with the values of an address's parts.
func (a Address) Start(ctx context.Context, state *tfsdk.State, identity *tfsdk.ResourceIdentity, parts []string) diag.Diagnostics {
	var diags diag.Diagnostics
	for i, part := range a.Parts {
		value := values.StringOrNull(parts[i])
		diags.Append(state.SetAttribute(ctx, path.Root(part.Attribute), value)...)
	}
	diags.Append(a.Identify(ctx, *state, identity)...)
	return diags
}

// Identify copies the address from a state to an identity, if there is one.
func (a Address) Identify(ctx context.Context, state tfsdk.State, identity *tfsdk.ResourceIdentity) diag.Diagnostics {
	if identity == nil {
		return nil
	}
	var diags diag.Diagnostics
	for i, text := range a.PartsIn(ctx, state, &diags) {
		at := path.Root(a.Parts[i].Attribute)
		diags.Append(identity.SetAttribute(ctx, at, values.StringOrNull(text))...)
	}
	return diags
}

// PartsIn returns the value of each of the address's parts. A null one is empty.
func (a Address) PartsIn(ctx context.Context, source Source, diags *diag.Diagnostics) []string {
	parts := make([]string, len(a.Parts))
	for i, part := range a.Parts {
		var value types.String
		diags.Append(source.GetAttribute(ctx, path.Root(part.Attribute), &value)...)
		parts[i] = value.ValueString()
	}
	return parts
}
