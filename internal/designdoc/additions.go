package designdoc

import (
	"slices"
	"strings"

	"terraform-provider-cloudant/internal/jsonvalue"
)

// A server may store more than it was sent. Such an addition is no difference from a document
// that lacks it, and every write keeps it.

// luceneVersion is what CouchDB 3.5 adds to a Nouveau index. It is known without a
// write of one's own, so it counts in documents that others have written too.
const luceneVersion = "lucene_version"

// indexFields hold indexes by name.
var indexFields = []string{"views", "indexes", "nouveau"}

// Path leads to a field.
type Path []string

// Beyond returns the paths of the values that the document has and another lacks.
// What the server keeps of a document's revisions and attachments is not among them.
func (d Document) Beyond(other Document) []Path {
	return slices.DeleteFunc(pathsBeyond(d.Body, other.Body, nil), func(path Path) bool {
		return strings.HasPrefix(path[0], "_")
	})
}

func pathsBeyond(value, other jsonvalue.Value, at Path) []Path {
	if len(at) > 0 && len(value.Members) == 0 && !other.Exists() {
		return []Path{at}
	}
	var paths []Path
	for _, member := range value.Members {
		inner := append(slices.Clip(at), member.Key)
		paths = append(paths, pathsBeyond(member.Value, memberNamed(other, member.Key), inner)...)
	}
	return paths
}

// IsKnownAddition reports whether servers are known to add the field at a path.
func IsKnownAddition(path Path) bool {
	return len(path) == 3 && path[0] == "nouveau" && path[2] == luceneVersion
}

// MayHaveAdditions reports whether the document has more than another in fields
// that the provider does not know, so that it matters whether the server added them.
func (d Document) MayHaveAdditions(wanted Document) bool {
	unknown := Document{Body: d.Content().Extra}
	return slices.ContainsFunc(unknown.Beyond(wanted), func(path Path) bool { return !IsKnownAddition(path) })
}

// additions returns the paths of all that the server is known to have added.
func (d Document) additions() []Path {
	paths := slices.Clone(d.Added)
	for _, index := range d.NouveauIndexes() {
		paths = append(paths, Path{"nouveau", index.Key, luceneVersion})
	}
	return slices.DeleteFunc(paths, func(path Path) bool { return len(path) == 0 || !d.Body.Get(path...).Exists() })
}

// Beside returns the document as it compares with wanted: without the server's additions,
// but for those that wanted has too, and those that go with an index that wanted lacks.
func (d Document) Beside(wanted Document) Document {
	body := d.Body
	for _, path := range d.additions() {
		isOrphan := wanted.Exists() && isInIndex(path) && !memberNamed(wanted.Body.Get(path[0]), path[1]).Exists()
		if !isOrphan && !wanted.Body.Get(path...).Exists() {
			body = without(body, path)
		}
	}
	return Document{Body: body}
}

func isInIndex(path Path) bool { return len(path) > 2 && slices.Contains(indexFields, path[0]) }

// Gaining returns the document with the values that another has at some paths, where it has none itself.
func (d Document) Gaining(other Document, paths []Path) Document {
	body := d.Body
	for _, path := range paths {
		if !body.Get(path...).Exists() && (!isInIndex(path) || body.Get(path[:2]...).Exists()) {
			body = with(body, path, other.Body.Get(path...))
		}
	}
	return Document{Body: body}
}

func with(object jsonvalue.Value, path Path, value jsonvalue.Value) jsonvalue.Value {
	if len(path) == 0 {
		return value
	}
	return object.With(path[0], with(object.Get(path[0]), path[1:], value))
}

// without removes a field, and the objects that held nothing else.
func without(object jsonvalue.Value, path Path) jsonvalue.Value {
	if len(path) == 1 {
		return object.Without(path[0])
	}
	return object.With(path[0], without(object.Get(path[0]), path[1:]).OrAbsent())
}

// Draft returns a document of the indexes that are new beside live, which builds nothing and counts against no limit.
// It is absent unless the server is likely to add to them.
func (d Document) Draft(live Document) Document {
	before, after := meanings(live, d, false)
	draft := jsonvalue.NewObject()
	for _, field := range indexFields {
		added := d.Body.Get(field).MapMembers(func(name string, index jsonvalue.Value) jsonvalue.Value {
			isLegacyThatChanges := field == "nouveau" && !index.Get(luceneVersion).Exists() && !sameAt(before, after, field, name)
			if name == "lib" || isLegacyThatChanges || !live.Body.Get(field, name).Exists() {
				return index
			}
			return jsonvalue.Value{}
		})
		draft = draft.With(field, added.OrAbsent())
	}
	isLikely := draft.Get("nouveau").Exists() || len(live.Added) > 0 && (Document{Body: draft}).IndexCount() > 0
	if !isLikely {
		return Document{}
	}
	return Document{Body: draft.
		With("language", d.Body.Get("language")).
		With("autoupdate", jsonvalue.NewBool(false)).
		With("options", jsonvalue.NewObject().With("partitioned", jsonvalue.NewBool(false)))}
}
