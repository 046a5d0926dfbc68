package advice

import (
	"fmt"
	"slices"
	"strings"

	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/nameset"
	"terraform-provider-cloudant/internal/reducer"
)

// explain returns the parts of the trial's results, or nil unless it can explain most of them.
func (t trial) explain() []part {
	if !t.isSensible() {
		return nil
	}
	e := explainer{columns: columnsOf(t)}
	parts := e.explain(t.outcome, "")
	figures := len(withRole(parts, figureRoles...))
	lists := len(withRole(parts, listRoles...))
	others := len(withRole(parts, chosen, unknown))
	switch {
	case isOneRow(parts):
		return parts
	case figures > 0 && figures >= lists+others:
		return parts
	case figures == 0 && lists > 0 && lists >= others:
		// A reader that gets all the rows can do the rest itself.
		if len(withRole(parts, unknown)) == 0 || len(withRole(parts, collected)) == lists {
			return parts
		}
		return nil
	default:
		return nil
	}
}

// isOneRow passes a single part only. Fields that come from different rows are a merge.
func isOneRow(parts []part) bool {
	return len(parts) == 1 && (parts[0].role == carried || parts[0].role == chosen)
}

// choosesText reports whether the results are the least or the greatest of values that are text.
func (t trial) choosesText() bool {
	values := t.values()
	is := func(choose func([]string) string) bool {
		return t.always(func(s sample) bool { return s.result.String() == choose(textsOf(pick(values, s.rows))) })
	}
	return t.isAlways(jsonvalue.String) && (is(slices.Min) || is(slices.Max))
}

type explainer struct {
	columns []column
}

// explain returns the parts of one piece of the results, or nil.
func (e explainer) explain(o outcome, name string) []part {
	if o.isConstant() {
		first := o.all()[0].result
		// A zero, a null or an empty list may be waiting for rows of a kind that was not generated.
		if isFalsy(first) || first.Kind == jsonvalue.Array || first.Kind == jsonvalue.Object {
			return nil
		}
		return []part{{role: constant, name: name}}
	}

	var parts []part
	switch {
	case o.picksByPlace():
		return []part{{role: carried, name: name}}
	case o.isAlways(jsonvalue.Object):
		parts = e.explainObjects(o, name)
	case o.isAlways(jsonvalue.Array):
		parts = e.explainArrays(o, name)
	default:
		if p, found := e.explainScalars(o); found {
			p.name = name
			parts = []part{p}
		}
	}
	// The row with the greatest time has the greatest time, but it is the row that is kept.
	if len(parts) != 1 && o.picksByOrder() {
		return []part{{role: chosen, name: name}}
	}
	return parts
}

func (e explainer) explainObjects(o outcome, name string) []part {
	first := o.all()[0].result
	hasSameFields := func(s sample) bool { return slices.Equal(keysOf(s.result), keysOf(first)) }
	if !o.always(hasSameFields) {
		return e.explainGroups(o, name)
	}
	var parts []part
	for _, member := range first.Members {
		field := o.within(func(v jsonvalue.Value) jsonvalue.Value { return v.Get(member.Key) })
		found := e.explain(field, join(name, member.Key))
		if found == nil {
			found = []part{{role: unknown, name: join(name, member.Key)}}
		}
		parts = append(parts, found...)
	}
	return parts
}

// explainGroups takes objects whose keys come from the rows. Under each key
// is a result for the rows that give that key, so those make a sample of their own.
func (e explainer) explainGroups(o outcome, name string) []part {
	groups := outcome{singles: make([]jsonvalue.Value, len(o.singles))}
	isOneEach := true
	for i, single := range o.singles {
		isOneEach = isOneEach && len(single.Members) <= 1
		if len(single.Members) > 0 {
			groups.singles[i] = single.Members[0].Value
		}
	}
	if !isOneEach {
		return o.explainAsSum(name)
	}
	for _, s := range o.samples {
		for _, member := range s.result.Members {
			rows := slices.DeleteFunc(slices.Clone(s.rows), func(row int) bool { return !o.singles[row].Get(member.Key).Exists() })
			if len(rows) == 0 {
				return nil
			}
			groups.samples = append(groups.samples, sample{rows: rows, result: member.Value})
		}
	}
	isSet := groups.always(func(s sample) bool {
		return len(unique(append(textsOf(pick(groups.singles, s.rows)), s.result.String()))) == 1
	})
	if isSet {
		return []part{{role: distinct, name: name}}
	}
	parts := e.explain(groups, name)
	for i := range parts {
		parts[i].isGrouped = true
	}
	return parts
}

// explainAsSum passes results of any shape that _sum gives from the result for each row.
func (o outcome) explainAsSum(name string) []part {
	isSum := o.always(func(s sample) bool {
		total, err := reducer.Apply("_sum", pick(o.singles, s.rows), reducer.Collation{})
		return err == nil && reducer.SameResult(total, s.result)
	})
	if !isSum {
		return nil
	}
	return []part{{role: sum, name: name, source: source{origin: derived}}}
}

func (e explainer) explainArrays(o outcome, name string) []part {
	length := len(o.all()[0].result.Items)
	if !o.always(func(s sample) bool { return len(s.result.Items) == length }) {
		if listRole, found := o.roleOfList(); found {
			return []part{{role: listRole, name: name}}
		}
		return o.explainAsSum(name)
	}
	var parts []part
	for i := range length {
		item := o.within(func(v jsonvalue.Value) jsonvalue.Value { return v.Items[i] })
		found := e.explain(item, fmt.Sprintf("%s[%d]", name, i))
		if found == nil {
			return nil
		}
		parts = append(parts, found...)
	}
	return parts
}

// roleOfList compares each list with the lists for its rows, put together.
func (o outcome) roleOfList() (role, bool) {
	keepsAll, keepsEachOnce, keepsSome := true, true, true
	longest := 0
	for _, s := range o.all() {
		var given []string
		for _, single := range pick(o.singles, s.rows) {
			given = append(given, textsOf(single.Items)...)
		}
		slices.Sort(given)
		kept := slices.Sorted(slices.Values(textsOf(s.result.Items)))
		keepsAll = keepsAll && slices.Equal(kept, given)
		keepsEachOnce = keepsEachOnce && slices.Equal(kept, slices.Compact(slices.Clone(given)))
		keepsSome = keepsSome && len(nameset.Without(kept, given)) == 0
		longest = max(longest, len(kept))
	}
	isCutShort := func(s sample) bool { return len(s.result.Items) == min(len(s.rows), longest) }
	switch {
	case keepsAll:
		return collected, true
	case keepsEachOnce:
		return distinct, true
	default:
		return ranked, keepsSome && o.always(isCutShort)
	}
}

func keysOf(object jsonvalue.Value) []string {
	var keys []string
	for _, member := range object.Members {
		keys = append(keys, member.Key)
	}
	slices.Sort(keys)
	return keys
}

func textsOf(values []jsonvalue.Value) []string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = value.String()
	}
	return texts
}

func join(path, key string) string {
	return strings.TrimPrefix(path+"."+key, ".")
}
