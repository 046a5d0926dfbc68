package cloudant

import (
	"maps"
	"slices"
	"strings"
)

const maxCurlBodySize = 4 << 10

// curl returns a command that repeats a request, with shell variables for its secrets.
func (c *Client) curl(r request) string {
	words := []string{"curl -sS -X", r.method, shellQuote(c.urlOf(r))}
	words = append(words, "-H 'Accept: application/json'")
	if c.auth.curl != "" {
		words = append(words, c.auth.curl)
	}
	if len(r.body) > 0 {
		words = append(words, "-H 'Content-Type: application/json'")
		words = append(words, "--data-binary", curlBody(r))
	}
	return strings.Join(words, " ")
}

// curlCredentials returns the argument that authenticates a command, if it needs one.
func curlCredentials(authType string) string {
	switch authType {
	case authNone:
		return ""
	case authBasic, authSession:
		return `-u "$CLOUDANT_USERNAME:$CLOUDANT_PASSWORD"`
	default:
		return `-H "Authorization: Bearer $CLOUDANT_BEARER_TOKEN"`
	}
}

// curlBody returns a request's body as one shell word. A file stands for a private or large one.
func curlBody(r request) string {
	if r.private || len(r.body) > maxCurlBodySize {
		return "@request.json"
	}
	body := shellQuote(string(r.body))
	for _, variable := range slices.Sorted(maps.Keys(r.secrets)) {
		secret := r.secrets[variable]
		if secret == "" {
			continue
		}
		// The colon matches a JSON value, and not a key that is spelt the same.
		value := ":" + escapeQuotes(string(encode(secret)))
		body = strings.ReplaceAll(body, value, `:"'"$`+variable+`"'"`)
	}
	return body
}

func shellQuote(text string) string { return "'" + escapeQuotes(text) + "'" }

func escapeQuotes(text string) string { return strings.ReplaceAll(text, "'", `'\''`) }
