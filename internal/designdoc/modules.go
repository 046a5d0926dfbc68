package designdoc

import (
	"maps"
	"slices"
	"sync"

	"terraform-provider-cloudant/internal/javascript"
	"terraform-provider-cloudant/internal/jsonvalue"
)

// module is a text in a design document that a function may require. It is scanned and parsed at most once.
type module struct {
	path     []string
	text     string
	requires func() map[string]bool
	exports  func() bool
	parse    func() (javascript.Source, error)
}

// library lists all of a document's texts, in the order of their paths.
type library func() []*module

func newLibrary(body jsonvalue.Value) library {
	return sync.OnceValue(func() []*module { return modulesIn(body.Without(attachmentsField).Sorted(), nil) })
}

func modulesIn(value jsonvalue.Value, at []string) []*module {
	if value.Kind == jsonvalue.String && len(at) > 0 {
		text := cleanSource(value.Text)
		return []*module{{
			path:     at,
			text:     text,
			requires: sync.OnceValue(func() map[string]bool { return requiredBy(text) }),
			exports:  sync.OnceValue(func() bool { return exporting.MatchString(text) }),
			parse:    sync.OnceValues(func() (javascript.Source, error) { return javascript.ParseModule(text) }),
		}}
	}
	var modules []*module
	for _, member := range value.Members {
		modules = append(modules, modulesIn(member.Value, append(slices.Clip(at), member.Key))...)
	}
	return modules
}

func requiredBy(source string) map[string]bool {
	names := map[string]bool{}
	addRequired(names, jsonvalue.NewString(source))
	return names
}

// modulesOf returns the modules that a source requires, and those that they do.
// It goes by the last name in a path; one that is computed may be any module's.
func (l library) modulesOf(source string) []*module {
	names := requiredBy(source)
	if len(names) == 0 {
		return nil
	}
	var found []*module
	rest := slices.Clone(l())
	for before := -1; before != len(found); {
		before = len(found)
		rest = slices.DeleteFunc(rest, func(m *module) bool {
			isRequired := names[m.path[len(m.path)-1]] || names[computedName] && m.exports()
			if isRequired {
				found = append(found, m)
				maps.Copy(names, m.requires())
			}
			return isRequired
		})
	}
	return found
}
