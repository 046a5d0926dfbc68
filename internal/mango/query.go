// Package mango reads Mango (Cloudant Query) indexes and queries, and works out with
// no server whether an index can answer one. It does no I/O.
package mango

import (
	"errors"
	"fmt"
	"strings"

	"terraform-provider-cloudant/internal/jsonvalue"
)

const designPrefix = "_design/"

var (
	errNoSelector = errors.New(`it has no selector; write the body of a _find request, ` +
		`as in jsonencode({ selector = { type = "order" } })`)
	errUseIndex = errors.New(`its use_index must be a design document's name, ` +
		`or a list of that and an index's name, as in ["by_date", "by_date"]`)
)

// Query is the body of a _find request.
type Query struct {
	Body jsonvalue.Value
}

// SortField is one entry of a query's sort, or of a JSON index's fields, which are spelt alike.
type SortField struct {
	Name       string
	Descending bool
}

// Address names an index. Either part is empty if it is not given or not known.
type Address struct {
	DesignDocument string
	Name           string
}

// ParseQuery reads a query. Options that are null count as left out, which suits jsonencode.
// It leaves unknown options and operators to the server, since newer ones have more.
func ParseQuery(text string) (Query, error) {
	body, err := jsonvalue.ParseObject(text)
	if err != nil {
		return Query{}, err
	}
	body = body.MapMembers(func(_ string, option jsonvalue.Value) jsonvalue.Value {
		if option.Kind == jsonvalue.Null {
			return jsonvalue.Value{}
		}
		return option
	})

	switch selector := body.Get("selector"); {
	case !selector.Exists():
		return Query{}, errNoSelector
	case selector.Kind != jsonvalue.Object:
		return Query{}, fmt.Errorf("its selector is %s, not an object", selector.Kind)
	}
	if sort := body.Get("sort"); sort.Exists() {
		if _, err := ParseSort(sort); err != nil {
			return Query{}, fmt.Errorf("its sort is not valid: %w", err)
		}
	}
	if partition := body.Get("partition"); partition.Exists() && partition.Kind != jsonvalue.String {
		return Query{}, fmt.Errorf("its partition is %s, not a string", partition.Kind)
	}
	if _, err := parseUseIndex(body.Get("use_index")); err != nil {
		return Query{}, err
	}
	return Query{Body: body}, nil
}

// ParseSort reads a list of fields that all have one direction.
func ParseSort(list jsonvalue.Value) ([]SortField, error) {
	const example = `write a list such as ["date"] or [{ "date": "desc" }]`
	if list.Kind != jsonvalue.Array {
		return nil, fmt.Errorf("it is %s; %s", list.Kind, example)
	}
	var fields []SortField
	for _, item := range list.Items {
		field, ok := parseSortField(item)
		if !ok {
			return nil, fmt.Errorf("%.100s is not one field and its direction; %s", item, example)
		}
		if len(fields) > 0 && field.Descending != fields[0].Descending {
			return nil, fmt.Errorf("%q goes the other way than %q, and the server allows one direction for all fields",
				field.Name, fields[0].Name)
		}
		fields = append(fields, field)
	}
	return fields, nil
}

func parseSortField(item jsonvalue.Value) (SortField, bool) {
	if item.Kind == jsonvalue.String {
		return SortField{Name: item.Text}, item.Text != ""
	}
	if len(item.Members) != 1 {
		return SortField{}, false
	}
	direction := item.Members[0].Value.Text
	field := SortField{Name: item.Members[0].Key, Descending: direction == "desc"}
	return field, field.Name != "" && (direction == "asc" || direction == "desc")
}

func parseUseIndex(option jsonvalue.Value) (Address, error) {
	var named Address
	switch {
	case !option.Exists():
	case option.Kind == jsonvalue.String:
		named.DesignDocument, named.Name, _ = strings.Cut(strings.TrimPrefix(option.Text, designPrefix), "/")
		if strings.Contains(named.Name, "/") {
			return Address{}, errUseIndex
		}
	case option.Kind == jsonvalue.Array && len(option.Items) <= 2:
		parts := []*string{&named.DesignDocument, &named.Name}
		for i, item := range option.Items {
			if item.Kind != jsonvalue.String {
				return Address{}, errUseIndex
			}
			*parts[i] = item.Text
		}
	default:
		return Address{}, errUseIndex
	}
	named.DesignDocument = strings.TrimPrefix(named.DesignDocument, designPrefix)
	return named, nil
}

func (q Query) sortFields() []string {
	fields, _ := ParseSort(q.Body.Get("sort")) // ParseQuery has checked it; if absent, there are none
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Name
	}
	return names
}

func (q Query) useIndex() Address {
	named, _ := parseUseIndex(q.Body.Get("use_index")) // ParseQuery has checked it
	return named
}

// Names reports whether the query's use_index stands for an index.
func (q Query) Names(index Address) bool {
	named := q.useIndex()
	return named.DesignDocument != "" &&
		named.DesignDocument == index.DesignDocument &&
		(named.Name == "" || named.Name == index.Name)
}

// NamesAnother reports whether the query has a use_index, and it does not stand for an index.
func (q Query) NamesAnother(index Address) bool {
	return q.useIndex().DesignDocument != "" && !q.Names(index)
}

// Using returns the query with a use_index that names an index.
func (q Query) Using(index Address) Query {
	return Query{Body: q.Body.With("use_index", index.useIndex())}
}

// Respelt is Using in the query's own spelling of "_design/d/i", which older servers take for a design document's name.
func (q Query) Respelt(index Address) Query {
	if given := q.Body.Get("use_index").Text; !strings.HasPrefix(given, designPrefix) || q.useIndex().Name == "" {
		return q.Using(index)
	}
	return Query{Body: q.Body.With("use_index", jsonvalue.NewString(designPrefix+index.DesignDocument+"/"+index.Name))}
}

func (q Query) forbidsFallback() bool {
	option := q.Body.Get("allow_fallback")
	return option.Kind == jsonvalue.Bool && !option.IsTrue()
}

func (a Address) useIndex() jsonvalue.Value {
	return jsonvalue.From([]string{a.DesignDocument, a.Name})
}

// Partition returns the partition that the query is for, which is empty for a global query.
// Applications mostly give it in the URL, so a query need not say.
func (q Query) Partition() (key string, isGiven bool) {
	partition := q.Body.Get("partition")
	return partition.Text, partition.Exists()
}

// In returns the query for a partition, or for the whole database if the key is empty.
func (q Query) In(partition string) Query {
	return Query{Body: q.Body.With("partition", jsonvalue.NewString(partition))}
}
