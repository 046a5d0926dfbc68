package members

import (
	"context"
	"slices"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/mango"
	"terraform-provider-cloudant/internal/parallel"
	"terraform-provider-cloudant/internal/rollout"
)

// Shared is what the databases of an imported series have in common.
type Shared struct {
	Content
	// Uneven names the newest member's design documents that another member lacks, or has in another form.
	Uneven []string
	// UnevenSecurity is set if the members' access lists differ.
	UnevenSecurity bool
}

// FindShared returns what the newest of the databases holds and all the others do too.
// The names are oldest first. What the credentials may not read is left out.
func FindShared(ctx context.Context, client *cloudant.Client, names []string) (Shared, error) {
	var shared Shared
	if err := shared.findDocuments(ctx, client, names); err != nil && !cloudant.IsForbidden(err) {
		return Shared{}, err
	}
	if err := shared.findSecurity(ctx, client, names); err != nil && !cloudant.IsForbidden(err) {
		return Shared{}, err
	}
	return shared, nil
}

func (s *Shared) findDocuments(ctx context.Context, client *cloudant.Client, names []string) error {
	candidates, err := designDocumentsOf(ctx, client, names[len(names)-1])
	if err != nil || len(candidates) == 0 {
		return err
	}
	uneven, err := parallel.Map(ctx, names, func(name string) ([]string, error) {
		return differingIn(ctx, client, name, candidates)
	})
	if err != nil {
		return err
	}
	s.Uneven = slices.Compact(slices.Sorted(slices.Values(slices.Concat(uneven...))))

	s.DesignDocuments = map[string]designdoc.Document{}
	s.Indexes = map[string]mango.Index{}
	for name, document := range candidates {
		if slices.Contains(s.Uneven, name) {
			continue
		}
		if index, ok := onlyIndex(document, name); ok {
			s.Indexes[name] = index
		} else {
			s.DesignDocuments[name] = document
		}
	}
	return nil
}

// designDocumentsOf returns a database's design documents, but for the provider's own.
func designDocumentsOf(ctx context.Context, client *cloudant.Client, database string) (map[string]designdoc.Document, error) {
	listed, err := client.DesignDocuments(ctx, database)
	if err != nil {
		return nil, err
	}
	documents := map[string]designdoc.Document{}
	for name := range listed {
		if designdoc.IsReservedName(name) {
			continue
		}
		stored, err := rollout.StoredIn(listed, name).Explained(ctx, client, database, designdoc.Document{})
		if err != nil {
			return nil, err
		}
		documents[name] = stored.Document().Beside(designdoc.Document{})
	}
	return documents, nil
}

// differingIn names the candidates that a database lacks, or has in another form.
func differingIn(
	ctx context.Context, client *cloudant.Client, database string, candidates map[string]designdoc.Document,
) ([]string, error) {
	partitioned, err := client.IsPartitioned(ctx, database)
	if err != nil {
		return nil, err
	}
	documents, err := readDocuments(ctx, client, database, Content{DesignDocuments: candidates})
	if err != nil {
		return nil, err
	}
	var differing []string
	for name, candidate := range candidates {
		stored, err := rollout.StoredIn(documents, name).Explained(ctx, client, database, candidate)
		if err != nil {
			return nil, err
		}
		if !stored.Live.Exists() || !designdoc.Equivalent(stored.Document(), candidate, partitioned) {
			differing = append(differing, name)
		}
	}
	return differing, nil
}

// onlyIndex returns the Mango index of a design document that holds one of its own name, and no other.
func onlyIndex(document designdoc.Document, name string) (mango.Index, bool) {
	index, found := document.MangoIndexes()[name]
	return index, found && document.IndexCount() == 1
}

func (s *Shared) findSecurity(ctx context.Context, client *cloudant.Client, names []string) error {
	lists, err := parallel.Map(ctx, names, func(name string) (cloudant.Security, error) {
		return client.Security(ctx, name)
	})
	if err != nil {
		return err
	}
	newest := lists[len(lists)-1]
	s.UnevenSecurity = slices.ContainsFunc(lists, func(list cloudant.Security) bool {
		return !list.Equal(newest)
	})
	if s.UnevenSecurity {
		return nil
	}
	isDefault, err := client.IsDefaultSecurity(ctx, newest)
	if err != nil || isDefault {
		return err
	}
	effective, err := client.SecurityInEffect(ctx, newest)
	if err != nil {
		return err
	}
	s.Security = &effective
	return nil
}
