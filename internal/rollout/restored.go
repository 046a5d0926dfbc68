package rollout

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"sync"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/jsonvalue"
)

// restoredNote says that an apply restored some content and began to replace it with the configured one.
type restoredNote struct {
	// SHA256 is that of the restored content.
	SHA256 string `json:"sha256"`
}

// Restored remembers the design documents that one apply has restored from backups. The zero value has none.
type Restored struct {
	mu sync.Mutex
	// leaves are by database.
	leaves map[string][]jsonvalue.Value
}

// Set records what a database was restored with.
func (r *Restored) Set(database string, leaves []jsonvalue.Value) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.leaves == nil {
		r.leaves = map[string][]jsonvalue.Value{}
	}
	r.leaves[database] = leaves
}

func (r *Restored) leavesIn(database string) []jsonvalue.Value {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.leaves[database]
}

// Yields reports whether a live design document may be overwritten by a new resource:
// it is what this apply has restored, or what an interrupted apply restored and began to replace.
// It leaves a note for the second case, so call it only just before the write.
func (r *Restored) Yields(
	ctx context.Context, client *cloudant.Client, database, name string, live designdoc.Document,
) (bool, error) {
	return r.yields(ctx, client, database, []string{name}, live.Body, withoutBookkeeping)
}

// IndexYields is Yields for one index of a stored design document.
// Its siblings may have been replaced already.
func (r *Restored) IndexYields(
	ctx context.Context, client *cloudant.Client, i Index, stored cloudant.Document,
) (bool, error) {
	definition := func(document jsonvalue.Value) jsonvalue.Value {
		return jsonvalue.NewObject(slices.Concat(
			document.Get("views").Only(i.Name).Members,
			document.Get("indexes").Only(i.Name).Members,
		)...)
	}
	return r.yields(ctx, client, i.Database, []string{i.DesignDocument, i.Name}, stored.Value, definition)
}

// yields judges one part of a design document. The address starts with the document's name.
func (r *Restored) yields(
	ctx context.Context,
	client *cloudant.Client,
	database string,
	address []string,
	live jsonvalue.Value,
	partOf func(document jsonvalue.Value) jsonvalue.Value,
) (bool, error) {
	part := partOf(live)
	noteName := fmt.Sprintf("terraform-restored-%.16x", sha256.Sum256(fmt.Appendf(nil, "%q", address)))
	note := restoredNote{SHA256: fmt.Sprintf("%x", sha256.Sum256([]byte(part.String())))}

	for _, leaf := range r.leavesIn(database) {
		if leaf.Get("_id").Text == designdoc.Prefix+address[0] && jsonvalue.Equal(partOf(leaf), part) {
			return true, cloudant.WriteNote(ctx, client, database, noteName, note)
		}
	}
	earlier, err := cloudant.ReadNote[restoredNote](ctx, client, database, noteName)
	if cloudant.IsForbidden(err) {
		return false, nil
	}
	return earlier != nil && *earlier == note, err
}

// withoutBookkeeping drops the server's own fields, which differ between a backup and a read.
func withoutBookkeeping(document jsonvalue.Value) jsonvalue.Value {
	isBookkeeping := func(member jsonvalue.Member) bool { return strings.HasPrefix(member.Key, "_") }
	return jsonvalue.NewObject(slices.DeleteFunc(slices.Clone(document.Members), isBookkeeping)...)
}
