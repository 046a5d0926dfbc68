package policy

import (
	"regexp"
	"slices"
	"strings"
)

// The longest run of words that is taken for one owner's name, as in mary-jane-watson.
const maxOwnerWords = 3

// maxCodeLength is the length of the codes of shards, countries and airports: 7f, de, fra.
const maxCodeLength = 3

var (
	numberedShard = regexp.MustCompile(`^(shard|part|partition|bucket)[_-]\d+$`)
	// What a preview's name ends in: a commit's short hash, or a random suffix.
	shortHash = regexp.MustCompile(`^[0-9a-f]{4,10}$`)
)

// place says that a name is a family's pattern, with an owner's name in place of the *.
type place struct {
	pattern string
	// owner is the same for two names that belong to one owner. It is empty if the
	// name fits the pattern with something else, such as a date or a region.
	owner string
}

func placeAt(name string, at span, owner string) place {
	return place{pattern: name[:at.start] + "*" + name[at.end:], owner: owner}
}

// namedPlaces returns the places in which a name itself shows an owner: by a long id, or beside a word for one.
func namedPlaces(name string) []place {
	var places []place
	words := splitWords(name)
	if ids := longIDs(name); len(ids) > 0 && !isPreview(words) {
		places = append(places, idPlace(name, ids))
	}
	if isFabricCollection(name) {
		return places
	}
	// The owner is all that follows a $: notes$maya.
	before, owner, _ := strings.Cut(name, "$")
	if namesAnOwner(owner) {
		places = append(places, placeAt(name, span{start: len(before) + 1, end: len(name)}, owner))
	}
	for i, w := range words {
		// The owner is a number at the end of the word: tenant7.
		stem := strings.TrimRight(w.text, digits)
		number := w.text[len(stem):]
		if number != "" && ownerWords[stem] && !isOrdinary(number) {
			places = append(places, placeAt(name, span{start: w.start + len(stem), end: w.end}, number))
		}
		if !isOwnerWord(w.text) {
			continue
		}
		for length := 1; length <= maxOwnerWords; length++ {
			// The owner follows the word: user-maya.
			if end := i + 1 + length; end <= len(words) {
				places = appendOwner(places, name, w, words[i+1:end])
			}
			// The owner precedes it: acme_tenant. But stripe_customers names a source.
			if start := i - length; start >= 0 && !isPlural(w.text) {
				places = appendOwner(places, name, w, words[start:i])
			}
		}
	}
	return places
}

// isPreview reports whether a name says that it belongs to a short-lived environment, as web-pr861-34f937c does.
func isPreview(words []word) bool {
	return slices.ContainsFunc(words, func(w word) bool { return previewWords[strings.TrimRight(w.text, digits)] })
}

// idPlace has a * for each of a name's ids.
func idPlace(name string, ids []span) place {
	var found place
	end := 0
	for _, id := range ids {
		found.pattern += name[end:id.start] + "*"
		found.owner += name[id.start:id.end]
		end = id.end
	}
	found.pattern += name[end:]
	return found
}

// appendOwner adds the place of some words beside a word for an owner, if they can be an owner's name.
// One owner's databases, such as customer-acme-eu and customer-acme-us, count once.
func appendOwner(places []place, name string, ownerWord word, words []word) []place {
	owner := ""
	for _, w := range words {
		switch {
		case isPlural(ownerWord.text) && shortHash.MatchString(w.text):
			return places
		case owner == "" && mayBeOwner(w.text):
			owner = name[words[0].start:w.end]
		case owner == "" && !firmOpenings[w.text]:
			return places
		case owner != "" && !mayEndOwner(w.text):
			return places
		}
	}
	if owner == "" {
		return places
	}
	return append(places, placeAt(name, spanOf(words), owner))
}

func spanOf(words []word) span {
	return span{start: words[0].start, end: words[len(words)-1].end}
}

// namesAnOwner reports whether the end of a name is more than a date or a shard's number.
func namesAnOwner(text string) bool {
	words := splitWords(text)
	return len(words) > 0 &&
		!dateWord.MatchString(words[0].text) &&
		!fixedWord.MatchString(words[0].text) &&
		!numberedShard.MatchString(text)
}

// mayBeOwner reports whether a word could be an owner's own. Short numbers
// cannot, because they number shards; CheckDatabaseName catches tenant_12.
func mayBeOwner(text string) bool {
	if digitsOnly.MatchString(text) {
		return len(text) > maxCodeLength && !isDateNumber("", text)
	}
	isCountryCode := len(text) <= 2 && !givenNames[text]
	return !isCountryCode && !isOrdinary(text)
}

// mayEndOwner passes the second word of stark-industries and richter-ag, and not that of quiz_results.
func mayEndOwner(text string) bool {
	if digitsOnly.MatchString(text) {
		return mayBeOwner(text)
	}
	return !isOrdinary(text) || firmEndings[text] || nounEnding.MatchString(text) && !isSubject(text)
}
