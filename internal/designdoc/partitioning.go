package designdoc

import (
	"terraform-provider-cloudant/internal/policy"
	"terraform-provider-cloudant/internal/reducer"
)

// MaxPartitionedIndexes is how many partitioned indexes Cloudant allows in a database.
const MaxPartitionedIndexes = 10

// globalOnlyFields are those that Cloudant refuses in a partitioned design document.
var globalOnlyFields = []string{"filters", "validate_doc_update", "updates", "lists", "shows", "rewrites"}

const makeItGlobal = "Set partitioned = false (in JSON, options.partitioned), " +
	"or move it to another design document that has that setting."

// CheckPartitioning finds what Cloudant refuses given the kind of database.
// CouchDB stores most of it, and then fails when it is used.
func (d Document) CheckPartitioning(databasePartitioned bool) []Problem {
	if !d.Partitioned(databasePartitioned) {
		return nil
	}
	c := checker{document: d}
	if !databasePartitioned {
		c.fault([]string{"options", "partitioned"},
			"The design document is partitioned, but its database is not. "+
				"Remove partitioned = true here, or use a partitioned database.")
		return c.problems
	}

	for _, field := range globalOnlyFields {
		if d.Body.Get(field).OrAbsent().Exists() {
			c.fault([]string{field},
				"Cloudant does not allow %s in a partitioned design document. %s", field, makeItGlobal)
		}
	}
	for _, view := range d.Views() {
		if !reducer.LooksLikeName(trimSource(view.Value.Get("reduce").Text)) {
			c.fault([]string{"views", view.Key, "reduce"},
				"View %q has a custom reduce function, which Cloudant does not allow "+
					"in a partitioned design document, even with a waiver of %s. %s",
				view.Key, policy.CustomReduce, makeItGlobal)
		}
	}
	if count := d.IndexCount(); count > MaxPartitionedIndexes {
		c.fault(nil, "The design document has %d partitioned indexes, and Cloudant allows %d in a database. "+
			"Move some to a design document with partitioned = false.", count, MaxPartitionedIndexes)
	}
	return c.problems
}
