package members

import (
	"context"
	"errors"
	"slices"
	"time"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/nameset"
	"terraform-provider-cloudant/internal/ownership"
	"terraform-provider-cloudant/internal/parallel"
)

const (
	progressNoteName = "terraform-series"
	// timePerCreate is what each member may add to a create, at the slowest plan's pace.
	timePerCreate = 250 * time.Millisecond
)

// progressNote lets a later run, on any machine, recognise the members of an unfinished
// create as the series' own. It lives in one of those databases, its anchor.
type progressNote struct {
	Members []string `json:"members"`
	// Seen holds the members that the create has made or adopted.
	Seen map[string]cloudant.Creation `json:"seen,omitempty"`
	// Attempt stands for the other members, while they are being made.
	Attempt *ownership.Attempt `json:"attempt,omitempty"`
}

// explains reports whether a database is one of the note's members, and not a later one of that name.
func (n progressNote) explains(name string, creation cloudant.Creation) bool {
	if seen, ok := n.Seen[name]; ok {
		return seen.IsSame(creation)
	}
	return slices.Contains(n.Members, name) && n.Attempt.Explains(creation)
}

// Unfinished is what earlier creates of a series have left.
type Unfinished struct {
	// Members are the databases that they made or adopted.
	Members []string
	// Anchors are the databases that hold their notes.
	Anchors []string
}

// FindUnfinished looks among existing databases for those of unfinished creates.
func FindUnfinished(ctx context.Context, client *cloudant.Client, entry ownership.Entry, existing []string) (Unfinished, error) {
	creations, err := client.KnownCreations(ctx, existing)
	if err != nil {
		return Unfinished{}, err
	}
	notes, err := parallel.Map(ctx, existing, func(name string) (*progressNote, error) {
		return cloudant.ReadNote[progressNote](ctx, client, name, progressNoteName)
	})
	if err != nil {
		return Unfinished{}, err
	}

	var found Unfinished
	for i, note := range notes {
		if note == nil {
			continue
		}
		found.Anchors = append(found.Anchors, existing[i])
		for name, creation := range creations {
			if note.explains(name, creation) {
				found.Members = append(found.Members, name)
			}
		}
	}
	// Until there was a note, the journal stood for the anchor.
	if attempt := entry.Unfinished(); attempt != nil && len(found.Anchors) == 0 && len(existing) > 0 {
		newest := existing[len(existing)-1]
		if attempt.Explains(creations[newest]) {
			found.Members = append(found.Members, newest)
		}
	}
	return found, nil
}

// Start creates those of a new series' members that do not exist, and returns the ones that it made.
// It leaves a note in the newest member, which DeleteProgressNotes removes.
func (u Update) Start(ctx context.Context, entry ownership.Entry, names, existing []string) ([]string, error) {
	anchor := names[len(names)-1]
	var made []string
	if !slices.Contains(existing, anchor) {
		err := entry.Create(ctx, u.Client, anchor, u.Layout)
		if err == nil {
			made = append(made, anchor)
		} else if !cloudant.IsExists(err) {
			return nil, err
		}
	}

	ready := append(nameset.Without(existing, []string{anchor}), anchor)
	rest := nameset.Without(names, ready)
	attempt := &ownership.Attempt{
		AskedAt:   u.Client.ServerTime(),
		Allowance: time.Duration(len(rest)) * timePerCreate,
	}
	if err := u.writeNote(ctx, names, ready, attempt); err != nil {
		return nil, err
	}
	madeToo, err := u.Create(ctx, rest)
	// From here on, a name that is still free is not the series' own, whoever takes it.
	noteErr := u.writeNote(ctx, names, names, nil)
	if err != nil {
		return nil, err
	}
	return append(made, madeToo...), noteErr
}

// writeNote records those of the seen databases that exist, in the newest of the members.
func (u Update) writeNote(ctx context.Context, members, seen []string, attempt *ownership.Attempt) error {
	creations, err := u.Client.KnownCreations(ctx, seen)
	if err != nil {
		return err
	}
	return cloudant.WriteNote(ctx, u.Client, members[len(members)-1], progressNoteName, progressNote{
		Members: members,
		Seen:    creations,
		Attempt: attempt,
	})
}

// DeleteProgressNotes removes the notes, once the create has finished.
func DeleteProgressNotes(ctx context.Context, client *cloudant.Client, anchors []string) error {
	var errs []error
	for _, anchor := range slices.Compact(slices.Sorted(slices.Values(anchors))) {
		errs = append(errs, client.DeleteNote(ctx, anchor, progressNoteName))
	}
	return errors.Join(errs...)
}
