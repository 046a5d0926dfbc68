package cloudant

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/IBM/go-sdk-core/v5/core"
)

const bindingsVariable = "VCAP_SERVICES"

// binding is a service that Cloud Foundry or Code Engine has bound.
type binding struct {
	Name string `json:"name"`
	// Credentials has another shape for each service.
	Credentials json.RawMessage `json:"credentials"`
}

type bindingCredentials struct {
	URL      string `json:"url"`
	APIKey   string `json:"apikey"`
	Username string `json:"username"`
	Password string `json:"password"`
}

// readBindings takes the binding named cloudant, or else the only one of a service such as cloudantNoSQLDB.
func readBindings() source {
	text := os.Getenv(bindingsVariable)
	if text == "" {
		return source{}
	}
	var byService map[string][]binding
	if json.Unmarshal([]byte(text), &byService) != nil {
		return source{name: bindingsVariable, problem: "is not a JSON object with a list of bindings for each service"}
	}

	var all, fitting []binding
	for _, service := range slices.Sorted(maps.Keys(byService)) {
		all = append(all, byService[service]...)
		if strings.Contains(strings.ToLower(service), serviceName) {
			fitting = append(fitting, byService[service]...)
		}
	}
	named := slices.IndexFunc(all, func(b binding) bool { return b.Name == serviceName })
	switch {
	case named >= 0:
		return all[named].source()
	case len(fitting) == 1:
		return fitting[0].source()
	case len(fitting) == 0:
		return unchosen("has no binding of Cloudant among %q", all)
	default:
		return unchosen("has several bindings of Cloudant, %q", fitting)
	}
}

func unchosen(format string, bindings []binding) source {
	var names []string
	for _, b := range bindings {
		names = append(names, b.Name)
	}
	return source{
		name:    bindingsVariable,
		problem: fmt.Sprintf(format, names) + `; name the one to use "cloudant"`,
	}
}

func (b binding) source() source {
	name := fmt.Sprintf("the binding %q in %s", b.Name, bindingsVariable)
	var credentials bindingCredentials
	if json.Unmarshal(b.Credentials, &credentials) != nil || credentials == (bindingCredentials{}) {
		return source{name: name, problem: "has no url, apikey, username or password in its credentials"}
	}
	settings := properties{
		core.PROPNAME_SVC_URL:  credentials.URL,
		core.PROPNAME_APIKEY:   credentials.APIKey,
		core.PROPNAME_USERNAME: credentials.Username,
		core.PROPNAME_PASSWORD: credentials.Password,
	}
	maps.DeleteFunc(settings, func(_, value string) bool { return value == "" })
	return source{name: name, settings: settings}
}
