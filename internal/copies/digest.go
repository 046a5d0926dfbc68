package copies

import (
	"crypto/sha256"
	"encoding/binary"
	"hash/crc32"
	"slices"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/fence"
)

const digestBuckets = 1 << 14

// Digest stands for a collection of leaf revisions, in whatever order they were added.
// It has the same size for any database. The fence's own documents do not count.
type Digest struct {
	revisions int64
	// sums adds up the revisions' hashes. They are kept apart by id, to show where two digests differ.
	sums [digestBuckets][2]uint64
}

// Add counts one revision in.
func (d *Digest) Add(id, rev string) {
	if fence.IsOwn(id) {
		return
	}
	hash := sha256.Sum256([]byte(rev + "\x00" + id))
	sum := &d.sums[bucketOf(id)]
	sum[0] += binary.BigEndian.Uint64(hash[:8])
	sum[1] += binary.BigEndian.Uint64(hash[8:16])
	d.revisions++
}

// AddRows counts in every leaf of each document.
func (d *Digest) AddRows(rows []cloudant.FeedRow) {
	for _, row := range rows {
		for _, leaf := range row.Leaves {
			d.Add(row.ID, leaf.Rev)
		}
	}
}

// Equal reports whether two digests stand for the same revisions.
func (d *Digest) Equal(other *Digest) bool { return *d == *other }

// mayDifferAt is true for every document that differs, and for a few that do not.
func (d *Digest) mayDifferAt(other *Digest, id string) bool {
	bucket := bucketOf(id)
	return d.sums[bucket] != other.sums[bucket]
}

// rowsBeyond keeps those of the digest's rows in which it may differ from another.
func (d *Digest) rowsBeyond(other *Digest, rows []cloudant.FeedRow) []cloudant.FeedRow {
	return slices.DeleteFunc(rows, func(row cloudant.FeedRow) bool { return !d.mayDifferAt(other, row.ID) })
}

func bucketOf(id string) uint32 { return crc32.ChecksumIEEE([]byte(id)) % digestBuckets }
