package cloudant

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/IBM/go-sdk-core/v5/core"

	"terraform-provider-cloudant/internal/parallel"
	"terraform-provider-cloudant/internal/usertext"
)

const (
	// defaultTimeout ends an attempt. Cloudant does so after 60 s; CouchDB never does.
	defaultTimeout  = 2 * time.Minute
	defaultMaxReply = 256 << 20
	// maxPlainBody is the largest body that is not worth compressing.
	maxPlainBody = 1024

	requestIDHeader = "X-Couch-Request-ID"
)

// ErrTooMuchAtOnce says that a reply passed the caller's limit, or that a request which can be divided took too long.
var ErrTooMuchAtOnce = errors.New("it is too much at once")

var errNoMajority = errors.New("fewer than half of the copies stored it; run this again once the nodes are back")

// reply is what came back. It is zero if nothing did.
type reply struct {
	status int
	header http.Header
	body   []byte
}

// requestID returns the id under which the server logged the request, if it says.
func (r reply) requestID() string {
	return cmp.Or(r.header.Get("X-Request-Id"), r.header.Get(requestIDHeader))
}

func newHTTPClient(caCertificate string, skipVerification bool) (*http.Client, error) {
	tlsConfig, err := newTLSConfig(caCertificate, skipVerification)
	if err != nil {
		return nil, err
	}

	client := core.DefaultHTTPClient()
	// Following a redirect would turn a write into a GET, and report its success.
	client.CheckRedirect = func(*http.Request, []*http.Request) error {
		return http.ErrUseLastResponse
	}
	transport, ok := client.Transport.(*http.Transport)
	if !ok {
		return nil, fmt.Errorf("go-sdk-core gave a transport of type %T", client.Transport)
	}
	transport.MaxIdleConnsPerHost = 4 * parallel.Limit
	transport.TLSClientConfig = tlsConfig
	return client, nil
}

// newTLSConfig trusts the system's authorities, and the one given.
func newTLSConfig(caCertificate string, skipVerification bool) (*tls.Config, error) {
	config := &tls.Config{
		MinVersion:         tls.VersionTLS12,
		InsecureSkipVerify: skipVerification, //nolint:gosec // CLOUDANT_DISABLE_SSL asks for it
	}
	if caCertificate == "" {
		return config, nil
	}

	pool, err := x509.SystemCertPool()
	if err != nil {
		return nil, err
	}
	text := usertext.Decode(caCertificate)
	if !pool.AppendCertsFromPEM([]byte(text)) {
		return nil, settingErrorf("ca_certificate",
			`it holds no PEM certificate; give the text of one, as in file("ca.pem"), not its path`)
	}
	config.RootCAs = pool
	return config, nil
}

// attempt sends a request once, and returns the generation of its credentials.
func (c *Client) attempt(ctx context.Context, r request, decode func([]byte) error) (int, error) {
	done, err := c.throttle.admit(ctx, r)
	if err != nil {
		return 0, err
	}
	var answer reply
	defer func() { done(answer.header, err) }()

	if r.before != nil {
		if err := r.before(ctx); err != nil {
			return 0, &beforeError{cause: err}
		}
	}

	ctx, cancel := context.WithTimeout(ctx, cmp.Or(r.timeout, defaultTimeout))
	defer cancel()
	httpRequest, err := c.newHTTPRequest(ctx, r)
	if err != nil {
		return 0, err
	}
	generation, err := c.auth.sign(httpRequest)
	if err != nil {
		return generation, c.newError(r, httpRequest, err)
	}

	answer, err = c.exchange(httpRequest, r)
	if errorIs(err, (*Error).isLockout) {
		// As a 403, it would pass for a role's lack of this one endpoint, which many callers do without.
		return generation, c.newError(r, httpRequest, &loginError{cause: err})
	}
	if err != nil {
		return generation, err
	}
	if err := decode(answer.body); err != nil {
		err = fmt.Errorf("the reply is not the database's, so a proxy may have answered: %w", err)
		return generation, c.newError(r, httpRequest, err)
	}
	return generation, nil
}

// newHTTPRequest builds a request, without credentials.
func (c *Client) newHTTPRequest(ctx context.Context, r request) (*http.Request, error) {
	header := http.Header{}
	for name, value := range c.headers {
		header.Set(name, value)
	}
	header.Set("Accept", "application/json")
	header.Set("User-Agent", c.userAgent)
	// With an id of our own, even a request that got no reply can be traced.
	header.Set(requestIDHeader, strings.ToLower(rand.Text()[:12]))

	body := r.body
	if len(body) > 0 {
		header.Set("Content-Type", "application/json")
	}
	if c.gzip && len(body) > maxPlainBody {
		compressed, err := compress(body)
		if err != nil {
			return nil, err
		}
		body = compressed
		header.Set("Content-Encoding", "gzip")
	}

	httpRequest, err := http.NewRequestWithContext(ctx, r.method, c.urlOf(r), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	httpRequest.Header = header
	if r.upload != nil {
		header.Set("Content-Type", r.upload.contentType)
		// If the server leaves a part unread, the connection is of no use for minutes.
		httpRequest.Close = true
		httpRequest.ContentLength = r.upload.size
		httpRequest.Body = io.NopCloser(r.upload.open())
		httpRequest.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(r.upload.open()), nil }
	}
	return httpRequest, nil
}

func compress(body []byte) ([]byte, error) {
	var out bytes.Buffer
	writer := gzip.NewWriter(&out)
	if _, err := writer.Write(body); err != nil {
		return nil, err
	}
	if err := writer.Close(); err != nil {
		return nil, err
	}
	return out.Bytes(), nil
}

// exchange sends a request and logs it. Any outcome but a whole, successful reply is an *Error.
func (c *Client) exchange(httpRequest *http.Request, r request) (reply, error) {
	start := time.Now()
	answer, err := c.roundTrip(httpRequest, r)
	logExchange(httpRequest, r, answer, time.Since(start), err)
	if err != nil {
		return answer, c.newError(r, httpRequest, err)
	}
	if r.needsMajority && answer.status == http.StatusAccepted {
		return answer, c.newError(r, httpRequest, errNoMajority)
	}
	if answer.status < http.StatusMultipleChoices {
		return answer, nil
	}

	failure := c.newError(r, httpRequest, nil)
	failure.readReply(answer)
	if failure.isWrongPassword() || failure.isLockout() {
		c.auth.refuse(&loginError{cause: failure})
	}
	return answer, failure
}

// roundTrip sends a request and reads its whole reply, so
// that a cut one is a failure to retry and never half a result.
func (c *Client) roundTrip(httpRequest *http.Request, r request) (reply, error) {
	response, err := c.http.Do(httpRequest)
	if err != nil {
		return reply{}, errors.Unwrap(err) // the wrapper only adds the URL
	}
	defer response.Body.Close()
	c.clock.observe(response.Header)

	answer := reply{
		status: response.StatusCode,
		header: response.Header,
	}
	if r.download != nil && answer.status == http.StatusOK {
		return answer, r.download(response)
	}

	maxReply := cmp.Or(r.maxReply, defaultMaxReply)
	answer.body, err = io.ReadAll(io.LimitReader(response.Body, maxReply+1))
	if err != nil {
		return answer, fmt.Errorf("the reply was cut short: %w", err)
	}
	if int64(len(answer.body)) > maxReply {
		return answer, fmt.Errorf("%w: the reply is over the limit of %d bytes", ErrTooMuchAtOnce, maxReply)
	}
	return answer, nil
}
