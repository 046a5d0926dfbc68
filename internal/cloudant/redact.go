package cloudant

import (
	"fmt"
	"regexp"
	"strings"
)

const (
	maxQuotedReply = 300
	// Blanking a secret shorter than this would garble the text, and give the secret away.
	minSecretLength = 4
)

// redact blanks each secret in a text.
func redact(text string, secrets []string) string {
	for _, secret := range secrets {
		if len(secret) >= minSecretLength {
			text = strings.ReplaceAll(text, secret, "[redacted]")
		}
	}
	return text
}

var urlLogin = regexp.MustCompile(`://[^\s"]*@`)

// withoutLogins removes user:password@ from each URL in a text.
func withoutLogins(text string) string { return urlLogin.ReplaceAllString(text, "://") }

// shorten makes one short line of a text. Redact first, since it may cut a secret in two.
func shorten(text string) string {
	return fmt.Sprintf("%.*s", maxQuotedReply, strings.Join(strings.Fields(text), " "))
}
