package cloudant

import (
	"context"
	"maps"
	"net/http"
	"slices"
)

// Principals are users and roles.
type Principals struct {
	Names []string `json:"names,omitempty"`
	Roles []string `json:"roles,omitempty"`
}

// Security is a database's access list.
type Security struct {
	Admins  Principals `json:"admins"`
	Members Principals `json:"members"`
	// Cloudant maps legacy API keys, and "nobody", to Cloudant's own roles.
	Cloudant        map[string][]string `json:"cloudant,omitempty"`
	CouchDBAuthOnly bool                `json:"couchdb_auth_only,omitempty"`
}

// ServerAdmins is who may use a new CouchDB database.
func ServerAdmins() Principals { return Principals{Roles: []string{"_admin"}} }

// PrivateSecurity is CouchDB's default. An empty object would open the database to everyone.
func PrivateSecurity() Security { return Security{Admins: ServerAdmins(), Members: ServerAdmins()} }

// Equal ignores order and repetition.
func (p Principals) Equal(other Principals) bool {
	return sameSet(p.Names, other.Names) && sameSet(p.Roles, other.Roles)
}

// Equal ignores order and repetition.
func (s Security) Equal(other Security) bool {
	return s.Admins.Equal(other.Admins) && s.Members.Equal(other.Members) &&
		s.CouchDBAuthOnly == other.CouchDBAuthOnly && maps.EqualFunc(s.Cloudant, other.Cloudant, sameSet)
}

// PublicBecause says what lets anonymous callers in, or returns "".
func (s Security) PublicBecause() string {
	switch {
	case len(s.Cloudant["nobody"]) > 0:
		return `cloudant gives roles to "nobody", which stands for every anonymous caller`
	case s.Members.Equal(Principals{}):
		return "members has no names and no roles, which CouchDB takes to mean everyone"
	default:
		return ""
	}
}

func sameSet(a, b []string) bool {
	return slices.Equal(slices.Compact(slices.Sorted(slices.Values(a))), slices.Compact(slices.Sorted(slices.Values(b))))
}

// Security reads a database's access list.
func (c *Client) Security(ctx context.Context, database string) (Security, error) {
	return call[Security](ctx, c, onDatabase(http.MethodGet, database, "_security", "_security"))
}

// PutSecurity replaces a database's access list. It is safe to repeat.
func (c *Client) PutSecurity(ctx context.Context, database string, security Security) error {
	r := onDatabase(http.MethodPut, database, "_security", "_security")
	r.body = encode(security)
	_, err := c.write(ctx, r)
	return err
}
