package rollout

import (
	"cmp"
	"slices"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/javascript"
	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/nameset"
)

// ChangedMaps names the views of next whose map is new, or may do something else than in live.
func ChangedMaps(live, next designdoc.Document) []string {
	before := live.Normalized()
	after := next.Normalized()
	differs := func(path ...string) bool { return !jsonvalue.Equal(before.Get(path...), after.Get(path...)) }
	var names []string
	for _, view := range next.Views() {
		if differs("views", view.Key, "map") || differs("views", "lib") || differs("language") {
			names = append(names, view.Key)
		}
	}
	return names
}

// ReplacedMaps is ChangedMaps without the new views, which have no rows to lose.
func ReplacedMaps(live, next designdoc.Document) []string {
	return slices.DeleteFunc(ChangedMaps(live, next), func(view string) bool {
		return !live.Body.Get("views", view, "map").Exists()
	})
}

// NewMaps is the rest of ChangedMaps.
func NewMaps(live, next designdoc.Document) []string {
	return nameset.Without(ChangedMaps(live, next), ReplacedMaps(live, next))
}

// Finding is what a view's new map did with a sample, beside the old one.
// Of the documents it holds only two ids.
type Finding struct {
	Database       string
	DesignDocument string
	View           string
	Sampled        int

	// Threw counts the documents on which only the new map threw, and Broke those of them that had rows.
	Threw int
	Broke int
	// Thrown is the kind of error on the document ThrownOn.
	Thrown   string
	ThrownOn string

	// HadRows counts the documents that the old map emits for.
	HadRows int
	// Silent counts those of them for which the new map returns and emits nothing, such as SilentOn.
	Silent   int
	SilentOn string
	// Emitted counts the documents that the new map emits for.
	Emitted int

	// Untried says why the new map could not be run, if it could not.
	Untried error
}

// IsNotable reports whether the new map does worse than the old on any document.
func (f Finding) IsNotable() bool { return f.Threw > 0 || f.Silent > 0 || f.Untried != nil }

// TryMap runs a view's old and new maps on documents.
func TryMap(live, next designdoc.Document, view string, documents []cloudant.Sampled, inQuickJS bool) Finding {
	finding := Finding{View: view, Sampled: len(documents)}
	if len(documents) == 0 || !next.IsJavaScript() {
		return finding
	}
	bodies := make([][]byte, len(documents))
	for i, document := range documents {
		bodies[i] = document.Body
	}
	after, err := next.TryMap(view, bodies, inQuickJS)
	if err != nil {
		finding.Untried = err
		return finding
	}
	before, err := live.TryMap(view, bodies, inQuickJS)
	if err != nil {
		before = make([]javascript.Trial, len(documents)) // as for a new view
	}
	for i, document := range documents {
		finding.add(document.ID, before[i], after[i])
	}
	return finding
}

func (f *Finding) add(id string, before, after javascript.Trial) {
	hadRows := before.Rows > 0
	if hadRows {
		f.HadRows++
	}
	switch {
	case after.Rows > 0:
		f.Emitted++
	case after.Threw != "" && before.Threw == "":
		// The best example is a document that loses its rows.
		if f.Threw == 0 || hadRows && f.Broke == 0 {
			f.Thrown = after.Threw
			f.ThrownOn = id
		}
		f.Threw++
		if hadRows {
			f.Broke++
		}
	case hadRows:
		f.Silent++
		f.SilentOn = cmp.Or(f.SilentOn, id)
	}
}
