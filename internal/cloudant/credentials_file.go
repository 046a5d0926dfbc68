package cloudant

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/IBM/go-sdk-core/v5/core"

	"terraform-provider-cloudant/internal/usertext"
)

var (
	// sdkLine is the only form of line that IBM's SDKs read.
	sdkLine     = regexp.MustCompile(`(?m)^\s*` + settingPrefix + `\w+=`)
	settingLine = regexp.MustCompile(`(?m)^\s*(export[ \t]+)?` + settingPrefix + `(\w+)[ \t]*=(.*)$`)
	quotedValue = regexp.MustCompile(`^(?:"(.*?)"|'(.*?)')(?:\s+#.*)?$`)
)

// readCredentialsFile reads the file that IBM's SDKs would, and reports whether they find a setting in it.
func readCredentialsFile() (file source, sdksRead bool) {
	named := os.Getenv(core.IBM_CREDENTIAL_FILE_ENVVAR)
	places := []string{
		named,
		core.DEFAULT_CREDENTIAL_FILE_NAME,
		filepath.Join(core.UserHomeDir(), core.DEFAULT_CREDENTIAL_FILE_NAME),
	}
	for _, place := range places {
		if _, err := os.Stat(place); err != nil { //nolint:gosec // the user names the file
			continue
		}
		name := "the credentials file " + place
		raw, err := os.ReadFile(place) //nolint:gosec // the user names the file
		if err != nil {
			return source{name: name, problem: "cannot be read: " + err.Error()}, false
		}
		return parseCredentials(name, raw), sdkLine.Match(raw)
	}
	if named != "" {
		return source{name: core.IBM_CREDENTIAL_FILE_ENVVAR, problem: "names " + named + ", which does not exist"}, false
	}
	return source{}, false
}

// parseCredentials reads lines of NAME=value, also as they are written for a shell. Nothing is expanded.
func parseCredentials(name string, raw []byte) source {
	lines := settingLine.FindAllStringSubmatch(usertext.Decode(string(raw)), -1)
	if len(lines) == 0 {
		return source{name: name, problem: "has no line such as CLOUDANT_URL=https://host"}
	}

	settings := properties{}
	forShell := false
	for _, line := range lines {
		export, setting, value := line[1], line[2], strings.TrimSpace(line[3])
		settings[setting] = value
		// To the SDKs quotes are part of a value, and only a password can have them.
		forShell = forShell || export != "" || setting != core.PROPNAME_PASSWORD && quotedValue.MatchString(value)
	}
	if forShell {
		for setting, value := range settings {
			settings[setting] = quotedValue.ReplaceAllString(value, "$1$2")
		}
	}
	return source{name: name, settings: settings}
}
