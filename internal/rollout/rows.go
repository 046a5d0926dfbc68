package rollout

import (
	"context"
	"fmt"
	"time"

	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/wait"
)

// A cluster's sample may come from a copy that lags, so one that tells nothing is taken again.
const (
	sampleTries = 12
	samplePause = 250 * time.Millisecond
)

const (
	throwsOnServer = "it does emit rows in the provider's JavaScript engine, so it throws in the server's, " +
		"which may lack a method that it calls"
	correctTheMap = "Correct the map, or set min_row_ratio = 0 to switch to it as it is."
)

// getsRows refuses a new view that has no rows only because of the server's engine.
// One that throws in any engine may be for documents that are yet to come, and the plan has warned of it.
func (c comparison) getsRows(ctx context.Context, view string) error {
	hasRows := func(rows int64) bool { return rows > 0 }
	if rows, err := c.staged.count(ctx, view, hasRows); err != nil || rows > 0 {
		return err
	}
	documents, err := sampleFor(ctx, c.staged.client, c.staged.database.Name, Change{})
	if err != nil || TryMap(designdoc.Document{}, c.staged.document, view, documents, false).Emitted == 0 {
		return err
	}
	// The document may have been written since the count.
	if rows, err := c.staged.count(ctx, view, hasRows); err != nil || rows > 0 {
		return err
	}
	return &BadViewError{
		Fault: fmt.Sprintf("the new view %q in %s has no rows: %s",
			view, designdoc.Describe(c.live.database.Name, c.live.name), throwsOnServer),
		Fix: correctTheMap,
	}
}

// keepsShare refuses a view that has less than a share of the live one's rows.
// The live one is counted first, so that what is inserted meanwhile counts for the new.
func (c comparison) keepsShare(ctx context.Context, view string, share float64) error {
	before, err := c.live.count(ctx, view, func(int64) bool { return false })
	if err != nil && ctx.Err() == nil {
		// It is not wrapped, or it would be taken for a fault of the new view.
		return fmt.Errorf("min_row_ratio needs the rows of the live view %q; set it to 0 to do without: %s", view, err.Error())
	}
	if err != nil || before == 0 {
		return err
	}
	isEnough := func(rows int64) bool { return float64(rows)/float64(before) >= share }
	after, err := c.staged.count(ctx, view, isEnough)
	if err != nil || isEnough(after) {
		return err
	}

	fault := fmt.Sprintf("%s, which is less than min_row_ratio = %g allows", c.describe(view, after, before), share)
	if finding, err := c.try(ctx, view); err == nil && finding.Broke > 0 {
		fault += fmt.Sprintf(". It throws %s, as on document %q", finding.Thrown, finding.ThrownOn)
	}
	return &BadViewError{Fault: fault, Fix: "Correct the map, or lower min_row_ratio if it is meant to leave those rows out."}
}

// keepsAny refuses a view that has lost every row because its map throws.
func (c comparison) keepsAny(ctx context.Context, view string) error {
	hasRows := func(rows int64) bool { return rows > 0 }
	after, err := c.staged.count(ctx, view, hasRows)
	if err != nil || after > 0 {
		return err
	}
	before, err := c.live.count(ctx, view, func(int64) bool { return false })
	if err != nil || before == 0 {
		return ctx.Err() // a live view that does not answer has nothing to lose, and must not block its repair
	}
	finding, err := c.try(ctx, view)
	if err != nil {
		return err
	}

	var cause string
	switch {
	case finding.Broke > 0:
		cause = fmt.Sprintf("it throws %s, as on document %q", finding.Thrown, finding.ThrownOn)
	case finding.Emitted > 0:
		// The document may have been written since the count.
		if after, err := c.staged.count(ctx, view, hasRows); err != nil || after > 0 {
			return err
		}
		cause = throwsOnServer
	default:
		return nil
	}
	return &BadViewError{
		Fault: c.describe(view, 0, before) + ": " + cause,
		Fix:   correctTheMap,
	}
}

func (c comparison) describe(view string, after, before int64) string {
	return fmt.Sprintf("the new map of view %q in %s gives %d rows where the live one has %d",
		view, designdoc.Describe(c.live.database.Name, c.live.name), after, before)
}

// try runs both maps of a view on documents that the live one has rows for, if it can find some.
func (c comparison) try(ctx context.Context, view string) (finding Finding, err error) {
	inQuickJS := runsQuickJS(ctx, c.live.client, c.staged.document)
	err = wait.Until(ctx, wait.Every(samplePause), func(try int) (bool, error) {
		documents, err := c.live.sample(ctx, view)
		finding = TryMap(c.live.document, c.staged.document, view, documents, inQuickJS)
		isTelling := finding.HadRows > 0 || finding.Untried != nil
		return isTelling || !c.live.database.IsClustered() || try == sampleTries, err
	})
	return finding, err
}
