package policy

import (
	"regexp"
	"strings"
)

// FamilySize is how many databases that differ only in an owner's name make a family.
const FamilySize = 10

// The longest run of words that is taken for one owner's name, as in mary-jane-watson.
const maxOwnerWords = 3

var numberedShard = regexp.MustCompile(`^(shard|part|partition|bucket)[_-]\d+$`)

// Families groups database names that differ only in an owner's name.
type Families struct {
	// owners holds the owners' names, by their family's pattern.
	owners map[string]map[string]bool
}

// Add counts a name. Adding it twice counts it once.
func (f *Families) Add(name string) {
	if f.owners == nil {
		f.owners = map[string]map[string]bool{}
	}
	for _, place := range familyPlaces(name) {
		if f.owners[place.pattern] == nil {
			f.owners[place.pattern] = map[string]bool{}
		}
		f.owners[place.pattern][place.owner] = true
	}
}

// Check applies per_user_database to the families of a name. The subject of
// each violation is the family's pattern.
func (f *Families) Check(name string) []Violation {
	var found []Violation
	for _, place := range familyPlaces(name) {
		size := len(f.owners[place.pattern])
		if size < FamilySize {
			continue
		}
		v := violation(PerUserDatabase, place.pattern, int64(size),
			"%q is one of at least %d databases named %s, one for each user, tenant or device.",
			name, size, place.pattern)
		found = append(found, *v)
	}
	return found
}

// familyPlace says that a name is the family's pattern with * replaced by owner.
type familyPlace struct {
	pattern string
	owner   string
}

// familyPlaces returns every way to read a name as a pattern and an owner's name.
func familyPlaces(name string) []familyPlace {
	var places []familyPlace
	add := func(start, end int, owner string) {
		places = append(places, familyPlace{
			pattern: name[:start] + "*" + name[end:],
			owner:   owner,
		})
	}
	// The owner is all that follows a $: notes$maya. Hyperledger Fabric has $$ before a collection.
	before, owner, _ := strings.Cut(name, "$")
	if !strings.Contains(name, "$$") && namesAnOwner(owner) {
		add(len(before)+1, len(name), owner)
	}
	words := splitWords(name)
	for i, w := range words {
		// The owner is a number at the end of the word: tenant7.
		stem := strings.TrimRight(w.text, digits)
		number := w.text[len(stem):]
		if number != "" && ownerWords[stem] && !isOrdinary(number) {
			add(w.start+len(stem), w.end, w.text)
		}
		if !isOwnerWord(w.text) {
			continue
		}
		// The owner follows the word: user-maya.
		for j := i + 1; j < len(words) && j <= i+maxOwnerWords && mayBeOwner(words[j].text); j++ {
			add(words[i+1].start, words[j].end, words[i+1].text)
		}
		// stripe_customers and zendesk_users name a source, not an owner.
		if strings.HasSuffix(w.text, "s") {
			continue
		}
		// The owner precedes the word: acme_tenant.
		for j := i - 1; j >= 0 && j >= i-maxOwnerWords && mayBeOwner(words[j].text); j-- {
			add(words[j].start, words[i-1].end, words[i-1].text)
		}
	}
	return places
}

// namesAnOwner reports whether the end of a name is more than a date or a shard's number.
func namesAnOwner(text string) bool {
	words := splitWords(text)
	return len(words) > 0 &&
		!dateWord.MatchString(words[0].text) &&
		!fixedWord.MatchString(words[0].text) &&
		!numberedShard.MatchString(text)
}

// mayBeOwner reports whether a word could be part of an owner's name. Short numbers
// cannot, because they number shards; CheckDatabaseName catches tenant_12.
func mayBeOwner(text string) bool {
	isShortNumber := len(text) <= 3 && digitsOnly.MatchString(text)
	return !isShortNumber && !isOrdinary(text)
}
