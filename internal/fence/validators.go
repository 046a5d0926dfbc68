package fence

import (
	"fmt"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/jsonvalue"
)

// whereFlagged refuses writes only where the security object has the flag. Replication
// carries a design document to other databases, but not the security object.
func (k Kind) whereFlagged() designdoc.Document {
	return k.refusingIf("security && security[" + jsonvalue.NewString(k.flag).String() + "]")
}

// whereNamed refuses writes in any database of that name.
func (k Kind) whereNamed(database string) designdoc.Document {
	return k.refusingIf("user.db === " + jsonvalue.NewString(database).String())
}

// witness refuses nothing but probes.
func (k Kind) witness() designdoc.Document {
	return k.refusingIf(fmt.Sprintf("doc._id.slice(-%d) === %s", len(probeSuffix), jsonvalue.NewString(probeSuffix)))
}

func (k Kind) refusingIf(condition string) designdoc.Document {
	return designdoc.Validator(fmt.Sprintf(
		"function (doc, old, user, security) { if (%s) { throw { forbidden: %s }; } }",
		condition, jsonvalue.NewString(k.refusal)))
}

// probeIDs returns an id in each shard. A partitioned database hashes only what comes before the colon.
func probeIDs(database cloudant.Database) []string {
	var ids []string
	for _, span := range database.Ranges() {
		if database.Props.Partitioned {
			ids = append(ids, span.Key("probe", "")+probeSuffix)
		} else {
			ids = append(ids, span.Key("probe", probeSuffix))
		}
	}
	return ids
}
