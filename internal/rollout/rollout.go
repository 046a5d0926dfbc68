// Package rollout changes design documents and Mango indexes on a live server.
package rollout

import (
	"context"
	"fmt"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
)

// Stored is a design document as the server has it. Either part may be absent.
type Stored struct {
	Live   cloudant.Document
	Staged cloudant.Document
	// added is set by Explained.
	added []designdoc.Path
}

// Document returns the live content.
func (s Stored) Document() designdoc.Document {
	live := designdoc.New(s.Live.Value)
	live.Added = s.added
	return live
}

// StoredIn picks a design document and its staged copy from a database's.
func StoredIn(documents map[string]cloudant.Document, name string) Stored {
	return Stored{
		Live:   documents[name],
		Staged: documents[designdoc.StagedName(name)],
	}
}

// Find reads a design document and its staged copy in one request.
func Find(ctx context.Context, client *cloudant.Client, database, name string) (Stored, error) {
	documents, err := client.DesignDocuments(ctx, database, name, designdoc.StagedName(name))
	return StoredIn(documents, name), err
}

// Read is Find for a document that should exist.
// If it does not, the error is the server's "not found".
func Read(ctx context.Context, client *cloudant.Client, database, name string) (Stored, error) {
	stored, err := Find(ctx, client, database, name)
	if err == nil && !stored.Live.Exists() {
		stored.Live, err = client.Document(ctx, database, designdoc.Prefix+name)
	}
	return stored, err
}

// Deployment brings one design document to the desired content.
type Deployment struct {
	Database string
	Name     string
	Desired  designdoc.Document
	// Staged builds new indexes aside before the switch.
	Staged bool
	Checks Checks
	// InUse is the content that the database's siblings have. Its functions are not new, even where they are missing.
	InUse designdoc.Document
	// Allow, if set, may refuse to go on from what is live. It is not asked if nothing is.
	Allow func(live designdoc.Document, databasePartitioned bool) error
}

func (d Deployment) design() design { return design{database: d.Database, name: d.Name} }

// Apply makes the change and returns the document's revision. If it fails before
// the switch, the live document is untouched, and a repeat resumes the same build.
func (d Deployment) Apply(ctx context.Context, client *cloudant.Client) (string, error) {
	if client.IsNewDatabase(d.Database) {
		// Nothing queries a new database yet, and it most likely has no such document.
		if rev, err := d.From(ctx, client, Stored{}, false); !cloudant.IsConflict(err) {
			return rev, err
		}
	}
	var rev string
	err := retryOverlaps(ctx, func() error {
		stored, err := Find(ctx, client, d.Database, d.Name)
		if err != nil {
			return err
		}
		rev, err = d.From(ctx, client, stored, d.Staged)
		return err
	})
	return rev, err
}

// From is one try at Apply, from a state that the caller has read.
func (d Deployment) From(ctx context.Context, client *cloudant.Client, stored Stored, staged bool) (string, error) {
	partitioned, err := client.IsPartitioned(ctx, d.Database)
	if err != nil {
		return "", err
	}
	// Allow may compare what is live with another document than the desired one.
	stored, err = stored.Explained(ctx, client, d.Database, designdoc.Document{})
	if err != nil {
		return "", err
	}
	live := stored.Document()
	if live.Exists() && d.Allow != nil {
		if err := d.Allow(live, partitioned); err != nil {
			return "", err
		}
	}

	rev := stored.Live.Rev()
	stagedCopy := designdoc.New(stored.Staged.Value)
	if !live.Exists() || !designdoc.Equivalent(live, d.Desired, partitioned) {
		rev, stagedCopy, err = d.write(ctx, client, stored, partitioned, staged)
		if err != nil {
			return "", err
		}
	}
	stagedCopy.Added = stagedCopy.Beyond(d.Desired)
	switch {
	case !stagedCopy.Exists():
		return rev, nil
	case designdoc.Equivalent(stagedCopy, d.Desired.Staged(), partitioned):
		return rev, d.design().takeOver(ctx, client, d.Desired)
	default:
		return rev, d.design().staged().remove(ctx, client)
	}
}

// write makes the live document the desired one. It returns the new revision, and the staged copy that is left.
func (d Deployment) write(
	ctx context.Context, client *cloudant.Client, stored Stored, partitioned, staged bool,
) (rev string, stagedCopy designdoc.Document, err error) {
	live := stored.Document()
	stagedCopy = designdoc.New(stored.Staged.Value)
	if problems := d.Desired.CheckPartitioning(partitioned); len(problems) > 0 {
		return "", stagedCopy, fmt.Errorf("in %q: %s", d.Database, problems[0].Message)
	}
	if err := d.CheckFunctions(ctx, client, live); err != nil {
		return "", stagedCopy, err
	}
	edited := d.Desired.Over(live, partitioned)
	next, err := d.withLikelyAdditions(ctx, client, live, edited)
	if err != nil {
		return "", stagedCopy, err
	}
	if staged && len(designdoc.Rebuilt(live, next, partitioned)) > 0 {
		built, err := d.stage(ctx, client, stored, next.Staged())
		if err != nil {
			return "", stagedCopy, err
		}
		if built.Exists() {
			stagedCopy = built
			next = next.Gaining(built, built.Beyond(next))
		}
	}
	sent := d.design().writeOf(stored.Live.Rev(), next)
	rev, err = client.PutDocument(ctx, sent)
	if err != nil {
		return "", stagedCopy, err
	}
	edited.Added = live.Added
	return rev, stagedCopy, d.design().noteAdditions(ctx, client, sent, rev, edited.Beside(d.Desired), live.Added)
}

// Remove deletes a design document, and first any staged copy, which nothing would find afterwards.
func Remove(ctx context.Context, client *cloudant.Client, database, name string) error {
	stored, err := Find(ctx, client, database, name)
	if err != nil {
		return cloudant.IgnoreNotFound(err)
	}
	if stored.Staged.Exists() {
		if err := client.DeleteDocument(ctx, database, stored.Staged.ID()); err != nil {
			return cloudant.IgnoreNotFound(err)
		}
	}
	return cloudant.IgnoreNotFound(client.DeleteDocument(ctx, database, designdoc.Prefix+name))
}
