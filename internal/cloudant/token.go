package cloudant

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/IBM/go-sdk-core/v5/core"
)

// newTokenSigner signs with one of go-sdk-core's authenticators.
func newTokenSigner(authType string, p properties) (signer, error) {
	authenticator, err := newAuthenticator(authType, p)
	if err != nil {
		return nil, err
	}
	return func(r *http.Request) error { return authenticate(authenticator, r) }, nil
}

// authenticate adds a token to a request, unless the request's context ends first.
// An authenticator takes no context, so it works on a copy that can be left behind.
func authenticate(authenticator core.Authenticator, r *http.Request) error {
	ctx := r.Context()
	signed := r.Clone(ctx)
	result := make(chan error, 1)
	go func() { result <- authenticator.Authenticate(signed) }()

	select {
	case err := <-result:
		if err != nil {
			failure := newTokenError(err)
			logTokenFailure(ctx, failure)
			return failure
		}
		r.Header = signed.Header
		return nil
	case <-ctx.Done():
		return fmt.Errorf("gave up waiting for a token: %w", ctx.Err())
	}
}

func newAuthenticator(authType string, p properties) (core.Authenticator, error) {
	switch authType {
	case authIAM:
		return core.NewIamAuthenticatorBuilder().
			SetApiKey(p[core.PROPNAME_APIKEY]).
			SetRefreshToken(p[core.PROPNAME_REFRESH_TOKEN]).
			SetURL(p[core.PROPNAME_AUTH_URL]).
			SetDisableSSLVerification(p.isTrue(core.PROPNAME_AUTH_DISABLE_SSL)).
			SetClientIDSecret(p[core.PROPNAME_CLIENT_ID], p[core.PROPNAME_CLIENT_SECRET]).
			SetScope(p[core.PROPNAME_SCOPE]).
			Build()
	case authIAMAssume:
		return core.NewIamAssumeAuthenticatorBuilder().
			SetApiKey(p[core.PROPNAME_APIKEY]).
			SetIAMAccountID(p[core.PROPNAME_IAM_ACCOUNT_ID]).
			SetIAMProfileID(p[core.PROPNAME_IAM_PROFILE_ID]).
			SetIAMProfileCRN(p[core.PROPNAME_IAM_PROFILE_CRN]).
			SetIAMProfileName(p[core.PROPNAME_IAM_PROFILE_NAME]).
			SetURL(p[core.PROPNAME_AUTH_URL]).
			SetDisableSSLVerification(p.isTrue(core.PROPNAME_AUTH_DISABLE_SSL)).
			SetClientIDSecret(p[core.PROPNAME_CLIENT_ID], p[core.PROPNAME_CLIENT_SECRET]).
			SetScope(p[core.PROPNAME_SCOPE]).
			Build()
	case authContainer:
		return core.NewContainerAuthenticatorBuilder().
			SetCRTokenFilename(p[core.PROPNAME_CRTOKEN_FILENAME]).
			SetIAMProfileID(p[core.PROPNAME_IAM_PROFILE_ID]).
			SetIAMProfileName(p[core.PROPNAME_IAM_PROFILE_NAME]).
			SetURL(p[core.PROPNAME_AUTH_URL]).
			SetDisableSSLVerification(p.isTrue(core.PROPNAME_AUTH_DISABLE_SSL)).
			SetClientIDSecret(p[core.PROPNAME_CLIENT_ID], p[core.PROPNAME_CLIENT_SECRET]).
			SetScope(p[core.PROPNAME_SCOPE]).
			Build()
	case authVPC:
		return core.NewVpcInstanceAuthenticatorBuilder().
			SetServiceVersion(p[core.PROPNAME_VPC_IMS_VERSION]).
			SetIAMProfileID(p[core.PROPNAME_IAM_PROFILE_ID]).
			SetIAMProfileCRN(p[core.PROPNAME_IAM_PROFILE_CRN]).
			SetIAMProfileName(p[core.PROPNAME_IAM_PROFILE_NAME]).
			SetURL(p[core.PROPNAME_AUTH_URL]).
			Build()
	case authBearerToken:
		return core.NewBearerTokenAuthenticator(p[core.PROPNAME_BEARER_TOKEN])
	case authNone:
		return core.NewNoAuthAuthenticator()
	case core.AUTHTYPE_CP4D, core.AUTHTYPE_MCSP, core.AUTHTYPE_MCSPV2:
		return core.GetAuthenticatorFromEnvironment(serviceName)
	default:
		return nil, fmt.Errorf("there is no such type; use one of %s", strings.Join(AuthTypes, ", "))
	}
}

// tokenError is the token service's failure. It is never the database's answer,
// so its 404 must not read as one.
type tokenError struct {
	status int
	cause  string
}

func newTokenError(err error) *tokenError {
	failure := &tokenError{cause: shorten(err.Error())}
	if problem := httpProblemOf(err); problem != nil && problem.Response != nil {
		failure.status = problem.Response.StatusCode
	}
	return failure
}

// httpProblemOf finds the token service's reply in an authenticator's error, or returns nil.
func httpProblemOf(err error) *core.HTTPProblem {
	rejected, _ := errors.AsType[*core.AuthenticationError](err)
	if rejected != nil && rejected.HTTPProblem != nil {
		return rejected.HTTPProblem
	}
	problem, _ := errors.AsType[*core.HTTPProblem](err)
	return problem
}

func (e *tokenError) Error() string {
	if e.passing() {
		return "no IAM token could be had: " + e.cause
	}
	return fmt.Sprintf("IAM refused the credentials with HTTP %d: %s; "+
		"check api_key or the CLOUDANT_* settings", e.status, e.cause)
}

// passing reports whether the token service might answer better later.
func (e *tokenError) passing() bool {
	return e.status == 0 || isPassingStatus(e.status)
}
