package designdoc

import (
	"fmt"
	"maps"
	"slices"

	"terraform-provider-cloudant/internal/javascript"
	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/reducer"
)

// Function is one of a document's JavaScript functions.
type Function struct {
	Path []string
	// Subject opens a sentence about it.
	Subject string
	// Harm says what becomes of its callers if it fails.
	Harm   string
	Source string
	// modules are those that it requires, and that those require.
	modules []*module
	// parsed is set once it is known to have changed.
	parsed javascript.Source
}

// IsOfView reports whether it is a map or a reduce, which a server compiles before it stores them.
func (f Function) IsOfView() bool { return f.Path[0] == "views" }

// functionKinds describes the fields that hold functions by name.
var functionKinds = map[string]struct{ noun, part, harm string }{
	"filters": {noun: "Filter", harm: "every feed that uses it would fail"},
	"updates": {noun: "Update handler", harm: "requests to it would fail"},
	"shows":   {noun: "Show", harm: "requests to it would fail"},
	"lists":   {noun: "List", harm: "requests to it would fail"},
	"indexes": {noun: "Search index", part: "index", harm: "the index would leave documents out"},
	"nouveau": {noun: "Nouveau index", part: "index", harm: "the index would leave documents out"},
}

// functions lists the document's.
func (d Document) functions() []Function {
	if !d.IsJavaScript() {
		return nil
	}
	body := d.tidy(cleanSource)
	texts := newLibrary(body)
	var functions []Function
	add := func(subject, harm string, path ...string) {
		if source := body.Get(path...); source.Kind == jsonvalue.String {
			functions = append(functions, Function{
				Path:    path,
				Subject: subject,
				Harm:    harm,
				Source:  source.Text,
				modules: texts.modulesOf(source.Text),
			})
		}
	}
	for _, view := range d.Views() {
		add(fmt.Sprintf("The map function of view %q", view.Key), "the view would leave documents out", "views", view.Key, "map")
		if !reducer.LooksLikeName(body.Get("views", view.Key, "reduce").Text) {
			add(fmt.Sprintf("The reduce function of view %q", view.Key), "the view would give null", "views", view.Key, "reduce")
		}
	}
	for _, field := range slices.Sorted(maps.Keys(functionKinds)) {
		kind := functionKinds[field]
		for _, member := range body.Get(field).Members {
			path := []string{field, member.Key}
			if kind.part != "" {
				path = append(path, kind.part)
			}
			add(fmt.Sprintf("%s %q", kind.noun, member.Key), kind.harm, path...)
		}
	}
	add("validate_doc_update", "writes to the database would fail", "validate_doc_update")
	return functions
}

// ChangedFunctions lists those that none of the earlier documents has, with the same modules and language.
// It leaves out what no server compiles, since Check has reported that.
func (d Document) ChangedFunctions(earlier ...Document) []Function {
	var known []Function
	for _, document := range earlier {
		if document.Language() == d.Language() {
			known = append(known, document.functions()...)
		}
	}
	var changed []Function
	for _, f := range d.functions() {
		if slices.ContainsFunc(known, f.isSame) {
			continue
		}
		if function, err := parseForServers(f.Source); err == nil {
			f.parsed = function.Source
			changed = append(changed, f)
		}
	}
	return changed
}

func (f Function) isSame(other Function) bool {
	return slices.Equal(f.Path, other.Path) &&
		trimSource(f.Source) == trimSource(other.Source) &&
		slices.EqualFunc(f.modules, other.modules, func(a, b *module) bool { return trimSource(a.text) == trimSource(b.text) })
}

// sources returns the function's, and then those of its modules that parse.
func (f Function) sources() []javascript.Source {
	sources := []javascript.Source{f.parsed}
	for _, required := range f.modules {
		if source, err := required.parse(); err == nil {
			sources = append(sources, source)
		}
	}
	return sources
}

// Needs lists what the function and its modules take from the server's engine.
func (f Function) Needs() []javascript.Need {
	var needs []javascript.Need
	sources := f.sources()
	for _, source := range sources {
		needs = append(needs, source.Needs(sources...)...)
	}
	return javascript.SortNeeds(needs)
}

// DroppedFeatures lists what the function and its modules use of SpiderMonkey's that QuickJS lacks.
func (f Function) DroppedFeatures() []string {
	var uses []string
	sources := f.sources()
	for _, source := range sources {
		uses = append(uses, source.DroppedFeatures(sources...)...)
	}
	slices.Sort(uses)
	return slices.Compact(uses)
}
