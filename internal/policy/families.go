package policy

import (
	"cmp"
	"slices"
)

// The sizes from which databases that differ in one place are a family.
const (
	// NamedFamilySize is for names that show an owner by themselves.
	NamedFamilySize = 10
	// DesignFamilySize is for any names, if the databases share a design.
	DesignFamilySize = 25
	// minDesignOwners is lower, because a few firms are named like a code, a region or a subject.
	minDesignOwners = 20
)

// family names the databases that differ in one place.
type family struct {
	pattern string
	// design is the signature of the indexes that they share. It is empty if the names alone make the family.
	design string
}

// membership is a database's part in a family.
type membership struct {
	family
	owner string
}

// membershipsOf returns the families that a database may be in: by its name if design
// is empty, and otherwise by that design.
func membershipsOf(name, design string) []membership {
	find := namedPlaces
	if design != "" {
		find = anyPlaces
	}
	var memberships []membership
	for _, found := range find(name) {
		memberships = append(memberships, membership{
			family: family{pattern: found.pattern, design: design},
			owner:  found.owner,
		})
	}
	return memberships
}

// roster holds what has been seen of one family.
type roster struct {
	names  map[string]bool
	owners map[string]bool
}

// families counts the members of every possible family. The counts only grow,
// so the order of the additions does not change which families there are.
type families map[family]roster

// add counts a database. Adding it twice counts it once.
func (f families) add(name string, memberships []membership) {
	for _, m := range memberships {
		if f[m.family].names == nil {
			f[m.family] = roster{names: map[string]bool{}, owners: map[string]bool{}}
		}
		f[m.family].names[name] = true
		if m.owner != "" {
			f[m.family].owners[m.owner] = true
		}
	}
}

// isLarge reports whether a family breaks per_user_database.
func (f families) isLarge(key family) bool {
	seen := f[key]
	if key.design == "" {
		return len(seen.owners) >= NamedFamilySize
	}
	return len(seen.names) >= DesignFamilySize && len(seen.owners) >= minDesignOwners
}

// large returns the families among some memberships that break the rule, the one that says most first.
func (f families) large(memberships []membership) []family {
	var found []family
	for _, m := range memberships {
		if f.isLarge(m.family) {
			found = append(found, m.family)
		}
	}
	slices.SortFunc(found, func(a, b family) int {
		return cmp.Or(
			cmp.Compare(len(f[b].owners), len(f[a].owners)),
			cmp.Compare(len(b.pattern), len(a.pattern)),
			cmp.Compare(a.pattern, b.pattern),
		)
	})
	return found
}

// violation is the breach of the rule by a member of a large family.
func (f families) violation(name string, key family) *Violation {
	size := len(f[key].names)
	shared := ""
	if key.design != "" {
		shared = " that have the same indexes"
	}
	return violation(PerUserDatabase, key.pattern, int64(size),
		"%q is one of at least %d databases named %s%s, one for each user, tenant or device.",
		name, size, key.pattern, shared)
}
