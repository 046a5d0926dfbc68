package testenv

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"
)

// serverVariable names the user's own servers, with commas between them.
const serverVariable = "TEST_COUCHDB_URL"

const (
	shardTries = 20
	shardPause = 100 * time.Millisecond
)

// CouchDB is a real server and its administrator.
type CouchDB struct {
	process
	URL      string
	Username string
	Password string
}

// StartCouchDB starts a server on a free loopback port, or takes the first of the user's own.
func StartCouchDB(ctx context.Context) (*CouchDB, error) {
	if own := ownServers(); len(own) > 0 {
		return attach(ctx, own[0])
	}
	server, err := newNode(newPassword(), singleNodeSettings, "")
	if err != nil {
		return nil, err
	}
	return server, server.launch(ctx, nil, func() error {
		return errors.Join(
			server.Do(ctx, "GET /_up", nil, nil),
			server.Do(ctx, "GET /_users/_design/_auth", nil, nil),
			server.Do(ctx, "GET /_replicator", nil, nil),
		)
	})
}

func ownServers() []string {
	return strings.FieldsFunc(os.Getenv(serverVariable), func(c rune) bool { return c == ',' })
}

// attach takes one of the user's own servers. It refuses one that holds anything, since
// Wipe would delete that.
func attach(ctx context.Context, address string) (*CouchDB, error) {
	parsed, err := url.Parse(address)
	if err != nil || parsed.User == nil {
		return nil, fmt.Errorf("%s must have the form http://admin:password@host:port", serverVariable)
	}
	login := parsed.User
	password, _ := login.Password()
	parsed.User = nil
	server := &CouchDB{
		URL:      strings.TrimSuffix(parsed.String(), "/"),
		Username: login.Username(),
		Password: password,
	}

	contents, err := server.contents(ctx)
	if err != nil {
		return nil, err
	}
	if len(contents) > 0 {
		return nil, fmt.Errorf("the server in %s holds %s; use an empty one, "+
			"because everything on it gets deleted", serverVariable, contents[0])
	}
	return server, nil
}

// Environment returns the settings that point the provider at the server, through the given URL.
func (c *CouchDB) Environment(through string) []string {
	return []string{
		"CLOUDANT_URL=" + through,
		"CLOUDANT_USERNAME=" + c.Username,
		"CLOUDANT_PASSWORD=" + c.Password,
	}
}

// Do sends a request such as "PUT /orders" as the administrator, and decodes the reply
// into result, unless that is nil.
func (c *CouchDB) Do(ctx context.Context, request string, body []byte, result any) error {
	status, reply, err := c.Send(ctx, c.Admin(), request, body)
	switch {
	case err != nil:
		return err
	case status >= http.StatusMultipleChoices:
		return fmt.Errorf("%s: HTTP %d: %s", request, status, reply)
	case result == nil:
		return nil
	default:
		return json.Unmarshal(reply, result)
	}
}

// Send sends a request as a user, or anonymously.
//
// Just after a database is deleted and made again, the server may look for the old one's
// shards. It has then done nothing, so the request is sent again.
func (c *CouchDB) Send(
	ctx context.Context,
	user *url.Userinfo,
	request string,
	body []byte,
) (status int, reply []byte, err error) {
	for range shardTries {
		status, reply, err = c.sendOnce(ctx, user, request, body)
		if status != http.StatusInternalServerError || !bytes.Contains(reply, []byte("No DB shards could be opened")) {
			break
		}
		time.Sleep(shardPause)
	}
	return status, reply, err
}

func (c *CouchDB) sendOnce(
	ctx context.Context,
	user *url.Userinfo,
	request string,
	body []byte,
) (status int, reply []byte, err error) {
	method, path, _ := strings.Cut(request, " ")
	r, err := http.NewRequestWithContext(ctx, method, c.URL+path, bytes.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	r.Header.Set("Content-Type", "application/json")
	r.Header.Set("Accept", "application/json")
	if password, ok := user.Password(); ok {
		r.SetBasicAuth(user.Username(), password)
	}
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	reply, err = io.ReadAll(response.Body)
	return response.StatusCode, reply, err
}

// Admin returns the administrator's credentials.
func (c *CouchDB) Admin() *url.Userinfo {
	return url.UserPassword(c.Username, c.Password)
}

// LoginURL returns the server's URL with the administrator's credentials in it.
func (c *CouchDB) LoginURL() string {
	return strings.Replace(c.URL, "://", "://"+c.Admin().String()+"@", 1)
}
