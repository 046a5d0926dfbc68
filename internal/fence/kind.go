package fence

import (
	"fmt"
	"strings"
	"time"

	"terraform-provider-cloudant/internal/designdoc"
)

const (
	// ID is the design document of an archive's fence. Deleting it lifts the fence.
	ID        = designdoc.Prefix + designdoc.FenceName
	witnessID = designdoc.Prefix + designdoc.FenceWitnessName

	archiveFlag         = "terraform_archive_fence"
	migrationFlagPrefix = "terraform_migration_"

	// probeSuffix ends the id of a write that tests a fence.
	probeSuffix = ":terraform-archive-fence-probe"
)

// Kind tells fences apart, so that several can stand in one database.
type Kind struct {
	// ID is the fence's design document.
	ID string
	// flag is the key of the security object that switches the fence on.
	flag    string
	refusal string
	// isBrief lets a full instance, which refuses every write, stand in for the fence.
	isBrief bool
	// until, if set, is when the fence stops refusing writes, by the server's clock.
	until time.Time
}

// Archive stands while a database is archived and deleted.
var Archive = Kind{
	ID:   ID,
	flag: archiveFlag,
	refusal: "This database is being archived and accepts no more writes. " +
		"If no Terraform run is doing that, delete its document " + ID + " to allow them again.",
	isBrief: true,
}

// Destroy stands while an empty database is deleted. It takes the place of Archive, which finds and lifts it.
// No plan can afford to look for it in every database, so one that a killed run leaves ends by itself.
func Destroy(until time.Time) Kind {
	kind := Archive
	kind.until = until
	kind.refusal = "This database is being deleted and accepts no more writes. " +
		"If no Terraform run is doing that, delete its document " + ID + " to allow them again."
	return kind
}

// Migration stands in a migration's sources from its cutover on.
func Migration(name string) Kind {
	id := designdoc.Prefix + designdoc.MigrationFencePrefix + name
	return Kind{
		ID:   id,
		flag: migrationFlagPrefix + name,
		refusal: fmt.Sprintf("This database's documents have moved, so it accepts no more writes. "+
			"To allow them again, destroy the Terraform migration %s, or delete the document %s.", name, id),
	}
}

// IsOwn reports whether a document belongs to a fence, and so is none of the database's content.
func IsOwn(id string) bool {
	return id == ID ||
		id == witnessID ||
		strings.HasPrefix(id, designdoc.Prefix+designdoc.MigrationFencePrefix) ||
		strings.HasSuffix(id, probeSuffix)
}
