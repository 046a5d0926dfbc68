package migration

import (
	"cmp"
	"slices"
	"strings"
)

// reportedPartitions is how many of the largest are kept.
const reportedPartitions = 5

// Partition is what the migration has put into one partition.
type Partition struct {
	Database  string
	Key       string
	Documents int64
	// Bytes counts the documents as JSON, with their conflicts and attachments.
	Bytes int64
}

// Partitions describes the partitioned targets.
type Partitions struct {
	// Largest is in order of size, the largest first.
	Largest []Partition
	// Suspect have a key that JavaScript makes of a missing field.
	Suspect []Partition
}

func (p *Partitions) add(measured Partition) {
	if measured.Documents == 0 {
		return
	}
	if measured.Key == "undefined" || measured.Key == "null" {
		p.Suspect = append(p.Suspect, measured)
	}
	p.Largest = append(p.Largest, measured)
	slices.SortFunc(p.Largest, func(a, b Partition) int {
		return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(a.Database, b.Database), cmp.Compare(a.Key, b.Key))
	})
	p.Largest = p.Largest[:min(len(p.Largest), reportedPartitions)]
}

// measurePartitions goes through the ids in order, where those of one partition are together.
func (r *run) measurePartitions() (Partitions, error) {
	var partitions Partitions
	for key, t := range r.targets {
		if !t.info.Props.Partitioned {
			continue
		}
		var current Partition
		err := r.ledger.index.reservations.each(key, func(at address, reserved reservation) error {
			if partition, _, _ := strings.Cut(at.ID, ":"); partition != current.Key {
				partitions.add(current)
				current = Partition{Database: t.info.Name, Key: partition}
			}
			if reserved.Bytes > 0 {
				current.Documents++
				current.Bytes += int64(reserved.Bytes)
			}
			return nil
		})
		if err != nil {
			return Partitions{}, err
		}
		partitions.add(current)
	}
	return partitions, nil
}
