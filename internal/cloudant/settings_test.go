package cloudant

import (
	"cmp"
	"errors"
	"strings"
	"testing"
)

func TestWhichCredentialsWin(t *testing.T) {
	const withLogin = "http://url-user:url-pass@127.0.0.1"
	for _, test := range []struct {
		name        string
		settings    Settings
		environment properties
		// want is the type, the key, the username and the password.
		want string
	}{
		{
			name:        "a key before a password",
			environment: properties{"APIKEY": " key\n", "USERNAME": "u", "PASSWORD": "p"},
			want:        "iam,key,u,p",
		},
		{
			name:        "arguments before the environment",
			settings:    Settings{Username: "u", Password: "p"},
			environment: properties{"AUTH_TYPE": "iam", "APIKEY": "key", "PASSWORD": "other"},
			want:        "basic,key,u,p",
		},
		{
			name:        "a named type that can use the key",
			settings:    Settings{APIKey: "key"},
			environment: properties{"AUTHTYPE": "IAMAssume"},
			want:        "iamassume,key,,",
		},
		{
			name:        "a named type that can use the password",
			settings:    Settings{Password: "p"},
			environment: properties{"AUTH_TYPE": "COUCHDB_SESSION", "USERNAME": "u"},
			want:        "couchdb_session,,u,p",
		},
		{
			name:     "auth_type before all",
			settings: Settings{AuthType: "NoAuth", APIKey: "key"},
			want:     "noauth,key,,",
		},
		{
			name:        "a login in url is an argument",
			settings:    Settings{URL: withLogin},
			environment: properties{"APIKEY": "key", "PASSWORD": "other"},
			want:        "basic,key,url-user,url-pass",
		},
		{
			name:        "a login in CLOUDANT_URL only fills gaps",
			environment: properties{"URL": withLogin, "PASSWORD": "p"},
			want:        "basic,,url-user,p",
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			address, err := ParseURL(cmp.Or(test.settings.URL, test.environment["URL"], testURL))
			check(t, err)
			authType, p, err := resolveCredentials(test.settings, address.User, test.environment)
			check(t, err)
			equal(t, strings.Join([]string{authType, p["APIKEY"], p["USERNAME"], p["PASSWORD"]}, ","), test.want)
		})
	}
}

func TestBadSettings(t *testing.T) {
	for _, test := range []struct {
		settings    Settings
		environment properties
		argument    string
		text        string
	}{
		{argument: "url", text: "no URL is set"},
		{settings: Settings{URL: "127.0.0.1:5984"}, argument: "url", text: "https://host"},
		{settings: Settings{URL: "ftp://127.0.0.1"}, argument: "url", text: "https://host"},
		{settings: Settings{URL: "http://ann:1/secret@127.0.0.1"}, argument: "url", text: "percent-encode"},
		{settings: Settings{URL: "http://ann:1?secret@127.0.0.1"}, argument: "url", text: "percent-encode"},
		{settings: Settings{URL: "http://ann:1#secret@127.0.0.1"}, argument: "url", text: "percent-encode"},
		{settings: Settings{URL: "http://ann:%secret@127.0.0.1"}, argument: "url", text: "percent-encode"},
		{settings: Settings{URL: testURL}, text: "no credentials are set"},
		{settings: Settings{URL: testURL, Username: "ann"}, argument: "password", text: "needs both"},
		{settings: Settings{URL: testURL, AuthType: "ldap"}, argument: "auth_type", text: "use one of iam,"},
		{settings: Settings{URL: testURL, AuthType: "bearertoken"}, argument: "auth_type", text: "not usable"},
		{settings: Settings{URL: testURL, CACertificate: "ca.pem"}, argument: "ca_certificate", text: "not its path"},
		{environment: properties{"URL": testURL, "MAX_RETRIES": "-1"}, text: `CLOUDANT_MAX_RETRIES is "-1"`},
		{environment: properties{"URL": testURL, "RETRY_INTERVAL": "2s"}, text: `CLOUDANT_RETRY_INTERVAL is "2s"`},
	} {
		_, err := newClient(test.settings, test.environment)
		errorHas(t, err, test.text)
		lacks(t, err.Error(), "secret")
		var argument string
		if fault, ok := errors.AsType[*SettingError](err); ok {
			argument = fault.Argument
		}
		equal(t, argument, test.argument)
	}
}

func TestTheURLKeepsItsPrefixAndLosesItsLogin(t *testing.T) {
	c, server := mockedWith(t, properties{"URL": " http://ann:secret@127.0.0.1/couch// \n"}, succeeded)
	equal(t, c.URL(), testURL+"/couch")
	check(t, get(t, c))
	equal(t, server.lines(), []string{"GET /couch/db/_security"})
}
