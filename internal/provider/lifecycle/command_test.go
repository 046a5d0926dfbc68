package lifecycle

import (
	"strings"
	"testing"
)

func TestAsksToDestroy(t *testing.T) {
	for arguments, want := range map[string]bool{
		"destroy":                        true,
		"-chdir=x destroy -auto-approve": true,
		"plan -destroy":                  true,
		"apply -auto-approve -destroy":   true,
		"":                               false,
		"-version":                       false,
		"apply destroy":                  false,
		"plan -destroy=false":            false,
		"plan -out destroy":              false,
	} {
		if got := asksToDestroy(strings.Fields(arguments)); got != want {
			t.Errorf("%q: got %t", arguments, got)
		}
	}
}

func TestAsksToRefreshAndApply(t *testing.T) {
	for arguments, want := range map[string]bool{
		"apply":                true,
		"-chdir=x apply plan":  true,
		"apply -refresh=false": false,
		"plan -out apply":      false,
		"test":                 false,
	} {
		if got := asksToRefreshAndApply(strings.Fields(arguments)); got != want {
			t.Errorf("%q: got %t", arguments, got)
		}
	}
}
