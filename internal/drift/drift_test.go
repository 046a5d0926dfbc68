package drift

import (
	"testing"

	"terraform-provider-cloudant/internal/cloudant"
)

// The private state of series has these digests.
func TestTheDigestOfAMarkNeverChanges(t *testing.T) {
	mark := Mark{Creation: cloudant.Creation{ID: "100"}, Stamp: "first"}
	if got := mark.Digest(); got != "d65a216afad3e364" {
		t.Errorf("got %s", got)
	}
}
