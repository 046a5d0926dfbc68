package policy

import (
	"regexp"
	"slices"
	"strings"
)

// The shortest ids that make a family by themselves. A commit's short hash has 7 to 10 digits.
const (
	minRandomLength = 12
	minNumberLength = 5
)

var (
	// An id in several parts: a UUID, hexadecimal that is split like a path, or a MAC address.
	compoundID = regexp.MustCompile(`[0-9a-f]{8}([_-][0-9a-f]{4}){3}[_-][0-9a-f]{12}` +
		`|([0-9a-f]{2}/)+[0-9a-f]{12,}` +
		`|[0-9a-f]{2}([_-][0-9a-f]{2}){5}`)
	// Where a shard's range of keys starts or ends.
	rangeBound = regexp.MustCompile(`(0000|9999|ffff)$`)
	hexRun     = regexp.MustCompile(`[0-9a-f]{12,}`)
	digitRun   = regexp.MustCompile(`\d+`)
	shardOfN   = regexp.MustCompile(`\d(of|to)\d`)
	lastWord   = regexp.MustCompile(`([a-z]+)[^a-z0-9]*$`)
)

// span is a part of a name.
type span struct {
	start, end int
}

// longIDs returns where a name has ids that nobody chose by hand, from left to right.
func longIDs(name string) []span {
	if !strings.ContainsAny(name, digits) {
		return nil
	}
	var ids []span
	for _, at := range compoundID.FindAllStringIndex(name, -1) {
		// Six pairs of decimal digits are a date and a time.
		if strings.ContainsAny(name[at[0]:at[1]], hexLetters) {
			ids = append(ids, span{start: at[0], end: at[1]})
		}
	}
	for _, w := range splitWords(name) {
		isTaken := slices.ContainsFunc(ids, func(id span) bool { return w.start < id.end && id.start < w.end })
		if id, found := idInWord(name, w); found && !isTaken {
			ids = append(ids, id)
		}
	}
	slices.SortFunc(ids, func(a, b span) int { return a.start - b.start })
	return slices.DeleteFunc(ids, func(id span) bool { return endsInNumberedThing(name[:id.start]) })
}

// idInWord finds an id that is a word, or is glued to one.
func idInWord(name string, w word) (span, bool) {
	if at := hexRun.FindStringIndex(w.text); at != nil {
		// In trace202401311200, the a, c and e only happen to be hexadecimal.
		inner := strings.Trim(w.text[at[0]:at[1]], hexLetters)
		if strings.ContainsAny(inner, hexLetters) {
			return span{start: w.start + afterSubject(w.text, at[0]), end: w.start + at[1]}, true
		}
	}
	numbers := digitRun.FindAllStringIndex(w.text, -1)
	if isRandom(w.text, numbers) {
		return w.span, true
	}
	for _, at := range numbers {
		number := span{start: w.start + at[0], end: w.start + at[1]}
		if isLongNumber(name[:number.start], name[number.start:number.end]) {
			return number, true
		}
	}
	return span{}, false
}

// afterSubject moves the start of an id past the end of a known word, such as the ce of device.
func afterSubject(text string, start int) int {
	const longestEnding = 4
	for end := start; end <= start+longestEnding; end++ {
		if isSubject(text[:end]) {
			return end
		}
	}
	return start
}

// isRandom reports whether a word mixes letters and digits as a generator does, and as
// logs2024w07 and shard01of16 do not. numbers are the word's runs of digits.
func isRandom(text string, numbers [][]int) bool {
	if len(text) < minRandomLength || len(numbers) < 2 || shardOfN.MatchString(text) {
		return false
	}
	for _, at := range numbers {
		if dateWord.MatchString(text[at[0]:at[1]]) || endsInNumberedThing(text[:at[0]]) {
			return false
		}
	}
	return true
}

// isLongNumber reports whether a run of digits is an id. before is the part of the name that leads up to it.
func isLongNumber(before, number string) bool {
	// Many tools number their shards 00000, 00001 and so on.
	isPaddedShard := len(number) == minNumberLength && strings.HasPrefix(number, "00")
	return len(number) >= minNumberLength && !isPaddedShard && !rangeBound.MatchString(number) && !isDateNumber(before, number)
}

// endsInNumberedThing reports whether what follows a text counts shards, builds or the like, and not owners.
func endsInNumberedThing(text string) bool {
	last := lastWord.FindStringSubmatch(text)
	return last != nil && numberedThings[last[1]]
}
