package policy

import (
	"regexp"
	"strings"
	"unicode"
)

const (
	digits     = "0123456789"
	hexLetters = "abcdef"
)

var (
	// A version, or one of a fixed set.
	fixedWord = regexp.MustCompile(`^(v|ver|rev|gen|s|p|q|w|shard|part|partition|bucket|slot|pool` +
		`|cell|group|set|db|zone|region|dc|test|dev)\d+$`)

	compassPoints = regexp.MustCompile(`north|south|east|west|central`)

	// Endings of English nouns that few names of people or firms share.
	nounEnding = regexp.MustCompile(
		`^[a-z]{3,}(tion|sion|ment|ing|ity|ence|ance|ship|ness|ogy|ed|ies|[^aiosu]s)$`)
)

// word is a run of letters and digits in a name.
type word struct {
	span
	text string
}

func splitWords(name string) []word {
	var words []word
	end := 0
	for _, text := range strings.FieldsFunc(name, isSeparator) {
		start := end + strings.Index(name[end:], text)
		end = start + len(text)
		words = append(words, word{span: span{start: start, end: end}, text: text})
	}
	return words
}

func isSeparator(c rune) bool {
	return !unicode.IsLower(c) && !unicode.IsDigit(c)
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
	return isSubject(text) ||
		isEnvironmentOrRegion(text) ||
		calendarWords[text] ||
		nounEnding.MatchString(text) ||
		dateWord.MatchString(text) ||
		fixedWord.MatchString(text)
}

// isSubject reports whether a word is a known noun for what a database holds.
func isSubject(text string) bool {
	return ordinaryWords[text] || ordinaryWords[strings.TrimSuffix(text, "s")] || isOwnerWord(text)
}

// isEnvironmentOrRegion knows staging and frankfurt, and also westeurope.
func isEnvironmentOrRegion(text string) bool {
	return environments[text] || regions[compassPoints.ReplaceAllString(text, "")] || regions[text]
}

// isPlural reports whether a word for an owner stands for many, as in users.
func isPlural(text string) bool {
	return strings.HasSuffix(text, "s")
}
