package migration

import (
	"cmp"
	"context"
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

// placer applies a recipe: it decides where documents go, and what they become.
type placer struct {
	Recipe
	// function is the recipe's, or nil if every document keeps its id.
	function *javascript.Function
	targets  map[string]cloudant.Database
	// files is nil if attachments stay in their documents.
	files fileMover
}

func newPlacer(recipe Recipe, targets map[string]cloudant.Database) (placer, error) {
	made := placer{Recipe: recipe, targets: targets}
	source := cmp.Or(recipe.Transform, recipe.Place)
	if source == "" {
		return made, nil
	}
	function, err := javascript.ParseFunction(source)
	made.function = &function
	return made, err
}

// apply emits one source's documents with their places or their outputs.
func (p placer) apply(ctx context.Context, documents []document, send emit) error {
	if p.rewrites() {
		return p.rewriteAll(ctx, documents, send)
	}
	if err := p.placeAll(documents); err != nil {
		return err
	}
	return send(batchOf(documents))
}

// fault returns the error of a document that only another function can move.
func (p placer) fault(from address, err error) error { return from.faultOf(p.FunctionName(), err) }

func (p placer) failedOn(from address, failure *javascript.CallError) error {
	return p.fault(from, fmt.Errorf("%s failed on it, as %w", p.FunctionName(), failure))
}

// placeAll sets the place of each of one source's documents.
func (p placer) placeAll(documents []document) error {
	var live []*document
	var asked []document
	for i := range documents {
		candidate := &documents[i]
		switch {
		case !candidate.isDeleted():
			live = append(live, candidate)
			asked = append(asked, *candidate)
		case !p.needsFields():
			// A tombstone whose id does not suit the target is no loss.
			candidate.place, _ = p.resolve(candidate.from, javascript.Placement{})
		}
	}
	placements := make([]javascript.Placement, len(live))
	var err error
	if p.Place != "" {
		if placements, err = ask(p, asked, p.function.Place); err != nil {
			return err
		}
	}
	for i, placed := range live {
		placed.place, err = p.resolve(placed.from, placements[i])
		if err != nil {
			return p.fault(placed.from, err)
		}
	}
	return nil
}

// firstEdited returns a live document that the place function changes, or nil.
func (p placer) firstEdited(documents []document) (*address, error) {
	if p.Place == "" {
		return nil, nil
	}
	areEdited, err := ask(p, documents, p.function.Edits)
	if i := slices.Index(areEdited, true); i >= 0 {
		return &documents[i].from, err
	}
	return nil, err
}

// ask runs the place function, in one of its ways, on the documents' winning revisions.
func ask[T any](p placer, documents []document, run func(string, [][]byte) ([]T, *javascript.CallError)) ([]T, error) {
	if len(documents) == 0 {
		return nil, nil
	}
	bodies := make([][]byte, len(documents))
	for i, asked := range documents {
		body, err := asMapSeesIt(asked.winner())
		if err != nil {
			return nil, asked.from.fault(err)
		}
		bodies[i] = body
	}
	answers, failure := run(documents[0].from.Database.name(), bodies)
	if failure != nil {
		return nil, p.failedOn(documents[failure.Index].from, failure)
	}
	return answers, nil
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
	if err := checkID(p.FunctionName(), id, target.Props.Partitioned); err != nil {
		return nil, fmt.Errorf("%.100q is not a valid id in %q, since %w", id, target.Name, err)
	}
	return &address{Database: keyOf(target), ID: id}, nil
}

func (p placer) target(named *string) (cloudant.Database, error) {
	if named == nil && len(p.targets) == 1 {
		return slices.Collect(maps.Values(p.targets))[0], nil
	}
	if named == nil {
		return cloudant.Database{}, fmt.Errorf("there are several targets, and %s named none; "+
			"return { database: ... }", p.FunctionName())
	}
	target, ok := p.targets[*named]
	if !ok {
		return cloudant.Database{}, fmt.Errorf("%s chose the database %.100q, which is not in targets; "+
			"add it there, or return null to leave the document behind", p.FunctionName(), *named)
	}
	return target, nil
}

// checkID refuses an id that the named function gave.
func checkID(function, id string, isPartitioned bool) error {
	cure := "; have " + function + " return another"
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
		return fmt.Errorf("that database is partitioned; have %s return an id of the form partition:rest, "+
			"where neither part is empty or starts with an underscore", function)
	}
	return nil
}

func (p placer) collision(first, second, at address) error {
	return p.fault(second, fmt.Errorf("document %q of %q has the same place, the id %q in %q; "+
		"have %s give them different ids, or leave one behind",
		first.ID, first.Database.name(), at.ID, at.Database.name(), p.FunctionName()))
}
