package cloudant

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// request describes a call to the server, and how to treat its failures.
type request struct {
	method string
	// path is escaped already.
	path  string
	query url.Values
	body  []byte
	// upload is a body that is too large for memory, in place of body.
	upload *upload
	// download takes a successful reply that is too large for memory. It is called afresh by each attempt.
	download func(*http.Response) error
	// database is the database addressed, if any.
	database string
	// kind groups the requests that Cloudant meters alike.
	kind string
	// documents is how many a bulk request carries. Cloudant charges for each.
	documents int

	// secrets maps shell variables to the values that they stand for in the curl command.
	secrets map[string]string
	// private keeps the whole body out of the curl command.
	private bool

	// readOnly marks a POST that changes nothing.
	readOnly bool
	// mayBeAbsent takes the first "not found" at its word.
	mayBeAbsent bool
	// needsMajority takes a 202, which one copy can give, for a failure that may pass.
	needsMajority bool
	// landed says whether a write took effect although its reply was lost.
	landed func(context.Context) (bool, error)
	// before runs just ahead of each attempt, after any wait. Its error ends the request.
	before func(context.Context) error
	// once turns retries off, for a caller that polls.
	once bool
	// divisible is for a caller that can ask for less. A timeout then gives ErrTooMuchAtOnce, and is not repeated.
	divisible bool

	// timeout and maxReply limit each attempt, in place of the defaults.
	timeout  time.Duration
	maxReply int64
}

// upload is a body that each attempt reads afresh.
type upload struct {
	contentType string
	size        int64
	open        func() io.Reader
}

// writes reports whether the request may change something.
func (r request) writes() bool { return r.method != http.MethodGet && !r.readOnly }

// meteredAs groups the requests that fall in one class.
func (r request) meteredAs() string { return r.method + " " + r.kind }

// pathOf escapes and joins segments. It also escapes +, which the server
// reads as a space, and a segment of dots, which a proxy may resolve.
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

// onServer starts a request to an endpoint of the server itself.
func onServer(method, kind string, segments ...string) request {
	return request{
		method: method,
		path:   pathOf(segments...),
		kind:   kind,
	}
}

// onDatabase starts a request to a database or to something in it.
func onDatabase(method, database, kind string, segments ...string) request {
	return request{
		method:   method,
		path:     pathOf(database) + pathOf(segments...),
		database: database,
		kind:     kind,
	}
}

// encode returns a body as JSON. It takes only plain data, which cannot fail.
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
	return callChecked(ctx, c, r, func(T) error { return nil })
}

// callChecked is call with a check that the reply is the database's, since a gateway
// may answer 200 with JSON of its own. A reply that fails it counts as a lost one.
func callChecked[T any](
	ctx context.Context, c *Client, r request, check func(T) error,
) (T, error) {
	var result T
	err := c.do(ctx, r, func(body []byte) error {
		var decoded T
		if err := json.Unmarshal(body, &decoded); err != nil {
			return err
		}
		if err := check(decoded); err != nil {
			return err
		}
		result = decoded
		return nil
	})
	return result, err
}

type writeReply struct {
	OK  bool   `json:"ok"`
	Rev string `json:"rev"`
}

// write sends a request whose reply must say ok, and returns the new revision, if any.
func (c *Client) write(ctx context.Context, r request) (string, error) {
	written, err := callChecked(ctx, c, r, func(answer writeReply) error {
		if !answer.OK {
			return errors.New(`it lacks "ok"`)
		}
		return nil
	})
	return written.Rev, err
}

func (c *Client) urlOf(r request) string {
	if len(r.query) == 0 {
		return c.base + r.path
	}
	return c.base + r.path + "?" + r.query.Encode()
}
