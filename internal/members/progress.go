package members

import (
	"context"
	"errors"
	"slices"

	"terraform-provider-cloudant/internal/cloudant"
)

const progressMarkName = "terraform-series"

// progressMark lists what an unfinished create has made or adopted. It lives in one of those databases.
type progressMark struct {
	Members []string `json:"members"`
}

// MarkUnfinished lets a later run, on any machine, recognise these members as the series' own.
func MarkUnfinished(ctx context.Context, client *cloudant.Client, anchor string, names []string) error {
	return cloudant.WriteMark(ctx, client, anchor, progressMarkName, progressMark{names})
}

// FindUnfinished returns the members of unfinished creates, and the databases that hold the marks.
func FindUnfinished(ctx context.Context, client *cloudant.Client, existing []string) (names, anchors []string, err error) {
	marks, err := cloudant.Map(ctx, existing, func(name string) (*progressMark, error) {
		return cloudant.ReadMark[progressMark](ctx, client, name, progressMarkName)
	})
	for i, mark := range marks {
		if mark != nil {
			names, anchors = append(names, mark.Members...), append(anchors, existing[i])
		}
	}
	return names, anchors, err
}

// MarkFinished removes the marks.
func MarkFinished(ctx context.Context, client *cloudant.Client, anchors []string) error {
	var errs []error
	for _, anchor := range slices.Compact(slices.Sorted(slices.Values(anchors))) {
		errs = append(errs, client.DeleteMark(ctx, anchor, progressMarkName))
	}
	return errors.Join(errs...)
}
