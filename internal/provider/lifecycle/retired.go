package lifecycle

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/parallel"
	"terraform-provider-cloudant/internal/provider/diagnose"
)

// anyResource stands for a resource that lives in a database, or backs it up.
const anyResource = "resource"

// retirements holds the sources that a plan retires, and the databases that its other resources need.
type retirements struct {
	mu      sync.Mutex
	retired map[string]bool
	used    map[string]bool
	// isRefused is set once the plan has been refused. One error lists all that is needed.
	isRefused bool
}

// addRetired records sources, and returns those that a resource is known to need.
func (r *retirements) addRetired(names []string) (used []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.retired == nil {
		r.retired = map[string]bool{}
	}
	for _, name := range names {
		r.retired[name] = true
		if r.used[name] {
			used = append(used, name)
		}
	}
	return used
}

// addUsed records a database that a resource needs, and reports whether it is known to be retired.
func (r *retirements) addUsed(name string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.used == nil {
		r.used = map[string]bool{}
	}
	r.used[name] = true
	return r.retired[name]
}

// refuse returns every retired source, the first time that it is called.
func (r *retirements) refuse() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.isRefused {
		return nil
	}
	r.isRefused = true
	return slices.Sorted(maps.Keys(r.retired))
}

// DeclareUse refuses a plan that retires a database which a resource goes on needing, or returns nil.
func (g *Gate) DeclareUse(ctx context.Context, database string) diag.Diagnostic {
	if database == "" || g.settings.ManyPlans || !g.retirements.addUsed(database) {
		return nil
	}
	return g.refuseRetirement(ctx, anyResource, []string{database})
}

// refuseRetirement returns nil if no source is needed, or if the plan has this error already.
func (g *Gate) refuseRetirement(ctx context.Context, typeName string, needed []string) diag.Diagnostic {
	if len(needed) == 0 {
		return nil
	}
	retired := g.retirements.refuse()
	if len(retired) == 0 {
		return nil
	}

	return diag.NewErrorDiagnostic("Refusing to retire a managed database", fmt.Sprintf(
		"A migration would delete %s, which a %s in the same plan still needs. Take it out of sources, or "+
			"stop managing the sources and all that lives in them. Where you have a resource "+
			"for one of these objects, put its removed block in its place:\n%s\n\n"+
			"Do the same for any cloudant_document in them, and take out their cloudant_backup and cloudant_replication.",
		diagnose.List(needed), typeName, g.removedBlocks(ctx, retired)))
}

// managedObject is something in a database that a resource may manage.
type managedObject struct {
	typeName string
	name     string
}

// removedBlocks has a block for each object in the databases. Those that share a name share a block, as with for_each.
// A provider is never told the names of resources, so the user fills them in.
func (g *Gate) removedBlocks(ctx context.Context, databases []string) string {
	found, _ := parallel.Map(ctx, databases, func(name string) ([]managedObject, error) {
		return g.objectsIn(ctx, name), nil
	})
	var inOrder []managedObject
	places := map[managedObject][]string{}
	for i, objects := range found {
		for _, object := range objects {
			if places[object] == nil {
				inOrder = append(inOrder, object)
			}
			places[object] = append(places[object], databases[i])
		}
	}

	var blocks strings.Builder
	for _, object := range inOrder {
		fmt.Fprintf(&blocks, "\n  # %s %s\n  removed {\n    from = %s.<name>\n    lifecycle { destroy = false }\n  }",
			object.name, diagnose.List(places[object]), object.typeName)
	}
	return blocks.String()
}

// objectsIn lists what the server shows of a database. What it refuses to show is left out.
func (g *Gate) objectsIn(ctx context.Context, database string) []managedObject {
	objects := []managedObject{{typeName: "cloudant_database", name: "the database"}}
	if g.client == nil {
		return objects
	}

	if security, err := g.client.Security(ctx, database); err == nil {
		if isDefault, _ := g.client.IsDefaultSecurity(ctx, security); !isDefault {
			objects = append(objects, managedObject{typeName: "cloudant_database_security", name: "the access list of"})
		}
	}
	designs, _ := g.client.DesignDocuments(ctx, database)
	for _, name := range slices.Sorted(maps.Keys(designs)) {
		if designdoc.ValidateName(name) == nil { // the provider's own are reserved
			objects = append(objects, objectsOfDesign(name, designdoc.New(designs[name].Value))...)
		}
	}
	return objects
}

func objectsOfDesign(name string, design designdoc.Document) []managedObject {
	place := fmt.Sprintf("%q in", designdoc.Prefix+name)
	if _, isRules := design.DocumentRules(); isRules {
		return []managedObject{{typeName: "cloudant_document_rules", name: place}}
	}
	if !design.IsMango() {
		return []managedObject{{typeName: "cloudant_design_document", name: place}}
	}

	var indexes []managedObject
	for _, index := range slices.Sorted(maps.Keys(design.MangoIndexes())) {
		indexes = append(indexes, managedObject{typeName: "cloudant_index", name: fmt.Sprintf("the index %q of %s", index, place)})
	}
	return indexes
}
