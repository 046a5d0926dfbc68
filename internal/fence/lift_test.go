package fence

import (
	"testing"

	"terraform-provider-cloudant/internal/cloudant"
)

func TestIsUpNeedsNoRequestWithoutAFlaggedFence(t *testing.T) {
	for name, test := range map[string]struct {
		stored cloudant.Document
		want   bool
	}{
		"no fence":      {},
		"by name":       {stored: cloudant.Document{Value: Archive.whereNamed("orders").Body}, want: true},
		"unconditional": {stored: cloudant.Document{Value: Archive.refusingIf("true").Body}, want: true},
	} {
		// With no client, a request would panic.
		got, err := Archive.IsUp(t.Context(), nil, "orders", test.stored)
		if got != test.want || err != nil {
			t.Errorf("%s: got %t, %v", name, got, err)
		}
	}
}
