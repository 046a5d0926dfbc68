// Package cloudant is the HTTP client. It is the only package that knows URLs,
// statuses and authentication.
package cloudant

import (
	"cmp"
	"errors"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/IBM/go-sdk-core/v5/core"
)

// Client talks to one account. It caches what it reads, so it serves one plan or one apply.
type Client struct {
	base      string
	userAgent string
	gzip      bool
	http      *http.Client
	auth      *credentials
	retry     retryPolicy
	throttle  *throttle
	// headers go with every request.
	headers map[string]string
	// environment is kept for the clients of replications' endpoints.
	environment properties

	documentLimits documentLimits

	// What the client has learned from the server.
	catalog     catalog
	clock       clock
	server      lazy[Server]
	databaseCap lazy[int64]
	nodes       lazy[membership]
	// nodesAreClosed is set once the server has refused a question to one node.
	nodesAreClosed atomic.Bool
	// everListed holds the databases that any of several listings had.
	everListed lazy[[]string]
}

// New checks the settings and returns a client. It sends nothing.
func New(settings Settings) (*Client, error) {
	environment, account, err := readEnvironment()
	if err != nil {
		return nil, err
	}
	client, err := newClient(settings, environment)
	if errors.Is(err, errNoURL) || errors.Is(err, errNoCredentials) {
		return nil, withAccount(err, account)
	}
	return client, err
}

func newClient(settings Settings, environment properties) (*Client, error) {
	address, err := ParseURL(cmp.Or(settings.URL, environment[core.PROPNAME_SVC_URL]))
	if err != nil {
		return nil, &SettingError{Argument: "url", Err: err}
	}
	login := address.User
	address.User = nil

	retry, err := newRetryPolicy(environment)
	if err != nil {
		return nil, err
	}
	skipVerification := environment.isTrue(core.PROPNAME_SVC_DISABLE_SSL)
	httpClient, err := newHTTPClient(settings.CACertificate, skipVerification)
	if err != nil {
		return nil, err
	}
	authType, resolved, err := resolveCredentials(settings, login, environment)
	if err != nil {
		return nil, err
	}

	c := &Client{
		base:      strings.TrimRight(address.String(), "/"),
		userAgent: settings.UserAgent,
		gzip:      environment.isTrue(core.PROPNAME_SVC_ENABLE_GZIP),
		http:      httpClient,
		retry:     retry,
		throttle:  newThrottle(settings.RequestsPerSecond),

		environment:    environment,
		documentLimits: newDocumentLimits(settings.DocumentsPerSecond),
	}
	c.auth, err = c.newCredentials(authType, resolved)
	if err != nil {
		return nil, err
	}
	return c, nil
}

// URL returns the account's URL, without credentials.
func (c *Client) URL() string { return c.base }

// DatabaseURL returns a database's URL, without credentials.
func (c *Client) DatabaseURL(name string) string { return c.base + pathOf(name) }
