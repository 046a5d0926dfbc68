package objectstore_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"time"

	"terraform-provider-cloudant/internal/objectstore"
	"terraform-provider-cloudant/internal/testenv"
	"terraform-provider-cloudant/internal/testenv/archivetest"
	"terraform-provider-cloudant/internal/testenv/expect"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// twoParts is too large for one request.
var twoParts = archivetest.Noise(6<<20, 0)

// storeAndRead puts an object in two parts with some credentials, and checks what the store then has.
func storeAndRead(t *testing.T, folder *archivetest.Folder, settings objectstore.Settings) error {
	t.Helper()
	at, err := objectstore.ParseLocation(folder.URL() + "/noise")
	expect.NoError(t, err)
	settings.Endpoint = folder.StoreProxy.URL
	settings.Region = "us-east-1"
	store, err := settings.Open(at)
	expect.NoError(t, err)

	if _, err := store.Put(t.Context(), at, bytes.NewReader(twoParts), int64(len(twoParts))); err != nil {
		return err
	}
	expect.Printed{T: t, Text: strings.Join(folder.StoreProxy.Requests(), "\n")}.Has("partNumber=2")
	content, err := download(t, store, at)
	expect.NoError(t, err)
	expect.Equal(t, bytes.Equal(content, twoParts), true)
	return nil
}

func download(t *testing.T, store objectstore.Store, at objectstore.Location) ([]byte, error) {
	t.Helper()
	file, err := store.Open(t.Context(), at)
	expect.NoError(t, err)
	defer file.Close()
	return io.ReadAll(file)
}

// setFile names a new file in a variable.
func setFile(t *testing.T, variable, text string) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "file")
	expect.NoError(t, os.WriteFile(file, []byte(text), 0o600))
	t.Setenv(variable, file)
}

func TestACutDownloadResumesWithARange(t *testing.T) {
	folder := archivetest.NewFolder(t)
	store, at := folder.Open(folder.URL() + "/noise")
	noise := archivetest.Noise(2500, 0)
	_, err := store.Put(t.Context(), at, bytes.NewReader(noise), 0)
	expect.NoError(t, err)

	folder.StoreProxy.Use(archivetest.CutAfter(1000))
	folder.StoreProxy.Requests()
	content, err := download(t, store, at)
	expect.NoError(t, err)
	expect.Equal(t, content, noise)
	expect.Equal(t, len(folder.StoreProxy.Requests()), 3)

	for message, fault := range folder.FaultsOfResuming() {
		folder.StoreProxy.Use(archivetest.CutAfter(1000), fault)
		_, err := download(t, store, at)
		expect.Failure(t, err).Has("broke off after 1000 of 2500 bytes", message)
	}
}

func TestStorageKeysFromAProfile(t *testing.T) {
	folder := archivetest.NewFolder(t)
	setFile(t, "AWS_SHARED_CREDENTIALS_FILE", fmt.Sprintf("[ci]\naws_access_key_id = %s\naws_secret_access_key = %s\n",
		folder.S3.AccessKeyID, folder.S3.SecretAccessKey))

	expect.NoError(t, storeAndRead(t, folder, objectstore.Settings{Profile: "ci"}))
}

func TestStorageKeysFromAWebIdentity(t *testing.T) {
	const role = "arn:aws:iam::1:role/backups"
	folder := archivetest.NewFolder(t)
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
	session := func() string { return fmt.Sprint("session-", issued.Load()) }
	folder.StoreProxy.Use(folder.Admitting("X-Amz-Security-Token", session))
	t.Setenv("AWS_ENDPOINT_URL_STS", service.URL)
	t.Setenv("AWS_ROLE_ARN", role)

	setFile(t, "AWS_WEB_IDENTITY_TOKEN_FILE", "another-token")
	err := storeAndRead(t, folder, objectstore.Settings{})
	expect.Failure(t, err).Has("Not trusted", "AWS_ROLE_ARN").Lacks("another-token")

	setFile(t, "AWS_WEB_IDENTITY_TOKEN_FILE", "job-token\r\n")
	expect.NoError(t, storeAndRead(t, folder, objectstore.Settings{}))
	expect.Equal(t, issued.Load() > 1, true)
}

func TestStorageWithAnIAMKey(t *testing.T) {
	folder := archivetest.NewFolder(t)
	iam := &testenv.IAM{}
	tokens := testenv.ProxyFor(t, folder.S3.URL)
	tokens.Use(iam.Layer)
	folder.StoreProxy.Use(folder.Admitting("Authorization", func() string { return "Bearer " + iam.Token() }))

	err := storeAndRead(t, folder, objectstore.Settings{APIKey: "wrong-key", AuthURL: tokens.URL})
	expect.Failure(t, err).Has("IAM gave no token", "object_storage.api_key").Lacks("wrong-key")

	tokens.Requests()
	expect.NoError(t, storeAndRead(t, folder, objectstore.Settings{APIKey: testenv.APIKey, AuthURL: tokens.URL}))
	expect.Equal(t, tokens.Requests(), []string{"POST /identity/token"})
}

func TestABucketWithRetentionTakesAnySize(t *testing.T) {
	folder := archivetest.NewFolder(t)
	folder.StoreProxy.Use(testenv.WithRetention)
	for size, requests := range map[int]int{0: 1, 100: 1, 5<<20 - 1: 1, 5 << 20: 3, 6 << 20: 4} {
		store, at := folder.Open(fmt.Sprint(folder.URL(), "/", size))
		folder.StoreProxy.Requests()
		stream := io.MultiReader(bytes.NewReader(twoParts[:size])) // of unknown size, as an archive is
		_, err := store.Put(t.Context(), at, stream, 0)
		expect.NoError(t, err)
		expect.Equal(t, len(folder.StoreProxy.Requests()), requests)

		content, err := download(t, store, at)
		expect.NoError(t, err)
		expect.Equal(t, bytes.Equal(content, twoParts[:size]), true)
	}
}

func TestAStreamThatFailsLeavesNoObject(t *testing.T) {
	folder := archivetest.NewFolder(t)
	for _, size := range []int{100, len(twoParts)} {
		store, at := folder.Open(folder.URL() + "/cut")
		_, err := store.Put(t.Context(), at, io.MultiReader(bytes.NewReader(twoParts[:size]), iotest.ErrReader(io.ErrClosedPipe)), 0)
		expect.Failure(t, err).Has("closed pipe")
		_, err = store.Stat(t.Context(), at)
		expect.Equal(t, errors.Is(err, objectstore.ErrNotFound), true)
	}
}
