package rollout

import (
	"context"
	"errors"
	"time"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
)

// A staged change, of views or of Mango indexes, has three steps: stage builds the new
// indexes in a copy, put switches the live document to them, and takeOver deletes the copy.

// design addresses a design document.
type design struct {
	database string
	name     string
}

func (d design) staged() design {
	return design{database: d.database, name: designdoc.StagedName(d.name)}
}

// trial is where the server is asked about the document's content.
func (d design) trial() design {
	return design{database: d.database, name: designdoc.StagedName(d.name + "--trial")}
}

// build is the work of one staged copy.
type build struct {
	content designdoc.Document
	// check, if set, judges the indexes once they answer.
	check func() error
	// explain says why they did not answer or pass, and what will help.
	explain func(err error, took time.Duration) error
}

// stage writes the staged copy over an earlier one, and returns once its indexes answer and have
// passed. With errDisturbed, it returns what has taken the copy's place.
func (d design) stage(
	ctx context.Context, client *cloudant.Client, earlier cloudant.Document, b build,
) (now cloudant.Document, err error) {
	rev := earlier.Rev()
	// Only the same bytes are sure to give the same signature.
	if designdoc.New(earlier.Value).Beside(b.content).Body.String() != b.content.Body.String() {
		if rev, err = d.staged().put(ctx, client, rev, b.content); err != nil {
			return cloudant.Document{}, err
		}
	}

	started := time.Now()
	err = Wait(ctx, client, d.database, d.staged().name, b.content)
	if err == nil && b.check != nil {
		err = b.check()
	}
	now, err = checkStaged(ctx, client, d.database, d.name, rev, err)
	if err == nil || errors.Is(err, errDisturbed) {
		return now, err
	}
	return now, b.explain(err, time.Since(started))
}

// put writes the document over a revision, and returns the new revision.
func (d design) put(ctx context.Context, client *cloudant.Client, rev string, content designdoc.Document) (string, error) {
	return client.PutDocument(ctx, d.writeOf(rev, content))
}

func (d design) writeOf(rev string, content designdoc.Document) cloudant.Write {
	return cloudant.Write{
		Database: d.database,
		ID:       designdoc.Prefix + d.name,
		Rev:      rev,
		Body:     content.Body,
	}
}

// takeOver deletes a staged copy whose indexes went live. The server drops an index
// that no open design document names, so the live one opens them first.
func (d design) takeOver(ctx context.Context, client *cloudant.Client, indexes designdoc.Document) error {
	if err := Wait(ctx, client, d.database, d.name, indexes); err != nil {
		return err
	}
	return d.staged().remove(ctx, client)
}

func (d design) remove(ctx context.Context, client *cloudant.Client) error {
	return client.DeleteDocument(ctx, d.database, designdoc.Prefix+d.name)
}
