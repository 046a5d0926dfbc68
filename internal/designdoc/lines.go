package designdoc

import (
	"strings"

	"terraform-provider-cloudant/internal/jsonvalue"
)

// Joined returns the document with each function or module that is written as an array of lines
// made one string. JSON has no strings of several lines, so many projects keep them that way.
func (d Document) Joined() Document {
	return Document{Body: d.Body.MapMembers(func(field string, value jsonvalue.Value) jsonvalue.Value {
		switch field {
		case "views":
			return value.MapMembers(joinView)
		case "indexes", "nouveau":
			return value.MapMembers(func(_ string, index jsonvalue.Value) jsonvalue.Value {
				return joinMembers(index, "index")
			})
		case "filters", "shows", "lists", "updates":
			return value.MapMembers(func(name string, function jsonvalue.Value) jsonvalue.Value {
				return joinModules(name, joinLines(function))
			})
		case "validate_doc_update", "rewrites":
			return joinLines(value)
		case "lib":
			return joinModules(field, value)
		default:
			return value
		}
	})}
}

func joinView(name string, view jsonvalue.Value) jsonvalue.Value {
	if name == "lib" {
		return joinModules(name, view)
	}
	return joinMembers(view, "map", "reduce")
}

func joinMembers(object jsonvalue.Value, keys ...string) jsonvalue.Value {
	for _, key := range keys {
		if member := object.Get(key); member.Kind == jsonvalue.Array {
			object = object.With(key, joinLines(member))
		}
	}
	return object
}

// joinModules joins the arrays in a tree that export something. Any other may be a list of words.
func joinModules(_ string, tree jsonvalue.Value) jsonvalue.Value {
	if joined := joinLines(tree); exporting.MatchString(joined.Text) {
		return joined
	}
	return tree.MapMembers(joinModules)
}

// joinLines joins an array of strings, and returns anything else as it is.
func joinLines(value jsonvalue.Value) jsonvalue.Value {
	if len(value.Items) == 0 {
		return value
	}
	lines := make([]string, len(value.Items))
	for i, item := range value.Items {
		if item.Kind != jsonvalue.String {
			return value
		}
		lines[i] = item.Text
	}
	return jsonvalue.NewString(strings.Join(lines, "\n"))
}
