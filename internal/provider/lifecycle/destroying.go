package lifecycle

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
)

// terraform destroy begins with an ordinary plan, to refresh the state, and an error there stops it.
// The protocol does not tell that plan from any other. Only the CLI's own command line does.

// IsDestroying reports whether the CLI that started the provider was told to destroy. It is false
// where the system does not show that. All that may depend on it is a refusal that a destroy does not need.
var IsDestroying = sync.OnceValue(func() bool {
	commandLine, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", os.Getppid()))
	return asksToDestroy(strings.Split(string(commandLine), "\x00")[1:])
})

func asksToDestroy(arguments []string) bool {
	command := slices.IndexFunc(arguments, func(argument string) bool { return !strings.HasPrefix(argument, "-") })
	if command < 0 {
		return false
	}
	return arguments[command] == "destroy" || slices.Contains(arguments[command:], "-destroy")
}
