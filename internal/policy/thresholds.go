package policy

import (
	"net/url"
	"strings"

	"terraform-provider-cloudant/internal/jsonvalue"
)

// Thresholds are the figures at which the measuring rules fire.
type Thresholds struct {
	// MaxDatabases is the most that passes; each of the others is the least that fires.
	MaxDatabases          int64
	ReplicationsPerTarget int64
	DocumentBytes         int64
	ArrayLength           int64
	DatabaseDocuments     int64
	DatabaseBytes         int64
}

// Defaults are the thresholds of the validators, and of an audit that sets none.
var Defaults = Thresholds{
	MaxDatabases:          500,
	ReplicationsPerTarget: 10,
	DocumentBytes:         10_000,
	ArrayLength:           100,
	DatabaseDocuments:     50_000_000,
	DatabaseBytes:         100_000_000_000,
}

// CheckDatabaseCount applies database_limit.
func CheckDatabaseCount(count, limit int64) *Violation {
	if count <= limit {
		return nil
	}
	return violation(DatabaseLimit, "", count, "The account has %d databases; the limit is %d.", count, limit)
}

// CheckFanIn applies replication_fan_in to one target.
func (t Thresholds) CheckFanIn(target string, replications int64) *Violation {
	if replications < t.ReplicationsPerTarget {
		return nil
	}
	return violation(ReplicationFanIn, target, replications, "%d replications write to %s.", replications, target)
}

// ReplicationTarget spells a database's URL in one way, and without credentials.
func ReplicationTarget(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return "an invalid URL"
	}
	host := strings.TrimSuffix(u.Host, map[string]string{"http": ":80", "https": ":443"}[u.Scheme])
	return u.Scheme + "://" + strings.ToLower(host) + strings.TrimRight(u.Path, "/")
}

// CountByTarget takes each replication's target URL, and counts the replications into each database.
func CountByTarget(targets map[string]string) map[string]int64 {
	counts := map[string]int64{}
	for _, target := range targets {
		counts[ReplicationTarget(target)]++
	}
	return counts
}

// CheckDocumentSize applies large_document.
func (t Thresholds) CheckDocumentSize(id string, document jsonvalue.Value) *Violation {
	size := DocumentBytes(document)
	if size < t.DocumentBytes {
		return nil
	}
	return violation(LargeDocument, id, size, "The document is %d bytes of JSON; the advice is to stay under %d.", size, t.DocumentBytes)
}

// DocumentBytes measures the user's own fields as compact JSON.
func DocumentBytes(document jsonvalue.Value) int64 {
	return int64(len(document.Without("_id", "_rev", "_attachments", "_conflicts").String()))
}

// CheckAttachments applies attachments.
func CheckAttachments(id string, document jsonvalue.Value) *Violation {
	count := int64(len(document.Get("_attachments").Members))
	if count == 0 {
		return nil
	}
	return violation(Attachments, id, count, "The document has %d attachment(s).", count)
}

// CheckConflicts applies conflicts to a document read with conflicts=true.
func CheckConflicts(id string, document jsonvalue.Value) *Violation {
	count := int64(len(document.Get("_conflicts").Items))
	if count == 0 {
		return nil
	}
	return violation(Conflicts, id, count, "The document has %d conflicting revision(s).", count)
}

// CheckEmbeddedCollection applies embedded_collection. Only arrays of objects
// count: a long array of numbers is a vector or a shape, which changes together.
func (t Thresholds) CheckEmbeddedCollection(id string, document jsonvalue.Value) *Violation {
	length := int64(longestCollection(document))
	if length < t.ArrayLength {
		return nil
	}
	return violation(EmbeddedCollection, id, length, "The document holds an array of %d objects.", length)
}

func longestCollection(v jsonvalue.Value) int {
	objects, longest := 0, 0
	for _, item := range v.Items {
		if item.Kind == jsonvalue.Object {
			objects++
		}
		longest = max(longest, longestCollection(item))
	}
	for _, m := range v.Members {
		longest = max(longest, longestCollection(m.Value))
	}
	return max(objects, longest)
}

// CheckGrowth applies unbounded_database. Documents include deleted ones.
func (t Thresholds) CheckGrowth(name string, documents, bytes int64) *Violation {
	switch {
	case datedName.MatchString(name):
		return nil
	case documents >= t.DatabaseDocuments:
		return violation(UnboundedDatabase, "documents", documents, "The database is not time-boxed and has %d documents, deleted ones included.", documents)
	case bytes >= t.DatabaseBytes:
		return violation(UnboundedDatabase, "bytes", bytes, "The database is not time-boxed and holds %d bytes.", bytes)
	default:
		return nil
	}
}
