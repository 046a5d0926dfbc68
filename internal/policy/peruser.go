package policy

import (
	"encoding/hex"
	"regexp"
	"slices"
	"strings"
)

// FamilySize is how many databases that differ only in an owner's name make a family.
const FamilySize = 10

// The longest run of words that is taken for one owner's name, as in mary-jane-watson.
const maxOwnerWords = 3

var (
	wordPattern  = regexp.MustCompile(`[a-z0-9]+`)
	encodedEmail = regexp.MustCompile(`[a-z0-9)]\(40\)[a-z0-9]|[a-z0-9][_-]at[_-][a-z0-9]+[_-](dot[_-])?(com|org|net|edu)($|[_/-])`)
	dollarOwner  = regexp.MustCompile(`[a-z0-9]\$([a-z0-9]{3,})`)
	hoodieName   = regexp.MustCompile(`^user/([a-z0-9]{7})$`)
	longID       = regexp.MustCompile(`[0-9a-f]{8}([_-][0-9a-f]{4}){3}[_-][0-9a-f]{12}|[0-9a-f]{24}|[0-9a-f]{2}/[0-9a-f]{2}/[0-9a-f]{12}`)
	loginName    = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9._@+-]{2,}$`)
	digitsOnly   = regexp.MustCompile(`^\d+$`)
	hexID        = regexp.MustCompile(`^[0-9a-f]{6,}$`)
	serialID     = regexp.MustCompile(`^[a-z]{1,4}\d{4,}$`)
	randomID     = regexp.MustCompile(`\d[a-z]+\d`)
	// A year, a date, a date and time, a fiscal year, a quarter or week, or an epoch.
	dateWord = regexp.MustCompile(`^((fy|cy|y|v|[qh]\d|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)?(19|20)\d\d([qh]\d|[wm]\d\d?|(0[1-9]|1[0-2])([0-3]\d(t?\d\d){0,3}z?)?)?|[0-3]\d[0-3]\d20\d\d|1[4-9]\d{8}(\d{3})?)$`)
	// A version, or one of a fixed set.
	fixedWord = regexp.MustCompile(`^(v|ver|rev|gen|s|p|q|w|shard|part|partition|bucket|slot|pool|cell|group|set|db|zone|region|dc|test|dev)\d+$`)
	datedName = regexp.MustCompile(`(^|\D)(19|20)\d\d(\d\d){0,3}($|\D)`)
)

// word is a run of letters and digits in a name.
type word struct {
	text       string
	start, end int
}

func splitWords(name string) []word {
	var words []word
	for _, span := range wordPattern.FindAllStringIndex(name, -1) {
		words = append(words, word{name[span[0]:span[1]], span[0], span[1]})
	}
	return words
}

// CheckDatabaseName applies per_user_database to one name alone.
func CheckDatabaseName(name string) *Violation {
	sign := ownerSign(name)
	if sign == "" {
		return nil
	}
	return violation(PerUserDatabase, name, 1, "The name %q carries %s.", name, sign)
}

func ownerSign(name string) string {
	if encodedEmail.MatchString(name) {
		return "an e-mail address"
	}
	for _, pattern := range []*regexp.Regexp{dollarOwner, hoodieName} {
		if match := pattern.FindStringSubmatch(name); match != nil && !isOrdinary(match[1]) {
			return "a user name"
		}
	}
	words := splitWords(name)
	for i, w := range words {
		if i > 0 && isHexLogin(w.text, isOwnerWord(words[i-1].text)) {
			return "a user name in hexadecimal"
		}
		if hasGluedID(w.text) || isOwnerWord(w.text) && (longID.MatchString(name) || precedesID(w.text, words[i+1:])) {
			return "the id of a user, tenant or device"
		}
		if w.text == "user" && i > 0 && isFramedLogin(words[i+1:]) {
			return "a user name"
		}
	}
	return ""
}

// isHexLogin finds couch_peruser's encoding. Digits alone may be a number, so
// they count only after a word for an owner.
func isHexLogin(text string, afterOwner bool) bool {
	decoded, err := hex.DecodeString(text)
	if err != nil || !loginName.Match(decoded) {
		return false
	}
	return afterOwner || len(decoded) >= 4 && !digitsOnly.MatchString(text) && strings.Trim(string(decoded), "abcdefghijklmnopqrstuvwxyz.@") == ""
}

// hasGluedID finds device4be19a70 and user7731, but not customer2, a second version.
func hasGluedID(text string) bool {
	for i := 3; i < len(text)-1; i++ {
		if rest := text[i:]; ownerWords[text[:i]] && isID(rest) && (digitsOnly.MatchString(rest) || hexID.MatchString(rest)) {
			return true
		}
	}
	return false
}

func precedesID(owner string, rest []word) bool {
	if len(rest) > 1 && slices.Contains([]string{"id", "db", "data"}, rest[0].text) && len(rest[1].text) > 2 {
		rest = rest[1:]
	}
	if len(rest) == 0 {
		return false
	}
	// users_07 is one of a fixed set, and user_01_2024 is a month.
	if len(rest[0].text) <= 3 && strings.HasSuffix(owner, "s") ||
		len(rest[0].text) <= 2 && slices.ContainsFunc(rest[1:min(3, len(rest))], func(w word) bool { return dateWord.MatchString(w.text) }) && owner != "tenant" {
		return false
	}
	return isID(rest[0].text)
}

func isID(text string) bool {
	if isOrdinary(text) {
		return false
	}
	return digitsOnly.MatchString(text) || serialID.MatchString(text) ||
		hexID.MatchString(text) && strings.ContainsAny(text, "0123456789") ||
		len(text) >= 6 && randomID.MatchString(text)
}

// isFramedLogin finds the maya of clinic-user-maya-meta. Any unknown word could
// be a noun, so it takes a given name, or the suffix that this scheme uses.
func isFramedLogin(rest []word) bool {
	return len(rest) >= 2 && !isOrdinary(rest[0].text) && (givenNames[rest[0].text] || rest[len(rest)-1].text == "meta")
}

// familyPlace says that a name is the family's pattern with * replaced by owner.
type familyPlace struct{ pattern, owner string }

func familyPlaces(name string) []familyPlace {
	var places []familyPlace
	words := splitWords(name)
	for i, w := range words {
		if stem := strings.TrimRight(w.text, "0123456789"); stem != w.text && ownerWords[stem] && !isOrdinary(w.text[len(stem):]) {
			places = append(places, familyPlace{name[:w.start] + stem + "*" + name[w.end:], w.text})
		}
		if !isOwnerWord(w.text) {
			continue
		}
		for j := i + 1; j < len(words) && j <= i+maxOwnerWords && mayBeOwner(words[j].text); j++ {
			places = append(places, familyPlace{name[:words[i+1].start] + "*" + name[words[j].end:], words[i+1].text})
		}
		// stripe_customers and zendesk_users name a source, not an owner.
		for j := i - 1; j >= 0 && j >= i-maxOwnerWords && !strings.HasSuffix(w.text, "s") && mayBeOwner(words[j].text); j-- {
			places = append(places, familyPlace{name[:words[j].start] + "*" + name[words[i-1].end:], words[i-1].text})
		}
	}
	return places
}

// Short numbers are left out because they number shards; tenant_12 is caught by name.
func mayBeOwner(text string) bool {
	return !isOrdinary(text) && (len(text) > 3 || !digitsOnly.MatchString(text))
}

// Families groups database names that differ only in an owner's name.
type Families struct {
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
		if size := len(f.owners[place.pattern]); size >= FamilySize {
			found = append(found, *violation(PerUserDatabase, place.pattern, int64(size),
				"%q is one of at least %d databases named %s, one for each user, tenant or device.", name, size, place.pattern))
		}
	}
	return found
}
