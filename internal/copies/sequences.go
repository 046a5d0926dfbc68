package copies

import (
	"context"
	"maps"
	"slices"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/parallel"
)

const (
	// A database is described so many times, in so many rounds, for every copy to have its turn.
	describeRepeats = 20
	describeRounds  = 4
)

// findBySequences is Find for a server that does not list a database's shards.
// Each sequence names the copies that answered, and in time those are all of them.
func findBySequences(ctx context.Context, anyCopy Feed, database cloudant.Database) (Set, error) {
	heard := cloudant.Bookmarks{}
	_ = heard.Add(database.UpdateSeq) // the caller has decoded it
	hasAll := func() bool { return fewestCopies(heard.Shards()) >= database.Cluster.Copies }

	for round := 0; round < describeRounds && !hasAll(); round++ {
		sequences, err := describeAgain(ctx, anyCopy)
		if err != nil {
			return Set{}, err
		}
		for _, sequence := range sequences {
			if heard.Add(sequence) != nil {
				return weakSet(anyCopy, undecodable), nil //nolint:nilerr // that is what the weak set is for
			}
		}
		if !hasAll() {
			if err := askEachNode(ctx, anyCopy, database, heard); err != nil {
				return Set{}, err
			}
		}
	}

	shards := heard.Shards()
	set, err := survey(ctx, anyCopy, shards)
	if set.Weak == "" && !hasAll() {
		set.hasUnknown = true
		set.isEven = false
		set.lacksMajority = set.lacksMajority || 2*fewestCopies(shards) <= database.Cluster.Copies
	}
	return set, err
}

// describeAgain returns the sequences of several descriptions of a database.
func describeAgain(ctx context.Context, anyCopy Feed) ([]string, error) {
	names := slices.Repeat([]string{anyCopy.database}, describeRepeats)
	replies, err := anyCopy.client.Recount(ctx, names)
	if cloudant.IsForbidden(err) {
		replies, err = parallel.Map(ctx, names, func(name string) (cloudant.Database, error) {
			return anyCopy.client.Database(ctx, name)
		})
	}

	var sequences []string
	for _, reply := range replies {
		sequences = append(sequences, reply.UpdateSeq)
	}
	return sequences, err
}

// askEachNode asks each node that was heard for every range, since a slow copy is never the first to answer.
func askEachNode(ctx context.Context, anyCopy Feed, database cloudant.Database, heard cloudant.Bookmarks) error {
	for _, node := range nodesOf(slices.Collect(maps.Keys(heard))) {
		var named []cloudant.Copy
		for _, span := range database.Ranges() {
			named = append(named, cloudant.Copy{Node: node, Range: span})
		}
		page, err := anyCopy.changes(ctx, cloudant.ChangesQuery{Since: cloudant.StartOf(named), Limit: 1})
		if err != nil && !cloudant.IsBadRequest(err) {
			return err
		}
		_ = heard.Add(page.LastSeq) // one that does not decode shows nothing
	}
	return nil
}
