package policy

import (
	"encoding/hex"
	"regexp"
	"slices"
	"strings"
)

var (
	// kim(40)example, or kim_at_example_com.
	encodedEmail = regexp.MustCompile(`[a-z0-9)]\(40\)[a-z0-9]` +
		`|[a-z0-9][_-]at[_-][a-z0-9]+[_-](dot[_-])?(com|org|net|edu)($|[_/-])`)
	// notes$maya.
	dollarOwner = regexp.MustCompile(`[a-z0-9]\$([a-z0-9]{3,})`)
	// Hyperledger Fabric's channel_chaincode, in which $ and a letter stand for a capital.
	fabricName = regexp.MustCompile(`^[^$]+_.*\$[a-z]`)
	// user/k3x9qpa.
	hoodieName = regexp.MustCompile(`^user/([a-z0-9]{7})$`)
	// A UUID, a long run of hexadecimal, or one that is split like a path.
	longID = regexp.MustCompile(`[0-9a-f]{8}([_-][0-9a-f]{4}){3}[_-][0-9a-f]{12}` +
		`|[0-9a-f]{24}` +
		`|[0-9a-f]{2}/[0-9a-f]{2}/[0-9a-f]{12}`)
	loginName  = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9._@+-]{2,}$`)
	digitsOnly = regexp.MustCompile(`^\d+$`)
	hexID      = regexp.MustCompile(`^[0-9a-f]{6,}$`)
	serialID   = regexp.MustCompile(`^[a-z]{1,4}\d{4,}$`)
	randomID   = regexp.MustCompile(`\d[a-z]+\d`)
)

// CheckDatabaseName applies per_user_database to one name alone.
func CheckDatabaseName(name string) *Violation {
	sign := ownerSign(name)
	if sign == "" {
		return nil
	}
	return violation(PerUserDatabase, name, 1, "The name %q carries %s.", name, sign)
}

// ownerSign says what in a name points to one owner. It is empty if nothing does.
func ownerSign(name string) string {
	if isFabricCollection(name) {
		return ""
	}
	if encodedEmail.MatchString(name) {
		return "an e-mail address"
	}
	hoodie := hoodieName.FindStringSubmatch(name)
	if hasLoginAfterDollar(name) || hoodie != nil && !isOrdinary(hoodie[1]) {
		return "a user name"
	}
	words := splitWords(name)
	for i, w := range words {
		rest := words[i+1:]
		if i > 0 && isHexLogin(w.text, namesOneOwner(words[i-1].text)) {
			return "a user name in hexadecimal"
		}
		ownerWithID := namesOneOwner(w.text) &&
			(longID.MatchString(name) || precedesID(w.text, rest) || leadsToLongNumber(rest))
		if ownerWithID || hasGluedID(w.text) {
			return "the id of a user, tenant or device"
		}
		if i > 0 && w.text == "user" && isFramedLogin(rest) {
			return "a user name"
		}
	}
	return ""
}

// isFabricCollection finds the databases of Hyperledger Fabric's private data, whose names it chooses itself.
func isFabricCollection(name string) bool {
	return strings.Contains(name, "$$")
}

// namesOneOwner tells user from users. What follows the plural is as likely a preview's commit as an id.
func namesOneOwner(text string) bool {
	return isOwnerWord(text) && !isPlural(text)
}

// hasLoginAfterDollar finds the maya of notes$maya. In a name that may be Fabric's, any
// unknown word could be half of a chaincode's name, so it takes a given name or a long id.
func hasLoginAfterDollar(name string) bool {
	match := dollarOwner.FindStringSubmatch(name)
	if match == nil || isOrdinary(match[1]) {
		return false
	}
	if !fabricName.MatchString(name) {
		return true
	}
	login := match[1]
	isPerson := givenNames[login] && !namesThatAreWords[login]
	return strings.Count(name, "$") == 1 && (isPerson || longID.MatchString(name))
}

// leadsToLongNumber reports whether the words after a word for an owner are a few nouns
// and then an id, as in member_cache_db_55310.
func leadsToLongNumber(rest []word) bool {
	const maxNouns = 4
	for _, w := range rest[:min(len(rest), maxNouns+1)] {
		if numberedThings[w.text] {
			return false
		}
		if strings.ContainsAny(w.text, digits) {
			return digitsOnly.MatchString(w.text) && isLongNumber("", w.text)
		}
	}
	return false
}

// isHexLogin finds couch_peruser's encoding. Digits alone may be a number, so
// they count only after a word for an owner.
func isHexLogin(text string, afterOwner bool) bool {
	decoded, err := hex.DecodeString(text)
	if err != nil || !loginName.Match(decoded) {
		return false
	}
	if afterOwner {
		return true
	}
	isPlain := strings.Trim(string(decoded), "abcdefghijklmnopqrstuvwxyz.@") == ""
	return isPlain && len(decoded) >= 4 && !digitsOnly.MatchString(text)
}

// hasGluedID finds device4be19a70 and user7731, but not customer2, a second version.
func hasGluedID(text string) bool {
	for i := 3; i < len(text)-1; i++ {
		if !ownerWords[text[:i]] {
			continue
		}
		rest := text[i:]
		if isID(rest) && (digitsOnly.MatchString(rest) || hexID.MatchString(rest)) {
			return true
		}
	}
	return false
}

// precedesID reports whether the words after a word for an owner start with an id,
// as in user_7731 and user_id_7731.
func precedesID(owner string, rest []word) bool {
	fillers := []string{"id", "db", "data"}
	if len(rest) > 1 && slices.Contains(fillers, rest[0].text) && len(rest[1].text) > 2 {
		rest = rest[1:]
	}
	if len(rest) == 0 {
		return false
	}
	candidate := rest[0].text
	// user_01_2024 is a month.
	beforeDate := slices.ContainsFunc(rest[1:min(3, len(rest))], func(w word) bool {
		return dateWord.MatchString(w.text)
	})
	if len(candidate) <= 2 && beforeDate && owner != "tenant" {
		return false
	}
	return isID(candidate)
}

func isID(text string) bool {
	switch {
	case isOrdinary(text):
		return false
	case digitsOnly.MatchString(text), serialID.MatchString(text):
		return true
	case hexID.MatchString(text) && strings.ContainsAny(text, digits):
		return true
	default:
		return len(text) >= 6 && randomID.MatchString(text)
	}
}

// isFramedLogin finds the maya of clinic-user-maya-meta. Any unknown word could
// be a noun, so it takes a given name, or the suffix that this scheme uses.
func isFramedLogin(rest []word) bool {
	if len(rest) < 2 || isOrdinary(rest[0].text) {
		return false
	}
	return givenNames[rest[0].text] || rest[len(rest)-1].text == "meta"
}
