package rollout

import (
	"cmp"
	"context"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/mango"
)

// IndexChange brings one Mango index to the desired definition, and has the server confirm the
// queries that it serves. If it fails before the switch, the live design document is untouched.
type IndexChange struct {
	Index
	Desired mango.Index
	// Staged builds JSON indexes aside, where the change would make their queries wait.
	Staged bool
	// Allow, if set, may refuse to go on from the live design document, which may be absent.
	Allow func(live cloudant.Document, databasePartitioned bool) error
}

// Apply makes the change. A repeat resumes the same build.
func (c IndexChange) Apply(ctx context.Context, client *cloudant.Client) error {
	return retryOverlaps(ctx, func() error {
		stored, err := c.Find(ctx, client)
		if err != nil {
			return err
		}
		return c.From(ctx, client, stored)
	})
}

// From is one try at Apply, from a state that the caller has read.
func (c IndexChange) From(ctx context.Context, client *cloudant.Client, stored Stored) error {
	databasePartitioned, err := client.IsPartitioned(ctx, c.Database)
	if err != nil {
		return err
	}
	if c.Allow != nil {
		if err := c.Allow(stored.Live, databasePartitioned); err != nil {
			return err
		}
	}
	if err := c.judge(databasePartitioned); err != nil {
		return err
	}
	if old, exists := c.In(stored.Live); exists && old.Equivalent(c.Desired, databasePartitioned) {
		if err := c.confirm(ctx, client, c.Index, c.Desired.IsPartitioned(databasePartitioned)); err != nil {
			return err
		}
		return c.removeLeftover(ctx, client, stored)
	}

	write, err := c.planWrite(stored.Live, c.Desired, databasePartitioned)
	if err != nil {
		return err
	}
	writer := indexWriter{
		IndexChange: c,
		indexWrite:  write,
		client:      client,
		stored:      stored,
		partitioned: c.Desired.IsPartitioned(databasePartitioned),
	}
	switch {
	case !stored.Live.Exists():
		return writer.create(ctx)
	case c.Desired.IsSearch():
		return writer.putSearch(ctx)
	default:
		return writer.putView(ctx)
	}
}

// indexWriter writes an index that the server does not have as desired.
type indexWriter struct {
	IndexChange
	indexWrite
	client *cloudant.Client
	stored Stored
	// partitioned says whether the desired index is.
	partitioned bool
}

// create makes the index with its design document, and takes both back if a query is refused.
func (w indexWriter) create(ctx context.Context) error {
	if err := w.client.PutMangoIndex(ctx, w.Database, w.request); err != nil {
		return err
	}
	err := w.confirm(ctx, w.client, w.Index, w.partitioned)
	if !isBadQuery(err) {
		return err
	}
	if removeErr := w.Remove(ctx, w.client, w.Desired.Type); removeErr != nil {
		return removeErr
	}
	return err
}

// putView writes a JSON index into a design document that exists.
func (w indexWriter) putView(ctx context.Context) error {
	live := w.stored.Document()
	_, exists := w.In(w.stored.Live)
	staging, err := w.isWorthStaging(ctx, exists)
	if err != nil {
		return err
	}
	if !staging && !exists && !w.repartitions && len(w.Desired.Serves) == 0 {
		if err := w.client.PutMangoIndex(ctx, w.Database, w.request); err != nil {
			return err
		}
		return w.deleteStaged(ctx, w.client, w.stored.Staged)
	}

	// A request to _index would replace the whole view, with whatever was added to it by hand.
	label := w.label()
	staged := w.stored.Staged
	isResumed := labelOf(staged) == label
	if !isResumed {
		if staged, err = w.draft(ctx); err != nil {
			return err
		}
	}
	drafted := designdoc.New(staged.Value).MangoView(w.Name)
	next := live.WithMangoView(w.Name, w.Desired, drafted, staging || isResumed)
	if w.repartitions {
		next = next.WithPartitioned(w.request.Partitioned)
	}
	if staging {
		return w.switchTo(ctx, w.client, Stored{Live: w.stored.Live, Staged: staged}, next, label)
	}
	if _, err := w.design().put(ctx, w.client, w.stored.Live.Rev(), next); err != nil {
		return err
	}
	return w.deleteStaged(ctx, w.client, staged)
}

// isWorthStaging reports whether a write in place would make queries wait, and a staged copy fits.
func (w indexWriter) isWorthStaging(ctx context.Context, exists bool) (bool, error) {
	views := len(w.stored.Document().WithoutMangoIndex(mango.JSONIndex, w.Name).Views()) + 1
	if !w.Staged || !exists && views == 1 {
		return false, nil
	}
	inUse, err := w.isInUse(ctx, w.client, !exists)
	if err != nil || !inUse {
		return false, err
	}
	return w.hasRoom(ctx, w.client, w.stored, w.partitioned, views)
}

// putSearch writes a text index into a design document that exists. It is never staged:
// the server refuses a query that two text indexes could answer.
func (w indexWriter) putSearch(ctx context.Context) error {
	staged := w.stored.Staged
	if w.repartitions || len(w.Desired.Serves) > 0 {
		var err error
		if staged, err = w.draft(ctx); err != nil {
			return err
		}
	}
	if err := w.deleteStaged(ctx, w.client, staged); err != nil {
		return err
	}

	old, exists := w.In(w.stored.Live)
	if w.repartitions {
		emptied := w.stored.Document().WithoutMangoIndex(old.Type, w.Name).WithPartitioned(w.request.Partitioned)
		if _, err := w.design().put(ctx, w.client, w.stored.Live.Rev(), emptied); err != nil {
			return err
		}
	}
	if err := w.client.PutMangoIndex(ctx, w.Database, w.request); err != nil {
		return err
	}
	// The types live side by side, so the old one can stay until the server has taken the new.
	if exists && old.Type != w.Desired.Type {
		return w.remove(ctx, w.client, old.Type, w.Staged)
	}
	return nil
}

// draft has the server check the definition and the queries before anything is built. It returns
// the server's document for the index's Draft, which takes the place of any staged copy.
func (w indexWriter) draft(ctx context.Context) (cloudant.Document, error) {
	hasRoom, err := w.hasRoom(ctx, w.client, w.stored, w.partitioned, 1)
	if err != nil {
		return cloudant.Document{}, err
	}
	if err := w.deleteStaged(ctx, w.client, w.stored.Staged); err != nil {
		return cloudant.Document{}, err
	}

	at := w.staged()
	request := w.request
	request.DesignDocument = at.DesignDocument
	request.Definition = w.Desired.Draft().Definition()
	if !hasRoom {
		request.Partitioned = new(false)
	}
	if err := w.client.PutMangoIndex(ctx, w.Database, request); err != nil {
		return cloudant.Document{}, err
	}

	id := designdoc.Prefix + at.DesignDocument
	drafted, err := w.client.Document(ctx, w.Database, id)
	if cloudant.IsNotFound(err) || labelOf(drafted).Index != "" {
		return cloudant.Document{}, disturbed(w.Database, w.DesignDocument)
	}
	if err != nil {
		return cloudant.Document{}, err
	}

	if err = w.confirm(ctx, w.client, at, w.partitioned && hasRoom); err == nil {
		return drafted, nil
	}
	_, err = checkStaged(ctx, w.client, w.Database, w.DesignDocument, drafted.Rev(), err)
	if isBadQuery(err) {
		err = cmp.Or(w.client.DeleteDocument(ctx, w.Database, id), err)
	}
	return cloudant.Document{}, err
}
