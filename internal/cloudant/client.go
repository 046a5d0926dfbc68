// Package cloudant is the HTTP client. It is the only package that knows URLs,
// statuses and authentication.
package cloudant

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/IBM/go-sdk-core/v5/core"
)

// serviceName selects the CLOUDANT_* settings.
const serviceName = "cloudant"

// Parallelism is how many requests one operation keeps in flight.
const Parallelism = 16

// Settings are the provider's arguments. Empty ones come from the CLOUDANT_* settings.
type Settings struct {
	URL, AuthType, APIKey, Username, Password string
	CACertificate                             string
	RequestsPerSecond                         float64
	UserAgent                                 string
}

// SettingError is a fault in one of the Settings, named as the provider's argument.
type SettingError struct {
	Argument string
	Err      error
}

func (e *SettingError) Error() string { return e.Err.Error() }

func settingErrorf(argument, format string, args ...any) error {
	return &SettingError{argument, fmt.Errorf(format, args...)}
}

// Client talks to one account. It caches what it reads, so it serves one plan or one apply.
type Client struct {
	base      string
	userAgent string
	http      *http.Client
	auth      *credentials
	retry     retryPolicy
	gzip      bool
	throttle  *throttle
	catalog   catalog
	server    lazy[Server]
	cap       lazy[int64]
}

// New checks the settings. It sends nothing.
func New(settings Settings) (*Client, error) {
	properties, err := core.GetServiceProperties(serviceName)
	if err != nil {
		return nil, err
	}
	address, err := ParseURL(cmp.Or(settings.URL, properties[core.PROPNAME_SVC_URL]))
	if err != nil {
		return nil, &SettingError{"url", err}
	}
	login := address.User
	address.User = nil
	c := &Client{
		base:      strings.TrimRight(address.String(), "/"),
		userAgent: settings.UserAgent,
		gzip:      isTrue(properties[core.PROPNAME_SVC_ENABLE_GZIP]),
		throttle:  newThrottle(settings.RequestsPerSecond),
	}
	if c.retry, err = newRetryPolicy(properties); err != nil {
		return nil, err
	}
	if c.http, err = newHTTPClient(settings.CACertificate, isTrue(properties[core.PROPNAME_SVC_DISABLE_SSL])); err != nil {
		return nil, err
	}
	if c.auth, err = c.newCredentials(settings, login, properties); err != nil {
		return nil, err
	}
	return c, nil
}

// URL returns the account's URL, without credentials.
func (c *Client) URL() string { return c.base }

// DatabaseURL returns a database's URL, without credentials.
func (c *Client) DatabaseURL(name string) string { return c.base + pathOf(name) }

// ParseURL checks a server's URL. Its errors never quote the URL, which may hold a password.
func ParseURL(text string) (*url.URL, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return nil, errors.New("no URL is set; set url in the provider block, or CLOUDANT_URL")
	}
	u, err := url.Parse(text)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" ||
		u.RawQuery != "" || u.Fragment != "" || strings.Contains(u.Path, "@") {
		return nil, errors.New("it is not of the form https://host or https://host/prefix; if it holds user:password@, percent-encode both, as urlencode() does")
	}
	return u, nil
}

func newHTTPClient(caCertificate string, skipVerification bool) (*http.Client, error) {
	client := core.DefaultHTTPClient()
	// Following a redirect would turn a write into a GET, and report its success.
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	transport, ok := client.Transport.(*http.Transport)
	if !ok {
		return nil, fmt.Errorf("go-sdk-core gave a transport of type %T", client.Transport)
	}
	transport.MaxIdleConnsPerHost = 4 * Parallelism
	transport.TLSClientConfig = &tls.Config{MinVersion: tls.VersionTLS12, InsecureSkipVerify: skipVerification} //nolint:gosec // CLOUDANT_DISABLE_SSL asks for it
	if caCertificate != "" {
		pool, err := x509.SystemCertPool()
		if err != nil {
			return nil, err
		}
		if !pool.AppendCertsFromPEM([]byte(strings.TrimPrefix(caCertificate, "\uFEFF"))) {
			return nil, settingErrorf("ca_certificate", "it holds no PEM certificate; give the text of one, as in file(\"ca.pem\"), not its path")
		}
		transport.TLSClientConfig.RootCAs = pool
	}
	return client, nil
}

type retryPolicy struct {
	retries int
	maxWait time.Duration
}

func newRetryPolicy(properties map[string]string) (retryPolicy, error) {
	retries, maxSeconds := 5, 15
	for name, into := range map[string]*int{core.PROPNAME_SVC_MAX_RETRIES: &retries, core.PROPNAME_SVC_RETRY_INTERVAL: &maxSeconds} {
		n, err := strconv.Atoi(cmp.Or(properties[name], "0"))
		if err != nil || n < 0 {
			return retryPolicy{}, fmt.Errorf("CLOUDANT_%s is %q; make it a whole number", name, properties[name])
		}
		if n > 0 { // as in IBM's SDKs, 0 means the default
			*into = n
		}
	}
	if enabled := properties[core.PROPNAME_SVC_ENABLE_RETRIES]; enabled != "" && !isTrue(enabled) {
		retries = 0
	}
	return retryPolicy{retries, time.Duration(maxSeconds) * time.Second}, nil
}

func isTrue(text string) bool {
	b, err := strconv.ParseBool(text)
	return err == nil && b
}
