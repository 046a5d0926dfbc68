package rollout

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/reducer"
)

const (
	// comparedKeys is how many keys are compared at each end of a view.
	comparedKeys = 100
	// resultTries is how often a difference must show, since a write between two queries can cause one.
	resultTries = 3
)

const allowChangedResults = "If the readers are ready for the new results, set allow_changed_results = true for this apply."

var errOnlyLaggingCopies = errors.New("only copies that lag behind the others answered; they should catch up by themselves")

// ReplacedReduces names the views of next that have the same map as in live, and another reduce in place of its JavaScript.
func ReplacedReduces(live, next designdoc.Document) []string {
	before := live.Normalized()
	after := next.Normalized()
	changedMaps := ChangedMaps(live, next)
	var names []string
	for _, view := range next.Views() {
		was := before.Get("views", view.Key, "reduce").Text
		is := after.Get("views", view.Key, "reduce").Text
		if !reducer.LooksLikeName(was) && is != "" && is != was && !slices.Contains(changedMaps, view.Key) {
			names = append(names, view.Key)
		}
	}
	return names
}

// keepsResults refuses a view whose new reduce gives other results than the live one:
// in total, or for the keys at either end.
func (c comparison) keepsResults(ctx context.Context, view string) error {
	if c.live.isPartitioned() || c.staged.isPartitioned() {
		return nil // no server runs a JavaScript reduce there, and a partitioned view has no total
	}
	writes, err := c.live.progress(ctx)
	if err != nil {
		return err
	}
	copies := &copiesSeen{progress: writes}
	for _, query := range []cloudant.ViewQuery{
		{Limit: 1},
		{Limit: comparedKeys, Group: new(true)},
		{Limit: comparedKeys, Group: new(true), Descending: new(true)},
	} {
		found, err := c.compareResults(ctx, view, query, copies)
		if err != nil {
			return err
		}
		if len(found.differing) > 0 {
			return &BadViewError{
				Fault: fmt.Sprintf("the new reduce of view %q in %s gives other results than the JavaScript one: %s",
					view, designdoc.Describe(c.live.database.Name, c.live.name), found.describe(query)),
				Fix: "Correct the map or the reduce. " + allowChangedResults,
			}
		}
		if query.Group != nil && found.compared < comparedKeys {
			break // those were all the keys
		}
	}
	return nil
}

// copiesSeen is what is known of a cluster's copies. Until they are level, only some of them may answer.
type copiesSeen struct {
	progress
	isLevel bool
}

// results holds a query's reduced values by their keys.
type results map[string]jsonvalue.Value

// difference is what one query showed.
type difference struct {
	compared int
	// differing holds the live and the staged value of each key that never agreed.
	differing map[string][2]jsonvalue.Value
}

// compareResults asks the live view before and after the staged one, to see how much writes move it meanwhile.
func (c comparison) compareResults(ctx context.Context, view string, query cloudant.ViewQuery, copies *copiesSeen) (difference, error) {
	var found difference
	for try := range resultTries {
		var answers [3]results
		for i, asked := range []index{c.live, c.staged, c.live} {
			var err error
			answers[i], err = asked.reduce(ctx, view, query, copies)
			switch {
			case err == nil:
			case asked.name == c.staged.name || ctx.Err() != nil:
				return difference{}, err
			case cloudant.IsReduceFailure(err):
				return difference{}, nil // no reader gets a result that could change
			default:
				// It is not wrapped, or it would be taken for a fault of the new view.
				return difference{}, fmt.Errorf("the new reduce could not be compared with that of the live view %q; "+
					"set allow_changed_results = true to do without: %s", view, err.Error())
			}
		}

		latest := differ(answers[0], answers[1], answers[2])
		if try == 0 {
			found = latest
		}
		for key := range found.differing {
			// A key that has left the page since is no key that agrees.
			if _, stillDiffers := latest.differing[key]; !stillDiffers && answers[1][key].Exists() {
				delete(found.differing, key)
			}
		}
		if len(found.differing) == 0 {
			break
		}
	}
	return found, nil
}

// differ leaves out the keys that came or went between the answers. With one map, only a write causes that.
func differ(before, staged, after results) difference {
	found := difference{compared: len(before), differing: map[string][2]jsonvalue.Value{}}
	for key, value := range staged {
		if before[key].Exists() && after[key].Exists() && !agrees(before[key], value, after[key]) {
			found.differing[key] = [2]jsonvalue.Value{after[key], value}
		}
	}
	return found
}

// agrees reports whether a staged value is what the live view gave before or after, beyond rounding.
// A figure that writes are moving may also be as far from those as they are from each other.
func agrees(before, staged, after jsonvalue.Value) bool {
	if reducer.SameResult(before, staged) || reducer.SameResult(after, staged) {
		return true
	}
	if before.Kind != staged.Kind || after.Kind != staged.Kind {
		return false
	}
	switch staged.Kind {
	case jsonvalue.Number:
		moved := math.Abs(after.Float() - before.Float())
		return math.Abs(staged.Float()-before.Float()) <= moved || math.Abs(staged.Float()-after.Float()) <= moved
	case jsonvalue.Array:
		if len(before.Items) != len(staged.Items) || len(after.Items) != len(staged.Items) {
			return false
		}
		for i, item := range staged.Items {
			if !agrees(before.Items[i], item, after.Items[i]) {
				return false
			}
		}
		return true
	case jsonvalue.Object:
		return !slices.ContainsFunc(slices.Concat(before.Members, staged.Members), func(member jsonvalue.Member) bool {
			return !agrees(before.Get(member.Key), staged.Get(member.Key), after.Get(member.Key))
		})
	default:
		return false
	}
}

// describe gives counts, and a total if it is a number. Keys and other values are made of documents.
func (d difference) describe(query cloudant.ViewQuery) string {
	if query.Group != nil {
		return fmt.Sprintf("they differ for %d of the %d keys that were compared", len(d.differing), d.compared)
	}
	live, staged := d.differing["null"][0], d.differing["null"][1]
	switch {
	case live.Kind != staged.Kind:
		return fmt.Sprintf("the total is %s where the live one is %s", staged.Kind, live.Kind)
	case live.Kind == jsonvalue.Number:
		return fmt.Sprintf("the total is %s where the live one is %s", staged.Text, live.Text)
	default:
		return "the totals differ"
	}
}

// reduce queries a view until the answer is not from a copy that lags. Two such copies could agree by both being empty.
func (i index) reduce(ctx context.Context, name string, query cloudant.ViewQuery, copies *copiesSeen) (results, error) {
	query.UpdateSeq = i.database.IsClustered()
	var page cloudant.ViewPage
	caughtUp, err := i.askCaughtUp(ctx, i.view(name), func(stable bool) (isDone bool, err error) {
		if !copies.isLevel && len(copies.progress) > 0 {
			if copies.isLevel, err = i.hasLevelCopies(ctx); err != nil {
				return false, err
			}
		}
		query.Stable = stable || copies.isLevel && i.database.IsClustered()
		page, err = i.client.QueryView(ctx, i.view(name), query)
		return copies.isLevel || !copies.lags(page.UpdateSeq.Text), err
	})
	if err == nil && !caughtUp {
		err = errOnlyLaggingCopies
	}
	reduced := results{}
	for _, row := range page.Rows {
		reduced[row.Get("key").String()] = row.Get("value")
	}
	return reduced, err
}
