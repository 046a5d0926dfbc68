package migration

import (
	"context"
	"errors"
	"maps"
	"slices"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/nameset"
)

// Needs is what the application has in the sources, apart from documents, and may need of the targets.
type Needs struct {
	// Validators names the design documents that have one.
	Validators []string `json:"validators,omitempty"`
	// Indexes names views and other indexes, as "_design/name/index".
	Indexes []string `json:"indexes,omitempty"`
	// Access is the access list of a single source, if it lets anyone in.
	Access *cloudant.Security `json:"access,omitempty"`
}

// FindNeeds looks at a few of the sources. What the credentials may not read is left out.
func (m Migration) FindNeeds(ctx context.Context) (Needs, error) {
	var needs Needs
	for _, source := range m.Sources[:min(len(m.Sources), sampledSources)] {
		own, err := m.designsOf(ctx, source)
		if err != nil {
			return Needs{}, err
		}
		needs.Validators = append(needs.Validators, nameset.Without(own.Validators, needs.Validators)...)
		needs.Indexes = append(needs.Indexes, nameset.Without(own.Indexes, needs.Indexes)...)
	}

	var err error
	needs.Access, err = m.sourceAccess(ctx)
	return needs, err
}

// designsOf returns a database's validators and indexes.
func (m Migration) designsOf(ctx context.Context, database string) (Needs, error) {
	listing, err := m.Client.ListDesigns(ctx, database)
	if isUnreadable(err) || errors.Is(err, cloudant.ErrTooMuchAtOnce) {
		return Needs{}, nil
	}

	var has Needs
	for _, name := range slices.Sorted(maps.Keys(listing.Documents)) {
		if designdoc.ValidateName(name) != nil {
			continue // the provider's own are reserved
		}
		id := designdoc.Prefix + name
		design := designdoc.New(listing.Documents[name].Value)
		if design.Body.Get("validate_doc_update").Exists() {
			has.Validators = append(has.Validators, id)
		}
		for _, index := range slices.Concat(design.Views(), design.SearchIndexes(), design.NouveauIndexes()) {
			has.Indexes = append(has.Indexes, id+"/"+index.Key)
		}
	}
	return has, err
}

func isUnreadable(err error) bool {
	return cloudant.IsNotFound(err) || cloudant.IsForbidden(err) || cloudant.IsUnsupported(err)
}

// FindLacks returns those of the needs that a target does not meet. It takes two requests at most, as a rule.
func (m Migration) FindLacks(ctx context.Context, needs Needs, target string) (Needs, error) {
	var lacks Needs
	if len(needs.Validators)+len(needs.Indexes) > 0 {
		has, err := m.designsOf(ctx, target)
		if err != nil {
			return Needs{}, err
		}
		lacks.Indexes = nameset.Without(needs.Indexes, has.Indexes)
		if len(has.Validators) == 0 {
			lacks.Validators = needs.Validators
		}
	}

	if needs.Access == nil {
		return lacks, nil
	}
	admits, err := m.admitsAny(ctx, *needs.Access, target)
	if !admits {
		lacks.Access = needs.Access
	}
	return lacks, err
}
