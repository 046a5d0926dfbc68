package index

import (
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/mango"
)

// SharedContent describes an index that the members of an imported series share.
// It sets partitioned only if the index does, since members may differ in theirs.
func SharedContent(index mango.Index) Content {
	content := contentFromAPI(index, false)
	content.Partitioned = types.BoolPointerValue(index.Partitioned)
	return content
}
