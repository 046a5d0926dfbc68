package policy

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Limits that the servers enforce, which no waiver lifts.
const (
	MaxDatabaseNameLength = 238
	MaxDocumentIDLength   = 7168
	MaxDocumentBytes      = 1_000_000
)

var databaseName = regexp.MustCompile(`^[a-z][a-z0-9_$()+/-]*$`)

// creatableSystemDatabases are those that whoever sets up a server may have to create.
var creatableSystemDatabases = []string{"_global_changes", "_replicator", "_users"}

// IsSystemDatabase reports whether a database is the server's own.
func IsSystemDatabase(name string) bool {
	return strings.HasPrefix(name, "_")
}

var namePattern = regexp.MustCompile(`^[a-z0-9_$()+/*-]+$`)

// ValidateNamePattern refuses a pattern that no database's name can match.
func ValidateNamePattern(pattern string) error {
	if !namePattern.MatchString(pattern) {
		return fmt.Errorf("%q matches no database; use lower-case letters, digits and _$()+-/, and * for any text", pattern)
	}
	return nil
}

// ValidateDatabaseName refuses a name that the server would refuse.
func ValidateDatabaseName(name string) error {
	if len(name) > MaxDatabaseNameLength {
		return fmt.Errorf("the name has %d characters; use at most %d", len(name), MaxDatabaseNameLength)
	}
	if !slices.Contains(creatableSystemDatabases, name) && !databaseName.MatchString(name) {
		return fmt.Errorf("%q is not a database name; start with a lower-case letter, "+
			"and go on with lower-case letters, digits or _ $ ( ) + - /", name)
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
		return fmt.Errorf("%q starts with _design/; "+
			"name a design document without that prefix, in cloudant_design_document", id)
	case strings.HasPrefix(id, "_"):
		return fmt.Errorf("%q starts with an underscore, which the server reserves; choose another", id)
	}
	return nil
}

// ValidatePartitionedID refuses an id that a partitioned database would refuse.
func ValidatePartitionedID(id string) error {
	partition, rest, _ := strings.Cut(id, ":")
	if partition == "" || rest == "" || strings.HasPrefix(rest, "_") {
		return fmt.Errorf("%q has no partition key; in a partitioned database write <partition>:<id>, "+
			"where neither part is empty or starts with an underscore", id)
	}
	return nil
}
