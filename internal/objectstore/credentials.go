package objectstore

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"strings"

	"github.com/minio/minio-go/v7/pkg/credentials"
)

const (
	cosDomain = ".cloud-object-storage.appdomain.cloud"
	awsDomain = ".amazonaws.com"
)

var errNoCredentials = errors.New("s3:// needs HMAC keys or other credentials; in the provider's object_storage set " +
	"access_key_id and secret_access_key, or api_key, or profile; " +
	"or set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")

// apiKey returns the IAM API key, if that is what to log in with. The
// environment's is the last resort, and never goes to another company's store.
func (s Settings) apiKey(endpoint *url.URL) string {
	others := cmp.Or(s.AccessKeyID, s.SecretAccessKey, s.Profile, os.Getenv("AWS_ACCESS_KEY_ID"), os.Getenv("AWS_PROFILE"))
	if s.APIKey != "" || others != "" || !strings.HasSuffix(endpoint.Hostname(), cosDomain) {
		return s.APIKey
	}
	return cmp.Or(os.Getenv("IC_API_KEY"), os.Getenv("IBMCLOUD_API_KEY"))
}

// keys returns the source of HMAC keys. The settings come first, and then the environment in the AWS CLI's order.
// It never asks a machine's metadata service.
func (s Settings) keys(endpoint *url.URL) (*credentials.Credentials, error) {
	id := cmp.Or(s.AccessKeyID, os.Getenv("AWS_ACCESS_KEY_ID"))
	secret := cmp.Or(s.SecretAccessKey, os.Getenv("AWS_SECRET_ACCESS_KEY"))
	switch {
	case s.Profile != "":
		return profileKeys(s.Profile)
	case id != "" && secret != "":
		token := ""
		if s.AccessKeyID == "" { // a session token goes only with a key from the environment
			token = os.Getenv("AWS_SESSION_TOKEN")
		}
		return credentials.NewStaticV4(id, secret, token), nil
	case id != "" || secret != "":
		return nil, errNoCredentials
	case os.Getenv("AWS_WEB_IDENTITY_TOKEN_FILE") != "":
		return s.webIdentityKeys(endpoint)
	case os.Getenv("AWS_PROFILE") != "":
		return profileKeys(os.Getenv("AWS_PROFILE"))
	}
	keys, err := profileKeys("default")
	if err != nil {
		return nil, fmt.Errorf("%w.\nAs a last resort, %w", errNoCredentials, err)
	}
	return keys, nil
}

// profileKeys reads a profile of the AWS CLI at once, so that its faults do not pass for the store's.
func profileKeys(name string) (*credentials.Credentials, error) {
	keys := credentials.NewFileAWSCredentials("", name)
	found, err := keys.GetWithContext(nil)
	if err != nil {
		cause := err.Error()
		if _, isFileFault := errors.AsType[*fs.PathError](err); !isFileFault {
			cause, _, _ = strings.Cut(cause, ": ") // the rest may quote a line with a secret
		}
		return nil, fmt.Errorf("the AWS profile %q cannot be used: %s", name, cause)
	}
	if found.AccessKeyID == "" {
		return nil, fmt.Errorf("the AWS profile %q has no keys, single sign-on or credential_process; "+
			`for one that assumes a role, first run: eval "$(aws configure export-credentials --format env)"`, name)
	}
	return keys, nil
}

// webIdentityKeys trades a CI job's or a pod's token for keys, and again whenever they expire.
func (s Settings) webIdentityKeys(endpoint *url.URL) (*credentials.Credentials, error) {
	service, err := s.tokenService(endpoint)
	if err != nil {
		return nil, err
	}
	return credentials.New(webIdentity{&credentials.STSWebIdentity{
		STSEndpoint: service,
		RoleARN:     os.Getenv("AWS_ROLE_ARN"),
		GetWebIDTokenExpiry: func() (*credentials.WebIdentityToken, error) {
			token, err := os.ReadFile(os.Getenv("AWS_WEB_IDENTITY_TOKEN_FILE")) //nolint:gosec // the user names the file
			return &credentials.WebIdentityToken{Token: strings.TrimSpace(string(token))}, err
		},
	}}), nil
}

// tokenService returns where a web identity's token goes. It is guessed only for Amazon's own store.
func (s Settings) tokenService(endpoint *url.URL) (string, error) {
	if named := os.Getenv("AWS_ENDPOINT_URL_STS"); named != "" {
		return named, nil
	}
	if strings.HasSuffix(endpoint.Hostname(), awsDomain) {
		return "https://sts." + cmp.Or(s.region(), "us-east-1") + awsDomain, nil
	}
	if shared := os.Getenv("AWS_ENDPOINT_URL"); shared != "" && !strings.HasSuffix(endpoint.Hostname(), cosDomain) {
		return shared, nil
	}
	return "", errors.New("AWS_WEB_IDENTITY_TOKEN_FILE is set, and the store is not Amazon's; " +
		"set AWS_ENDPOINT_URL_STS to the service that takes the token, or give the store's own credentials")
}

// webIdentity says which settings a failure comes from.
type webIdentity struct{ *credentials.STSWebIdentity }

// RetrieveWithCredContext implements credentials.Provider.
func (w webIdentity) RetrieveWithCredContext(context *credentials.CredContext) (credentials.Value, error) {
	keys, err := w.STSWebIdentity.RetrieveWithCredContext(context)
	if err != nil {
		return keys, fmt.Errorf("the web identity gave no keys: %w; check AWS_WEB_IDENTITY_TOKEN_FILE and AWS_ROLE_ARN", err)
	}
	return keys, nil
}
