package policy

import (
	"regexp"
	"strings"
)

const digits = "0123456789"

var (
	wordPattern = regexp.MustCompile(`[a-z0-9]+`)

	dateWord = regexp.MustCompile(`^(` +
		// A year, perhaps after a mark such as fy, q1 or jan,
		`(fy|cy|y|v|[qh]\d|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)?(19|20)\d\d` +
		// and perhaps before a quarter, a week, or a month with its day and time.
		`([qh]\d|[wm]\d\d?|(0[1-9]|1[0-2])([0-3]\d(t?\d\d){0,3}z?)?)?` +
		// A date that ends in its year.
		`|[0-3]\d[0-3]\d20\d\d` +
		// An epoch, in seconds or milliseconds.
		`|1[4-9]\d{8}(\d{3})?` +
		`)$`)

	// Numbers that may be dates, and as well ids: 240131, 202435, 2024366, 032024.
	terseDate = regexp.MustCompile(`^([12]\d(0[1-9]|1[0-2])[0-3]\d|20[0-3]\d\d{2,3}|(0[1-9]|1[0-2])20\d\d)$`)

	// A version, or one of a fixed set.
	fixedWord = regexp.MustCompile(`^(v|ver|rev|gen|s|p|q|w|shard|part|partition|bucket|slot|pool` +
		`|cell|group|set|db|zone|region|dc|test|dev)\d+$`)

	// Endings of English nouns that few names of people or firms share.
	nounEnding = regexp.MustCompile(
		`^[a-z]{3,}(tion|sion|ment|ing|ity|ence|ance|ship|ness|ogy|ed|ies|[^aiosu]s)$`)
)

// word is a run of letters and digits in a name.
type word struct {
	text       string
	start, end int
}

func splitWords(name string) []word {
	var words []word
	for _, span := range wordPattern.FindAllStringIndex(name, -1) {
		words = append(words, word{
			text:  name[span[0]:span[1]],
			start: span[0],
			end:   span[1],
		})
	}
	return words
}

// isOwnerWord reports whether a word names a kind of owner, as user, tenants and userdb do.
func isOwnerWord(text string) bool {
	return ownerWords[strings.TrimSuffix(text, "s")] ||
		ownerWords[strings.TrimSuffix(text, "db")] ||
		strings.HasSuffix(text, "userdb")
}

// isOrdinary reports whether a word names a subject, a date or a shard rather than an owner.
func isOrdinary(text string) bool {
	if givenNames[text] {
		return false
	}
	return ordinaryWords[text] ||
		ordinaryWords[strings.TrimSuffix(text, "s")] ||
		isOwnerWord(text) ||
		nounEnding.MatchString(text) ||
		dateWord.MatchString(text) ||
		fixedWord.MatchString(text)
}
