package jsonvalue

import "golang.org/x/text/unicode/norm"

// Edit makes in a stored object the change that leads from before to after, and no other.
// It is how a resource writes back an object of which it understands only a part.
//
// before is what the resource read from v, and after is what it wants, both in the resource's own
// spelling. Where they agree, v stays as it is: its unknown fields, its order and its spelling.
// Objects are edited member by member. Anything else is replaced whole, so sort what is a set.
func (v Value) Edit(before, after Value) Value {
	if Equal(before, after) {
		return v
	}
	if v.Kind != Object || !isObjectOrAbsent(before) || !isObjectOrAbsent(after) {
		return after
	}

	was := membersByKey(before)
	wanted := membersByKey(after)
	edited := v.MapMembers(func(key string, stored Value) Value {
		key = norm.NFC.String(key)
		return stored.Edit(was[key], wanted[key])
	})
	stored := membersByKey(v)
	for _, m := range after.Members {
		key := norm.NFC.String(m.Key)
		if !stored[key].Exists() && !Equal(was[key], m.Value) {
			edited.Members = append(edited.Members, m)
		}
	}
	if !after.Exists() {
		return edited.OrAbsent()
	}
	return edited
}

func isObjectOrAbsent(v Value) bool {
	return v.Kind == Object || v.Kind == Absent
}

// membersByKey indexes an object by its keys in the normal form that Terraform forces on them.
func membersByKey(v Value) map[string]Value {
	members := make(map[string]Value, len(v.Members))
	for _, m := range v.Members {
		members[norm.NFC.String(m.Key)] = m.Value
	}
	return members
}
