package attribute

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"

	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/values"
)

var _ validator.String = Check(nil)

// Check is a string validator made from a function.
type Check func(string) error

// Description implements validator.Describer.
func (Check) Description(context.Context) string {
	return "must be well formed"
}

// MarkdownDescription implements validator.Describer.
func (c Check) MarkdownDescription(ctx context.Context) string {
	return c.Description(ctx)
}

// ValidateString checks a value once it is known.
func (c Check) ValidateString(_ context.Context, req validator.StringRequest, resp *validator.StringResponse) {
	if values.IsSet(req.ConfigValue) {
		resp.Diagnostics.Append(diagnose.Invalid(req.Path, c(req.ConfigValue.ValueString())))
	}
}

// Parses is the check that passes what a parser accepts.
func Parses[T any](parse func(string) (T, error)) Check {
	return func(text string) error {
		_, err := parse(text)
		return err
	}
}

// NotEmpty is the check that refuses only the empty string.
func NotEmpty(text string) error {
	if text == "" {
		return errors.New("it is empty; give it a value")
	}
	return nil
}

// CheckedBy returns the validators of a string that must pass a check.
func CheckedBy(check Check) []validator.String {
	return []validator.String{check}
}

// ParsedBy returns the validators of a string that must parse.
func ParsedBy[T any](parse func(string) (T, error)) []validator.String {
	return CheckedBy(Parses(parse))
}

// AtLeast returns the validators of a number with a lower bound.
func AtLeast(least int64) []validator.Int64 {
	return []validator.Int64{int64validator.AtLeast(least)}
}
