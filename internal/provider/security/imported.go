package security

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-cloudant/internal/cloudant"
)

// SharedContent describes an access list that the members of an imported series share.
func SharedContent(ctx context.Context, stored cloudant.Security, diags *diag.Diagnostics) *Content {
	var content Content
	content.fromAPI(ctx, stored, diags)
	return &content
}
