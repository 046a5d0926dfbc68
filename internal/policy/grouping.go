package policy

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// GroupByFamily returns the pattern of each name that is in a family, such as user-*.
// A name has one at most, and names that CheckDatabaseName refuses make families of their own.
func GroupByFamily(names []string) map[string]string {
	var families Families
	for _, name := range names {
		families.Add(name)
	}
	patterns := map[string]string{}
	var refused []string
	for _, name := range names {
		if violations := families.Check(name); len(violations) > 0 {
			largest := slices.MaxFunc(violations, func(a, b Violation) int { return cmp.Compare(a.Figure, b.Figure) })
			patterns[name] = largest.Subject
		} else if CheckDatabaseName(name) != nil {
			refused = append(refused, name)
		}
	}

	known := slices.Compact(slices.Sorted(maps.Values(patterns)))
	byLead := map[string][]string{}
	for _, name := range refused {
		if i := slices.IndexFunc(known, func(pattern string) bool { return fits(name, pattern) }); i >= 0 {
			patterns[name] = known[i]
		} else {
			byLead[leadOf(name)] = append(byLead[leadOf(name)], name)
		}
	}
	for lead, members := range byLead {
		if len(members) < FamilySize {
			continue
		}
		for _, name := range members {
			patterns[name] = lead + "*"
		}
	}
	return patterns
}

// InFamily is the violation of a name that GroupByFamily gave a pattern.
func InFamily(name, pattern string) *Violation {
	return violation(PerUserDatabase, pattern, 1,
		"%q is one of the databases named %s, one for each user, tenant or device.", name, pattern)
}

// fits matches a name against a pattern that has one *.
func fits(name, pattern string) bool {
	before, after, _ := strings.Cut(pattern, "*")
	rest, found := strings.CutPrefix(name, before)
	return found && strings.HasSuffix(rest, after)
}

// leadOf returns what comes before the id in a name: up to a word with a digit, or else the first word.
func leadOf(name string) string {
	words := splitWords(name)
	for _, w := range words {
		if !strings.ContainsAny(w.text, digits) {
			continue
		}
		// The id may be glued to a word for its owner: device4be19a70.
		end := w.end
		for end > w.start && !ownerWords[name[w.start:end]] {
			end--
		}
		if end > 0 {
			return name[:end]
		}
	}
	return name[:min(words[0].end+1, len(name))]
}
