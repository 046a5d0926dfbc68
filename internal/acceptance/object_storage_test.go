package acceptance

import (
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/minio/minio-go/v7/pkg/signer"

	"terraform-provider-cloudant/internal/testenv"
)

func noiseOf(size int, seed byte) []byte {
	noise := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(noise)
	return noise
}

// cutAfter drops the connection once a reply has passed a size.
func cutAfter(size int) testenv.Layer {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		reply := httptest.NewRecorder()
		next.ServeHTTP(reply, r)
		maps.Copy(w.Header(), reply.Header())
		w.WriteHeader(reply.Code)
		_, _ = w.Write(reply.Body.Next(size))
		if reply.Body.Len() > 0 {
			w.(http.Flusher).Flush()
			panic(http.ErrAbortHandler)
		}
	}
}

func TestACutDownloadResumesWithARange(t *testing.T) {
	a := withStore(newEstate(t))
	a.WithData("orders")
	check(t, a.Server.Fill(t.Context(), "orders", 1000))
	made := a.backUp("orders")

	const download = `^GET .*\.gz$`
	a.store.Use(testenv.On(download, cutAfter(int(made.Bytes/3))))
	a.store.Requests()
	a.mustRestore(made.At.String(), "copy")
	equal(t, a.Do("GET /copy")["doc_count"], 1001)
	equal(t, strings.Count(strings.Join(a.store.Requests(), "\n"), ".gz") >= 6, true)

	for message, edit := range map[string]testenv.Layer{
		"does not serve a part": func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			r.Header.Del("Range")
			a.signAgain(r)
			next.ServeHTTP(w, r)
		},
		"changed while it was being read": func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			if r.Header.Get("Range") != "" {
				w.Header().Set("ETag", `"another"`)
			}
			next.ServeHTTP(w, r)
		},
	} {
		a.store.Use(testenv.On(download, cutAfter(1000)), edit)
		_, err := a.restoreInto(t.Context(), made.At.String(), "never")
		printed{T: t, Text: fmt.Sprint(err)}.Has("broke off after 1000 of", message).Lacks("damaged")
	}
	equal(t, a.Status("GET /never"), 404)
}

func TestARuleThatActsAtOnceIsNamed(t *testing.T) {
	const rules = `<LifecycleConfiguration>
<Rule><ID>old-logs</ID><Status>Enabled</Status><Filter><Prefix>logs/</Prefix></Filter>
<Transition><Days>3</Days><StorageClass>GLACIER</StorageClass></Transition></Rule>
<Rule><ID>freeze-all</ID><Status>Enabled</Status><Filter/>
<Transition><Days>0</Days><StorageClass>GLACIER</StorageClass></Transition></Rule>
</LifecycleConfiguration>`
	a := newArchiving(t)
	a.store.Use(
		testenv.On(`^GET .*\.(gz|json)$`, testenv.Reply(403, `<Error><Code>InvalidObjectState</Code></Error>`)),
		func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			if r.URL.Query().Has("lifecycle") {
				_, _ = io.WriteString(w, rules)
				return
			}
			next.ServeHTTP(w, r)
		},
	)
	a.fails("apply").
		Has(`The rule "freeze-all" moves objects to GLACIER after 0 days`, "at least 1 day", "is still a member").
		Lacks("old-logs")
	equal(t, a.Status("POST /"+expiring, "{}"), 201)
}

// signAgain signs a request with the store's own keys.
func (a archiving) signAgain(r *http.Request) {
	r.Header.Del("Authorization")
	r.Header.Del("X-Amz-Security-Token")
	r.Header.Set("X-Amz-Content-Sha256", "UNSIGNED-PAYLOAD")
	r.Header = signer.SignV4(*r, a.s3.AccessKeyID, a.s3.SecretAccessKey, "", "us-east-1").Header
}

// admitting lets only the requests with a header's value through to the store.
func (a archiving) admitting(header string, value func() string) testenv.Layer {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Header.Get(header) != value() {
			testenv.Reply(403, `<Error><Code>AccessDenied</Code></Error>`)(w, r, next)
			return
		}
		a.signAgain(r)
		next.ServeHTTP(w, r)
	}
}

