package lifecycle

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
)

// The protocol does not tell one plan from another. Only the CLI's own command line does,
// and not every system shows it. So nothing that protects data may depend on it.

var commandLine = sync.OnceValue(func() []string {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", os.Getppid()))
	return strings.Split(string(text), "\x00")[1:]
})

// IsDestroying reports whether the CLI was told to destroy. That begins with an ordinary plan,
// to refresh the state, and an error there would stop it.
func IsDestroying() bool { return asksToDestroy(commandLine()) }

// RepeatsPlan reports whether an apply is planning an object, as BeginPlan got it, for the second time. Terraform prints the
// warnings of both plans unless they are the same, and a count of live documents seldom is. In doubt it says no.
func (g *Gate) RepeatsPlan(object Object, hasState bool) bool {
	if !asksToRefreshAndApply(commandLine()) {
		return false
	}
	return g.hasApplied.Load() || hasState && !g.HasRefreshed(object)
}

func asksToDestroy(arguments []string) bool {
	return subcommand(arguments) == "destroy" || slices.Contains(arguments, "-destroy")
}

func asksToRefreshAndApply(arguments []string) bool {
	return subcommand(arguments) == "apply" && !slices.Contains(arguments, "-refresh=false")
}

func subcommand(arguments []string) string {
	for _, argument := range arguments {
		if !strings.HasPrefix(argument, "-") {
			return argument
		}
	}
	return ""
}
