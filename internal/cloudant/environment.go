package cloudant

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/IBM/go-sdk-core/v5/core"
)

const settingPrefix = "CLOUDANT_"

// source is one place that may have the CLOUDANT_* settings.
type source struct {
	name     string
	settings properties
	// problem says why something that is there gave no settings.
	problem string
}

// readEnvironment returns the settings of the first source that has any, and an account
// of all the sources, for when those turn out to lack something.
func readEnvironment() (properties, []string, error) {
	file, sdksReadFile := readCredentialsFile()
	if sdksReadFile {
		settings, account := firstOf(file, readVariables(), readBindings())
		return settings, account, nil
	}
	// A file or a binding that IBM's SDKs pass over must not take the place of what they find.
	found, err := core.GetServiceProperties(serviceName)
	// They take a space before = for a part of the name.
	maps.DeleteFunc(found, func(name, _ string) bool { return name != strings.TrimSpace(name) })
	settings, account := firstOf(readVariables(), file, readBindings())
	if len(found) > 0 {
		settings = found
	}
	return settings, account, err
}

func readVariables() source {
	variables := source{name: "the environment", settings: properties{}}
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		if name, ok := strings.CutPrefix(name, settingPrefix); ok && name != "" {
			variables.settings[name] = value
		}
	}
	return variables
}

// firstOf returns the first settings that there are, and what became of each source. It quotes no value.
func firstOf(sources ...source) (chosen properties, account []string) {
	for _, s := range sources {
		switch {
		case s.problem != "":
			account = append(account, s.name+" "+s.problem)
		case len(s.settings) == 0:
		case chosen == nil:
			chosen = s.settings
			names := strings.Join(slices.Sorted(maps.Keys(chosen)), ", "+settingPrefix)
			account = append(account, fmt.Sprintf("%s was used, and gives %s%s", s.name, settingPrefix, names))
		default:
			account = append(account, s.name+" was not used, since settings come from one place only")
		}
	}
	return chosen, account
}

// withAccount adds what was found to an error about what is missing.
func withAccount(err error, account []string) error {
	if len(account) == 0 {
		return err
	}
	return fmt.Errorf("%w. What was found:\n  - %s", err, strings.Join(account, "\n  - "))
}
