package provider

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
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/setdefault"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/cloudant"
)

// securityContent is an access list, in its own resource or in a series.
type securityContent struct {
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
	stringSetType  = types.SetType{ElemType: types.StringType}
	principalsType = types.ObjectType{AttrTypes: map[string]attr.Type{"names": stringSetType, "roles": stringSetType}}
)

func stringSetAttribute(description string) schema.SetAttribute {
	return schema.SetAttribute{Optional: true, Computed: true, ElementType: types.StringType, MarkdownDescription: description,
		Default:    setdefault.StaticValue(types.SetValueMust(types.StringType, nil)),
		Validators: []validator.Set{setvalidator.NoNullValues(), setvalidator.ValueStringsAre(stringCheck(checkNotEmpty))}}
}

func securityContentAttributes() attributes {
	principals := func(description string) schema.Attribute {
		return schema.SingleNestedAttribute{Optional: true, Computed: true, MarkdownDescription: description + " If omitted, only the server's administrators.",
			Default:    objectdefault.StaticValue(principalsOf(context.Background(), cloudant.ServerAdmins())),
			Attributes: attributes{"names": stringSetAttribute("User names."), "roles": stringSetAttribute("Roles.")}}
	}
	roles := stringvalidator.OneOf("_reader", "_writer", "_admin", "_design", "_replicator", "_security", "_shards", "_db_updates")
	return attributes{
		"admins":  principals("Who may change design documents and security."),
		"members": principals("Who may read and write documents."),
		"cloudant": schema.MapAttribute{Optional: true, ElementType: stringSetType,
			Validators:          []validator.Map{mapvalidator.NoNullValues(), mapvalidator.ValueSetsAre(setvalidator.ValueStringsAre(roles))},
			MarkdownDescription: "Cloudant's own roles, such as `_reader` and `_writer`, for each legacy API key. `nobody` stands for anonymous callers."},
		"couchdb_auth_only": flagAttribute(false, "Makes Cloudant use `_users`, `admins` and `members` in place of its own roles."),
		"allow_public":      flagAttribute(false, "Says outright that anyone may use the database. Without it, empty `members` and roles for `nobody` are refused."),
	}
}

func principalsOf(ctx context.Context, p cloudant.Principals) types.Object {
	return valueOf[types.Object](ctx, principalsType, principalsModel{presentStringSet(ctx, p.Names), presentStringSet(ctx, p.Roles)})
}

func (c securityContent) security(ctx context.Context) cloudant.Security {
	principals := func(object types.Object) cloudant.Principals {
		if !isSet(object) {
			return cloudant.ServerAdmins()
		}
		model := objectOf[principalsModel](ctx, object)
		return cloudant.Principals{Names: stringsOf(model.Names), Roles: stringsOf(model.Roles)}
	}
	return cloudant.Security{Admins: principals(c.Admins), Members: principals(c.Members), CouchDBAuthOnly: c.CouchDBAuthOnly.ValueBool(),
		Cloudant: mapValues(c.Cloudant.Elements(), func(value attr.Value) []string {
			roles, _ := value.(types.Set)
			return append([]string{}, stringsOf(roles)...)
		})}
}

func (c *securityContent) load(ctx context.Context, stored cloudant.Security) {
	if c.AllowPublic.IsNull() || !stored.Equal(c.security(ctx)) {
		c.Admins, c.Members, c.CouchDBAuthOnly = principalsOf(ctx, stored.Admins), principalsOf(ctx, stored.Members), types.BoolValue(stored.CouchDBAuthOnly)
		c.Cloudant = valueOf[types.Map](ctx, types.MapType{ElemType: stringSetType}, mapValues(stored.Cloudant, func(roles []string) types.Set { return presentStringSet(ctx, roles) }))
	}
	c.AllowPublic = orElse(c.AllowPublic, types.BoolValue(stored.PublicBecause() != ""))
}

// check refuses a public database. What is unknown now is checked again at apply.
func (c securityContent) check(ctx context.Context, root path.Path) (diags diag.Diagnostics) {
	security, at := c.security(ctx), "members"
	if !allKnown(ctx, c.Members) {
		security.Members = cloudant.ServerAdmins()
	}
	if !security.Members.Equal(cloudant.Principals{}) {
		at = "cloudant"
	}
	if reason := security.PublicBecause(); reason != "" && !c.AllowPublic.IsUnknown() && !c.AllowPublic.ValueBool() {
		diags.AddAttributeError(root.AtName(at), "The database would be public",
			fmt.Sprintf("Anyone could use it without logging in: %s. Name who may use it, or set allow_public = true.", reason))
	}
	return diags
}
