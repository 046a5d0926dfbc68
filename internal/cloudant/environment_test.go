package cloudant

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/IBM/go-sdk-core/v5/core"
	"golang.org/x/text/encoding/unicode"
)

const cleanCredentials = "CLOUDANT_URL=" + testURL + "\nCLOUDANT_USERNAME=ann\nCLOUDANT_PASSWORD=se$cret #1\n"

// onlySettings leaves the process with one credentials file and the given variables.
func onlySettings(t *testing.T, file string, variables ...string) {
	t.Helper()
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		if strings.HasPrefix(name, settingPrefix) || name == bindingsVariable {
			t.Setenv(name, "") // so that it is put back
			check(t, os.Unsetenv(name))
		}
	}
	path := filepath.Join(t.TempDir(), "shop.env")
	check(t, os.WriteFile(path, []byte(file), 0o600))
	t.Setenv("IBM_CREDENTIALS_FILE", path)
	for _, entry := range variables {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, value)
	}
}

func expectSettings(t *testing.T, want properties) {
	t.Helper()
	got, _, err := readEnvironment()
	check(t, err)
	equal(t, got, want)
}

func TestACredentialsFileIsReadAsPeopleSaveIt(t *testing.T) {
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(cleanCredentials)
	check(t, err)
	for name, file := range map[string]string{
		"clean":           cleanCredentials,
		"byte-order mark": "\ufeff" + cleanCredentials,
		"CRLF":            strings.ReplaceAll(cleanCredentials, "\n", "\r\n"),
		"UTF-16":          wide,
		"export":          strings.ReplaceAll(cleanCredentials, "CLOUDANT_", "export CLOUDANT_"),
		"one export":      "export " + cleanCredentials,
		"spaces":          strings.ReplaceAll(cleanCredentials, "=", " = "),
		"comments":        "# shop\n\n" + cleanCredentials + "# CLOUDANT_URL=old\nOTHER_URL=x",
		"quotes": `CLOUDANT_URL="` + testURL + `" # live` + "\n" +
			"CLOUDANT_USERNAME=ann\nCLOUDANT_PASSWORD='se$cret #1'",
	} {
		t.Run(name, func(t *testing.T) {
			onlySettings(t, file)
			expectSettings(t, properties{"URL": testURL, "USERNAME": "ann", "PASSWORD": "se$cret #1"})
		})
	}
}

func TestAwkwardPasswordsStayAsTheyAre(t *testing.T) {
	wide := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	for _, password := range []string{
		"$HOME", "${HOME}", "%(CLOUDANT_URL)s", "#a", "a #b ;c", "a=b:c", "[a", "a\xffb",
		`"a"`, `'a'`, `"a`, `a'b`, `"a" #b`, `"""a`, `"""a"""`,
		"`a", "`a`", "a`b`", `a\`, `a\nb\\c\$`,
	} {
		t.Run(password, func(t *testing.T) {
			want := properties{"URL": testURL, "PASSWORD": password}
			file := "CLOUDANT_PASSWORD=" + password + "\nCLOUDANT_URL=" + testURL + "\n"
			forms := []string{file, "\ufeff" + file, "OTHER=`\n[ x\n\"y\n=\n" + file}
			if utf8.ValidString(password) {
				encoded, err := wide.String(file)
				check(t, err)
				forms = append(forms, encoded)
			}
			for _, quote := range []string{`"`, `'`} {
				if !strings.Contains(password, quote) {
					forms = append(forms, "export "+strings.Replace(file, "="+password, "="+quote+password+quote, 1))
				}
			}
			for _, form := range forms {
				onlySettings(t, form)
				expectSettings(t, want)
			}

			onlySettings(t, file)
			bySDKs, err := core.GetServiceProperties(serviceName)
			check(t, err)
			equal(t, properties(bySDKs), want)
		})
	}
}

func TestWhatTheSDKsFindStillWins(t *testing.T) {
	onlySettings(t, `CLOUDANT_PASSWORD="quoted"`, "CLOUDANT_URL=variable")
	expectSettings(t, properties{"PASSWORD": `"quoted"`})

	onlySettings(t, "export CLOUDANT_URL=file", "CLOUDANT_URL=variable")
	expectSettings(t, properties{"URL": "variable"})
}

const shopBinding = `{"name": "shop-db", "credentials": {"url": "` + testURL + `", "apikey": "secret", "port": 443}}`

func TestTheOnlyBindingOfCloudantIsUsedWhateverItsName(t *testing.T) {
	onlySettings(t, "", `VCAP_SERVICES={"cloudantNoSQLDB": [`+shopBinding+`], "mq": [{"credentials": {"url": []}}]}`)
	expectSettings(t, properties{"URL": testURL, "APIKEY": "secret"})
}

func TestMissingSettingsSayWhatWasFound(t *testing.T) {
	const bound = `VCAP_SERVICES={"cloudantNoSQLDB": [` + shopBinding
	for _, test := range []struct {
		file      string
		variables []string
		want      string
	}{
		{variables: []string{bound + `, {"name": "logs"}]}`}, want: `several bindings of Cloudant, ["shop-db" "logs"]`},
		{variables: []string{bound}, want: "VCAP_SERVICES is not a JSON object"},
		{variables: []string{`VCAP_SERVICES={"user-provided": [` + shopBinding + `]}`}, want: `among ["shop-db"]`},
		{variables: []string{`VCAP_SERVICES={"cloudantNoSQLDB": [{"name": "a"}]}`}, want: `"a" in VCAP_SERVICES has no url`},
		{variables: []string{bound + "]}", "CLOUDANT_MAX_RETRIES=1"}, want: `"shop-db" in VCAP_SERVICES was not used`},
		{file: `{"apikey": "secret"}`, want: "shop.env has no line such as"},
		{file: "CLOUDANT_APIKEY: secret\nCLOUDANT_PASSWORD: secret =", want: "shop.env has no line such as"},
		{file: "CLOUDANT_APIKEY=secret", variables: []string{"CLOUDANT_URL=x"}, want: "the environment was not used"},
		{file: "CLOUDANT_URL=" + testURL + "\nCLOUDANT_API_KEY=secret", want: "gives CLOUDANT_API_KEY, CLOUDANT_URL"},
	} {
		onlySettings(t, test.file, test.variables...)
		_, err := New(Settings{})
		errorHas(t, err, test.want)
		lacks(t, err.Error(), "secret")
	}
}
