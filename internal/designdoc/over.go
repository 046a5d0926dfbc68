package designdoc

import (
	"golang.org/x/text/unicode/norm"

	"terraform-provider-cloudant/internal/jsonvalue"
)

// Over returns the body to store in place of live. Whatever keeps its meaning keeps its
// stored form: signatures cover exact bytes and order, and an edit must change nothing else.
func (d Document) Over(live Document, databasePartitioned bool) Document {
	wanted := d.tidy(cleanSource)
	if !live.Exists() {
		return Document{Body: wanted}
	}
	before, after := meanings(live, d, databasePartitioned)
	liveInWantedSpelling := wanted.Edit(after, before)
	body := live.Body.Edit(liveInWantedSpelling, wanted)

	// Edit keeps what a meaning leaves out: an index's default analyzer, an attachment's digest,
	// and the order of a Mango index's fields. Those go with what they belong to.
	settle := func(field string, unchanged, changed func(name string) jsonvalue.Value) {
		body = body.With(field, body.Get(field).MapMembers(func(name string, _ jsonvalue.Value) jsonvalue.Value {
			switch {
			case !memberNamed(wanted.Get(field), name).Exists():
				return jsonvalue.Value{}
			case jsonvalue.Equal(memberNamed(before.Get(field), name), memberNamed(after.Get(field), name)):
				return unchanged(name)
			default:
				return changed(name)
			}
		}))
	}
	from := func(object jsonvalue.Value) func(string) jsonvalue.Value {
		return func(name string) jsonvalue.Value { return memberNamed(object, name) }
	}
	settle("indexes", from(live.Body.Get("indexes")), from(body.Get("indexes")))
	settle(attachmentsField, from(live.Body.Get(attachmentsField).MapMembers(stubOf)), from(wanted.Get(attachmentsField)))
	if (d.IsMango() || live.IsMango()) && !sameViews(before, after) {
		settle("views", from(live.Body.Get("views")), from(wanted.Get("views")))
	}
	return Document{Body: body}
}

// memberNamed finds a member by its name as stored, or in the normal form that Terraform gives it.
func memberNamed(object jsonvalue.Value, name string) jsonvalue.Value {
	if member := object.Get(name); member.Exists() {
		return member
	}
	return object.Get(norm.NFC.String(name))
}
