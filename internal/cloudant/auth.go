package cloudant

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/IBM/go-sdk-core/v5/core"
)

// AuthTypes lists the values of auth_type. Case does not matter.
var AuthTypes = []string{"iam", "iamassume", "container", "vpc", "bearertoken", "basic", "couchdb_session", "noauth"}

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

	mu         sync.Mutex
	signer     signer
	generation int
	// refused keeps a wrong password from being sent again, which locks the user out.
	refused error
}

func (c *Client) newCredentials(settings Settings, login *url.Userinfo, environment map[string]string) (*credentials, error) {
	authType, p, err := resolveCredentials(settings, login, environment)
	if err != nil {
		return nil, err
	}
	auth := &credentials{renewable: true, curl: `-H "Authorization: Bearer $CLOUDANT_BEARER_TOKEN"`}
	for _, name := range []string{core.PROPNAME_APIKEY, core.PROPNAME_PASSWORD, core.PROPNAME_BEARER_TOKEN, core.PROPNAME_REFRESH_TOKEN, core.PROPNAME_CLIENT_SECRET} {
		auth.secrets = append(auth.secrets, p[name])
	}
	username, password := p[core.PROPNAME_USERNAME], p[core.PROPNAME_PASSWORD]
	switch authType {
	case "basic", "couchdb_session":
		if username == "" || password == "" {
			return nil, settingErrorf("password", "%s authentication needs both a username and a password; set them, or CLOUDANT_USERNAME and CLOUDANT_PASSWORD", authType)
		}
		auth.curl = `-u "$CLOUDANT_USERNAME:$CLOUDANT_PASSWORD"`
		auth.renewable = authType == "couchdb_session"
		auth.newSigner = func() (signer, error) {
			if auth.renewable {
				return (&session{client: c, username: username, password: password}).sign, nil
			}
			// core's own refuses passwords that start with a brace, as generated ones can.
			return func(r *http.Request) error { r.SetBasicAuth(username, password); return nil }, nil
		}
	default:
		auth.renewable = authType != "bearertoken" && authType != "noauth"
		if authType == "noauth" {
			auth.curl = ""
		}
		auth.newSigner = func() (signer, error) { return newCoreSigner(authType, p) }
	}
	if auth.signer, err = auth.newSigner(); err != nil {
		return nil, settingErrorf("auth_type", "the settings for %s authentication are not usable: %s", authType, redact(err.Error(), auth.secrets))
	}
	return auth, nil
}

// resolveCredentials lays the arguments over the environment, and picks the type.
func resolveCredentials(settings Settings, login *url.Userinfo, environment map[string]string) (string, map[string]string, error) {
	p := map[string]string{}
	maps.Copy(p, environment)
	if password, ok := login.Password(); ok {
		if settings.URL != "" && settings.APIKey == "" && settings.Username == "" {
			settings.Username, settings.Password = login.Username(), cmp.Or(settings.Password, password)
		}
		p[core.PROPNAME_USERNAME] = cmp.Or(p[core.PROPNAME_USERNAME], login.Username())
		p[core.PROPNAME_PASSWORD] = cmp.Or(p[core.PROPNAME_PASSWORD], password)
	}
	p[core.PROPNAME_APIKEY] = strings.TrimSpace(cmp.Or(settings.APIKey, p[core.PROPNAME_APIKEY]))
	p[core.PROPNAME_USERNAME] = cmp.Or(settings.Username, p[core.PROPNAME_USERNAME])
	p[core.PROPNAME_PASSWORD] = cmp.Or(settings.Password, p[core.PROPNAME_PASSWORD])
	if settings.APIKey != "" {
		delete(p, core.PROPNAME_REFRESH_TOKEN)
	}

	named := strings.ToLower(cmp.Or(p[core.PROPNAME_AUTH_TYPE], p["AUTHTYPE"]))
	switch {
	case settings.AuthType != "":
		return strings.ToLower(settings.AuthType), p, nil
	case settings.APIKey != "" && named != "iamassume":
		return "iam", p, nil
	case settings.Username+settings.Password != "" && named != "couchdb_session":
		return "basic", p, nil
	case named != "":
		return named, p, nil
	case p[core.PROPNAME_APIKEY] != "":
		return "iam", p, nil
	case p[core.PROPNAME_USERNAME]+p[core.PROPNAME_PASSWORD] != "":
		return "basic", p, nil
	default:
		return "", nil, errors.New("no credentials are set; set api_key, or username and password, in the provider block, " +
			"or CLOUDANT_APIKEY, or CLOUDANT_USERNAME and CLOUDANT_PASSWORD; for a trusted profile, a bearer token or an open server, set auth_type or CLOUDANT_AUTH_TYPE")
	}
}

