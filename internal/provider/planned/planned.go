// Package planned tells what lives in a database how it will find that database at apply.
package planned

import (
	"context"
	"sync"

	"terraform-provider-cloudant/internal/cloudant"
)

// Database is a database as it will be at apply.
type Database struct {
	// Known says whether Partitioned is.
	Known       bool
	Partitioned bool
	// InUse is set if the database predates this run and outlasts it, so that it is worth a look.
	InUse bool
}

// Databases remembers the databases that a plan creates. Terraform plans a database
// before whatever refers to it.
type Databases struct {
	client *cloudant.Client

	mu          sync.Mutex
	partitioned map[string]bool
}

// NewDatabases returns a record with nothing planned. The client may be nil.
func NewDatabases(client *cloudant.Client) *Databases {
	return &Databases{client: client, partitioned: map[string]bool{}}
}

// Add records that the plan creates a database.
func (d *Databases) Add(name string, partitioned bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.partitioned[name] = partitioned
}

// Find looks for a database in the plan, and then on the server. Nothing is known
// of one that is in neither, or whose name is empty because it is unknown.
func (d *Databases) Find(ctx context.Context, name string) (Database, error) {
	d.mu.Lock()
	partitioned, isPlanned := d.partitioned[name]
	d.mu.Unlock()
	if isPlanned {
		return Database{Known: true, Partitioned: partitioned}, nil
	}
	if d.client == nil || name == "" {
		return Database{}, nil
	}

	partitioned, err := d.client.IsPartitioned(ctx, name)
	if err != nil {
		return Database{}, cloudant.IgnoreNotFound(err)
	}
	return Database{
		Known:       true,
		Partitioned: partitioned,
		InUse:       !d.client.IsNewDatabase(name),
	}, nil
}
