package cloudant

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"
)

const (
	sessionCookie = "AuthSession"
	// defaultSessionLifetime is CouchDB's. If the server's is shorter, a 401 renews the cookie.
	defaultSessionLifetime = 10 * time.Minute
)

// session is CouchDB's cookie authentication, which go-sdk-core lacks.
type session struct {
	client *Client
	login  sessionLogin

	// mutex guards the fields below it, and lets one request log in for all.
	mutex   mutex
	cookie  *http.Cookie
	renewAt time.Time
}

type sessionLogin struct {
	Name     string `json:"name"`
	Password string `json:"password"`
}

func newSessionSigner(client *Client, username, password string) signer {
	s := &session{
		client: client,
		login:  sessionLogin{Name: username, Password: password},
	}
	return s.sign
}

// sign adds the cookie to a request. It logs in first if there is none, or it is old.
func (s *session) sign(r *http.Request) error {
	if err := s.mutex.lock(r.Context()); err != nil {
		return fmt.Errorf("gave up waiting for a login: %w", err)
	}
	defer s.mutex.unlock()

	if s.cookie == nil || time.Now().After(s.renewAt) {
		cookie, err := s.logIn(r.Context())
		if err != nil {
			return err
		}
		s.cookie = cookie
		s.renewAt = time.Now().Add(lifetimeOf(cookie) * 4 / 5)
	}
	r.AddCookie(s.cookie)
	return nil
}

// logIn asks for a cookie, once. The request that needs it does the repeating.
func (s *session) logIn(ctx context.Context) (*http.Cookie, error) {
	r := request{
		method:  http.MethodPost,
		path:    "/_session",
		body:    encode(s.login),
		secrets: map[string]string{"CLOUDANT_PASSWORD": s.login.Password},
	}
	httpRequest, err := s.client.newHTTPRequest(ctx, r)
	if err != nil {
		return nil, err
	}
	answer, err := s.client.exchange(httpRequest, r)
	if err != nil {
		return nil, &loginError{cause: err}
	}

	response := http.Response{Header: answer.header}
	for _, cookie := range response.Cookies() {
		if cookie.Name == sessionCookie && cookie.Value != "" {
			return cookie, nil
		}
	}
	return nil, errors.New("the server accepted the login but set no AuthSession cookie; " +
		`try auth_type = "basic"`)
}

func lifetimeOf(cookie *http.Cookie) time.Duration {
	if cookie.MaxAge <= 0 {
		return defaultSessionLifetime
	}
	return time.Duration(cookie.MaxAge) * time.Second
}

// loginError is a failed login. It has no Unwrap, so that the login's
// status cannot pass for that of the request being signed.
type loginError struct{ cause error }

func (e *loginError) Error() string { return "could not log in: " + e.cause.Error() }
