package policy

import (
	"slices"
	"strings"
)

// GroupByFamily returns the pattern of each name that is in a family, such as user-*. designs holds the
// signatures of each database's indexes. A name has one pattern at most, and names that CheckDatabaseName
// refuses make families of their own.
func GroupByFamily(names []string, designs map[string][]string) map[string]string {
	all := families{}
	memberships := map[string][]membership{}
	for _, name := range names {
		memberships[name] = membershipsOf(name, "")
		for _, design := range designs[name] {
			memberships[name] = append(memberships[name], membershipsOf(name, design)...)
		}
		all.add(name, memberships[name])
	}

	patterns := map[string]string{}
	known := map[string]bool{}
	var refused []string
	for _, name := range names {
		if large := all.large(memberships[name]); len(large) > 0 {
			patterns[name] = large[0].pattern
			known[large[0].pattern] = true
		} else if CheckDatabaseName(name) != nil {
			refused = append(refused, name)
		}
	}

	byLead := map[string][]string{}
	for _, name := range refused {
		places := anyPlaces(name)
		if i := slices.IndexFunc(places, func(p place) bool { return known[p.pattern] }); i >= 0 {
			patterns[name] = places[i].pattern
		} else {
			byLead[leadOf(name)] = append(byLead[leadOf(name)], name)
		}
	}
	for lead, members := range byLead {
		if len(members) < NamedFamilySize {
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
