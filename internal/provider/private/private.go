// Package private reads and writes the part of a resource's state that only the provider sees.
// Its keys and their formats outlive a release, as the schema does.
package private

import (
	"context"
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-cloudant/internal/provider/diagnose"
)

// State is the Private field of a request or a response.
type State interface {
	GetKey(ctx context.Context, key string) ([]byte, diag.Diagnostics)
	SetKey(ctx context.Context, key string, value []byte) diag.Diagnostics
}

// Key names one typed entry.
type Key[T any] string

// Get returns the entry, or nil if there is none that decodes.
func (k Key[T]) Get(ctx context.Context, state State) *T {
	text, _ := state.GetKey(ctx, string(k)) // only a key that the framework reserves fails
	var value *T
	if json.Unmarshal(text, &value) != nil {
		return nil
	}
	return value
}

// Set writes the entry. A nil value clears it.
func (k Key[T]) Set(ctx context.Context, state State, value *T) diag.Diagnostics {
	text, err := json.Marshal(value)
	if err != nil {
		return diag.Diagnostics{diagnose.Failure("Cannot save private state", err)}
	}
	return state.SetKey(ctx, string(k), text)
}
