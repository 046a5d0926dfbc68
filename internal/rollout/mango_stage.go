package rollout

import (
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/jsonvalue"
)

const (
	// labelField is where a staged copy of Mango indexes keeps its stagedLabel.
	labelField = "terraform"
	// slightLag is how many changes an index may have yet to read, and still answer at once.
	slightLag = 1000
)

// stagedLabel says what a staged copy is for, since the indexes of a design document share one.
type stagedLabel struct {
	Index string `json:"index"`
	// Change is a digest of the definition and the queries that the server has confirmed. It is empty for a removal.
	Change string `json:"change,omitempty"`
}

func labelOf(staged cloudant.Document) stagedLabel {
	label, _ := jsonvalue.Decode[stagedLabel](staged.Get(labelField)) // what is not a label names no index
	return label
}

func (w indexWriter) label() stagedLabel {
	change := fmt.Append(nil, w.Desired.Definition(), w.partitioned, w.Desired.Serves)
	return stagedLabel{Index: w.Name, Change: fmt.Sprintf("%.16x", sha256.Sum256(change))}
}

// staged returns the index's address in the staged copy.
func (i Index) staged() Index {
	i.DesignDocument = designdoc.StagedName(i.DesignDocument)
	return i
}

// HasStagedCopy reports whether a change of this index, and not of a sibling, has left a copy or a draft.
func (i Index) HasStagedCopy(stored Stored) bool {
	if label := labelOf(stored.Staged); label.Index != "" {
		return label.Index == i.Name
	}
	_, isDrafted := i.In(stored.Staged)
	return isDrafted
}

// isInUse reports whether a rebuild of the design document could make a query wait.
//
// With forSiblings, that is not so while they are mostly unbuilt. An apply that
// adds several indexes to one document would otherwise build it once for each.
func (i Index) isInUse(ctx context.Context, client *cloudant.Client, forSiblings bool) (bool, error) {
	if client.IsNewDatabase(i.Database) {
		return false, nil
	}
	documents, err := client.CountData(ctx, i.Database)
	if err != nil {
		return false, err
	}
	if documents == 0 {
		// On a cluster, that may be the count of a copy that lags.
		info, err := client.KnownDatabase(ctx, i.Database)
		return info.IsClustered(), err
	}
	if !forSiblings || documents <= slightLag {
		return true, nil
	}
	// In doubt the change is staged, which is only slower.
	pending, err := client.PendingUpdates(ctx, i.Database, i.DesignDocument)
	isUnbuilt := err == nil && pending > max(slightLag, documents/2)
	return !isUnbuilt, nil
}

// hasRoom reports whether a staged copy with so many indexes fits Cloudant's limit on partitioned ones.
func (i Index) hasRoom(
	ctx context.Context, client *cloudant.Client, stored Stored, partitioned bool, indexes int,
) (bool, error) {
	if !partitioned {
		return true, nil
	}
	info, err := client.Database(ctx, i.Database)
	return fitsStaged(info, stored, indexes), err
}

func fitsStaged(info cloudant.Database, stored Stored, indexes int) bool {
	reported := info.PartitionedIndexes
	if reported == nil || reported.Limit == 0 {
		return true
	}
	replaced := countPartitionedIndexes(designdoc.New(stored.Staged.Value))
	return reported.Count-replaced+indexes <= reported.Limit
}

// switchTo builds the next document's JSON indexes aside, and then makes it the live one.
func (i Index) switchTo(
	ctx context.Context, client *cloudant.Client, stored Stored, next designdoc.Document, label stagedLabel,
) error {
	views := next.StagedViews()
	_, err := i.design().stage(ctx, client, stored.Staged, build{
		content: designdoc.Document{Body: views.Body.With(labelField, jsonvalue.From(label))},
		explain: func(err error, took time.Duration) error { return i.explain(ctx, err, took) },
	})
	if err != nil {
		return err
	}
	if _, err := i.design().put(ctx, client, stored.Live.Rev(), next); err != nil {
		return err
	}
	return i.design().takeOver(ctx, client, views)
}

// explain says why staged indexes did not go live, and what will help.
func (i Index) explain(ctx context.Context, err error, took time.Duration) error {
	subject := designdoc.Describe(i.Database, i.DesignDocument)
	if ctx.Err() == nil {
		return fmt.Errorf("the new indexes of %s do not answer, and the live ones are unchanged: %w", subject, err)
	}
	return fmt.Errorf("the new indexes of %s were not ready after %s: %w\n\n"+
		"The live index is unchanged. The server goes on building, and the next apply resumes this build; "+
		`raise timeouts to wait longer, or set rollout = "immediate"`,
		subject, took.Round(time.Second), err)
}

// removeLeftover deletes the copy of a change of this index that was given up, or cut short after its switch.
func (i Index) removeLeftover(ctx context.Context, client *cloudant.Client, stored Stored) error {
	if !i.HasStagedCopy(stored) {
		return nil
	}
	views := stored.Document().StagedViews()
	if stored.Staged.Content().Without(labelField).String() == views.Body.String() {
		return i.design().takeOver(ctx, client, views)
	}
	return i.deleteStaged(ctx, client, stored.Staged)
}

// deleteStaged deletes a staged copy if there is one. After a write to the live document, any is out of date.
func (i Index) deleteStaged(ctx context.Context, client *cloudant.Client, staged cloudant.Document) error {
	if !staged.Exists() {
		return nil
	}
	return client.DeleteDocument(ctx, i.Database, staged.ID())
}
