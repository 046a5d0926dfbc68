package cloudant

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"strconv"
	"strings"

	"github.com/IBM/go-sdk-core/v5/core"
)

// serviceName selects the CLOUDANT_* settings.
const serviceName = "cloudant"

var (
	errNoURL         = errors.New("no URL is set; set url in the provider block, or CLOUDANT_URL")
	errNoCredentials = errors.New("no credentials are set; " +
		"set api_key, or username and password, in the provider block, " +
		"or CLOUDANT_APIKEY, or CLOUDANT_USERNAME and CLOUDANT_PASSWORD; " +
		"for a trusted profile, a bearer token or an open server, " +
		"set auth_type or CLOUDANT_AUTH_TYPE")
)

// Settings are the provider's arguments. Empty ones come from the CLOUDANT_* settings.
type Settings struct {
	URL               string
	AuthType          string
	APIKey            string
	Username          string
	Password          string
	CACertificate     string
	RequestsPerSecond float64
	// DocumentsPerSecond limits bulk reads, and bulk writes likewise.
	DocumentsPerSecond float64
	UserAgent          string
}

// SettingError is a fault in one of the Settings, named as the provider's argument.
type SettingError struct {
	Argument string
	Err      error
}

func (e *SettingError) Error() string { return e.Err.Error() }

func (e *SettingError) Unwrap() error { return e.Err }

func settingErrorf(argument, format string, args ...any) error {
	return &SettingError{Argument: argument, Err: fmt.Errorf(format, args...)}
}

// properties are the CLOUDANT_* settings, by their names without that prefix.
type properties map[string]string

func (p properties) isTrue(name string) bool {
	value, err := strconv.ParseBool(p[name])
	return err == nil && value
}

// count reads a whole number. As in IBM's SDKs, 0 means the default.
func (p properties) count(name string, byDefault int) (int, error) {
	n, err := strconv.Atoi(cmp.Or(p[name], "0"))
	if err != nil || n < 0 {
		return 0, fmt.Errorf("CLOUDANT_%s is %q; make it a whole number", name, p[name])
	}
	return cmp.Or(n, byDefault), nil
}

// secrets returns the values that no error may show.
func (p properties) secrets() []string {
	return []string{
		p[core.PROPNAME_APIKEY],
		p[core.PROPNAME_PASSWORD],
		p[core.PROPNAME_BEARER_TOKEN],
		p[core.PROPNAME_REFRESH_TOKEN],
		p[core.PROPNAME_CLIENT_SECRET],
	}
}

// ParseURL checks a server's URL. Its errors never quote the URL, which may hold a password.
func ParseURL(text string) (*url.URL, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return nil, errNoURL
	}
	u, err := url.Parse(text)
	if err != nil || !isServerURL(u) {
		return nil, errors.New("it is not of the form https://host or https://host/prefix; " +
			"if it holds user:password@, percent-encode both, as urlencode() does")
	}
	return u, nil
}

func isServerURL(u *url.URL) bool {
	isHTTP := u.Scheme == "http" || u.Scheme == "https"
	// An unescaped ?, # or / in a password pushes the rest of it into one of these.
	hasStrayText := u.RawQuery != "" || u.Fragment != "" || strings.Contains(u.Path, "@")
	return isHTTP && u.Host != "" && !hasStrayText
}

// resolveCredentials lays the arguments over the environment, and picks the type of
// authentication. The login is the URL's, and ranks with wherever the URL came from.
func resolveCredentials(
	settings Settings, login *url.Userinfo, environment properties,
) (string, properties, error) {
	p := properties{}
	maps.Copy(p, environment)

	if password, ok := login.Password(); ok {
		if settings.URL != "" && settings.APIKey == "" && settings.Username == "" {
			settings.Username = login.Username()
			settings.Password = cmp.Or(settings.Password, password)
		}
		p[core.PROPNAME_USERNAME] = cmp.Or(p[core.PROPNAME_USERNAME], login.Username())
		p[core.PROPNAME_PASSWORD] = cmp.Or(p[core.PROPNAME_PASSWORD], password)
	}
	p[core.PROPNAME_APIKEY] = strings.TrimSpace(cmp.Or(settings.APIKey, p[core.PROPNAME_APIKEY]))
	p[core.PROPNAME_USERNAME] = cmp.Or(settings.Username, p[core.PROPNAME_USERNAME])
	p[core.PROPNAME_PASSWORD] = cmp.Or(settings.Password, p[core.PROPNAME_PASSWORD])
	if settings.APIKey != "" {
		delete(p, core.PROPNAME_REFRESH_TOKEN)
	}

	authType, err := chooseAuthType(settings, p)
	return authType, p, err
}

// chooseAuthType follows the arguments first, and then the environment. A type
// that the environment names still counts if it can use the arguments' credentials.
func chooseAuthType(settings Settings, p properties) (string, error) {
	named := strings.ToLower(cmp.Or(p[core.PROPNAME_AUTH_TYPE], p["AUTHTYPE"]))
	hasLogin := settings.Username != "" || settings.Password != ""
	switch {
	case settings.AuthType != "":
		return strings.ToLower(settings.AuthType), nil
	case settings.APIKey != "" && named != authIAMAssume:
		return authIAM, nil
	case hasLogin && named != authSession:
		return authBasic, nil
	case named != "":
		return named, nil
	case p[core.PROPNAME_APIKEY] != "":
		return authIAM, nil
	case p[core.PROPNAME_USERNAME] != "" || p[core.PROPNAME_PASSWORD] != "":
		return authBasic, nil
	default:
		return "", errNoCredentials
	}
}
