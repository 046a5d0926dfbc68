// Package rollout changes design documents, Mango indexes and replications on a live server.
package rollout

import (
	"context"
	"fmt"
	"time"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/jsonvalue"
)

// Stored is a design document as the server has it. Either part may be absent.
type Stored struct {
	Live, Staged cloudant.Document
}

// Document returns the live content.
func (s Stored) Document() designdoc.Document { return designdoc.New(s.Live.Value) }

// StoredIn picks a design document and its staged copy from a database's.
func StoredIn(documents map[string]cloudant.Document, name string) Stored {
	return Stored{documents[name], documents[designdoc.StagedName(name)]}
}

// Find reads a design document and its staged copy in one request.
func Find(ctx context.Context, client *cloudant.Client, database, name string) (Stored, error) {
	documents, err := client.DesignDocuments(ctx, database, name, designdoc.StagedName(name))
	return StoredIn(documents, name), err
}

// Read is Find for a document that should exist. If it does not, the error is the server's "not found".
func Read(ctx context.Context, client *cloudant.Client, database, name string) (Stored, error) {
	stored, err := Find(ctx, client, database, name)
	if err == nil && !stored.Live.Exists() {
		stored.Live, err = client.Document(ctx, database, designdoc.Prefix+name)
	}
	return stored, err
}

// Change brings one design document to the desired content.
type Change struct {
	Database, Name string
	Desired        designdoc.Document
	// Staged builds new indexes aside before the switch.
	Staged bool
	// Allow, if set, may refuse to go on from what is live. It is not asked if nothing is.
	Allow func(live designdoc.Document, databasePartitioned bool) error
}

// Apply makes the change and returns the document's revision. If it fails before
// the switch, the live document is untouched, and a repeat resumes the same build.
func (c Change) Apply(ctx context.Context, client *cloudant.Client) (string, error) {
	if client.IsNewDatabase(c.Database) {
		// Nothing queries a new database yet, and it most likely has no such document.
		if rev, err := c.From(ctx, client, Stored{}, false); !cloudant.IsConflict(err) {
			return rev, err
		}
	}
	var rev string
	err := cloudant.RetryConflicts(ctx, func() error {
		stored, err := Find(ctx, client, c.Database, c.Name)
		if err == nil {
			rev, err = c.From(ctx, client, stored, c.Staged)
		}
		return err
	})
	return rev, err
}

// From is one try at Apply, from a state that the caller has read.
func (c Change) From(ctx context.Context, client *cloudant.Client, stored Stored, staged bool) (string, error) {
	partitioned, err := client.IsPartitioned(ctx, c.Database)
	if err != nil {
		return "", err
	}
	live, rev := stored.Document(), stored.Live.Rev()
	if live.Exists() && c.Allow != nil {
		if err := c.Allow(live, partitioned); err != nil {
			return "", err
		}
	}
	if !live.Exists() || !designdoc.Equivalent(live, c.Desired, partitioned) {
		if problems := c.Desired.CheckPartitioning(partitioned); len(problems) > 0 {
			return "", fmt.Errorf("in %q: %s", c.Database, problems[0].Message)
		}
		next := c.Desired.Over(live, partitioned)
		if staged && len(designdoc.Rebuilt(live, next, partitioned)) > 0 {
			if stored.Staged, err = c.build(ctx, client, stored.Staged, next.Staged()); err != nil {
				return "", err
			}
		}
		if rev, err = c.put(ctx, client, c.Name, rev, next); err != nil {
			return "", err
		}
	}
	if !stored.Staged.Exists() {
		return rev, nil
	}
	// The server drops an index that no open design document names, so the live one opens it first.
	if designdoc.Equivalent(designdoc.New(stored.Staged.Value), c.Desired.Staged(), partitioned) {
		if err := Wait(ctx, client, c.Database, c.Name, c.Desired); err != nil {
			return "", err
		}
	}
	return rev, client.DeleteDocument(ctx, c.Database, designdoc.Prefix+designdoc.StagedName(c.Name))
}

// build returns the staged copy, once its indexes answer. It stages nothing in an empty database.
func (c Change) build(ctx context.Context, client *cloudant.Client, existing cloudant.Document, indexes designdoc.Document) (cloudant.Document, error) {
	if documents, err := client.CountData(ctx, c.Database); err != nil || documents == 0 {
		return existing, err
	}
	name := designdoc.StagedName(c.Name)
	// Only the same bytes are sure to give the same signature.
	if existing.Content().String() != indexes.Body.String() {
		if _, err := c.put(ctx, client, name, existing.Rev(), indexes); err != nil {
			return existing, err
		}
	}
	started := time.Now()
	if err := Wait(ctx, client, c.Database, name, indexes); err != nil {
		return existing, fmt.Errorf("the new indexes of %s%s in %q were not ready after %s: %w\n\nThe live design document is unchanged. "+
			"The server goes on building, and the next apply resumes this build; raise timeouts to wait longer",
			designdoc.Prefix, c.Name, c.Database, time.Since(started).Round(time.Second), err)
	}
	return cloudant.Document{Value: indexes.Body.With("_id", jsonvalue.NewString(designdoc.Prefix+name))}, nil
}

func (c Change) put(ctx context.Context, client *cloudant.Client, name, rev string, document designdoc.Document) (string, error) {
	return client.PutDocument(ctx, cloudant.Write{Database: c.Database, ID: designdoc.Prefix + name, Rev: rev, Body: document.Body})
}

// Remove deletes a design document, and first any staged copy, which nothing would find afterwards.
func Remove(ctx context.Context, client *cloudant.Client, database, name string) error {
	stored, err := Find(ctx, client, database, name)
	if err == nil && stored.Staged.Exists() {
		err = client.DeleteDocument(ctx, database, stored.Staged.ID())
	}
	if err == nil {
		err = client.DeleteDocument(ctx, database, designdoc.Prefix+name)
	}
	return cloudant.IgnoreNotFound(err)
}
