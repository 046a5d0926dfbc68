//go:build slow

package archive_test

import (
	"testing"

	"terraform-provider-cloudant/internal/testenv"
)

func TestWhatWasArchivedIsRestoredUnderACapOnRequests(t *testing.T) {
	s := onOneNode(t)
	s.WithData("orders")
	s.plantAttachments("orders")
	made := s.fullBackup()

	// The first try stops between two steps of one document.
	refusal := testenv.Reply(402, `{"error":"payment_required","reason":"full"}`)
	s.Proxy.Use(testenv.RequestCap(11_000_000), testenv.On(`^PUT .*album$`, testenv.Times(1, testenv.AfterServing(refusal))))
	_, err := s.restoreInto(made.At.String(), "copy")
	failed(t, err).Has("402")
	s.mustRestore(made.At.String(), "copy")
	s.sameLeaves("copy", "orders")
}
