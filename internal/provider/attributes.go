package provider

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"

	"terraform-provider-cloudant/internal/policy"
)

// How long an operation may take unless timeouts says otherwise.
const (
	buildTimeout = time.Hour
	// copyTimeout allows for an archive or a restore on a small instance.
	copyTimeout = 24 * time.Hour
)

type attributes = map[string]schema.Attribute

func merged(sets ...attributes) attributes {
	all := attributes{}
	for _, set := range sets {
		maps.Copy(all, set)
	}
	return all
}

// nameAttribute is a part of a resource's address, so a change replaces the resource.
func nameAttribute(description string, check func(string) error) schema.StringAttribute {
	return schema.StringAttribute{Required: true, MarkdownDescription: description, Validators: checkedBy(check),
		PlanModifiers: []planmodifier.String{stringplanmodifier.RequiresReplace()}}
}

func databaseAttribute() schema.StringAttribute {
	return nameAttribute("The database's name.", policy.ValidateDatabaseName)
}

func flagAttribute(byDefault bool, description string) schema.BoolAttribute {
	return schema.BoolAttribute{Optional: true, Computed: true, Default: booldefault.StaticBool(byDefault),
		MarkdownDescription: fmt.Sprintf("%s Defaults to `%t`.", description, byDefault)}
}

// choiceAttribute defaults to its first choice.
func choiceAttribute(description string, choices ...string) schema.StringAttribute {
	return schema.StringAttribute{Optional: true, Computed: true, Default: stringdefault.StaticString(choices[0]),
		Validators:          []validator.String{stringvalidator.OneOf(choices...)},
		MarkdownDescription: fmt.Sprintf("%s Defaults to `%s`.", description, choices[0])}
}

func timeoutsAttribute(ctx context.Context, byDefault time.Duration) schema.Attribute {
	description := fmt.Sprintf("A duration such as `90s` or `2h`. Defaults to `%.0fh`.", byDefault.Hours())
	return timeouts.Attributes(ctx, timeouts.Opts{Create: true, Update: true, Delete: true,
		CreateDescription: description, UpdateDescription: description, DeleteDescription: description})
}

// within applies one of a resource's timeouts.
func within(ctx context.Context, timeout func(context.Context, time.Duration) (time.Duration, diag.Diagnostics), byDefault time.Duration) (context.Context, context.CancelFunc) {
	limit, diags := timeout(ctx, byDefault)
	if diags.HasError() { // timeouts = {} has nulls
		limit = byDefault
	}
	return context.WithTimeout(ctx, limit)
}

func atLeast(least int64) []validator.Int64 { return []validator.Int64{int64validator.AtLeast(least)} }

// stringCheck is a validator made from a function.
type stringCheck func(string) error

func checkedBy(check func(string) error) []validator.String {
	return []validator.String{stringCheck(check)}
}

func parsedBy[T any](parse func(string) (T, error)) []validator.String {
	return checkedBy(stringCheckOf(parse))
}

func stringCheckOf[T any](parse func(string) (T, error)) stringCheck {
	return func(text string) error {
		_, err := parse(text)
		return err
	}
}

func (stringCheck) Description(context.Context) string               { return "must be well formed" }
func (c stringCheck) MarkdownDescription(ctx context.Context) string { return c.Description(ctx) }

func (c stringCheck) ValidateString(_ context.Context, req validator.StringRequest, resp *validator.StringResponse) {
	if isSet(req.ConfigValue) {
		resp.Diagnostics.Append(invalid(req.Path, c(req.ConfigValue.ValueString()))...)
	}
}

func checkNotEmpty(text string) error {
	if text == "" {
		return errors.New("it is empty; give it a value")
	}
	return nil
}
