package objectstore

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// These tests only choose among credentials. None sends a request.

func saved(t *testing.T, text string) string {
	t.Helper()
	name := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return name
}

func TestProfilesAreChosenInOrder(t *testing.T) {
	file := saved(t, "\uFEFF[default]\r\naws_access_key_id = usual\r\naws_secret_access_key = s\r\n"+
		"[ci]\r\naws_access_key_id = ci\r\naws_secret_access_key = s\r\n")
	for _, test := range []struct {
		settings    Settings
		environment map[string]string
		want        string
	}{
		{environment: map[string]string{}, want: "usual"},
		{environment: map[string]string{"AWS_PROFILE": "ci"}, want: "ci"},
		{
			environment: map[string]string{"AWS_PROFILE": "ci", "AWS_ACCESS_KEY_ID": "env", "AWS_SECRET_ACCESS_KEY": "s"},
			want:        "env",
		},
		{
			settings:    Settings{Profile: "ci"},
			environment: map[string]string{"AWS_ACCESS_KEY_ID": "env", "AWS_SECRET_ACCESS_KEY": "s"},
			want:        "ci",
		},
	} {
		test.environment["AWS_SHARED_CREDENTIALS_FILE"] = file
		setEnvironment(t, test.environment)
		source, err := test.settings.keys(&url.URL{})
		if err != nil {
			t.Fatal(err)
		}
		if keys, _ := source.GetWithContext(nil); keys.AccessKeyID != test.want {
			t.Errorf("%+v gives %q", test, keys.AccessKeyID)
		}
	}
}

func TestABadProfileIsExplainedWithoutItsSecret(t *testing.T) {
	for text, want := range map[string]string{
		"[other]\n":                             `"ci" cannot be used`,
		"[ci]\naws_secret_access_key hunter2\n": `"ci" cannot be used`,
		"[ci]\naws_secret_access_key=hunter2\n": "partial static credentials",
		"[ci]\nrole_arn = arn\n":                "export-credentials",
	} {
		setEnvironment(t, map[string]string{"AWS_SHARED_CREDENTIALS_FILE": saved(t, text)})
		_, err := Settings{Profile: "ci"}.keys(&url.URL{})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}

func TestTheEnvironmentsTokensStayWithTheirCompany(t *testing.T) {
	setEnvironment(t, map[string]string{"IBMCLOUD_API_KEY": "ibm", "AWS_REGION": "eu-west-1"})
	for host, want := range map[string][2]string{
		"s3.eu-gb" + cosDomain: {"ibm", ""},
		"s3" + awsDomain:       {"", "https://sts.eu-west-1" + awsDomain},
		"127.0.0.1:1":          {"", ""},
	} {
		endpoint := &url.URL{Host: host}
		service, _ := Settings{}.tokenService(endpoint)
		if got := [2]string{Settings{}.apiKey(endpoint), service}; got != want {
			t.Errorf("%s gets %q, want %q", host, got, want)
		}
	}
}
