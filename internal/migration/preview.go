package migration

import (
	"context"
	"errors"
	"reflect"
	"slices"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/parallel"
)

// A plan reads this much, however many sources there are.
const (
	sampledSources   = 3
	sampledDocuments = 40
)

// Example is where one document would go.
type Example struct {
	Source string
	ID     string
	// Target and NewID are empty for a document that is left behind.
	Target string
	NewID  string
}

// Preview places a sample of the documents, and fails as a copy of them would.
// partitioned says which of the targets are, or will be.
func (m Migration) Preview(ctx context.Context, partitioned map[string]bool) ([]Example, error) {
	targets := map[string]cloudant.Database{}
	for _, name := range m.Targets {
		info := cloudant.Database{Name: name}
		info.Props.Partitioned = partitioned[name]
		targets[name] = info
	}
	chooser, err := newPlacer(m.Place, targets)
	if err != nil {
		return nil, err
	}
	samples, err := m.sample(ctx)
	if err != nil {
		return nil, err
	}

	var examples []Example
	claimed := map[address]address{}
	for _, documents := range samples {
		if err := chooser.placeTwice(documents); err != nil {
			return nil, err
		}
		for _, placed := range documents {
			example := Example{Source: placed.from.Database.name(), ID: placed.from.ID}
			if at := placed.place; at != nil {
				if first, isClaimed := claimed[*at]; isClaimed {
					return nil, collision(first, placed.from, *at)
				}
				claimed[*at] = placed.from
				example.Target = at.Database.name()
				example.NewID = at.ID
			}
			examples = append(examples, example)
		}
	}
	return examples, nil
}

// sample reads the first documents of a few sources, spread over those that have any.
func (m Migration) sample(ctx context.Context) ([][]document, error) {
	infos, err := m.Client.KnownInfos(ctx, m.Sources)
	if err != nil {
		return nil, err
	}
	filled := slices.DeleteFunc(slices.Clone(m.Sources), func(name string) bool { return infos[name].Documents == 0 })
	var chosen []string
	count := min(len(filled), sampledSources)
	for i := range count {
		chosen = append(chosen, filled[i*len(filled)/count])
	}

	return parallel.Map(ctx, chosen, func(name string) ([]document, error) {
		read, err := m.Client.SampleDocuments(ctx, name, sampledDocuments, false)
		var documents []document
		for _, found := range read {
			if isData(found.ID()) {
				documents = append(documents, document{
					from:   address{Database: keyOf(infos[name]), ID: found.ID()},
					leaves: []leaf{{Body: []byte(found.Without("_conflicts").String())}},
				})
			}
		}
		return documents, err
	})
}

// placeTwice places documents in both orders, to catch a function that remembers its earlier calls.
func (p placer) placeTwice(documents []document) error {
	reversed := slices.Clone(documents)
	slices.Reverse(reversed)
	if err := p.placeAll(documents); err != nil {
		return err
	}
	if err := p.placeAll(reversed); err != nil {
		return err
	}
	slices.Reverse(reversed)
	for i, placed := range documents {
		if !reflect.DeepEqual(placed.place, reversed[i].place) {
			return placed.from.placeFault(errors.New("place gave it two different places, " +
				"so it keeps something between calls; use only the document and its source"))
		}
	}
	return nil
}
