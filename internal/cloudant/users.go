package cloudant

import (
	"crypto/pbkdf2"
	"crypto/sha1" //nolint:gosec // the server chooses the hash
	"crypto/sha256"
	"crypto/sha512"
	"crypto/subtle"
	"encoding/hex"
	"fmt"
	"hash"
	"strconv"

	"terraform-provider-cloudant/internal/jsonvalue"
)

// maxIterations keeps a stored document from stalling a plan.
const maxIterations = 5_000_000

// passwordHashes are the values of pbkdf2_prf. Older servers give none, and use SHA-1.
var passwordHashes = map[string]func() hash.Hash{
	"":       sha1.New,
	"sha":    sha1.New,
	"sha224": sha256.New224,
	"sha256": sha256.New,
	"sha384": sha512.New384,
	"sha512": sha512.New,
}

// hashFields are where the server keeps a password's hash in a user's document.
var hashFields = []string{
	"derived_key",
	"password_sha",
	"salt",
	"iterations",
	"pbkdf2_prf",
	"password_scheme",
}

// UserID returns the id of a user's document in _users.
func UserID(name string) string { return "org.couchdb.user:" + name }

// The ways in which a server stores a password.
const (
	simpleScheme = "simple"
	pbkdf2Scheme = "pbkdf2"
	// layeredScheme is a simple hash that the server has strengthened without knowing the password.
	layeredScheme = "simple+pbkdf2"
)

// User is a document of _users.
type User struct {
	Roles []string

	scheme     string
	simpleHash string
	derivedKey string
	salt       string
	iterations int
	hash       string
}

// ReadUser reads any user that a server stores. It fails only if the roles are not a list.
func ReadUser(stored Document) (User, error) {
	u := User{
		Roles:      namesIn(stored.Get("roles")),
		scheme:     stored.Get("password_scheme").Text,
		simpleHash: stored.Get("password_sha").Text,
		derivedKey: stored.Get("derived_key").Text,
		salt:       stored.Get("salt").Text,
		hash:       stored.Get("pbkdf2_prf").Text,
	}
	u.iterations, _ = strconv.Atoi(stored.Get("iterations").Text) // no password matches without them
	if u.scheme == "" {
		u.scheme = simpleScheme
		if u.simpleHash == "" {
			u.scheme = pbkdf2Scheme
		}
	}
	if roles := stored.Get("roles"); roles.Exists() && roles.Kind != jsonvalue.Array {
		return u, fmt.Errorf("its roles are %s, not an array", roles.Kind)
	}
	return u, nil
}

// CanCheckPassword reports whether HasPassword knows the way in which the password is stored.
func (u User) CanCheckPassword() bool {
	switch u.scheme {
	case simpleScheme:
		return true
	case pbkdf2Scheme, layeredScheme:
		return passwordHashes[u.hash] != nil && u.iterations <= maxIterations
	default:
		return false
	}
}

// HasPassword checks a password against the stored hash.
// It does not try to log in, since a failure would count towards a lockout.
func (u User) HasPassword(password string) bool {
	if !u.CanCheckPassword() {
		return false
	}
	switch u.scheme {
	case simpleScheme:
		return subtle.ConstantTimeCompare([]byte(u.hashSimply(password)), []byte(u.simpleHash)) == 1
	case layeredScheme:
		return u.hasKeyOf(u.hashSimply(password))
	default:
		return u.hasKeyOf(password)
	}
}

func (u User) hashSimply(password string) string {
	sum := sha1.Sum([]byte(password + u.salt)) //nolint:gosec // the server chooses the hash
	return hex.EncodeToString(sum[:])
}

func (u User) hasKeyOf(password string) bool {
	stored, err := hex.DecodeString(u.derivedKey)
	if err != nil {
		return false
	}
	derived, err := pbkdf2.Key(passwordHashes[u.hash], password, []byte(u.salt), u.iterations, len(stored))
	if err != nil {
		return false
	}
	return subtle.ConstantTimeCompare(derived, stored) == 1
}

// HasRoles reports whether the user has just these roles, in any order.
func (u User) HasRoles(roles []string) bool { return sameSet(u.Roles, roles) }

// userFields are the part of a user's document that a write sets.
type userFields struct {
	Type  string   `json:"type"`
	Name  string   `json:"name"`
	Roles []string `json:"roles"`
}

func userObject(name string, roles []string) jsonvalue.Value {
	return jsonvalue.From(userFields{
		Type:  "user",
		Name:  name,
		Roles: append([]string{}, sortedSet(roles)...), // the server refuses null
	})
}

// UserWrite gives a user roles, and a password unless that is empty.
// The stored document's other fields stay.
func UserWrite(stored Document, name string, roles []string, password string) Write {
	body := userObject(name, roles)
	if stored.Exists() {
		body = stored.Content().Edit(userObject(name, namesIn(stored.Get("roles"))), body)
	}
	if password != "" {
		body = body.Without(hashFields...).With("password", jsonvalue.NewString(password))
	}
	return Write{
		Database: UsersDatabase,
		ID:       UserID(name),
		Rev:      stored.Rev(),
		Body:     body,
		Secrets:  map[string]string{"USER_PASSWORD": password},
		// The body may hold the hash of the old password, and the application's own fields.
		Private: stored.Exists(),
	}
}
