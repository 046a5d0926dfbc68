package policy

import (
	"regexp"
	"strings"
)

// A word and a small number, as in node3 or dal10, or numbers with short marks, as in 2024w07.
var numberedWord = regexp.MustCompile(`^([a-z]*\d{1,3}[a-z]?|([a-z]{0,2}\d+)+z?)$`)

// anyPlaces returns every place of up to three words, short of the whole name.
// These make a family only among databases that share a design.
func anyPlaces(name string) []place {
	words := splitWords(name)
	if isPreview(words) {
		return nil
	}
	isOwn := make([]bool, len(words))
	for i, w := range words {
		isOwn[i] = isOwnWord(name, w)
	}

	var places []place
	for first := range words {
		owner := ""
		for last := first; last < min(len(words), first+maxOwnerWords); last++ {
			if last-first+1 == len(words) {
				break
			}
			// The rest does not count, or five tenants in five environments would be twenty-five.
			if isOwn[last] {
				owner += opening(words[first:last]) + words[last].text + " "
			}
			places = append(places, placeAt(name, spanOf(words[first:last+1]), owner))
		}
	}
	return places
}

// opening returns the north of north-wind, given the words before wind.
func opening(before []word) string {
	if len(before) == 1 && firmOpenings[before[0].text] {
		return before[0].text
	}
	return ""
}

// isOwnWord reports whether a word of a name is none of a date, a shard's number,
// an environment, a region and a known subject.
func isOwnWord(name string, w word) bool {
	before := name[:w.start]
	switch {
	case len(w.text) <= maxCodeLength:
		return false
	case !strings.ContainsAny(w.text, digits):
		return !isSubject(w.text) && !isEnvironmentOrRegion(w.text) && !calendarWords[w.text]
	case endsInNumberedThing(before) || rangeBound.MatchString(w.text):
		return false
	case digitsOnly.MatchString(w.text):
		return w.text[0] != '0' && !isDateNumber(before, w.text)
	case hasDate(w.text) || shardOfN.MatchString(w.text):
		return false
	default:
		return isID(w.text) || !numberedWord.MatchString(w.text) && !dateWord.MatchString(w.text)
	}
}

// hasDate finds the date in a word such as januar2024.
func hasDate(text string) bool {
	for _, at := range digitRun.FindAllStringIndex(text, -1) {
		if isDateNumber(text[:at[0]], text[at[0]:at[1]]) {
			return true
		}
	}
	return false
}
