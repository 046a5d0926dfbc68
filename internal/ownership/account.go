package ownership

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"terraform-provider-cloudant/internal/cloudant"
)

// Sighting is where a resource's databases were last seen. It is kept in private state.
type Sighting struct {
	// URL is the account's.
	URL string `json:"url"`
	// Server is the server's own id, if it tells one.
	Server    string                       `json:"server,omitempty"`
	Databases map[string]cloudant.Creation `json:"databases,omitempty"`
}

// OtherAccountError says that a sighting is of another account than the provider's.
type OtherAccountError struct {
	// Seen and Now are the two accounts' URLs. They are the same if another server has taken the URL.
	Seen string
	Now  string
}

func (e *OtherAccountError) Error() string {
	if e.Seen == e.Now {
		return fmt.Sprintf("the state was made with another server than the one that now answers at %s", e.Now)
	}
	return fmt.Sprintf("the state was made in the account at %s, and the provider now reaches another, at %s", e.Seen, e.Now)
}

// Account tells whether sightings are of the account that a client reaches.
//
// A URL does not settle that: one account has several, and a tunnel's port leads to
// many. The proof is a database that is the very one that was seen.
type Account struct {
	client *cloudant.Client

	mu sync.Mutex
	// verdicts saves asking about the same account for each of its resources.
	verdicts map[origin]bool
}

type origin struct {
	url    string
	server string
}

// NewAccount returns the account that a client reaches.
func NewAccount(client *cloudant.Client) *Account {
	return &Account{client: client, verdicts: map[origin]bool{}}
}

// Sight returns a sighting of those of the databases that exist. It has the URL even after an error.
// The sighting before, if there is one, must be of this account.
func (a *Account) Sight(ctx context.Context, before *Sighting, databases []string) (Sighting, error) {
	seen := Sighting{URL: a.client.URL()}
	var err error
	seen.Databases, err = a.creations(ctx, databases)
	if err != nil {
		return seen, err
	}
	if before != nil && before.URL == seen.URL {
		seen.Server = before.Server
		return seen, nil
	}
	server, err := a.client.Server(ctx)
	seen.Server = server.UUID
	return seen, ignoreForbidden(err)
}

// Check fails with an OtherAccountError unless a sighting is of this account.
func (a *Account) Check(ctx context.Context, seen Sighting) error {
	if seen.URL == a.client.URL() && seen.Server == "" {
		return nil // nothing could show otherwise
	}
	same, known := a.verdict(seen)
	if !known {
		present, err := a.creations(ctx, slices.Sorted(maps.Keys(seen.Databases)))
		if err != nil {
			return err
		}
		if seen.URL == a.client.URL() {
			same, err = a.isSameServer(ctx, seen, present)
		} else {
			same, err = a.isOtherURL(ctx, seen, present)
		}
		if err != nil {
			return err
		}
	}
	if !same {
		return &OtherAccountError{Seen: seen.URL, Now: a.client.URL()}
	}
	return nil
}

// isSameServer judges a sighting at this very URL. It is of this account unless the server says otherwise.
func (a *Account) isSameServer(ctx context.Context, seen Sighting, present map[string]cloudant.Creation) (bool, error) {
	if len(unchanged(seen, present)) > 0 {
		a.remember(seen, true)
		return true, nil
	}
	same, err := a.client.MayBeServer(ctx, seen.Server)
	if err == nil {
		a.remember(seen, same)
	}
	return same, err
}

// isOtherURL judges a sighting at another URL. It is of this account only if one of its databases is here.
func (a *Account) isOtherURL(ctx context.Context, seen Sighting, present map[string]cloudant.Creation) (bool, error) {
	if len(seen.Databases) == 0 { // the credentials may not see any
		return a.client.MayBeServer(ctx, seen.Server)
	}
	candidates := unchanged(seen, present)
	if len(candidates) == 0 {
		return false, nil
	}
	same, err := a.hasVeryDatabase(ctx, seen, candidates[len(candidates)-1])
	if same && err == nil {
		a.remember(seen, true)
	}
	return same, err
}

// hasVeryDatabase looks beyond the second of creation, which two accounts share when one apply made both.
func (a *Account) hasVeryDatabase(ctx context.Context, seen Sighting, name string) (bool, error) {
	creation := seen.Databases[name]
	if creation.File == "" {
		if creation.Time().IsZero() {
			return false, nil
		}
		return a.client.MayBeServer(ctx, seen.Server)
	}
	info, err := a.client.KnownDatabase(ctx, name)
	if err != nil {
		return false, cloudant.IgnoreNotFound(err)
	}
	return a.client.HasFile(ctx, info, creation)
}

// unchanged returns, in order, the databases that are present and not known to be other ones than were seen.
func unchanged(seen Sighting, present map[string]cloudant.Creation) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(present)), func(name string) bool {
		return present[name].Differs(seen.Databases[name])
	})
}

// creations leaves out what the credentials may not see, as they may not see _users.
func (a *Account) creations(ctx context.Context, names []string) (map[string]cloudant.Creation, error) {
	creations, err := a.client.KnownCreations(ctx, names)
	return creations, ignoreForbidden(err)
}

func (a *Account) verdict(seen Sighting) (same, known bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	same, known = a.verdicts[origin{url: seen.URL, server: seen.Server}]
	return same, known
}

func (a *Account) remember(seen Sighting, same bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.verdicts[origin{url: seen.URL, server: seen.Server}] = same
}

func ignoreForbidden(err error) error {
	if cloudant.IsForbidden(err) {
		return nil
	}
	return err
}
