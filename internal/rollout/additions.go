package rollout

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
)

// Only the writer can tell what a server added from what someone else did, by reading its own
// revision back. It leaves a note of that, which later runs read when they meet a field that they do not expect.

// additionsNote lists what the server added to a design document.
type additionsNote struct {
	Paths []designdoc.Path `json:"paths"`
}

func additionsNoteName(name string) string {
	return fmt.Sprintf("terraform-added-%.16x", sha256.Sum256([]byte(name)))
}

// Explained returns the same, knowing which of the live document's fields beyond wanted are the server's.
func (s Stored) Explained(
	ctx context.Context, client *cloudant.Client, database string, wanted designdoc.Document,
) (Stored, error) {
	if !s.Live.Exists() || !s.Document().MayHaveAdditions(wanted) {
		return s, nil
	}
	name := strings.TrimPrefix(s.Live.ID(), designdoc.Prefix)
	note, err := cloudant.ReadNote[additionsNote](ctx, client, database, additionsNoteName(name))
	if note != nil {
		s.added = note.Paths
	}
	if cloudant.IsForbidden(err) {
		return s, nil
	}
	return s, err
}

// withLikelyAdditions gives new indexes what the server would, if their document were new too. It adds nothing to an update.
func (d Deployment) withLikelyAdditions(
	ctx context.Context, client *cloudant.Client, live, next designdoc.Document,
) (designdoc.Document, error) {
	if !live.Exists() {
		return next, nil
	}
	draft := next.Draft(live)
	if !draft.Exists() {
		return next, nil
	}
	trial := d.design().trial()
	if err := trial.removeLeftover(ctx, client); err != nil {
		return next, err
	}
	if _, err := trial.put(ctx, client, "", draft); err != nil {
		return next, err
	}
	stored, err := client.Document(ctx, d.Database, designdoc.Prefix+trial.name)
	if err != nil {
		return next, err
	}
	drafted := designdoc.New(stored.Value)
	return next.Gaining(drafted, drafted.Beyond(draft)), trial.remove(ctx, client)
}

func (d design) removeLeftover(ctx context.Context, client *cloudant.Client) error {
	leftover, err := client.FindDocument(ctx, d.database, designdoc.Prefix+d.name)
	if err != nil || !leftover.Exists() {
		return err
	}
	return d.remove(ctx, client)
}

// noteAdditions records what the server has added to a write, whose revision is rev.
// own is what was sent, less what the server was known to add.
func (d design) noteAdditions(
	ctx context.Context, client *cloudant.Client, sent cloudant.Write, rev string, own designdoc.Document, noted []designdoc.Path,
) error {
	stored, err := client.ReadBack(ctx, sent, rev)
	if err != nil {
		return err
	}
	paths := slices.DeleteFunc(designdoc.New(stored).Beyond(own), designdoc.IsKnownAddition)
	if slices.EqualFunc(paths, noted, slices.Equal) {
		return nil
	}
	err = cloudant.WriteNote(ctx, client, d.database, additionsNoteName(d.name), additionsNote{Paths: paths})
	if cloudant.IsForbidden(err) {
		return nil // as in _users
	}
	return err
}
