package objectstore

import (
	"cmp"
	"fmt"
	"net/http"
	"os"

	"github.com/IBM/go-sdk-core/v5/core"
)

// bearer sends requests with an IAM token, which Cloud Object Storage takes in place of a signature.
type bearer struct {
	tokens *core.IamAuthenticator
	next   http.RoundTripper
}

func (s Settings) newBearer(apiKey string, next http.RoundTripper) (bearer, error) {
	tokens, err := core.NewIamAuthenticatorBuilder().
		SetApiKey(apiKey).
		SetURL(cmp.Or(s.AuthURL, os.Getenv("CLOUDANT_AUTH_URL"))).
		Build()
	if err != nil {
		return bearer{}, fmt.Errorf("object_storage.api_key cannot be used: %w", err)
	}
	return bearer{tokens: tokens, next: next}, nil
}

// RoundTrip implements http.RoundTripper.
func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	signed := r.Clone(r.Context())
	if err := b.tokens.Authenticate(signed); err != nil {
		if r.Body != nil {
			_ = r.Body.Close() // it was not read
		}
		return nil, fmt.Errorf("IAM gave no token: %w; check object_storage.api_key", err)
	}
	return b.next.RoundTrip(signed)
}
