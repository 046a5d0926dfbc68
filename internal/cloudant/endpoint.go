package cloudant

import (
	"cmp"
	"maps"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/IBM/go-sdk-core/v5/core"

	"terraform-provider-cloudant/internal/jsonvalue"
)

const authorizationHeader = "Authorization"

// Endpoint is one end of a replication.
type Endpoint struct {
	URL  string       `json:"url"`
	Auth EndpointAuth `json:"auth,omitzero"`
	// Headers are those of a stored endpoint, but for the provider's own. Any of them may be a secret.
	Headers map[string]string `json:"-"`
}

// EndpointAuth holds basic or IAM credentials.
type EndpointAuth struct {
	Basic struct {
		Username string `json:"username"`
		Password string `json:"password"`
	} `json:"basic,omitzero"`
	IAM struct {
		APIKey string `json:"api_key"`
	} `json:"iam,omitzero"`
}

// UnmarshalJSON decodes any endpoint that a server stores.
func (e *Endpoint) UnmarshalJSON(text []byte) error {
	var stored jsonvalue.Value
	err := stored.UnmarshalJSON(text)
	*e = readEndpoint(stored)
	return err
}

// readEndpoint reads an object or, as older documents have, a bare URL.
// It moves any credentials from the URL to Auth, whose own the server prefers.
func readEndpoint(stored jsonvalue.Value) Endpoint {
	address := storedURL(stored)
	auth := stored.Get("auth")

	e := Endpoint{URL: withoutLogins(address), Headers: map[string]string{}}
	e.Auth.Basic.Username = auth.Get("basic", "username").Text
	e.Auth.Basic.Password = auth.Get("basic", "password").Text
	e.Auth.IAM.APIKey = cmp.Or(auth.Get("iam", "api_key").Text, auth.Get("iam", "apikey").Text)
	if u, err := url.Parse(address); err == nil && u.User != nil && e.Auth.Basic.Username == "" {
		e.Auth.Basic.Username = u.User.Username()
		e.Auth.Basic.Password, _ = u.User.Password()
	}
	for _, header := range stored.Get("headers").Members {
		e.Headers[http.CanonicalHeaderKey(header.Key)] = header.Value.Text
	}
	delete(e.Headers, passHeader)
	return e
}

func storedURL(stored jsonvalue.Value) string {
	return cmp.Or(stored.Get("url").Text, stored.Text)
}

// Login returns Auth or, failing that, the user and password in the Authorization header.
func (e Endpoint) Login() EndpointAuth {
	login := e.Auth
	if login == (EndpointAuth{}) {
		request := http.Request{Header: http.Header{authorizationHeader: {e.Headers[authorizationHeader]}}}
		login.Basic.Username, login.Basic.Password, _ = request.BasicAuth()
	}
	return login
}

// HasLogin reports whether the endpoint holds credentials, or headers that may be such.
func (e Endpoint) HasLogin() bool {
	return e.Auth != (EndpointAuth{}) || len(e.Headers) > 0
}

// SharesServerWith reports whether two endpoints differ at most in their databases.
func (e Endpoint) SharesServerWith(other Endpoint) bool {
	ours, _ := splitDatabase(e.URL)
	theirs, _ := splitDatabase(other.URL)
	return ours == theirs
}

// DatabaseAt returns the endpoint's database if it is on the server at a URL, and otherwise "".
func (e Endpoint) DatabaseAt(serverURL string) string {
	if server, _ := splitDatabase(e.URL); server != serverURL+"/" {
		return ""
	}
	return e.Database()
}

// splitDatabase cuts a URL before its last segment, and keeps every character.
func splitDatabase(address string) (server, database string) {
	end := strings.LastIndexByte(strings.TrimRight(address, "/"), '/') + 1
	return address[:end], address[end:]
}

// over returns the endpoint to store in place of another. A login that stays keeps its place,
// be that the URL or a header. Nothing that was meant for one server goes to another.
func (e Endpoint) over(stored jsonvalue.Value) jsonvalue.Value {
	before := readEndpoint(stored)
	if !stored.Exists() || !e.SharesServerWith(before) {
		return jsonvalue.From(e)
	}
	if e.Auth != before.Auth && e.Auth != before.Login() {
		bare := withoutLogin(stored)
		return bare.Edit(jsonvalue.From(readEndpoint(bare)), jsonvalue.From(e))
	}
	if e.URL == before.URL {
		return stored
	}

	server, _ := splitDatabase(storedURL(stored))
	_, database := splitDatabase(e.URL)
	address := jsonvalue.NewString(server + database)
	if stored.Kind != jsonvalue.Object {
		return address
	}
	return stored.With("url", address)
}

// withoutLogin takes the credentials out of each place where an endpoint may have them.
func withoutLogin(stored jsonvalue.Value) jsonvalue.Value {
	headers := stored.Get("headers").MapMembers(func(name string, value jsonvalue.Value) jsonvalue.Value {
		if strings.EqualFold(name, authorizationHeader) {
			return jsonvalue.Value{}
		}
		return value
	})
	return stored.
		With("url", jsonvalue.NewString(withoutLogins(storedURL(stored)))).
		With("headers", headers.OrAbsent()).
		Without("auth")
}

// addSecrets adds the endpoint's secrets, under shell variables that start with a prefix.
func (e Endpoint) addSecrets(secrets map[string]string, prefix string) {
	secrets[prefix+"_PASSWORD"] = e.Login().Basic.Password
	secrets[prefix+"_API_KEY"] = e.Auth.IAM.APIKey
	for name, value := range e.Headers {
		secrets[prefix+"_"+strings.ToUpper(strings.ReplaceAll(name, "-", "_"))] = value
	}
}

// Database returns the name of the endpoint's database.
func (e Endpoint) Database() string {
	_, segment := splitDatabase(e.URL)
	name, _ := url.PathUnescape(strings.TrimRight(segment, "/")) // the server would refuse one that is not valid
	return name
}

// IsOnLoopback reports whether the endpoint is on the machine that runs the replication.
func (e Endpoint) IsOnLoopback() bool {
	address, err := url.Parse(e.URL)
	return err == nil && (address.Hostname() == "localhost" || net.ParseIP(address.Hostname()).IsLoopback())
}

// At returns a client that reaches an endpoint's server as the replicator does, with the endpoint's credentials.
func (c *Client) At(e Endpoint) (*Client, error) {
	server, _ := splitDatabase(e.URL)
	login := e.Login()
	settings := Settings{
		URL:       server,
		APIKey:    login.IAM.APIKey,
		Username:  login.Basic.Username,
		Password:  login.Basic.Password,
		UserAgent: c.userAgent,
	}
	if login == (EndpointAuth{}) {
		settings.AuthType = authNone
	}

	// None of the provider's own credentials may go to another server.
	shared := properties{}
	for _, name := range []string{
		core.PROPNAME_AUTH_URL,
		core.PROPNAME_SVC_ENABLE_RETRIES,
		core.PROPNAME_SVC_MAX_RETRIES,
		core.PROPNAME_SVC_RETRY_INTERVAL,
	} {
		if value, isSet := c.environment[name]; isSet {
			shared[name] = value
		}
	}
	other, err := newClient(settings, shared)
	if err != nil {
		return nil, err
	}
	other.http = c.http
	other.headers = e.Headers
	other.auth.secrets = slices.AppendSeq(other.auth.secrets, maps.Values(e.Headers))
	return other, nil
}
