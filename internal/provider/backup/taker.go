package backup

import (
	"context"
	"crypto/rand"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-cloudant/internal/provider/private"
)

// takerKey holds what tells this resource's backups from those of another in the same folder.
// If it is lost, the earlier backups stay for as long as their manifests ask.
const takerKey private.Key[taker] = "taker"

type taker struct {
	ID string `json:"id"`
	// Inherits is set if the resource took backups before it had an id.
	Inherits bool `json:"inherits,omitempty"`
}

// takerIn returns the resource's identity, and gives it one if it has none.
func takerIn(ctx context.Context, state private.State, hasBackups bool, diags *diag.Diagnostics) taker {
	if known := takerKey.Get(ctx, state); known != nil {
		return *known
	}
	made := taker{ID: strings.ToLower(rand.Text()[:12]), Inherits: hasBackups}
	diags.Append(takerKey.Set(ctx, state, &made)...)
	return made
}
