package cloudant

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"terraform-provider-cloudant/internal/jsonvalue"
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

// UnmarshalJSON decodes any access list that a server stores.
func (s *Security) UnmarshalJSON(text []byte) error {
	var stored jsonvalue.Value
	if err := stored.UnmarshalJSON(text); err != nil {
		return err
	}
	if stored.Kind != jsonvalue.Object && stored.Kind != jsonvalue.Null {
		return fmt.Errorf("the access list is %s, not an object", stored.Kind)
	}
	*s = securityIn(stored)
	return nil
}

// securityIn leaves out what the server stores unchecked and takes no notice of.
func securityIn(stored jsonvalue.Value) Security {
	s := Security{
		Admins:          readPrincipals(stored.Get("admins")),
		Members:         readPrincipals(stored.Get(membersKey(stored))),
		CouchDBAuthOnly: stored.Get("couchdb_auth_only").IsTrue(),
	}
	for _, grant := range stored.Get("cloudant").Members {
		if grant.Value.Kind != jsonvalue.Array {
			continue
		}
		if s.Cloudant == nil {
			s.Cloudant = map[string][]string{}
		}
		s.Cloudant[grant.Key] = namesIn(grant.Value)
	}
	return s
}

// membersKey returns where the members are. The server honours their old name if the new one is absent.
func membersKey(stored jsonvalue.Value) string {
	if !stored.Get("members").Exists() && stored.Get("readers").Exists() {
		return "readers"
	}
	return "members"
}

func readPrincipals(stored jsonvalue.Value) Principals {
	names := stored.Get("names")
	roles := stored.Get("roles")
	p := Principals{Names: namesIn(names), Roles: namesIn(roles)}
	// An empty name admits no one, but it does keep the list from standing for everyone.
	if p.Equal(Principals{}) && len(names.Items)+len(roles.Items) > 0 {
		return ServerAdmins()
	}
	return p
}

// namesIn returns an array's strings, but for empty ones. It never returns nil, which would be sent as null.
func namesIn(array jsonvalue.Value) []string {
	names := []string{}
	for _, item := range array.Items {
		if item.Kind == jsonvalue.String && item.Text != "" {
			names = append(names, item.Text)
		}
	}
	return names
}

// Over returns the object to store in place of another, of which it keeps whatever s does not change.
func (s Security) Over(stored jsonvalue.Value) jsonvalue.Value {
	before := securityIn(stored)
	if membersKey(stored) == "readers" && !before.Members.Equal(s.Members) {
		stored = stored.With("members", stored.Get("readers")).Without("readers")
	}
	return stored.Edit(before.sorted(), s.sorted())
}

// sorted returns the access list in a form that is the same for all that are Equal.
func (s Security) sorted() jsonvalue.Value {
	grants := map[string][]string{}
	for key, roles := range s.Cloudant {
		grants[key] = append([]string{}, sortedSet(roles)...)
	}
	s.Cloudant = grants
	s.Admins = s.Admins.sorted()
	s.Members = s.Members.sorted()
	return jsonvalue.From(s)
}

func (p Principals) sorted() Principals {
	return Principals{Names: sortedSet(p.Names), Roles: sortedSet(p.Roles)}
}

// ServerAdmins is who may use a new CouchDB database.
func ServerAdmins() Principals { return Principals{Roles: []string{"_admin"}} }

// PrivateSecurity is CouchDB's default. An empty object would open the database to everyone.
func PrivateSecurity() Security {
	return Security{
		Admins:  ServerAdmins(),
		Members: ServerAdmins(),
	}
}

// Equal reports whether both name the same users and roles, in any order.
func (p Principals) Equal(other Principals) bool {
	return sameSet(p.Names, other.Names) && sameSet(p.Roles, other.Roles)
}

// Equal reports whether both grant the same access, in any order.
func (s Security) Equal(other Security) bool {
	return s.Admins.Equal(other.Admins) &&
		s.Members.Equal(other.Members) &&
		s.CouchDBAuthOnly == other.CouchDBAuthOnly &&
		maps.EqualFunc(s.Cloudant, other.Cloudant, sameSet)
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

// sameSet compares two lists, ignoring order and repetition.
func sameSet(a, b []string) bool {
	return slices.Equal(sortedSet(a), sortedSet(b))
}

func sortedSet(items []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(items)))
}

func onSecurity(method, database string) request {
	return onDatabase(method, database, "_security", "_security")
}

// Security reads a database's access list.
func (c *Client) Security(ctx context.Context, database string) (Security, error) {
	return call[Security](ctx, c, onSecurity(http.MethodGet, database))
}

// PutSecurity replaces a database's access list. It is safe to repeat.
func (c *Client) PutSecurity(ctx context.Context, database string, security Security) error {
	return c.PutSecurityObject(ctx, database, jsonvalue.From(security))
}

// SecurityObject reads a database's security object whole, with the keys that Security lacks.
func (c *Client) SecurityObject(ctx context.Context, database string) (jsonvalue.Value, error) {
	return call[jsonvalue.Value](ctx, c, onSecurity(http.MethodGet, database))
}

// PutSecurityObject replaces a database's security object.
func (c *Client) PutSecurityObject(
	ctx context.Context, database string, object jsonvalue.Value,
) error {
	r := onSecurity(http.MethodPut, database)
	r.body = []byte(object.String())
	_, err := c.write(ctx, r)
	return err
}
