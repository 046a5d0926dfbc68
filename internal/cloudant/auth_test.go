package cloudant

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"terraform-provider-cloudant/internal/parallel"
)

var (
	sessionSettings = properties{"AUTH_TYPE": "COUCHDB_SESSION"}
	wrongPassword   = refusal(401, "unauthorized", "Name or password is incorrect.")
)

// headers returns one header of each request.
func (m *mock) headers(name string) []string {
	var values []string
	for _, r := range m.requests() {
		values = append(values, r.header.Get(name))
	}
	return values
}

func TestFixedCredentials(t *testing.T) {
	for want, settings := range map[string]properties{
		"Basic YW5uOntwfQ==": {"PASSWORD": "{p}"},
		"Bearer given":       {"AUTH_TYPE": "bearertoken", "BEARER_TOKEN": "given"},
		"":                   {"AUTH_TYPE": "noauth"},
	} {
		c, server := mockedWith(t, settings, expired)
		equal(t, IsForbidden(get(t, c)), true)
		equal(t, server.headers("Authorization"), []string{want})
	}
}

func TestAWrongPasswordIsSentOnlyOnce(t *testing.T) {
	for name, settings := range map[string]properties{"basic": nil, "session": sessionSettings} {
		runOnFakeClock(t, name, func(t *testing.T) {
			c, server := mockedWith(t, settings, delayed(time.Second, wrongPassword))
			err := parallel.Each(t.Context(), make([]int, 5), func(int) error { return get(t, c) })
			errorHas(t, err, "password is incorrect", "4 more failed")
			lacks(t, err.Error(), testPassword)
			equal(t, len(server.lines()), 1)
		})
	}
}

func loggedIn(cookie string) responder {
	return respond(200, `{"ok":true}`, "Set-Cookie", "AuthSession="+cookie+"; Max-Age=100")
}

func TestOneLoginServesEveryRequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, server := mockedWith(t, sessionSettings, delayed(time.Second, loggedIn("a")), succeeded)
		c.throttle.answered = true // so that all three need the cookie at once
		timeReads(t, c, 3)

		login := server.requests()[0]
		equal(t, login.line, "POST /_session")
		equal(t, string(login.body), `{"name":"ann","password":"the-password"}`)
		equal(t, server.headers("Cookie"), []string{"", "AuthSession=a", "AuthSession=a", "AuthSession=a"})
	})
}

func TestASessionIsRenewedBeforeItEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, server := mockedWith(t, sessionSettings, loggedIn("a"), succeeded, succeeded, loggedIn("b"), succeeded)
		for _, pause := range []time.Duration{0, 79 * time.Second, 2 * time.Second} {
			time.Sleep(pause)
			check(t, get(t, c))
		}
		equal(t, server.headers("Cookie"), []string{"", "AuthSession=a", "AuthSession=a", "", "AuthSession=b"})
	})
}

func TestARejectedSessionIsRenewedOnce(t *testing.T) {
	c, server := mockedWith(t, sessionSettings, loggedIn("a"), expired, loggedIn("b"), expired)
	equal(t, IsForbidden(get(t, c)), true)
	equal(t, server.headers("Cookie"), []string{"", "AuthSession=a", "", "AuthSession=b"})
}

func TestAFailedLoginIsNotTheRequestsAnswer(t *testing.T) {
	for _, test := range []struct {
		name    string
		reply   responder
		text    string
		classes string
	}{
		{"404", missing, "could not log in: POST /_session got HTTP 404", ""},
		{"503", busy, `"password":"'"$CLOUDANT_PASSWORD"'"`, "passing"},
		{"no cookie", succeeded, "set no AuthSession cookie", "passing"},
	} {
		runOnFakeClock(t, test.name, func(t *testing.T) {
			c, _ := mockedWith(t, sessionSettings, test.reply)
			err := get(t, c)
			errorHas(t, err, test.text)
			lacks(t, err.Error(), testPassword)
			equal(t, classesOf(err), test.classes)
		})
	}
}

// tokenService issues token-1, token-2 and so on, on a loopback port.
type tokenService struct {
	url string
	// failures are the statuses of its first replies.
	failures []int

	mu    sync.Mutex
	forms []url.Values
}

func newTokenService(t *testing.T, failures ...int) *tokenService {
	service := &tokenService{failures: failures}
	server := httptest.NewServer(service)
	t.Cleanup(server.Close)
	service.url = server.URL
	return service
}

