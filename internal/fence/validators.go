package fence

import (
	"fmt"
	"slices"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/jsonvalue"
)

// whereFlagged refuses writes only where the security object has the flag. Replication
// carries a design document to other databases, but not the security object.
func (k Kind) whereFlagged() designdoc.Document {
	return k.refusingIf(k.flagIsSet())
}

func (k Kind) flagIsSet() string {
	return "security && security[" + jsonvalue.NewString(k.flag).String() + "]"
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
	if !k.until.IsZero() {
		condition += fmt.Sprintf(" && Date.now() < %d", k.until.UnixMilli())
	}
	return designdoc.Validator(fmt.Sprintf(
		"function (doc, old, user, security) { if (%s) { throw { forbidden: %s }; } }",
		condition, jsonvalue.NewString(k.refusal)))
}

// probeIDs returns an id in each shard. A partitioned database hashes only what comes before the colon.
func probeIDs(database cloudant.Database, shards []cloudant.Range) []string {
	var ids []string
	for _, span := range shards {
		id := span.Key("probe", probeSuffix)
		if database.Props.Partitioned {
			id = span.Key("probe", "") + probeSuffix
		}
		if !slices.Contains(ids, id) { // ranges may overlap
			ids = append(ids, id)
		}
	}
	return ids
}
