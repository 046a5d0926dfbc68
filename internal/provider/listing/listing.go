// Package listing is what list resources share: choosing by name, walking the
// account, and streaming the results.
package listing

import (
	"cmp"
	"context"
	"regexp"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/list/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/provider/address"
	"terraform-provider-cloudant/internal/provider/attribute"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/values"
	"terraform-provider-cloudant/internal/provider/wiring"
)

var (
	_ list.ListResourceWithConfigure = (*lister[struct{}])(nil)
	_ Finder                         = (*lister[struct{}])(nil)
)

// Finder is a list as it is used without Terraform's query. Every list of this package is one.
type Finder interface {
	Address() address.Address
	Subject() Subject
	// FindAll returns the values of the address's parts for each object.
	FindAll(ctx context.Context, scope Scope, diags *diag.Diagnostics) ([][]string, error)
}

// New returns the list resource for a type of resource.
func New[T any](kind Kind[T]) list.ListResource {
	return &lister[T]{kind: kind}
}

type lister[T any] struct {
	kind Kind[T]

	client *cloudant.Client
	clock  wiring.Clock
}

// databasesConfig is the arguments of a list whose subject is Databases. The others have only a Selection.
type databasesConfig struct {
	Selection
	ExcludeSeriesMembers types.Bool `tfsdk:"exclude_series_members"`
}

func (l *lister[T]) Address() address.Address { return l.kind.Address }

func (l *lister[T]) Subject() Subject { return l.kind.Subject }

func (l *lister[T]) FindAll(ctx context.Context, scope Scope, diags *diag.Diagnostics) ([][]string, error) {
	var all [][]string
	collect := func(object Object[T]) bool {
		all = append(all, object.Parts)
		return true
	}
	err := l.kind.Walk(ctx, scope, collect, diags)
	return all, err
}

func (l *lister[T]) Metadata(ctx context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	l.kind.Address.Metadata(ctx, req, resp)
}

func (l *lister[T]) Configure(_ context.Context, req resource.ConfigureRequest, resp *resource.ConfigureResponse) {
	parts := wiring.From(req.ProviderData, &resp.Diagnostics)
	l.client = parts.Client
	l.clock = parts.Clock
}

func (l *lister[T]) ListResourceConfigSchema(_ context.Context, _ list.ListResourceSchemaRequest, resp *list.ListResourceSchemaResponse) {
	whose := "the " + string(l.kind.Subject) + " whose names"
	if l.kind.Subject == Series {
		whose = "the series whose members' names"
	}
	attributes := map[string]schema.Attribute{
		"prefix": schema.StringAttribute{
			MarkdownDescription: "Keeps " + whose + " start with this.",
			Optional:            true,
		},
		"pattern": schema.StringAttribute{
			MarkdownDescription: "Keeps " + whose + " match this regular expression, in Go's syntax.",
			Optional:            true,
			Validators:          attribute.ParsedBy(regexp.Compile),
		},
		"exclude_pattern": schema.StringAttribute{
			MarkdownDescription: "Leaves out " + whose + " match this regular expression.",
			Optional:            true,
			Validators:          attribute.ParsedBy(regexp.Compile),
		},
	}
	if l.kind.Subject == Databases {
		attributes["exclude_series_members"] = schema.BoolAttribute{
			MarkdownDescription: "Leaves out the members of every series that the list of " +
				"`cloudant_database_series` finds. Defaults to `false`.",
			Optional: true,
		}
	}
	resp.Schema = schema.Schema{
		MarkdownDescription: l.kind.Description + " It needs Terraform 1.14 or later, " +
			"which stops at 100 results unless the `list` block sets `limit`.",
		Attributes: attributes,
	}
}

func (l *lister[T]) List(ctx context.Context, req list.ListRequest, stream *list.ListResultsStream) {
	var diags diag.Diagnostics
	scope, err := l.scopeOf(l.decode(ctx, req.Config, &diags))
	diags.Append(l.failure(err))
	if diags.HasError() {
		stream.Results = list.ListResultsStreamDiagnostics(diags)
		return
	}
	stream.Results = func(yield func(list.ListResult) bool) {
		l.stream(ctx, req, scope, yield)
	}
}

func (l *lister[T]) decode(ctx context.Context, config tfsdk.Config, diags *diag.Diagnostics) databasesConfig {
	if l.kind.Subject == Databases {
		return *cmp.Or(values.Decode[databasesConfig](ctx, config, diags), &databasesConfig{})
	}
	return databasesConfig{Selection: *cmp.Or(values.Decode[Selection](ctx, config, diags), &Selection{})}
}

func (l *lister[T]) scopeOf(config databasesConfig) (Scope, error) {
	if l.client == nil {
		return Scope{}, wiring.ErrServerUnknown
	}
	keeps, err := config.Matcher()
	return Scope{
		Client:      l.client,
		Now:         l.clock.Now(),
		Keeps:       keeps,
		Prefix:      config.Prefix.ValueString(),
		SkipMembers: config.ExcludeSeriesMembers.ValueBool(),
	}, err
}

// stream yields results until the limit.
func (l *lister[T]) stream(ctx context.Context, req list.ListRequest, scope Scope, yield func(list.ListResult) bool) {
	var (
		// pending goes out with the next result, since none may follow the last that Terraform wants.
		pending diag.Diagnostics
		count   int64
		stopped bool
	)
	send := func(object Object[T]) bool {
		result := l.result(ctx, req, object)
		result.Diagnostics.Append(pending...)
		pending = nil
		count++
		atLimit := count == req.Limit
		if atLimit {
			result.Diagnostics.Append(diagnose.Warning("The list may be cut short: "+l.kind.Address.TypeName,
				"It stops at its limit of %d. Raise limit in the list block.", req.Limit))
		}
		stopped = !yield(result) || atLimit
		return !stopped
	}
	err := l.kind.Walk(ctx, scope, send, &pending)
	pending.Append(l.failure(err))
	if !stopped && len(pending) > 0 {
		yield(list.ListResult{Diagnostics: pending})
	}
}

func (l *lister[T]) failure(err error) diag.Diagnostic {
	return diagnose.Failure("Cannot list "+l.kind.Address.TypeName, err)
}

func (l *lister[T]) result(ctx context.Context, req list.ListRequest, object Object[T]) list.ListResult {
	result := req.NewListResult(ctx)
	result.DisplayName = address.ID(object.Parts...)
	state := tfsdk.State{Schema: result.Resource.Schema, Raw: result.Resource.Raw}
	result.Diagnostics = l.kind.Address.Start(ctx, &state, result.Identity, object.Parts)
	if !req.IncludeResource || result.Diagnostics.HasError() {
		return result
	}

	model := values.Decode[T](ctx, state, &result.Diagnostics)
	if result.Diagnostics.HasError() {
		return result
	}
	err := object.Load(model, &result.Diagnostics)
	result.Diagnostics.Append(diagnose.Failure("Cannot read "+result.DisplayName, err))
	if !result.Diagnostics.HasError() {
		result.Diagnostics.Append(result.Resource.Set(ctx, model)...)
	}
	return result
}
