package migration

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/fence"
	"terraform-provider-cloudant/internal/javascript"
)

// maxIDLength is Cloudant's limit, in characters.
const maxIDLength = 7168

// placer decides where documents go.
type placer struct {
	// function is nil if every document keeps its id.
	function *javascript.Function
	targets  map[string]cloudant.Database
}

func newPlacer(place string, targets map[string]cloudant.Database) (placer, error) {
	if place == "" {
		return placer{targets: targets}, nil
	}
	function, err := javascript.ParseFunction(place)
	return placer{function: &function, targets: targets}, err
}

// needsFields reports whether a tombstone, which has none, cannot be placed.
func (p placer) needsFields() bool { return p.function != nil }

// placeAll sets the place of each of one source's documents.
func (p placer) placeAll(documents []document) error {
	var live []*document
	for i := range documents {
		candidate := &documents[i]
		switch {
		case !candidate.isDeleted():
			live = append(live, candidate)
		case !p.needsFields():
			// A tombstone whose id does not suit the target is no loss.
			candidate.place, _ = p.resolve(candidate.from, javascript.Placement{})
		}
	}
	placements, err := p.ask(live)
	if err != nil {
		return err
	}
	for i, placed := range live {
		placed.place, err = p.resolve(placed.from, placements[i])
		if err != nil {
			return placed.from.placeFault(err)
		}
	}
	return nil
}

// ask runs the function on the documents' winning revisions.
func (p placer) ask(documents []*document) ([]javascript.Placement, error) {
	if p.function == nil || len(documents) == 0 {
		return make([]javascript.Placement, len(documents)), nil
	}
	bodies := make([][]byte, len(documents))
	for i, asked := range documents {
		body, err := asMapSeesIt(asked.winner())
		if err != nil {
			return nil, asked.from.fault(err)
		}
		bodies[i] = body
	}
	placements, failure := p.function.Place(documents[0].from.Database.name(), bodies)
	if failure != nil {
		return nil, documents[failure.Index].from.placeFault(fmt.Errorf("place failed on it, as %w", failure))
	}
	return placements, nil
}

// resolve fills in what the function left out, and checks the rest.
func (p placer) resolve(from address, placement javascript.Placement) (*address, error) {
	if placement.StaysBehind {
		return nil, nil
	}
	target, err := p.target(placement.Database)
	if err != nil {
		return nil, err
	}
	id := from.ID
	if placement.ID != nil {
		id = *placement.ID
	}
	if err := checkID(id, target.Props.Partitioned); err != nil {
		return nil, fmt.Errorf("%.100q is not a valid id in %q, since %w", id, target.Name, err)
	}
	return &address{Database: keyOf(target), ID: id}, nil
}

func (p placer) target(named *string) (cloudant.Database, error) {
	if named == nil && len(p.targets) == 1 {
		return slices.Collect(maps.Values(p.targets))[0], nil
	}
	if named == nil {
		return cloudant.Database{}, errors.New("there are several targets, and place named none; " +
			"return { database: ... }")
	}
	target, ok := p.targets[*named]
	if !ok {
		return cloudant.Database{}, fmt.Errorf("place chose the database %.100q, which is not in targets; "+
			"add it there, or return null to leave the document behind", *named)
	}
	return target, nil
}

func checkID(id string, isPartitioned bool) error {
	const cure = "; have place return another"
	switch {
	case id == "":
		return errors.New("it is empty" + cure)
	case strings.HasPrefix(id, "_"):
		return errors.New("it starts with an underscore" + cure)
	case fence.IsOwn(id):
		return errors.New("the provider uses it for itself" + cure)
	case utf8.RuneCountInString(id) > maxIDLength:
		return fmt.Errorf("it is longer than %d characters%s", maxIDLength, cure)
	}
	partition, rest, _ := strings.Cut(id, ":")
	if isPartitioned && (partition == "" || rest == "" || strings.HasPrefix(rest, "_")) {
		return errors.New("that database is partitioned; have place return an id of the form partition:rest, " +
			"where neither part is empty or starts with an underscore")
	}
	return nil
}

func collision(first, second, at address) error {
	return second.placeFault(fmt.Errorf("document %q of %q has the same place, the id %q in %q; "+
		"have place give them different ids, or leave one behind",
		first.ID, first.Database.name(), at.ID, at.Database.name()))
}
