package archive

import (
	"fmt"
	"maps"
	"slices"

	"terraform-provider-cloudant/internal/fence"
	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/policy"
	"terraform-provider-cloudant/internal/transfer"
)

// maxDesignBytes bounds the design documents of a backup, which a restore holds in memory.
const maxDesignBytes = 64 << 20

// needs is what a backup's documents ask of the database that takes them.
type needs struct {
	// plainID is the first id that has no partition.
	plainID string
	// partitioned has every design document, and says whether one of its leaves asks for partitions.
	partitioned map[string]bool
	designBytes int
}

func newNeeds() *needs { return &needs{partitioned: map[string]bool{}} }

func (n *needs) add(found transfer.Revision) error {
	if !isDesign(found.ID) {
		if n.plainID == "" && !isLocal(found.ID) && policy.ValidatePartitionedID(found.ID) != nil {
			n.plainID = found.ID
		}
		return nil
	}
	n.designBytes += len(found.Body)
	if n.designBytes > maxDesignBytes {
		return fmt.Errorf("the design documents take more than %d bytes, which is the limit", maxDesignBytes)
	}
	design, _ := jsonvalue.Parse(string(found.Body)) // one that is too large is left to the server
	isLive := !design.Get("_deleted").IsTrue() && !fence.IsOwn(found.ID)
	if asks := isLive && design.Get("options", "partitioned").IsTrue(); !n.partitioned[found.ID] {
		n.partitioned[found.ID] = asks
	}
	return nil
}

// addLink takes over the needs of the next link of a chain, whose design documents replace earlier ones.
func (n *needs) addLink(later *needs) {
	if n.plainID == "" {
		n.plainID = later.plainID
	}
	maps.Copy(n.partitioned, later.partitioned)
}

// check fails if a database of that kind would refuse a part of the backup.
func (n *needs) check(partitioned bool) error {
	if partitioned && n.plainID != "" {
		return fmt.Errorf("the id %q has no partition, and a partitioned database takes only ids like partition:rest; "+
			"restore with partitioned = false, and then give the documents new ids with cloudant_migration", n.plainID)
	}
	for _, id := range slices.Sorted(maps.Keys(n.partitioned)) {
		if n.partitioned[id] && !partitioned {
			return fmt.Errorf("%s has partitioned indexes, which a database without partitions refuses; "+
				"set partitioned = true", id)
		}
	}
	return nil
}
