package cloudant

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// Cloudant ends a request after 60 s; CouchDB never does.
const defaultTimeout = 2 * time.Minute

// ErrReplyTooLarge says that a reply passed the limit that the caller set.
var ErrReplyTooLarge = errors.New("the reply is too large")

type request struct {
	method string
	// path is escaped already.
	path  string
	query url.Values
	body  []byte
	// database is the database addressed, if any.
	database string
	// kind groups the requests that Cloudant meters alike.
	kind string

	// secrets maps shell variables to the values that they stand for in the curl command.
	secrets map[string]string
	// private keeps the whole body out of the curl command.
	private bool

	// readOnly marks a POST that changes nothing.
	readOnly bool
	// mayBeAbsent takes the first "not found" at its word.
	mayBeAbsent bool
	// landed says whether a write took effect although its reply was lost.
	landed func(context.Context) (bool, error)
	// once turns retries off, for a caller that polls.
	once bool

	timeout  time.Duration
	maxReply int64
}

func (r request) writes() bool { return r.method != http.MethodGet && !r.readOnly }

type reply struct {
	header http.Header
	body   []byte
}

// pathOf escapes and joins segments. The server reads + as a space, and a proxy may resolve dots.
func pathOf(segments ...string) string {
	var path strings.Builder
	for _, segment := range segments {
		if segment == "." || segment == ".." {
			segment = strings.Repeat("%2E", len(segment))
		} else {
			segment = strings.ReplaceAll(url.QueryEscape(segment), "+", "%20")
		}
		path.WriteString("/" + segment)
	}
	return path.String()
}

// onDatabase starts a request to a database or to something in it.
func onDatabase(method, database, kind string, segments ...string) request {
	return request{method: method, database: database, kind: kind, path: pathOf(database) + pathOf(segments...)}
}

// encode takes only plain data, which cannot fail.
func encode[T any](body T) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(body); err != nil {
		panic(err)
	}
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}

// call sends a request and decodes its reply.
func call[T any](ctx context.Context, c *Client, r request) (T, error) {
	var result T
	err := c.do(ctx, r, func(body []byte) error {
		var fresh T
		err := json.Unmarshal(body, &fresh)
		result = fresh
		return err
	})
	return result, err
}

// write sends a request whose reply must say ok, and returns the new revision, if any.
func (c *Client) write(ctx context.Context, r request) (string, error) {
	var result struct {
		OK  bool   `json:"ok"`
		Rev string `json:"rev"`
	}
	err := c.do(ctx, r, func(body []byte) error {
		if err := json.Unmarshal(body, &result); err != nil || result.OK {
			return err
		}
		return errors.New(`it lacks "ok"`)
	})
	return result.Rev, err
}

// attempt sends a request once, and returns the generation of its credentials.
func (c *Client) attempt(ctx context.Context, r request, decode func([]byte) error) (int, error) {
	done, err := c.throttle.admit(ctx, r.method+" "+r.kind)
	if err != nil {
		return 0, err
	}
	var answer reply
	defer func() { done(answer.header, err) }()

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
	if answer, err = c.exchange(httpRequest, r); err != nil {
		return generation, err
	}
	if err := decode(answer.body); err != nil {
		return generation, c.newError(r, httpRequest, fmt.Errorf("the reply is not the database's, so a proxy may have answered: %w", err))
	}
	return generation, nil
}

func (c *Client) newHTTPRequest(ctx context.Context, r request) (*http.Request, error) {
	body := r.body
	compress := c.gzip && len(body) > 1024
	if compress {
		var out bytes.Buffer
		writer := gzip.NewWriter(&out)
		if _, err := writer.Write(body); errors.Join(err, writer.Close()) != nil {
			return nil, err
		}
		body = out.Bytes()
	}
	httpRequest, err := http.NewRequestWithContext(ctx, r.method, c.urlOf(r), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	httpRequest.Header.Set("Accept", "application/json")
	httpRequest.Header.Set("User-Agent", c.userAgent)
	// With an id of our own, even a request that got no reply can be traced.
	httpRequest.Header.Set("X-Couch-Request-ID", strings.ToLower(rand.Text()[:12]))
	if len(body) > 0 {
		httpRequest.Header.Set("Content-Type", "application/json")
	}
	if compress {
		httpRequest.Header.Set("Content-Encoding", "gzip")
	}
	return httpRequest, nil
}

func (c *Client) urlOf(r request) string {
	if len(r.query) == 0 {
		return c.base + r.path
	}
	return c.base + r.path + "?" + r.query.Encode()
}

// exchange reads the whole reply, so that a cut one is a failure to retry and never half a result.
func (c *Client) exchange(httpRequest *http.Request, r request) (reply, error) {
	response, err := c.http.Do(httpRequest)
	if err != nil {
		return reply{}, c.newError(r, httpRequest, errors.Unwrap(err))
	}
	defer response.Body.Close()
	limit := cmp.Or(r.maxReply, 256<<20)
	answer := reply{header: response.Header}
	if answer.body, err = io.ReadAll(io.LimitReader(response.Body, limit+1)); err != nil {
		return answer, c.newError(r, httpRequest, fmt.Errorf("the reply was cut short: %w", err))
	}
	if int64(len(answer.body)) > limit {
		return answer, c.newError(r, httpRequest, fmt.Errorf("%w: the limit is %d bytes", ErrReplyTooLarge, limit))
	}
	if response.StatusCode >= http.StatusMultipleChoices {
		failure := c.newError(r, httpRequest, nil)
		failure.readReply(response.StatusCode, answer)
		if failure.isWrongPassword() {
			c.auth.refuse(&loginError{failure})
		}
		return answer, failure
	}
	return answer, nil
}
