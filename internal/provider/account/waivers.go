package account

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/audit"
	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/nameset"
	"terraform-provider-cloudant/internal/policy"
	"terraform-provider-cloudant/internal/provider/lookup"
	"terraform-provider-cloudant/internal/provider/rules"
	"terraform-provider-cloudant/internal/provider/values"
)

// acceptModel is one entry of accept.
type acceptModel struct {
	Rule     string       `tfsdk:"rule"`
	Database types.String `tfsdk:"database"`
	Subject  types.String `tfsdk:"subject"`
	Reason   string       `tfsdk:"reason"`
}

// resourceModel is what tells which findings are a resource's own. Terraform drops its other attributes.
type resourceModel struct {
	Exempt     types.Map    `tfsdk:"exempt"`
	Name       types.String `tfsdk:"name"`
	Database   types.String `tfsdk:"database"`
	Databases  types.List   `tfsdk:"databases"`
	DocumentID types.String `tfsdk:"document_id"`
	Target     *targetModel `tfsdk:"target"`
}

type targetModel struct {
	URL string `tfsdk:"url"`
}

func acceptAttribute() schema.Attribute {
	return schema.ListNestedAttribute{
		MarkdownDescription: "Findings to move to `accepted`, each with its reason.",
		Optional:            true,
		Validators:          []validator.List{listvalidator.NoNullValues()},
		NestedObject: schema.NestedAttributeObject{Attributes: lookup.Attributes{
			"rule": schema.StringAttribute{
				MarkdownDescription: "The finding's `rule`.",
				Required:            true,
				Validators:          []validator.String{stringvalidator.OneOf(rules.IDs()...)},
			},
			"database": optionalString("The finding's `database`, in which `*` stands for any text. Defaults to any."),
			"subject":  optionalString("The finding's `subject`, in which `*` stands for any text. Defaults to any."),
			"reason":   lookup.RequiredString("Why it may stay.", rules.CheckReason),
		}},
	}
}

func waivedByAttribute() schema.Attribute {
	return schema.ListNestedAttribute{
		MarkdownDescription: "Whole resources, as in `[cloudant_design_document.reports]`. " +
			"What their `exempt` waives moves to `accepted`. Terraform fills in the attributes.",
		Optional:   true,
		Validators: []validator.List{listvalidator.NoNullValues()},
		NestedObject: schema.NestedAttributeObject{Attributes: lookup.Attributes{
			"exempt": schema.MapAttribute{
				MarkdownDescription: "The resource's waivers.",
				ElementType:         types.StringType,
				Optional:            true,
			},
			"name":        optionalString("The name of a database or a design document."),
			"database":    optionalString("The database of a design document or a document."),
			"document_id": optionalString("A document's id."),
			"databases": schema.ListAttribute{
				MarkdownDescription: "The members of a series.",
				ElementType:         types.StringType,
				Optional:            true,
			},
			"target": schema.SingleNestedAttribute{
				MarkdownDescription: "A replication's target.",
				Optional:            true,
				Attributes: lookup.Attributes{
					"url": schema.StringAttribute{MarkdownDescription: "Its URL.", Required: true},
				},
			},
		}},
	}
}

func optionalString(description string) schema.Attribute {
	return schema.StringAttribute{
		MarkdownDescription: description,
		Optional:            true,
	}
}

// waivers returns those of accept, and then those of waived_by.
func (m *auditModel) waivers(ctx context.Context, diags *diag.Diagnostics) []audit.Waiver {
	var accepted []acceptModel
	diags.Append(m.Accept.ElementsAs(ctx, &accepted, false)...)
	var resources []resourceModel
	diags.Append(m.WaivedBy.ElementsAs(ctx, &resources, false)...)

	var waivers []audit.Waiver
	for _, entry := range accepted {
		waivers = append(waivers, entry.waiver())
	}
	for _, resource := range resources {
		for rule, reason := range values.StringsByKey(resource.Exempt) {
			waivers = append(waivers, resource.waiver(policy.RuleID(rule), reason))
		}
	}
	return waivers
}

func (a acceptModel) waiver() audit.Waiver {
	anything := types.StringValue("*")
	return audit.Waiver{
		Rule:     policy.RuleID(a.Rule),
		Database: matchWildcard(values.OrElse(a.Database, anything).ValueString()),
		Subject:  matchWildcard(values.OrElse(a.Subject, anything).ValueString()),
		Reason:   a.Reason,
	}
}

// waiver covers what a rule finds in the resource's own object, and nothing beside it.
func (r resourceModel) waiver(rule policy.RuleID, reason string) audit.Waiver {
	waiver := audit.Waiver{
		Rule:     rule,
		Database: isAny,
		Subject:  isAny,
		Reason:   reason,
	}
	switch {
	case rule == policy.DatabaseLimit: // the finding is the whole account's
	case r.Target != nil:
		waiver.Subject = isOneOf(policy.ReplicationTarget(r.Target.URL))
	case !r.Databases.IsNull():
		waiver.Database = isOneOf(values.Strings(r.Databases)...)
	case !r.DocumentID.IsNull():
		waiver.Database = isOneOf(r.Database.ValueString())
		waiver.Subject = isOneOf(r.DocumentID.ValueString())
	case !r.Database.IsNull():
		waiver.Database = isOneOf(r.Database.ValueString())
		waiver.Subject = func(subject string) bool {
			return strings.HasPrefix(subject, designdoc.Prefix+r.Name.ValueString()+"/")
		}
	default:
		waiver.Database = isOneOf(r.Name.ValueString())
	}
	return waiver
}

func isAny(string) bool { return true }

func isOneOf(texts ...string) func(string) bool {
	set := nameset.Of(texts)
	return func(text string) bool { return set[text] }
}

// matchWildcard matches a whole text against a pattern in which only * is special.
func matchWildcard(pattern string) func(string) bool {
	expression := strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*")
	return regexp.MustCompile("(?s)^" + expression + "$").MatchString
}

func matchAnyWildcard(patterns []string) func(string) bool {
	var tests []func(string) bool
	for _, pattern := range patterns {
		tests = append(tests, matchWildcard(pattern))
	}
	return func(text string) bool {
		return slices.ContainsFunc(tests, func(matches func(string) bool) bool { return matches(text) })
	}
}