func newCoreSigner(authType string, p map[string]string) (signer, error) {
	authenticator, err := newAuthenticator(authType, p)
	if err != nil {
		return nil, err
	}
	return func(r *http.Request) error {
		if err := authenticator.Authenticate(r); err != nil {
			return newTokenError(err)
		}
		return nil
	}, nil
}

func newAuthenticator(authType string, p map[string]string) (core.Authenticator, error) {
	authURL, insecure := p[core.PROPNAME_AUTH_URL], isTrue(p[core.PROPNAME_AUTH_DISABLE_SSL])
	clientID, clientSecret, scope := p[core.PROPNAME_CLIENT_ID], p[core.PROPNAME_CLIENT_SECRET], p[core.PROPNAME_SCOPE]
	profileID, profileCRN, profileName := p[core.PROPNAME_IAM_PROFILE_ID], p[core.PROPNAME_IAM_PROFILE_CRN], p[core.PROPNAME_IAM_PROFILE_NAME]
	switch authType {
	case "iam":
		return core.NewIamAuthenticatorBuilder().SetApiKey(p[core.PROPNAME_APIKEY]).SetRefreshToken(p[core.PROPNAME_REFRESH_TOKEN]).
			SetURL(authURL).SetDisableSSLVerification(insecure).SetClientIDSecret(clientID, clientSecret).SetScope(scope).Build()
	case "iamassume":
		return core.NewIamAssumeAuthenticatorBuilder().SetApiKey(p[core.PROPNAME_APIKEY]).SetIAMAccountID(p[core.PROPNAME_IAM_ACCOUNT_ID]).
			SetIAMProfileID(profileID).SetIAMProfileCRN(profileCRN).SetIAMProfileName(profileName).
			SetURL(authURL).SetDisableSSLVerification(insecure).SetClientIDSecret(clientID, clientSecret).SetScope(scope).Build()
	case "container":
		return core.NewContainerAuthenticatorBuilder().SetCRTokenFilename(p[core.PROPNAME_CRTOKEN_FILENAME]).
			SetIAMProfileID(profileID).SetIAMProfileName(profileName).
			SetURL(authURL).SetDisableSSLVerification(insecure).SetClientIDSecret(clientID, clientSecret).SetScope(scope).Build()
	case "vpc":
		return core.NewVpcInstanceAuthenticatorBuilder().SetServiceVersion(p[core.PROPNAME_VPC_IMS_VERSION]).
			SetIAMProfileID(profileID).SetIAMProfileCRN(profileCRN).SetIAMProfileName(profileName).SetURL(authURL).Build()
	case "bearertoken":
		return core.NewBearerTokenAuthenticator(p[core.PROPNAME_BEARER_TOKEN])
	case "noauth":
		return core.NewNoAuthAuthenticator()
	case core.AUTHTYPE_CP4D, core.AUTHTYPE_MCSP, core.AUTHTYPE_MCSPV2:
		return core.GetAuthenticatorFromEnvironment(serviceName)
	default:
		return nil, fmt.Errorf("there is no such type; use one of %s", strings.Join(AuthTypes, ", "))
	}
}

// sign returns the generation of the signer, for renew.
func (a *credentials) sign(r *http.Request) (int, error) {
	a.mu.Lock()
	sign, generation, refused := a.signer, a.generation, a.refused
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

func (a *credentials) refuse(err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.refused = err
}

// tokenError is the token service's failure. It is never the database's answer,
// so its 404 must not read as one.
type tokenError struct {
	status int
	cause  string
}

func newTokenError(err error) error {
	failure := &tokenError{cause: shorten(err.Error())}
	var rejected *core.AuthenticationError
	var problem *core.HTTPProblem
	if errors.As(err, &rejected) && rejected != nil {
		problem = rejected.HTTPProblem
	}
	if (problem != nil || errors.As(err, &problem)) && problem.Response != nil {
		failure.status = problem.Response.StatusCode
	}
	return failure
}

func (e *tokenError) Error() string {
	if e.passing() {
		return "no IAM token could be had: " + e.cause
	}
	return fmt.Sprintf("IAM refused the credentials with HTTP %d: %s; check api_key or the CLOUDANT_* settings", e.status, e.cause)
}

func (e *tokenError) passing() bool { return e.status == 0 || isPassing(e.status) }
