package cloudant

import (
	"net/http"
	"slices"
	"sync"

	"github.com/IBM/go-sdk-core/v5/core"
)

// The ways to authenticate.
const (
	authIAM         = "iam"
	authIAMAssume   = "iamassume"
	authContainer   = "container"
	authVPC         = "vpc"
	authBearerToken = "bearertoken"
	authBasic       = "basic"
	authSession     = "couchdb_session"
	authNone        = "noauth"
)

// AuthTypes lists the values of auth_type. Case does not matter.
var AuthTypes = []string{
	authIAM,
	authIAMAssume,
	authContainer,
	authVPC,
	authBearerToken,
	authBasic,
	authSession,
	authNone,
}

// signer adds credentials to a request, fetching a token or cookie if need be.
type signer func(*http.Request) error

// credentials signs requests, and starts afresh when the server rejects a token.
type credentials struct {
	newSigner func() (signer, error)
	// renewable is set if signing again can cure a 401.
	renewable bool
	// curl is the argument that authenticates a curl command.
	curl    string
	secrets []string

	mu     sync.Mutex
	signer signer
	// generation counts the renewals, so that one rejected token causes only one.
	generation int
	// refused keeps a wrong password from being sent again, which locks the user out, and stops a user who is locked out.
	refused error
}

// newCredentials sets up one type of authentication. It sends nothing.
func (c *Client) newCredentials(authType string, p properties) (*credentials, error) {
	username := p[core.PROPNAME_USERNAME]
	password := p[core.PROPNAME_PASSWORD]
	needsPassword := authType == authBasic || authType == authSession
	if needsPassword && (username == "" || password == "") {
		return nil, settingErrorf("password",
			"%s authentication needs both a username and a password; "+
				"set them, or CLOUDANT_USERNAME and CLOUDANT_PASSWORD", authType)
	}

	auth := &credentials{
		renewable: !slices.Contains([]string{authBasic, authBearerToken, authNone}, authType),
		curl:      curlCredentials(authType),
		secrets:   p.secrets(),
	}
	auth.newSigner = func() (signer, error) {
		switch authType {
		case authBasic:
			return newBasicSigner(username, password), nil
		case authSession:
			return newSessionSigner(c, username, password), nil
		default:
			return newTokenSigner(authType, p)
		}
	}

	first, err := auth.newSigner()
	if err != nil {
		return nil, settingErrorf("auth_type",
			"the settings for %s authentication are not usable: %s",
			authType, redact(err.Error(), auth.secrets))
	}
	auth.signer = first
	return auth, nil
}

// newBasicSigner signs with a password. The one in go-sdk-core refuses
// passwords that start with a brace, as generated ones can.
func newBasicSigner(username, password string) signer {
	return func(r *http.Request) error {
		r.SetBasicAuth(username, password)
		return nil
	}
}

// sign adds credentials to a request, and returns their generation for renew.
func (a *credentials) sign(r *http.Request) (int, error) {
	a.mu.Lock()
	sign := a.signer
	generation := a.generation
	refused := a.refused
	a.mu.Unlock()

	if refused != nil {
		return generation, refused
	}
	return generation, sign(r)
}

// renew drops the token that was rejected, once for all the requests that used it.
func (a *credentials) renew(generation int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if generation != a.generation {
		return
	}
	if fresh, err := a.newSigner(); err == nil {
		a.signer = fresh
		a.generation++
	}
}

// refuse makes every later request fail with err, unsent.
func (a *credentials) refuse(err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.refused = err
}
