package policy

import "regexp"

// datedName matches a name that holds a year, or a longer date that starts with one.
var datedName = regexp.MustCompile(`(^|\D)(19|20)\d\d(\d\d){0,3}($|\D)`)

// CheckGrowth applies unbounded_database. Documents include deleted ones.
func (t Thresholds) CheckGrowth(name string, documents, bytes int64) *Violation {
	switch {
	case datedName.MatchString(name):
		return nil
	case documents >= t.DatabaseDocuments:
		return violation(UnboundedDatabase, "documents", documents,
			"The database is not time-boxed and has %d documents, deleted ones included.", documents)
	case bytes >= t.DatabaseBytes:
		return violation(UnboundedDatabase, "bytes", bytes,
			"The database is not time-boxed and holds %d bytes.", bytes)
	default:
		return nil
	}
}
