package drift

import (
	"context"
	"fmt"
	"slices"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/nameset"
)

// everyCopyRepeats is how often one request names a database, for each of its copies to have a turn.
const everyCopyRepeats = 20

// Positions holds how many writes each copy of a database had taken. A change of the access list counts as one.
type Positions map[string]int64

// Standing is a database as a majority of its copies has just described it, if that many answered.
type Standing struct {
	Database cloudant.Database
	counted  *census
}

// StandingOf returns the standing that one description gives.
func StandingOf(database cloudant.Database) Standing {
	return Standing{Database: database, counted: newCensus(database)}
}

// Standings describes databases afresh, a hundred to a request.
// It leaves out any that it cannot, for the caller to ask for by name.
func Standings(ctx context.Context, client *cloudant.Client, databases []string) map[string]Standing {
	infos, _ := client.Databases(ctx, databases) // one database's fault must not hold up the others
	w := NewWatcher(client)
	w.only = nameset.Of(databases)

	standings := map[string]Standing{}
	for name, info := range infos {
		if counted, err := w.census(ctx, name); err == nil {
			standings[name] = Standing{Database: info, counted: counted}
		}
	}
	return standings
}

// Positions returns those of as many copies as will answer, since a later standing may hear other ones.
func (s Standing) Positions(ctx context.Context, client *cloudant.Client) Positions {
	replies := s.counted.replies
	if s.Database.IsClustered() && !s.counted.isOpaque {
		more, _ := client.Recount(ctx, slices.Repeat([]string{s.Database.Name}, everyCopyRepeats)) // fewer will do
		replies = slices.Concat(replies, more)
	}
	return positionsIn(sequencesOf(replies))
}

// Since compares a standing with earlier positions. Unless it is sure, only the changes feed can tell.
//
// A copy that was not heard then may still be where its feed ended, as one of read has it.
// If it is not, that proves nothing, since a feed ends before any later change of the access list.
func (s Standing) Since(earlier Positions, read []string) (isChanged, isSure bool) {
	now := positionsIn(sequencesOf(s.counted.replies))
	ends := positionsIn(read)
	isSure = s.counted.isComplete() && len(now) > 0
	for held, number := range now {
		then, wasHeard := earlier[held]
		if wasHeard && number != then {
			return true, true
		}
		end, wasRead := ends[held]
		isSure = isSure && (wasHeard || wasRead && number == end)
	}
	return false, isSure
}

func sequencesOf(replies []cloudant.Database) []string {
	var sequences []string
	for _, reply := range replies {
		sequences = append(sequences, reply.UpdateSeq)
	}
	return sequences
}

func positionsIn(sequences []string) Positions {
	all := Positions{}
	for _, sequence := range sequences {
		positions, _ := cloudant.DecodeSequence(sequence) // one that does not decode shows nothing
		for _, at := range positions {
			// The file's id tells a copy from one that took its place.
			if at.File != "" {
				held := fmt.Sprintf("%s %08x-%08x %s", at.Node, at.Range.From, at.Range.To, at.File)
				all[held] = max(all[held], at.Number)
			}
		}
	}
	return all
}
