package copies

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"terraform-provider-cloudant/internal/cloudant"
)

// surveyRounds tells a node that is down from a server that answers from any copy, and is right by luck.
const surveyRounds = 3

const undecodable = "the server's sequences do not show which copy answered"

// survey asks each copy for a row, to see which of them answer.
func survey(ctx context.Context, anyCopy Feed, shards []cloudant.Shard) (Set, error) {
	feeds := feedsOver(anyCopy, shards)
	var last round
	anyCopyAnswers := false
	for range surveyRounds {
		last = newRound()
		for i := range feeds {
			page, err := anyCopy.client.Changes(ctx, anyCopy.database, cloudant.ChangesQuery{
				Since: feeds[i].Start(),
				Limit: 1,
			})
			if cloudant.IsBadRequest(err) {
				return weakSet(anyCopy, "the server refuses a sequence that names a copy"), nil
			}
			if err != nil {
				return Set{}, err
			}
			positions, err := cloudant.DecodeSequence(page.LastSeq)
			if err != nil {
				return weakSet(anyCopy, undecodable), nil //nolint:nilerr // that is what the weak set is for
			}
			last.add(feeds[i].named, positions)
			feeds[i].documents = rowsFrom(page)
		}
		if len(last.passedOver) == 0 {
			slices.SortStableFunc(feeds, func(a, b Feed) int { return cmp.Compare(b.documents, a.documents) })
			return newSet(feeds, shards), nil
		}
		anyCopyAnswers = anyCopyAnswers || last.showsAnyCopyAnswering(shards)
	}
	if anyCopyAnswers {
		return weakSet(anyCopy, "the server does not answer from the copy that it is asked for"), nil
	}
	return last.withoutDown(anyCopy, shards), nil
}

// round is what came of asking for every copy once.
type round struct {
	// heard holds the copies that answered, asked for or not.
	heard map[cloudant.Copy]bool
	// passedOver holds the copies that were asked for, and that another answered for.
	passedOver map[cloudant.Copy]bool
}

func newRound() round {
	return round{
		heard:      map[cloudant.Copy]bool{},
		passedOver: map[cloudant.Copy]bool{},
	}
}

func (r round) add(named []cloudant.Copy, answered []cloudant.Position) {
	for _, position := range answered {
		r.heard[position.Copy] = true
	}
	for _, missing := range missingFrom(answered, named) {
		r.passedOver[missing] = true
	}
}

// showsAnyCopyAnswering reports whether the answers cannot be explained by nodes that are down:
// a copy that is up was passed over, or every copy of some range was.
func (r round) showsAnyCopyAnswering(shards []cloudant.Shard) bool {
	for passed := range r.passedOver {
		if r.heard[passed] {
			return true
		}
	}
	return len(feedsOver(Feed{}, r.reachable(shards))) == 0
}

// reachable returns the shards with only those of their copies that answered.
func (r round) reachable(shards []cloudant.Shard) []cloudant.Shard {
	return without(shards, slices.Collect(maps.Keys(r.passedOver)))
}

// withoutDown returns the set of the copies that answered.
func (r round) withoutDown(anyCopy Feed, shards []cloudant.Shard) Set {
	return newSet(feedsOver(anyCopy, r.reachable(shards)), shards)
}
