package testenv

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"time"
)

// The secrets that IAM accepts, and the start of every token that it issues.
const (
	APIKey       = "iam-api-key-0123456789"
	ComputeToken = "compute-resource-token-0123456789"
	TokenPrefix  = "iam-token-"
)

const (
	tokenLifetime = time.Hour

	unknownKey   = `{"errorCode":"BXNIM0415E","errorMessage":"The API key is not known."}`
	invalidToken = `{"error":"unauthorized","reason":"The token is expired or not valid."}`
)

// IAM issues tokens as IBM's token and instance metadata services do, and lets their
// bearers into a server.
type IAM struct {
	Server *CouchDB

	// generation counts calls of Expire.
	generation atomic.Int64
}

// Token returns the token that is valid now.
func (i *IAM) Token() string {
	return fmt.Sprintf("%s%d", TokenPrefix, i.generation.Load())
}

// Expire makes every token issued so far invalid.
func (i *IAM) Expire() {
	i.generation.Add(1)
}

// Environment returns the settings for an API key, given the URL of a proxy that has the layer.
func (i *IAM) Environment(url string) []string {
	return []string{
		"CLOUDANT_URL=" + url,
		"CLOUDANT_AUTH_URL=" + url,
		"CLOUDANT_APIKEY=" + APIKey,
		"CLOUDANT_USERNAME=",
		"CLOUDANT_PASSWORD=",
	}
}

// Layer serves tokens, and swaps a valid one for the server's own credentials.
func (i *IAM) Layer(w http.ResponseWriter, r *http.Request, next http.Handler) {
	bearer := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	switch {
	case r.URL.Path == "/identity/token":
		issueToken(w, i.Token(), i.hasCredentials(r))
	case r.URL.Path == "/instance_identity/v1/token":
		issueToken(w, ComputeToken, true)
	case r.URL.Path == "/instance_identity/v1/iam_token":
		issueToken(w, i.Token(), bearer == ComputeToken)
	case bearer == i.Token():
		r.SetBasicAuth(i.Server.Username, i.Server.Password)
		next.ServeHTTP(w, r)
	default:
		respond(w, http.StatusUnauthorized, invalidToken)
	}
}

func (i *IAM) hasCredentials(r *http.Request) bool {
	return r.FormValue("apikey") == APIKey ||
		r.FormValue("cr_token") == ComputeToken ||
		r.FormValue("access_token") == i.Token()
}

// tokenReply has the fields of both services' replies.
type tokenReply struct {
	AccessToken string `json:"access_token"`
	TokenType   string `json:"token_type"`
	ExpiresIn   int    `json:"expires_in"`
	Expiration  int64  `json:"expiration"`
	CreatedAt   string `json:"created_at"`
	ExpiresAt   string `json:"expires_at"`
}

func issueToken(w http.ResponseWriter, token string, allowed bool) {
	w.Header().Set("Content-Type", "application/json")
	if !allowed {
		respond(w, http.StatusUnauthorized, unknownKey)
		return
	}
	now := time.Now()
	expiry := now.Add(tokenLifetime)
	_ = json.NewEncoder(w).Encode(tokenReply{ // the client may have gone
		AccessToken: token,
		TokenType:   "Bearer",
		ExpiresIn:   int(tokenLifetime.Seconds()),
		Expiration:  expiry.Unix(),
		CreatedAt:   now.Format(time.RFC3339),
		ExpiresAt:   expiry.Format(time.RFC3339),
	})
}
