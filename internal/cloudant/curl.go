package cloudant

import (
	"maps"
	"slices"
	"strings"
)

const maxCurlBodySize = 32 << 10

// curl returns a command that repeats a request, with shell variables for its secrets.
func (c *Client) curl(r request) string {
	words := []string{"curl", "-sS", "-X", r.method, shellQuote(c.urlOf(r)), "-H 'Accept: application/json'"}
	if c.auth.curl != "" {
		words = append(words, c.auth.curl)
	}
	if len(r.body) == 0 {
		return strings.Join(words, " ")
	}
	body := "@request.json"
	if !r.private && len(r.body) <= maxCurlBodySize {
		body = shellQuote(string(r.body))
		for _, variable := range slices.Sorted(maps.Keys(r.secrets)) {
			if secret := r.secrets[variable]; secret != "" {
				body = strings.ReplaceAll(body, ":"+escapeQuotes(string(encode(secret))), `:"'"$`+variable+`"'"`)
			}
		}
	}
	return strings.Join(append(words, "-H 'Content-Type: application/json'", "--data-binary", body), " ")
}

func shellQuote(text string) string { return "'" + escapeQuotes(text) + "'" }

func escapeQuotes(text string) string { return strings.ReplaceAll(text, "'", `'\''`) }
