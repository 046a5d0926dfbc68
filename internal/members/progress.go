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
	progressMarkName = "terraform-series"
	// timePerCreate is what each member may add to a create, at the slowest plan's pace.
	timePerCreate = 250 * time.Millisecond
)

// progressMark lets a later run, on any machine, recognise the members of an unfinished
// create as the series' own. It lives in one of those databases, its anchor.
type progressMark struct {
	Members []string `json:"members"`
	// Seen holds the members that the create has made or adopted.
	Seen map[string]cloudant.Creation `json:"seen,omitempty"`
	// Attempt stands for the other members, while they are being made.
	Attempt *ownership.Attempt `json:"attempt,omitempty"`
}

// explains reports whether a database is one of the mark's members, and not a later one of that name.
func (m progressMark) explains(name string, creation cloudant.Creation) bool {
	if seen, ok := m.Seen[name]; ok {
		return !seen.Differs(creation)
	}
	return slices.Contains(m.Members, name) && m.Attempt.Explains(creation)
}

// Unfinished is what earlier creates of a series have left.
type Unfinished struct {
	// Members are the databases that they made or adopted.
	Members []string
	// Anchors are the databases that hold their marks.
	Anchors []string
}

// FindUnfinished looks among existing databases for those of unfinished creates.
func FindUnfinished(ctx context.Context, client *cloudant.Client, entry ownership.Entry, existing []string) (Unfinished, error) {
	creations, err := client.KnownCreations(ctx, existing)
	if err != nil {
		return Unfinished{}, err
	}
	marks, err := parallel.Map(ctx, existing, func(name string) (*progressMark, error) {
		return cloudant.ReadMark[progressMark](ctx, client, name, progressMarkName)
	})
	if err != nil {
		return Unfinished{}, err
	}

	var found Unfinished
	for i, mark := range marks {
		if mark == nil {
			continue
		}
		found.Anchors = append(found.Anchors, existing[i])
		for name, creation := range creations {
			if mark.explains(name, creation) {
				found.Members = append(found.Members, name)
			}
		}
	}
	// Until there was a mark, the journal stood for the anchor.
	if attempt := entry.Unfinished(); attempt != nil && len(found.Anchors) == 0 && len(existing) > 0 {
		newest := existing[len(existing)-1]
		if attempt.Explains(creations[newest]) {
			found.Members = append(found.Members, newest)
		}
	}
	return found, nil
}

// Start creates those of a new series' members that do not exist, and returns the ones that it made.
// It leaves a mark in the newest member, which MarkFinished removes.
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
	if err := u.mark(ctx, names, ready, attempt); err != nil {
		return nil, err
	}
	madeToo, err := u.Create(ctx, rest)
	// From here on, a name that is still free is not the series' own, whoever takes it.
	markErr := u.mark(ctx, names, names, nil)
	if err != nil {
		return nil, err
	}
	return append(made, madeToo...), markErr
}

// mark records those of the seen databases that exist, in the newest of the members.
func (u Update) mark(ctx context.Context, members, seen []string, attempt *ownership.Attempt) error {
	creations, err := u.Client.KnownCreations(ctx, seen)
	if err != nil {
		return err
	}
	return cloudant.WriteMark(ctx, u.Client, members[len(members)-1], progressMarkName, progressMark{
		Members: members,
		Seen:    creations,
		Attempt: attempt,
	})
}

// MarkFinished removes the marks.
func MarkFinished(ctx context.Context, client *cloudant.Client, anchors []string) error {
	var errs []error
	for _, anchor := range slices.Compact(slices.Sorted(slices.Values(anchors))) {
		errs = append(errs, client.DeleteMark(ctx, anchor, progressMarkName))
	}
	return errors.Join(errs...)
}
