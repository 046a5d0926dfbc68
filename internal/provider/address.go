package provider

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/identityschema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
)

// address says how a type of resource is named. Its parts are attributes of
// the resource, and make up both the import id and the identity.
type address struct {
	typeName string
	parts    []addressPart
}

type addressPart struct {
	attribute string
	check     func(string) error
	// optional suits only the last part.
	optional bool
	// designName lets the part be given with its _design/ prefix.
	designName bool
}

func (a address) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = a.typeName
}

func (a address) IdentitySchema(_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse) {
	resp.IdentitySchema.Attributes = map[string]identityschema.Attribute{}
	for _, part := range a.parts {
		resp.IdentitySchema.Attributes[part.attribute] = identityschema.StringAttribute{
			RequiredForImport: !part.optional, OptionalForImport: part.optional, Description: "The resource's `" + part.attribute + "`."}
	}
}

// ImportState sets only the address. Read knows an import by its other attributes being null.
func (a address) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	values := strings.SplitN(req.ID, ":", len(a.parts))
	if req.ID == "" && req.Identity != nil {
		values = a.valuesIn(ctx, req.Identity)
	}
	values, err := a.parse(values)
	if resp.Diagnostics.Append(failed("Cannot import "+a.typeName, err)...); err == nil {
		resp.Diagnostics.Append(a.start(ctx, &resp.State, resp.Identity, values...)...)
	}
}

func (a address) parse(values []string) ([]string, error) {
	var form []string
	for _, part := range a.parts {
		form = append(form, "<"+part.attribute+">")
	}
	parsed := make([]string, len(a.parts))
	copy(parsed, values)
	for i, part := range a.parts {
		if part.designName {
			parsed[i] = strings.TrimPrefix(parsed[i], designdoc.Prefix)
		}
		if parsed[i] == "" && part.optional {
			continue
		}
		if err := part.check(parsed[i]); err != nil {
			return nil, fmt.Errorf("the id %.300q is not of the form %s; as to %s: %.400s", strings.Join(values, ":"), strings.Join(form, ":"), form[i], err.Error())
		}
	}
	return parsed, nil
}

// start fills a blank state and identity with an address.
func (a address) start(ctx context.Context, state *tfsdk.State, identity *tfsdk.ResourceIdentity, values ...string) (diags diag.Diagnostics) {
	for i, part := range a.parts {
		diags.Append(state.SetAttribute(ctx, path.Root(part.attribute), stringOrNull(values[i]))...)
	}
	return append(diags, a.identify(ctx, *state, identity)...)
}

func (a address) valuesIn(ctx context.Context, source interface {
	GetAttribute(context.Context, path.Path, any) diag.Diagnostics
},
) []string {
	values := make([]string, len(a.parts))
	for i, part := range a.parts {
		var value types.String
		matchesSchema(source.GetAttribute(ctx, path.Root(part.attribute), &value))
		values[i] = value.ValueString()
	}
	return values
}

func (a address) identify(ctx context.Context, state tfsdk.State, identity *tfsdk.ResourceIdentity) (diags diag.Diagnostics) {
	if identity == nil {
		return nil
	}
	for i, value := range a.valuesIn(ctx, state) {
		diags.Append(identity.SetAttribute(ctx, path.Root(a.parts[i].attribute), stringOrNull(value))...)
	}
	return diags
}

// save writes a model to state, with its identity.
func (a address) save(ctx context.Context, state *tfsdk.State, identity *tfsdk.ResourceIdentity, model any) diag.Diagnostics {
	return append(state.Set(ctx, model), a.identify(ctx, *state, identity)...)
}

// refresh is the frame of every Read: load updates the model from the server.
// Only the server's own "not found" removes the resource, and without a server the state stands.
func refresh[T any](ctx context.Context, r *run, a address, resp *resource.ReadResponse, load func(*T) error) {
	// The framework wants an identity even of a resource that is gone, and OpenTofu sends none.
	if resp.Identity != nil && resp.Identity.Raw.IsNull() {
		resp.Diagnostics.Append(a.identify(ctx, resp.State, resp.Identity)...)
	}
	ownerOf(ctx, resp.Private, "")
	if r.client == nil {
		return
	}
	model := modelOf[T](ctx, resp.State)
	before := *model
	switch err := load(model); {
	case cloudant.IsNotFound(err), errors.Is(err, errGone):
		resp.State.RemoveResource(ctx)
		resp.Diagnostics.Append(predecessorKey.set(ctx, resp.Private, nil)...)
	case err != nil:
		resp.Diagnostics.Append(failed(fmt.Sprintf("Cannot read %s %q", a.typeName, importID(a.valuesIn(ctx, resp.State)...)), err)...)
	case !reflect.DeepEqual(before, *model): // encoding is most of the cost of an uneventful refresh
		resp.Diagnostics.Append(resp.State.Set(ctx, model)...)
	}
}

// errGone says that what the server returned does not hold the object.
var errGone = errors.New("the server does not have it")

func importID(values ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(values), func(value string) bool { return value == "" }), ":")
}

// alreadyExists refuses to take over an object, and gives the block that would.
func (a address) alreadyExists(subject string, values ...string) error {
	return fmt.Errorf("%s, and this resource does not manage it. Nothing was changed. To manage it, add this block with the resource's own name:\n\n"+
		"  import {\n    to = %s.<name>\n    id = %s\n  }", subject, a.typeName, hclString(importID(values...)))
}

// willCollide is a warning, not an error, since another resource may remove the object first.
func willCollide(err error) diag.Diagnostics {
	return warning("Apply will not take over an existing object", "%s", sentence(err.Error()))
}
