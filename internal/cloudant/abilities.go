package cloudant

import (
	"fmt"
	"slices"
	"strings"
)

// newerReducers start the names of the built-in reducers that came with CouchDB 3.5.
var newerReducers = []string{"_first", "_last", "_top_", "_bottom_"}

// IsNewerReducer reports whether a reduce is a built-in that only some servers have.
func IsNewerReducer(reduce string) bool {
	return slices.ContainsFunc(newerReducers, func(start string) bool { return strings.HasPrefix(reduce, start) })
}

// LacksNewerReducers reports whether the server is known not to have them.
func (s Server) LacksNewerReducers() bool {
	var major, minor int
	if _, err := fmt.Sscanf(s.Version, "%d.%d", &major, &minor); err != nil || s.IsCloudant() {
		return false
	}
	return major < 3 || major == 3 && minor < 5
}

// HasNouveau reports whether Nouveau indexes can be queried.
func (s Server) HasNouveau() bool { return slices.Contains(s.Features, "nouveau") }

// HasQuickJS reports whether that is the engine of functions that name no other.
func (s Server) HasQuickJS() bool { return slices.Contains(s.Features, "quickjs") }
