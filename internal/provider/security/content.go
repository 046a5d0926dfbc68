package security

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/objectdefault"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/provider/attribute"
	"terraform-provider-cloudant/internal/provider/values"
)

// Content is an access list, in its own resource or in a series.
type Content struct {
	Admins          types.Object `tfsdk:"admins"`
	Members         types.Object `tfsdk:"members"`
	Cloudant        types.Map    `tfsdk:"cloudant"`
	CouchDBAuthOnly types.Bool   `tfsdk:"couchdb_auth_only"`
	AllowPublic     types.Bool   `tfsdk:"allow_public"`
}

type principalsModel struct {
	Names types.Set `tfsdk:"names"`
	Roles types.Set `tfsdk:"roles"`
}

var (
	stringSetType = types.SetType{ElemType: types.StringType}

	principalsTypes = map[string]attr.Type{
		"names": stringSetType,
		"roles": stringSetType,
	}

	cloudantRoles = []string{
		"_reader", "_writer", "_admin", "_design", "_replicator", "_security", "_shards", "_db_updates",
	}
)

// ContentAttributes returns the attributes of Content.
func ContentAttributes() attribute.Map {
	return attribute.Map{
		"admins":  principalsAttribute("Who may change design documents and security."),
		"members": principalsAttribute("Who may read and write documents."),
		"cloudant": schema.MapAttribute{
			MarkdownDescription: "Cloudant's own roles, such as `_reader` and `_writer`, " +
				"for each legacy API key. `nobody` stands for anonymous callers.",
			ElementType: stringSetType,
			Optional:    true,
			Validators: []validator.Map{
				mapvalidator.NoNullValues(),
				mapvalidator.ValueSetsAre(setvalidator.ValueStringsAre(stringvalidator.OneOf(cloudantRoles...))),
			},
		},
		"couchdb_auth_only": attribute.Flag(false,
			"Makes Cloudant use `_users`, `admins` and `members` in place of its own roles."),
		"allow_public": attribute.Flag(false,
			"Says outright that anyone may use the database. "+
				"Without it, empty `members` and roles for `nobody` are refused."),
	}
}

func principalsAttribute(description string) schema.Attribute {
	return schema.SingleNestedAttribute{
		MarkdownDescription: description + " If omitted, only the server's administrators.",
		Optional:            true,
		Computed:            true,
		Default:             objectdefault.StaticValue(principalsFromAPI(cloudant.ServerAdmins())),
		Attributes: attribute.Map{
			"names": attribute.StringSet("User names."),
			"roles": attribute.StringSet("Roles."),
		},
	}
}

// ToAPI returns the access list. Principals that are null or unknown stand for the default.
func (c Content) ToAPI(ctx context.Context, diags *diag.Diagnostics) cloudant.Security {
	return cloudant.Security{
		Admins:          principalsToAPI(ctx, c.Admins, diags),
		Members:         principalsToAPI(ctx, c.Members, diags),
		Cloudant:        values.ConvertMap(c.Cloudant.Elements(), rolesToAPI),
		CouchDBAuthOnly: c.CouchDBAuthOnly.ValueBool(),
	}
}

// ContentOf returns the arguments that would give a database an access list.
func ContentOf(ctx context.Context, stored cloudant.Security, diags *diag.Diagnostics) Content {
	var content Content
	content.fromAPI(ctx, stored, diags)
	return content
}

// fromAPI takes over the server's access list, unless the content already means the same.
func (c *Content) fromAPI(ctx context.Context, stored cloudant.Security, diags *diag.Diagnostics) {
	imported := c.AllowPublic.IsNull()
	if imported {
		c.AllowPublic = types.BoolValue(stored.PublicBecause() != "")
	} else if stored.Equal(c.ToAPI(ctx, diags)) {
		return
	}
	roles := values.ConvertMap(stored.Cloudant, values.StringSet)
	c.Admins = principalsFromAPI(stored.Admins)
	c.Members = principalsFromAPI(stored.Members)
	c.Cloudant = values.Encode[types.Map](ctx, types.MapType{ElemType: stringSetType}, roles, diags)
	c.CouchDBAuthOnly = types.BoolValue(stored.CouchDBAuthOnly)
}

// Check refuses a public database. root leads to the content's attributes.
// What is unknown passes, since Terraform validates again at apply.
func (c Content) Check(ctx context.Context, root path.Path) diag.Diagnostics {
	var diags diag.Diagnostics
	security := c.ToAPI(ctx, &diags)
	if !values.AllKnown(ctx, c.Members) {
		security.Members = cloudant.ServerAdmins()
	}
	reason := security.PublicBecause()
	if reason == "" || c.AllowPublic.IsUnknown() || c.AllowPublic.ValueBool() {
		return diags
	}

	at := root.AtName("cloudant")
	if security.Members.Equal(cloudant.Principals{}) {
		at = root.AtName("members")
	}
	diags.AddAttributeError(at, "The database would be public", fmt.Sprintf(
		"Anyone could use it without logging in: %s. Name who may use it, or set allow_public = true.",
		reason))
	return diags
}

func principalsToAPI(ctx context.Context, object types.Object, diags *diag.Diagnostics) cloudant.Principals {
	if !values.IsSet(object) {
		return cloudant.ServerAdmins()
	}
	principals := values.DecodeObject[principalsModel](ctx, object, diags)
	return cloudant.Principals{
		Names: values.Strings(principals.Names),
		Roles: values.Strings(principals.Roles),
	}
}

func principalsFromAPI(principals cloudant.Principals) types.Object {
	return types.ObjectValueMust(principalsTypes, map[string]attr.Value{
		"names": values.StringSet(principals.Names),
		"roles": values.StringSet(principals.Roles),
	})
}

// rolesToAPI never returns nil, which would be sent as null.
func rolesToAPI(value attr.Value) []string {
	roles := []string{}
	if set, ok := value.(types.Set); ok {
		roles = append(roles, values.Strings(set)...)
	}
	return roles
}
