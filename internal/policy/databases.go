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

// CheckTombstones applies mostly_tombstones. A time-boxed database loses its tombstones when it expires.
func (t Thresholds) CheckTombstones(name string, live, deleted int64) *Violation {
	if deleted < t.Tombstones || deleted <= live || datedName.MatchString(name) {
		return nil
	}
	return violation(MostlyTombstones, "tombstones", deleted,
		"The database has %d deleted documents, and %d live ones.", deleted, live)
}

// CheckPartition applies dominant_partition to a partition of a database that is large enough to judge.
func CheckPartition(key string, bytes, databaseBytes int64) *Violation {
	if 2*bytes <= databaseBytes || databaseBytes == 0 {
		return nil
	}
	percent := min(100*bytes/databaseBytes, 100)
	return violation(DominantPartition, key, percent, "The partition %q holds %d%% of the database's data.", key, percent)
}