func (s *tokenService) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	_ = r.ParseForm()
	s.mu.Lock()
	s.forms = append(s.forms, r.PostForm)
	count := len(s.forms)
	s.mu.Unlock()

	w.Header().Set("Content-Type", "application/json")
	if count <= len(s.failures) {
		w.WriteHeader(s.failures[count-1])
		fmt.Fprintf(w, `{"errorMessage":"no token for %s"}`, r.FormValue("apikey"))
		return
	}
	now := time.Now()
	end := now.Add(time.Hour)
	fmt.Fprintf(w, `{"access_token":"token-%d","expires_in":3600,"expiration":%d,"created_at":%q,"expires_at":%q}`,
		count, end.Unix(), now.Format(time.RFC3339), end.Format(time.RFC3339))
}

// asked returns one field of each request for a token.
func (s *tokenService) asked(field string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var values []string
	for _, form := range s.forms {
		values = append(values, form.Get(field))
	}
	return values
}

// client returns a mocked client that gets its tokens here, and hardly waits between retries.
func (s *tokenService) client(t *testing.T, settings properties, script ...responder) (*Client, *mock) {
	t.Helper()
	environment := properties{"AUTH_URL": s.url}
	maps.Copy(environment, settings)
	c, server := mockedWith(t, environment, script...)
	c.retry.maxWait = time.Microsecond
	return c, server
}

var iamSettings = properties{"APIKEY": "the-api-key"}

func TestTokenTypes(t *testing.T) {
	tokenFile := filepath.Join(t.TempDir(), "token")
	check(t, os.WriteFile(tokenFile, []byte("from-the-file"), 0o600))
	for name, test := range map[string]struct {
		settings properties
		field    string
		asked    []string
	}{
		"iam": {
			settings: iamSettings,
			field:    "apikey",
			asked:    []string{"the-api-key"},
		},
		"iamassume": {
			settings: properties{"AUTH_TYPE": "iamassume", "APIKEY": "key", "IAM_PROFILE_ID": "p"},
			field:    "profile_id",
			asked:    []string{"", "p"},
		},
		"container": {
			settings: properties{"AUTH_TYPE": "container", "IAM_PROFILE_ID": "p", "CR_TOKEN_FILENAME": tokenFile},
			field:    "cr_token",
			asked:    []string{"from-the-file"},
		},
		"vpc": {
			settings: properties{"AUTH_TYPE": "vpc"},
			field:    "apikey",
			asked:    []string{"", ""},
		},
	} {
		t.Run(name, func(t *testing.T) {
			service := newTokenService(t)
			c, server := service.client(t, test.settings, succeeded)
			timeReads(t, c, 2)
			equal(t, service.asked(test.field), test.asked)
			last := fmt.Sprintf("Bearer token-%d", len(test.asked))
			equal(t, server.headers("Authorization"), []string{last, last})
		})
	}
}

func TestARejectedTokenIsRenewedOnceForAllRequests(t *testing.T) {
	const requests = 4
	var arrived sync.WaitGroup
	arrived.Add(requests)
	rejectFirstToken := func(r *http.Request) (*http.Response, error) {
		if r.Header.Get("Authorization") != "Bearer token-1" {
			return succeeded(r)
		}
		arrived.Done()
		arrived.Wait()
		return expired(r)
	}
	c, _ := newTokenService(t).client(t, iamSettings, succeeded, rejectFirstToken)
	check(t, get(t, c))
	timeReads(t, c, requests)
	equal(t, c.auth.generation, 1)
}

func TestABusyTokenServiceIsAskedAgain(t *testing.T) {
	c, server := newTokenService(t, 503, 429).client(t, iamSettings, succeeded)
	check(t, get(t, c))
	equal(t, server.headers("Authorization"), []string{"Bearer token-3"})
}

func TestARefusalOfATokenIsNotTheDatabasesAnswer(t *testing.T) {
	for _, status := range []int{400, 401, 404} {
		c, server := newTokenService(t, status).client(t, iamSettings, succeeded)
		err := get(t, c)
		errorHas(t, err, fmt.Sprintf("IAM refused the credentials with HTTP %d", status))
		lacks(t, err.Error(), "the-api-key")
		equal(t, classesOf(err), "")
		equal(t, len(server.lines()), 0)
	}
}
