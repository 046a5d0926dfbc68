package migration

import (
	"context"
	"fmt"
	"slices"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/objectstore"
	"terraform-provider-cloudant/internal/policy"
)

// Preview is what a migration makes of a sample. It holds ids and counts, and nothing else of a document.
type Preview struct {
	// Examples has one for each document of the sample.
	Examples []Example
	Counts
	// Breaches lists, by rule, the ids of the outputs that break it.
	Breaches map[policy.RuleID][]string
	// Edited is a document that the place function changed to no effect, or nil.
	Edited *Example
}

// Example is where one document would go.
type Example struct {
	Source string
	ID     string
	// Places is empty for a document that is left behind.
	Places []Place
}

// Place is an id in a target.
type Place struct {
	Target string
	ID     string
}

// Preview tries the recipe on a sample of the documents, and fails as a copy of them would.
// partitioned says which of the targets are, or will be.
func (m Migration) Preview(ctx context.Context, partitioned map[string]bool) (Preview, error) {
	chooser, err := m.previewPlacer(partitioned)
	if err != nil {
		return Preview{}, err
	}
	samples, err := m.sample(ctx)
	if err != nil {
		return Preview{}, err
	}

	t := trial{
		Preview: Preview{Breaches: map[policy.RuleID][]string{}},
		placer:  chooser,
		claimed: map[address]address{},
		results: map[address]string{},
	}
	for _, documents := range samples {
		if err := t.try(ctx, documents); err != nil {
			return Preview{}, err
		}
	}
	return t.Preview, nil
}

func (m Migration) previewPlacer(partitioned map[string]bool) (placer, error) {
	targets := map[string]cloudant.Database{}
	for _, name := range m.Targets {
		info := cloudant.Database{Name: name}
		info.Props.Partitioned = partitioned[name]
		targets[name] = info
	}
	chooser, err := newPlacer(m.Recipe, targets)
	if err != nil || m.AttachmentsURL == "" {
		return chooser, err
	}
	folder, err := objectstore.ParseLocation(m.AttachmentsURL)
	chooser.files = pretendStore{folder: folder}
	return chooser, err
}

// trial is a preview in the making.
type trial struct {
	Preview
	placer placer
	// claimed has the document that each place is for.
	claimed map[address]address
	// results has what became of each document, in short.
	results map[address]string
}

// try takes one source's documents in both orders, to catch a function that remembers its earlier calls.
func (t *trial) try(ctx context.Context, documents []document) error {
	reversed := slices.Clone(documents)
	slices.Reverse(reversed)
	if err := t.placer.apply(ctx, slices.Clone(documents), eachDocument(t.add)); err != nil {
		return err
	}
	if err := t.placer.apply(ctx, reversed, eachDocument(t.compare)); err != nil {
		return err
	}

	edited, err := t.placer.firstEdited(documents)
	if edited != nil && t.Edited == nil {
		t.Edited = &Example{Source: edited.Database.name(), ID: edited.ID}
	}
	return err
}

func eachDocument(visit func(document) error) emit {
	return func(next batch) error {
		for _, done := range next.documents {
			if err := visit(done); err != nil {
				return err
			}
		}
		return nil
	}
}

func (t *trial) add(done document) error {
	example := Example{Source: done.from.Database.name(), ID: done.from.ID}
	for _, at := range done.places() {
		if first, isClaimed := t.claimed[at]; isClaimed {
			return t.placer.collision(first, done.from, at)
		}
		t.claimed[at] = done.from
		example.Places = append(example.Places, Place{Target: at.Database.name(), ID: at.ID})
	}
	t.Examples = append(t.Examples, example)
	t.results[done.from] = resultOf(done)
	t.Counts.add(new(done.entry()).counts(), 1)

	for _, made := range done.outputs {
		t.judge(made)
	}
	return nil
}

// judge applies the rules about documents to an output.
func (t *trial) judge(made output) {
	fields, _ := jsonvalue.Parse(string(made.fields)) // one that is nested too deeply is not judged
	stubs := jsonvalue.NewObject()
	for _, file := range made.attachments {
		stubs = stubs.With(file.Name, jsonvalue.NewObject())
	}
	whole := fields.With("_attachments", stubs)
	for _, rule := range policy.RulesOn(policy.Documents) {
		if policy.Defaults.CheckDocument(rule, made.at.ID, whole) != nil {
			t.Breaches[rule] = append(t.Breaches[rule], made.at.ID)
		}
	}
}

func (t *trial) compare(done document) error {
	if resultOf(done) == t.results[done.from] {
		return nil
	}
	return t.placer.fault(done.from, fmt.Errorf("%s gave two different results for it, "+
		"so it keeps something between calls; use only the document and its source", t.placer.FunctionName()))
}

func resultOf(done document) string {
	parts := [][]byte{fmt.Append(nil, done.places())}
	for _, made := range done.outputs {
		parts = append(parts, []byte(made.contents))
	}
	return tagOf(parts...)
}
