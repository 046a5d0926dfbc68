package designdoc

import (
	"strings"

	"terraform-provider-cloudant/internal/jsonvalue"
)

const (
	// FenceName is the design document that blocks writes while a database is archived.
	FenceName = "terraform-archive-fence"
	// FenceWitnessName is a second one, whose validator runs before any of the user's.
	FenceWitnessName = "!" + FenceName
	// MigrationFencePrefix and a migration's name make the one that blocks writes to its sources.
	MigrationFencePrefix = "terraform-migration-fence-"

	stagedSuffix = "--terraform-staged"
)

// StagedName returns the name under which a design document's new indexes are built.
func StagedName(name string) string { return name + stagedSuffix }

// IsReservedName reports whether the provider uses a name for its own temporary documents.
func IsReservedName(name string) bool {
	return name == FenceName ||
		name == FenceWitnessName ||
		strings.HasPrefix(name, MigrationFencePrefix) ||
		strings.HasSuffix(name, stagedSuffix)
}

// Validator returns a design document that has one validator and nothing else.
func Validator(source string) Document { return globalValidator(source, jsonvalue.Value{}) }
