package cloudant

import (
	"sync"

	"terraform-provider-cloudant/internal/jsonvalue"
)

// restoredDesigns remembers the design documents that this run has restored from backups.
type restoredDesigns struct {
	mu     sync.Mutex
	leaves map[documentAddress][]jsonvalue.Value
}

type documentAddress struct {
	database string
	id       string
}

// NoteRestored records that this run has restored a leaf of a design document.
func (c *Client) NoteRestored(database, id string, leaf jsonvalue.Value) {
	c.restored.mu.Lock()
	defer c.restored.mu.Unlock()
	if c.restored.leaves == nil {
		c.restored.leaves = map[documentAddress][]jsonvalue.Value{}
	}
	at := documentAddress{database: database, id: id}
	c.restored.leaves[at] = append(c.restored.leaves[at], leaf)
}

// RestoredLeaves returns what NoteRestored was told of a design document.
func (c *Client) RestoredLeaves(database, id string) []jsonvalue.Value {
	c.restored.mu.Lock()
	defer c.restored.mu.Unlock()
	return c.restored.leaves[documentAddress{database: database, id: id}]
}
