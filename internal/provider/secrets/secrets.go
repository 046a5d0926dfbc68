// Package secrets serves write-only attributes. Their values are not in the state,
// so a plan compares them with the server's own document.
package secrets

import (
	"context"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"terraform-provider-cloudant/internal/cloudant"
)

// VersionAttribute is the number that stands in for a write-only value in plans.
func VersionAttribute(secret string) schema.Int64Attribute {
	return schema.Int64Attribute{
		MarkdownDescription: "If set, only a change of this number plans a new " + secret + ". " +
			"Set it for an ephemeral value that differs on every run.",
		Optional: true,
	}
}

// Documents passes documents that hold secrets from Read to the plan, in memory only.
type Documents struct {
	client *cloudant.Client

	mu   sync.Mutex
	seen map[location]cloudant.Document
}

type location struct {
	database string
	id       string
}

// NewDocuments returns a record with nothing read yet.
func NewDocuments(client *cloudant.Client) *Documents {
	return &Documents{client: client, seen: map[location]cloudant.Document{}}
}

// Read fetches a document, and remembers it for Recall.
func (d *Documents) Read(ctx context.Context, database, id string) (cloudant.Document, error) {
	stored, err := d.client.Document(ctx, database, id)

	d.mu.Lock()
	defer d.mu.Unlock()
	d.seen[location{database: database, id: id}] = stored
	return stored, err
}

// WasRead reports whether Read has seen a document. It has not in a run that has no refresh.
func (d *Documents) WasRead(database, id string) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	_, wasRead := d.seen[location{database: database, id: id}]
	return wasRead
}

// Recall returns the document that Read saw. In a run that has no refresh, it asks the server.
func (d *Documents) Recall(ctx context.Context, database, id string) (cloudant.Document, error) {
	d.mu.Lock()
	stored, wasRead := d.seen[location{database: database, id: id}]
	d.mu.Unlock()
	if wasRead {
		return stored, nil
	}
	stored, err := d.client.Document(ctx, database, id)
	return stored, cloudant.IgnoreNotFound(err)
}
