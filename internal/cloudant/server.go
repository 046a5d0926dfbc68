package cloudant

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// Server is what a server says of itself.
type Server struct {
	Welcome string `json:"couchdb"`
	Version string `json:"version"`
	// UUID is the installation's own id. Cloudant may give none.
	UUID   string `json:"uuid"`
	Vendor struct {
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

// Server describes the server. It asks only once.
func (c *Client) Server(ctx context.Context) (Server, error) {
	return c.server.get(ctx, func() (Server, error) {
		r := request{method: http.MethodGet, path: "/", kind: "root"}
		server, err := call[Server](ctx, c, r)
		if err != nil {
			return Server{}, err
		}
		if server.Welcome == "" {
			return Server{}, fmt.Errorf("%s is not the root of a Cloudant or CouchDB server; "+
				"url must not end in a database's name", c.base)
		}
		return server, nil
	})
}

// IsCloudant tells Cloudant from Apache CouchDB, also where an IAM policy hides the server's root.
func (c *Client) IsCloudant(ctx context.Context) (bool, error) {
	server, err := c.Server(ctx)
	if IsForbidden(err) {
		return true, nil
	}
	return err == nil && (server.IsCloudant() || c.IsGen2(ctx)), err
}

// confirmRoot fails unless the client's URL is a server's root. A policy that is scoped to
// databases is refused the root, but a URL with no path cannot end in a database's name.
func (c *Client) confirmRoot(ctx context.Context) error {
	_, err := c.Server(ctx)
	if !IsForbidden(err) {
		return err
	}
	if u, parseErr := url.Parse(c.base); parseErr == nil && u.Path == "" {
		return nil
	}
	// The refusal is not wrapped, lest it be taken for a refusal of the caller's own request.
	return fmt.Errorf("the server says \"not found\", as it would of everything if the path in %s were wrong, "+
		"and the credentials may not read that URL to check it; use a url with no path, or allow GET on it", c.base)
}

type capacityReply struct {
	Current struct {
		Databases struct {
			Total int64 `json:"total"`
		} `json:"databases"`
	} `json:"current"`
}

// DatabaseCap returns the server's own cap on databases, or 0 if it reports none.
func (c *Client) DatabaseCap(ctx context.Context) (int64, error) {
	reported, err := c.reportedCap(ctx)
	return max(reported, 0), err
}

// noCapEndpoint is the reported cap of a server that has no endpoint for it.
const noCapEndpoint = -1

func (c *Client) reportedCap(ctx context.Context) (int64, error) {
	return c.databaseCap.get(ctx, func() (int64, error) {
		r := onServer(http.MethodGet, "capacity", "_api", "v2", "user", "capacity", "databases")
		r.mayBeAbsent = true
		capacity, err := call[capacityReply](ctx, c, r)
		switch {
		case IsForbidden(err): // not every role may read it
			return 0, nil
		case errorIs(err, func(e *Error) bool { return e.Status != 0 && !e.passing() }):
			return noCapEndpoint, nil
		default:
			return capacity.Current.Databases.Total, err
		}
	})
}