// withoutKeys is an estate that is due to archive more than one part, and has no HMAC keys.
func withoutKeys(t *testing.T) archiving {
	t.Helper()
	a := newArchiving(t)
	a.Do("PUT /"+expiring+"/noise/file", string(noiseOf(6<<20, 0)))
	a.setenv("AWS_ACCESS_KEY_ID=", "AWS_SECRET_ACCESS_KEY=")
	return a
}

func (a archiving) seriesWithStorage(settings string) string {
	return strings.Replace(a.series(), "now = var.now", "\nnow = var.now\nobject_storage = { "+settings+" }\n", 1)
}

func TestStorageKeysFromAProfile(t *testing.T) {
	a := withoutKeys(t)
	a.file("keys", fmt.Sprintf("[ci]\naws_access_key_id = %s\naws_secret_access_key = %s\n",
		a.s3.AccessKeyID, a.s3.SecretAccessKey))
	a.setenv("AWS_SHARED_CREDENTIALS_FILE=" + filepath.Join(a.Dir, "keys"))
	a.config(a.seriesWithStorage(`profile = "ci", api_key = "k"`)).fails("validate").Has("cannot be specified when")
	a.config(a.seriesWithStorage(`profile = "ci"`)).ok("apply")
	equal(t, len(a.archives()), 1)
}

func TestStorageKeysFromAWebIdentity(t *testing.T) {
	const role = "arn:aws:iam::1:role/backups"
	a := withoutKeys(t)
	var issued atomic.Int64
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("WebIdentityToken") != "job-token" || r.FormValue("RoleArn") != role {
			w.WriteHeader(http.StatusForbidden)
			_, _ = io.WriteString(w, `<Error><Code>AccessDenied</Code><Message>Not trusted</Message></Error>`)
			return
		}
		// The keys have expired already, so each request needs new ones.
		_, _ = fmt.Fprintf(w, `<AssumeRoleWithWebIdentityResponse xmlns="https://sts.amazonaws.com/doc/2011-06-15/">
<AssumeRoleWithWebIdentityResult><Credentials><AccessKeyId>brief</AccessKeyId><SecretAccessKey>s</SecretAccessKey>
<SessionToken>session-%d</SessionToken><Expiration>%s</Expiration></Credentials></AssumeRoleWithWebIdentityResult>
</AssumeRoleWithWebIdentityResponse>`, issued.Add(1), time.Now().Add(-time.Second).Format(time.RFC3339))
	}))
	defer service.Close()
	a.store.Use(a.admitting("X-Amz-Security-Token", func() string { return fmt.Sprint("session-", issued.Load()) }))
	a.setenv(
		"AWS_ENDPOINT_URL_STS="+service.URL,
		"AWS_ROLE_ARN="+role,
		"AWS_WEB_IDENTITY_TOKEN_FILE="+filepath.Join(a.Dir, "token"),
	)

	a.file("token", "another-token")
	a.fails("apply").Has("Not trusted", "AWS_ROLE_ARN").Lacks("another-token")
	a.file("token", "job-token\r\n")
	a.ok("apply")
	equal(t, len(a.archives()), 1)
	equal(t, issued.Load() > 1, true)
}

func TestStorageWithAnIAMKey(t *testing.T) {
	a := withoutKeys(t)
	iam := &testenv.IAM{Server: a.Server}
	tokens := testenv.ProxyFor(t, a.Server.URL)
	tokens.Use(iam.Layer)
	a.store.Use(a.admitting("Authorization", func() string { return "Bearer " + iam.Token() }))
	withKey := func(key string) string {
		return a.seriesWithStorage(fmt.Sprintf("api_key = %q, auth_url = %q", key, tokens.URL))
	}

	a.config(withKey("wrong-key")).fails("apply").Has("IAM gave no token", "object_storage.api_key").Lacks("wrong-key")
	tokens.Requests()
	a.config(withKey(testenv.APIKey)).ok("apply").Lacks(testenv.APIKey, testenv.TokenPrefix)
	equal(t, tokens.Requests(), []string{"POST /identity/token"})
	equal(t, strings.Contains(a.unzipped(a.archives()[0]), `"_id":"noise"`), true)
}
