package policy

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// Limits that the servers enforce, which no waiver lifts.
const (
	MaxDatabaseNameLength = 238
	MaxDocumentIDLength   = 7168
	MaxDocumentBytes      = 1_000_000
)

var databaseName = regexp.MustCompile(`^[a-z][a-z0-9_$()+/-]*$`)

// IsSystemDatabase reports whether a database is the server's own.
func IsSystemDatabase(name string) bool { return strings.HasPrefix(name, "_") }

// ValidateDatabaseName refuses what the server would.
func ValidateDatabaseName(name string) error {
	if len(name) > MaxDatabaseNameLength {
		return fmt.Errorf("the name has %d characters; use at most %d", len(name), MaxDatabaseNameLength)
	}
	if name != "_users" && name != "_replicator" && !databaseName.MatchString(name) {
		return fmt.Errorf("%q is not a database name; start with a lower-case letter, and go on with lower-case letters, digits or _ $ ( ) + - /", name)
	}
	return nil
}

// ValidateDocumentID refuses ids that are too long, or that would reach another endpoint.
func ValidateDocumentID(id string) error {
	switch {
	case id == "":
		return errors.New("it is empty; give it a value")
	case len(id) > MaxDocumentIDLength:
		return fmt.Errorf("it has %d characters; use at most %d", len(id), MaxDocumentIDLength)
	case strings.HasPrefix(id, "_design/"):
		return fmt.Errorf("%q starts with _design/; name a design document without that prefix, in cloudant_design_document", id)
	case strings.HasPrefix(id, "_"):
		return fmt.Errorf("%q starts with an underscore, which the server reserves; choose another", id)
	}
	return nil
}

// ValidatePartitionedID refuses ids that a partitioned database would.
func ValidatePartitionedID(id string) error {
	partition, rest, _ := strings.Cut(id, ":")
	if partition == "" || rest == "" || strings.HasPrefix(rest, "_") {
		return fmt.Errorf("%q has no partition key; in a partitioned database write <partition>:<id>, where neither part is empty or starts with an underscore", id)
	}
	return nil
}
