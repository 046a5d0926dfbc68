package designdoc

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"terraform-provider-cloudant/internal/cloudant"
)

// stockIDs are the design documents that a server puts in its system databases.
var stockIDs = map[string]string{
	cloudant.UsersDatabase:      "_design/_auth",
	cloudant.ReplicatorDatabase: "_design/_replicator",
}

// stockValidator is the SHA-256 of the validator that CouchDB 3.3 puts in _users.
const stockValidator = "05216b83f7b5c88811fd5c396a45116e7be6fe67dd9a69b6919f10e5e02c3881"

// isServersOwn reports whether a design document is as the server made it: a validator alone,
// never edited or, as after an upgrade, rewritten with the stock text.
func isServersOwn(database string, document cloudant.Document) bool {
	const validator = "validate_doc_update"
	if document.ID() != stockIDs[database] || !document.Content().Without("language", validator).IsEmptyObject() {
		return false
	}
	digest := sha256.Sum256([]byte(document.Get(validator).Text))
	return strings.HasPrefix(document.Rev(), "1-") || fmt.Sprintf("%x", digest) == stockValidator
}
