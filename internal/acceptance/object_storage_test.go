package acceptance

import (
	"fmt"
	"path/filepath"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
)

// withoutKeys is an estate with a database to back up, and no HMAC keys.
func withoutKeys(t *testing.T) vault {
	t.Helper()
	v := newVault(t)
	v.setenv("AWS_ACCESS_KEY_ID=", "AWS_SECRET_ACCESS_KEY=")
	return v
}

func (v vault) backupWithStorage(settings string) *estate {
	v.T.Helper()
	return v.config(providerBlockWith("object_storage = { "+settings+" }"), v.backup(1))
}

func TestObjectStorageTakesAProfile(t *testing.T) {
	v := withoutKeys(t)
	v.file("keys", fmt.Sprintf("[ci]\naws_access_key_id = %s\naws_secret_access_key = %s\n",
		v.s3.AccessKeyID, v.s3.SecretAccessKey))
	v.setenv("AWS_SHARED_CREDENTIALS_FILE=" + filepath.Join(v.Dir, "keys"))
	v.backupWithStorage(`profile = "ci", api_key = "k"`).fails("validate").Has("cannot be specified when")
	v.backupWithStorage(`profile = "ci"`).ok("apply")
	equal(t, len(v.archives()), 1)
}

func TestObjectStorageTakesAnIAMKeyAndNeverPrintsIt(t *testing.T) {
	v := withoutKeys(t)
	iam := &testenv.IAM{Server: v.Server}
	tokens := testenv.ProxyFor(t, v.Server.URL)
	tokens.Use(iam.Layer)
	v.store.Use(v.folder.Admitting("Authorization", func() string { return "Bearer " + iam.Token() }))
	withKey := func(key string) *estate {
		return v.backupWithStorage(fmt.Sprintf("api_key = %q, auth_url = %q", key, tokens.URL))
	}

	withKey("wrong-key").fails("apply").Has("IAM gave no token", "object_storage.api_key").Lacks("wrong-key")
	tokens.Requests()
	withKey(testenv.APIKey).ok("apply").Lacks(testenv.APIKey, testenv.TokenPrefix)
	equal(t, tokens.Requests(), []string{"POST /identity/token"})
	printed{T: t, Text: v.unzipped(v.archives()[0])}.Has("p:kept")
}
