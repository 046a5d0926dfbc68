// Package members keeps the databases of a series: it creates them, holds their
// design documents, indexes and security the same, and expires them.
package members

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/rollout"
)

// Content is what every member should hold. Each index has a design document of its own name.
type Content struct {
	DesignDocuments map[string]designdoc.Document
	Indexes         map[string]designdoc.MangoIndex
	Security        *cloudant.Security
	// spared names the design documents that are left as they are.
	spared []string
}

// Spared returns the content of a past member that is not to be reindexed.
// Security costs no reindex, and a revoked key must lose every member.
func (c Content) Spared() Content {
	return Content{Security: c.Security, spared: slices.Collect(maps.Keys(c.DesignDocuments))}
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

// drift says how a member's design documents differ from the content.
func (c Content) drift(documents map[string]cloudant.Document, partitioned bool) []string {
	var found []string
	if documents[designdoc.FenceName].Exists() {
		found = append(found, "an unfinished archive still blocks writes")
	}
	for name, desired := range c.DesignDocuments {
		stored := rollout.StoredIn(documents, name)
		if !stored.Live.Exists() {
			found = append(found, designdoc.Prefix+name+" is missing")
		} else if fields := designdoc.Difference(stored.Document(), desired, partitioned); len(fields) > 0 {
			found = append(found, designdoc.Prefix+name+" differs in "+strings.Join(fields, ", "))
		}
	}
	for _, name := range slices.AppendSeq(slices.Clone(c.spared), maps.Keys(c.DesignDocuments)) {
		if rollout.StoredIn(documents, name).Staged.Exists() {
			found = append(found, designdoc.Prefix+name+" has a staged copy left from a rollout")
		}
	}
	for name, desired := range c.Indexes {
		if index, exists := (rollout.Index{Name: name}).In(documents[name]); !exists {
			found = append(found, "index "+name+" is missing")
		} else if !index.Equivalent(desired, partitioned) {
			found = append(found, "index "+name+" differs")
		}
	}
	slices.Sort(found)
	return found
}
