package attribute

import (
	"context"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
)

// How long an operation may take, unless timeouts says otherwise.
const (
	// BuildTimeout allows for building an index.
	BuildTimeout = time.Hour
	// CopyTimeout allows for an archive or a restore on a small instance.
	CopyTimeout = 24 * time.Hour
)

// Timeouts is the timeouts attribute, for create, update and delete.
func Timeouts(ctx context.Context, byDefault time.Duration) schema.Attribute {
	description := fmt.Sprintf("A duration such as `90s` or `2h`. Defaults to `%.0fh`.", byDefault.Hours())
	return timeouts.Attributes(ctx, timeouts.Opts{
		Create:            true,
		Update:            true,
		Delete:            true,
		CreateDescription: description,
		UpdateDescription: description,
		DeleteDescription: description,
	})
}

// Timeout is the Create, Update or Delete method of a timeouts value.
type Timeout func(context.Context, time.Duration) (time.Duration, diag.Diagnostics)

// WithTimeout limits a context by one of a resource's timeouts.
func WithTimeout(ctx context.Context, timeout Timeout, byDefault time.Duration) (context.Context, context.CancelFunc) {
	limit, diags := timeout(ctx, byDefault)
	if diags.HasError() { // timeouts = {} has nulls
		limit = byDefault
	}
	return context.WithTimeout(ctx, limit)
}
