package designdoc

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/designdoc"
)

// SharedContent describes a design document that the members of an imported series share.
// It sets partitioned only if the document does, since members may differ in theirs.
func SharedContent(ctx context.Context, document designdoc.Document, diags *diag.Diagnostics) Content {
	if document.IsMango() {
		return wholeFromAPI(document)
	}
	content := typedFromAPI(ctx, document, diags)
	content.Partitioned = types.BoolPointerValue(document.Content().Partitioned)
	return content
}
