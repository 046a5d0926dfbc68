package javascript

import (
	"cmp"
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/dop251/goja"

	"terraform-provider-cloudant/internal/jsonvalue"
)

// NeedKind says how a source uses something of its engine's.
type NeedKind string

// The kinds. lacking.js has a test for each.
const (
	globalNeed  NeedKind = "global"  // Promise
	staticNeed  NeedKind = "static"  // RegExp.$1
	methodNeed  NeedKind = "method"  // text.normalize()
	patternNeed NeedKind = "pattern" // a regular expression
	evalNeed    NeedKind = "eval"    // code that is made from text
)

// Need is something that a source uses, and neither defines nor tests for. It fails on an engine without it.
type Need struct {
	Kind NeedKind `json:"kind"`
	// Name is a pattern's text, and has a static member after its global, as in RegExp.$1.
	Name  string `json:"name"`
	Flags string `json:"flags"`
}

// String names the need in a message.
func (n Need) String() string {
	if n.Kind == patternNeed {
		return fmt.Sprintf("the regular expression /%.200s/%s", n.Name, n.Flags)
	}
	return n.Name
}

// Needs lists what the source takes from its engine. beside are the sources that run with it,
// such as its modules, and so may define a name or test for it.
func (s Source) Needs(beside ...Source) []Need {
	all := []*names{s.names()}
	for _, other := range beside {
		all = append(all, other.names())
	}
	mayMakeUpNames := slices.ContainsFunc(all, func(n *names) bool { return n.mayMakeUpNames })

	var needs []Need
	for _, use := range s.names().uses {
		isAccountedFor := slices.ContainsFunc(all, func(n *names) bool { return n.accountsFor(use) })
		if !isAccountedFor && (!mayMakeUpNames || use.isKnown()) {
			needs = append(needs, use.Need)
		}
	}
	return SortNeeds(needs)
}

// SortNeeds sorts needs in place, and returns them without repeats.
func SortNeeds(needs []Need) []Need {
	slices.SortFunc(needs, func(a, b Need) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Flags, b.Flags))
	})
	return slices.Compact(needs)
}

// isKnown reports whether a need is of something that engines are known to have, and so is no name of a library's.
func (n Need) isKnown() bool {
	switch n.Kind {
	case globalNeed:
		return builtIns().globals[n.Name] || n.isDropped()
	case methodNeed:
		return builtIns().methods[n.Name] || n.isDropped()
	default:
		return n.Kind != evalNeed // libraries keep it for templates that few callers use
	}
}

type builtInNames struct {
	globals map[string]bool
	methods map[string]bool
}

// builtIns are those of the provider's own engine.
var builtIns = sync.OnceValue(func() builtInNames {
	vm := goja.New()
	found := builtInNames{globals: map[string]bool{}, methods: map[string]bool{}}
	for _, name := range vm.GlobalObject().GetOwnPropertyNames() {
		found.globals[name] = true
		global, _ := vm.Get(name).(*goja.Object)
		if global == nil {
			continue
		}
		if prototype, ok := global.Get("prototype").(*goja.Object); ok {
			for _, method := range prototype.GetOwnPropertyNames() {
				found.methods[method] = true
			}
		}
	}
	return found
})

//go:embed lacking.js
var lackingSource string

// lackingAnswer has a digit for each need. It matches nothing in lacking.js itself, which servers quote after it.
var lackingAnswer = regexp.MustCompile(`lacking:([01]+):`)

// Question returns a script that fails to load on any engine, with an error that says which of the needs that engine lacks.
func Question(needs []Need) string {
	return strings.Replace(lackingSource, "NEEDS", jsonvalue.From(needs).String(), 1)
}

// Lacking reads the error of a Question. It finds nothing if that holds no answer.
func Lacking(needs []Need, answer string) []Need {
	match := lackingAnswer.FindStringSubmatch(answer)
	if match == nil || len(match[1]) != len(needs) {
		return nil
	}
	var lacking []Need
	for i, digit := range match[1] {
		if digit == '1' {
			lacking = append(lacking, needs[i])
		}
	}
	return lacking
}
