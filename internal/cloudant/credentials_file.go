package cloudant

import (
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/IBM/go-sdk-core/v5/core"
	"gopkg.in/ini.v1"

	"terraform-provider-cloudant/internal/usertext"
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
		return parseCredentials(name, raw), hasSDKSetting(string(raw))
	}
	if named != "" {
		return source{name: core.IBM_CREDENTIAL_FILE_ENVVAR, problem: "names " + named + ", which does not exist"}, false
	}
	return source{}, false
}

// hasSDKSetting reports whether a file has a setting in the only form that IBM's SDKs read.
func hasSDKSetting(raw string) bool {
	for line := range strings.Lines(raw) {
		name, _, isSetting := strings.Cut(strings.TrimSpace(line), "=")
		if _, isOurs := settingOf(name); isSetting && isOurs {
			return true
		}
	}
	return false
}

// settingOf returns the setting that a variable names. Errors list those, so what may hold a value is none.
func settingOf(variable string) (setting string, ok bool) {
	setting, ok = strings.CutPrefix(variable, settingPrefix)
	isForeign := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return setting, ok && setting != "" && !strings.ContainsFunc(setting, isForeign)
}

// parseCredentials reads lines of NAME=value, also as they are written for a shell. Nothing is expanded.
func parseCredentials(name string, raw []byte) source {
	settings := properties{}
	forShell := false
	for _, key := range literalKeys(usertext.Decode(string(raw))) {
		variable, isExported := strings.CutPrefix(key.Name(), "export")
		setting, isOurs := settingOf(strings.TrimSpace(variable))
		if !isOurs {
			continue
		}
		value := key.Value()
		settings[setting] = value
		// To the SDKs quotes are part of a value, and only a password can have them.
		forShell = forShell || isExported || setting != core.PROPNAME_PASSWORD && unquote(value) != value
	}
	if len(settings) == 0 {
		return source{name: name, problem: "has no line such as CLOUDANT_URL=https://host"}
	}
	if forShell {
		for setting, value := range settings {
			settings[setting] = unquote(value)
		}
	}
	return source{name: name, settings: settings}
}

// literalKeys returns the lines of NAME=value, with each value exactly as it is written.
func literalKeys(text string) []*ini.Key {
	// No option stops ini from taking these for the start of a section or a long string, so a NUL hides them.
	hidden := strings.NewReplacer("[", "\x00[", "`", "\x00`", `"`, "\x00\"").Replace(text)
	file, err := ini.LoadSources(ini.LoadOptions{
		KeyValueDelimiters:      "=",
		SkipUnrecognizableLines: true,
		IgnoreInlineComment:     true,
		IgnoreContinuation:      true,
		PreserveSurroundedQuote: true,
	}, []byte(hidden))
	if err != nil {
		return nil // its text would quote a line
	}
	keys := file.Section("").Keys()
	for _, key := range keys {
		key.SetValue(strings.ReplaceAll(key.Value(), "\x00", ""))
	}
	return keys
}

// unquote returns what is between a value's quotes, which a comment may follow. Any other value stays as it is.
func unquote(value string) string {
	if !strings.HasPrefix(value, `"`) && !strings.HasPrefix(value, "'") {
		return value
	}
	file, err := ini.LoadSources(ini.LoadOptions{IgnoreContinuation: true}, []byte("value="+value))
	if err != nil {
		return value
	}
	inside := file.Section("").Key("value").Value()
	if strings.HasPrefix(inside, value[:1]) { // its quotes are no pair
		return value
	}
	return inside
}
