package cloudant

import (
	"errors"
	"net/http"
	"sync"
	"time"
)

// session is CouchDB's cookie authentication, which go-sdk-core lacks.
type session struct {
	client             *Client
	username, password string

	mu      sync.Mutex
	cookie  *http.Cookie
	renewAt time.Time
}

func (s *session) sign(r *http.Request) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.cookie == nil || time.Now().After(s.renewAt) {
		if err := s.logIn(r); err != nil {
			return err
		}
	}
	r.AddCookie(s.cookie)
	return nil
}

func (s *session) logIn(signed *http.Request) error {
	login := request{
		method: http.MethodPost, path: "/_session",
		body: encode(struct {
			Name     string `json:"name"`
			Password string `json:"password"`
		}{s.username, s.password}),
		secrets: map[string]string{"CLOUDANT_PASSWORD": s.password},
	}
	r, err := s.client.newHTTPRequest(signed.Context(), login)
	if err != nil {
		return err
	}
	reply, err := s.client.exchange(r, login)
	if err != nil {
		return &loginError{err}
	}
	for _, cookie := range (&http.Response{Header: reply.header}).Cookies() {
		if cookie.Name == "AuthSession" && cookie.Value != "" {
			lifetime := time.Duration(cookie.MaxAge) * time.Second
			if lifetime <= 0 {
				lifetime = 10 * time.Minute // CouchDB's default; a 401 renews it sooner
			}
			s.cookie, s.renewAt = cookie, time.Now().Add(lifetime*4/5)
			return nil
		}
	}
	return errors.New("the server accepted the login but set no AuthSession cookie; try auth_type = \"basic\"")
}

// loginError keeps the login's status from passing for that of the request being signed.
type loginError struct{ cause error }

func (e *loginError) Error() string { return "could not log in: " + e.cause.Error() }
