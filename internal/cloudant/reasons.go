package cloudant

import (
	"context"
	"slices"
	"strings"

	"terraform-provider-cloudant/internal/jsonvalue"
)

const withheldReason = "(the reason is left out, since a validator may have put a document's contents into it)"

// serverCodes are the errors that the server words itself. Any other may be what a validator threw.
var serverCodes = []string{
	"bad_request",
	compilationError,
	"conflict",
	"doc_validation",
	"document_too_large",
	"illegal_docid",
	"invalid_design_doc",
	"missing_stub",
	"nodedown",
	"payment_required",
	"service_unavailable",
	"too_large",
	"too_many_requests",
}

// withoutContents returns the reason for which a document was refused, unless that may quote the document.
// It cannot if the database has no validator, or if the reason stands word for word in one.
func (c *Client) withoutContents(ctx context.Context, database, code, reason string) string {
	isSystemDatabase := strings.HasPrefix(database, "_")
	if isSystemDatabase || slices.Contains(serverCodes, code) {
		return reason
	}

	designs, err := c.ListDesigns(ctx, database)
	if errorIs(err, func(e *Error) bool { return e.Reason == reason }) {
		return reason // a read, which no validator sees, fails likewise
	}
	if err != nil {
		return withheldReason
	}

	quoted := jsonvalue.NewString(reason).String()
	asInDocument := quoted[1 : len(quoted)-1]
	hasValidator := false
	for _, design := range designs.Documents {
		if !design.Get("validate_doc_update").Exists() {
			continue
		}
		if strings.Contains(design.String(), asInDocument) {
			return reason
		}
		hasValidator = true
	}
	if hasValidator {
		return withheldReason
	}
	return reason
}
