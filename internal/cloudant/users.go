package cloudant

import (
	"crypto/pbkdf2"
	"crypto/sha1" //nolint:gosec // the server chooses the hash
	"crypto/sha256"
	"crypto/sha512"
	"crypto/subtle"
	"encoding/hex"
	"hash"

	"terraform-provider-cloudant/internal/jsonvalue"
)

// maxIterations keeps a stored document from stalling a plan.
const maxIterations = 5_000_000

var passwordHashes = map[string]func() hash.Hash{
	"": sha1.New, "sha": sha1.New, "sha224": sha256.New224, "sha256": sha256.New, "sha384": sha512.New384, "sha512": sha512.New,
}

// UserID returns the id of a user's document in _users.
func UserID(name string) string { return "org.couchdb.user:" + name }

// User is a document of _users.
type User struct {
	Roles      []string `json:"roles"`
	DerivedKey string   `json:"derived_key"`
	Salt       string   `json:"salt"`
	Iterations int      `json:"iterations"`
	Hash       string   `json:"pbkdf2_prf"`
}

// HasPassword checks a password against the stored hash, since a failed login counts towards a lockout.
func (u User) HasPassword(password string) bool {
	stored, err := hex.DecodeString(u.DerivedKey)
	if err != nil || passwordHashes[u.Hash] == nil || u.Iterations > maxIterations {
		return false
	}
	derived, err := pbkdf2.Key(passwordHashes[u.Hash], password, []byte(u.Salt), u.Iterations, len(stored))
	return err == nil && subtle.ConstantTimeCompare(derived, stored) == 1
}

// HasRoles ignores order and repetition.
func (u User) HasRoles(roles []string) bool { return sameSet(u.Roles, roles) }

// UserWrite gives a user roles, and a password unless that is empty. The stored document's other fields stay.
func UserWrite(stored Document, name string, roles []string, password string) Write {
	body := stored.Content().With("type", jsonvalue.NewString("user")).With("name", jsonvalue.NewString(name)).With("roles", jsonvalue.From(append([]string{}, roles...)))
	if password != "" {
		body = body.Without("derived_key", "password_sha", "salt", "iterations", "pbkdf2_prf", "password_scheme").With("password", jsonvalue.NewString(password))
	}
	// Without a new password, the body holds the hash of the old one.
	return Write{Database: UsersDatabase, ID: UserID(name), Rev: stored.Rev(), Body: body, Secrets: map[string]string{"USER_PASSWORD": password}, Private: password == ""}
}
