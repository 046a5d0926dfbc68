package objectstore

import (
	"cmp"
	"path/filepath"
	"strings"
	"testing"
)

// setEnvironment gives the AWS variables these values, and empties the rest.
func setEnvironment(t *testing.T, values map[string]string) {
	for name := range strings.FieldsSeq(`AWS_ENDPOINT_URL_S3 AWS_ENDPOINT_URL AWS_REGION
		AWS_DEFAULT_REGION AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN AWS_PROFILE
		AWS_WEB_IDENTITY_TOKEN_FILE AWS_ROLE_ARN AWS_ENDPOINT_URL_STS IC_API_KEY IBMCLOUD_API_KEY`) {
		t.Setenv(name, values[name])
	}
	for _, name := range []string{"AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"} {
		t.Setenv(name, cmp.Or(values[name], filepath.Join(t.TempDir(), "absent")))
	}
}

func TestIncompleteSettingsSayWhatToSet(t *testing.T) {
	setEnvironment(t, nil)
	for settings, want := range map[Settings]string{
		{}:                                      "set the provider's object_storage.endpoint",
		{Endpoint: "http://127.0.0.1:1/bucket"}: "an endpoint with no path",
		{Endpoint: "http://127.0.0.1:1"}:        "needs HMAC keys",
		{Endpoint: "http://127.0.0.1:1", AccessKeyID: "id"}: "needs HMAC keys",
	} {
		_, err := settings.Open(Location{Bucket: "backups"})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gives %v, want %q", settings, err, want)
		}
	}
}

func TestSettingsComeBeforeTheEnvironment(t *testing.T) {
	setEnvironment(t, map[string]string{
		"AWS_ENDPOINT_URL_S3":   "http://127.0.0.1:2",
		"AWS_ENDPOINT_URL":      "http://127.0.0.1:3",
		"AWS_DEFAULT_REGION":    "env-region",
		"AWS_ACCESS_KEY_ID":     "env-id",
		"AWS_SECRET_ACCESS_KEY": "env-secret",
		"AWS_SESSION_TOKEN":     "env-token",
	})
	own := Settings{
		Endpoint:        "127.0.0.1:1",
		Region:          "region",
		AccessKeyID:     "id",
		SecretAccessKey: "secret",
	}
	for settings, want := range map[Settings][5]string{
		{}:  {"http://127.0.0.1:2", "env-region", "env-id", "env-secret", "env-token"},
		own: {"https://127.0.0.1:1", "region", "id", "secret", ""},
	} {
		endpoint, err := settings.endpoint()
		if err != nil {
			t.Fatal(err)
		}
		source, err := settings.keys(endpoint)
		if err != nil {
			t.Fatal(err)
		}
		keys, err := source.GetWithContext(nil)
		if err != nil {
			t.Fatal(err)
		}
		got := [5]string{endpoint.String(), settings.region(), keys.AccessKeyID, keys.SecretAccessKey, keys.SessionToken}
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
