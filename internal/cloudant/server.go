package cloudant

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
)

// Server is what a server says of itself.
type Server struct {
	Welcome string `json:"couchdb"`
	Version string `json:"version"`
	Vendor  struct {
		Name string `json:"name"`
	} `json:"vendor"`
	Features []string `json:"features"`
}

// IsCloudant tells Cloudant from Apache CouchDB.
func (s Server) IsCloudant() bool {
	return strings.Contains(strings.ToLower(s.Vendor.Name), "cloudant")
}

// HasSearch reports whether search indexes can be queried.
func (s Server) HasSearch() bool { return slices.Contains(s.Features, "search") }

// Server describes the server.
func (c *Client) Server(ctx context.Context) (Server, error) {
	return c.server.get(func() (Server, error) {
		server, err := call[Server](ctx, c, request{method: http.MethodGet, path: "/", kind: "root"})
		if err == nil && server.Welcome == "" {
			err = fmt.Errorf("%s is not the root of a Cloudant or CouchDB server; url must not end in a database's name", c.base)
		}
		return server, err
	})
}

// DatabaseCap returns the server's own cap on databases, or 0 if it reports none.
func (c *Client) DatabaseCap(ctx context.Context) (int64, error) {
	return c.cap.get(func() (int64, error) {
		capacity, err := call[struct {
			Current struct {
				Databases struct {
					Total int64 `json:"total"`
				} `json:"databases"`
			} `json:"current"`
		}](ctx, c, request{method: http.MethodGet, path: "/_api/v2/user/capacity/databases", kind: "capacity", mayBeAbsent: true})
		// CouchDB and Gen 2 have no such endpoint, and not every role may read it.
		if errorIs(err, func(e *Error) bool { return e.Status != 0 && !e.passing() }) {
			return 0, nil
		}
		return capacity.Current.Databases.Total, err
	})
}

// lazy keeps the first successful result.
type lazy[T any] struct {
	mu    sync.Mutex
	done  bool
	value T
}

func (l *lazy[T]) get(load func() (T, error)) (T, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	var err error
	if !l.done {
		l.value, err = load()
		l.done = err == nil
	}
	return l.value, err
}
