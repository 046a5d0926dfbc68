// Package members keeps the databases of a series: it creates them, and holds
// their design documents, indexes and security the same.
package members

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/mango"
	"terraform-provider-cloudant/internal/rollout"
)

// namesPerRead keeps the URL that lists them short.
const namesPerRead = 50

// Content is what every member should hold. Each index has a design document of its own name.
type Content struct {
	DesignDocuments map[string]designdoc.Document
	Indexes         map[string]mango.Index
	Security        *cloudant.Security
	// spared names the design documents that are left as they are.
	spared []string
}

// Spared returns the content of a past member that is not to be reindexed.
// It keeps the security, which costs no reindex: a revoked key must lose every member.
func (c Content) Spared() Content {
	return Content{
		Security: c.Security,
		spared:   slices.Sorted(slices.Values(c.stageable())),
	}
}

// Fingerprint changes whenever the design documents or indexes do.
func (c Content) Fingerprint() string {
	sum := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(c.DesignDocuments)) {
		fmt.Fprintf(sum, "%q %s\n", name, c.DesignDocuments[name].Body)
	}
	for _, name := range slices.Sorted(maps.Keys(c.Indexes)) {
		fmt.Fprintf(sum, "%q %s\n", name, jsonvalue.From(c.Indexes[name]))
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// BuiltAfter labels the indexes that a member with the former content must build to have this one.
func (c Content) BuiltAfter(former Content, partitioned bool) []string {
	var labels []string
	for name, document := range c.DesignDocuments {
		rebuilt := designdoc.Rebuilt(former.DesignDocuments[name], document, partitioned)
		labels = append(labels, designdoc.Labels(name, rebuilt...)...)
	}
	for name, index := range c.Indexes {
		if old, exists := former.Indexes[name]; !exists || !old.Equivalent(index, partitioned) {
			labels = append(labels, designdoc.Labels(name, name)...)
		}
	}
	slices.Sort(labels)
	return labels
}

// foundIn returns what a member's design documents have under the content's names.
func (c Content) foundIn(
	ctx context.Context, client *cloudant.Client, member string, documents map[string]cloudant.Document,
) (Content, error) {
	found := Content{
		DesignDocuments: map[string]designdoc.Document{},
		Indexes:         map[string]mango.Index{},
	}
	for name, desired := range c.DesignDocuments {
		stored, err := rollout.StoredIn(documents, name).Explained(ctx, client, member, desired)
		if err != nil {
			return Content{}, err
		}
		found.DesignDocuments[name] = stored.Document()
	}
	for name := range c.Indexes {
		if index, exists := indexNamed("", name).In(documents[name]); exists {
			found.Indexes[name] = index
		}
	}
	return found, nil
}

// stageable names the design documents of which a rollout may have left a staged copy.
func (c Content) stageable() []string {
	names := slices.AppendSeq(slices.Clone(c.spared), maps.Keys(c.DesignDocuments))
	return slices.AppendSeq(names, maps.Keys(c.Indexes))
}

// readDocuments reads those of a member's design documents that any of the contents has a say in,
// and the fence. It asks for them by name, since a cluster answers a listing from one copy, which may lag.
func readDocuments(
	ctx context.Context, client *cloudant.Client, database string, contents ...Content,
) (map[string]cloudant.Document, error) {
	names := []string{designdoc.FenceName}
	for _, content := range contents {
		for _, name := range content.stageable() {
			names = append(names, name, designdoc.StagedName(name))
		}
	}
	slices.Sort(names)

	documents := map[string]cloudant.Document{}
	for batch := range slices.Chunk(slices.Compact(names), namesPerRead) {
		found, err := client.DesignDocuments(ctx, database, batch...)
		if err != nil {
			return nil, err
		}
		maps.Copy(documents, found)
	}
	return documents, nil
}

// drift says how a member differs from the content. live is what foundIn made of its documents.
func (c Content) drift(live Content, documents map[string]cloudant.Document, partitioned bool) []string {
	var found []string
	for name, desired := range c.DesignDocuments {
		document := live.DesignDocuments[name]
		if !document.Exists() {
			found = append(found, designdoc.Prefix+name+" is missing")
		} else if fields := designdoc.Difference(document, desired, partitioned); len(fields) > 0 {
			found = append(found, designdoc.Prefix+name+" differs in "+strings.Join(fields, ", "))
		}
	}
	for _, name := range c.stageable() {
		if rollout.StoredIn(documents, name).Staged.Exists() {
			found = append(found, designdoc.Prefix+name+" has a staged copy left from a rollout")
		}
	}
	for name, desired := range c.Indexes {
		index, exists := live.Indexes[name]
		if !exists {
			found = append(found, "index "+name+" is missing")
		} else if !index.Equivalent(desired, partitioned) {
			found = append(found, "index "+name+" differs")
		}
	}
	slices.Sort(found)
	return found
}

func indexNamed(database, name string) rollout.Index {
	return rollout.Index{
		Database:       database,
		DesignDocument: name,
		Name:           name,
	}
}
