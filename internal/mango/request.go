package mango

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-cloudant/internal/jsonvalue"
)

// maxRequestFields is far more than any real index has, and keeps the checks of one quick.
const maxRequestFields = 1000

// requestKinds lists the members of a request to _index.
var requestKinds = map[string]jsonvalue.Kind{
	"index":       jsonvalue.Object,
	"ddoc":        jsonvalue.String,
	"name":        jsonvalue.String,
	"type":        jsonvalue.String,
	"partitioned": jsonvalue.Bool,
	"w":           jsonvalue.Number,
}

// Request is the body of a POST to _index.
type Request struct {
	// Address has the parts that the request gives.
	Address
	Index Index
}

// ParseRequest reads a request, and refuses what the server would.
func ParseRequest(text string, validateDesignName func(string) error) (Request, error) {
	body, err := jsonvalue.ParseObject(text)
	if err != nil {
		return Request{}, err
	}
	if err := checkRequestMembers(body); err != nil {
		return Request{}, err
	}
	indexType := cmp.Or(body.Get("type").Text, JSONIndex)
	if err := checkDefinition(indexType, body.Get("index")); err != nil {
		return Request{}, err
	}

	request := Request{Index: ReadIndex(indexType, body.Get("index"), body.Get("partitioned"))}
	request.Name = body.Get("name").Text
	if ddoc := body.Get("ddoc"); ddoc.Exists() {
		request.DesignDocument = strings.TrimPrefix(ddoc.Text, designPrefix)
		if err := validateDesignName(request.DesignDocument); err != nil {
			return Request{}, fmt.Errorf("its ddoc cannot be used: %w", err)
		}
	}
	return request, nil
}

// Body returns the request as JSON.
func (r Request) Body() jsonvalue.Value {
	body := jsonvalue.NewObject().With("index", r.Index.Definition())
	if r.DesignDocument != "" {
		body = body.With("ddoc", jsonvalue.NewString(r.DesignDocument))
	}
	if r.Name != "" {
		body = body.With("name", jsonvalue.NewString(r.Name))
	}
	if r.Index.Partitioned != nil {
		body = body.With("partitioned", jsonvalue.NewBool(*r.Index.Partitioned))
	}
	return body.With("type", jsonvalue.NewString(r.Index.Type))
}

func checkRequestMembers(body jsonvalue.Value) error {
	if !body.Get("index").Exists() {
		return fmt.Errorf(`it has no "index", so it is not a request to _index; %s`, adviseOnRequest(body))
	}
	for _, member := range body.Members {
		kind, isKnown := requestKinds[member.Key]
		switch {
		case member.Key == filterKey || member.Key == "fields":
			return fmt.Errorf(`it has %q beside "index"; move it inside`, member.Key)
		case !isKnown:
			return fmt.Errorf("it has %.100q, which the server refuses; "+
				"a request has only index, ddoc, name, type, partitioned and w", member.Key)
		case member.Value.Kind != kind:
			return fmt.Errorf("its %s is %s, not %s", member.Key, member.Value.Kind, kind)
		case kind == jsonvalue.String && member.Value.Text == "":
			return fmt.Errorf("its %s is empty; give it a value, or leave it out", member.Key)
		}
	}
	return nil
}

// adviseOnRequest says what to do with JSON that is easily taken for a request.
func adviseOnRequest(body jsonvalue.Value) string {
	switch {
	case body.Get("def").Exists():
		return `it looks like an entry of the server's list of indexes, so rename "def" to "index"`
	case body.Get("indexes").Kind == jsonvalue.Array:
		return "it looks like a list of indexes, so give each a cloudant_index of its own, with for_each"
	case len(body.Only("views", "indexes", "language").Members) > 0:
		return "it looks like a design document, which cloudant_design_document takes as its json"
	default:
		return `write it as in {"index": {"fields": ["owner"]}, "ddoc": "owners", "name": "by_owner"}`
	}
}

func checkDefinition(indexType string, definition jsonvalue.Value) error {
	if filter := definition.Get(filterKey); filter.Exists() && filter.Kind != jsonvalue.Object {
		return fmt.Errorf("its index.%s is %s, not an object", filterKey, filter.Kind)
	}
	if count := len(definition.Get("fields").Items); count > maxRequestFields {
		return fmt.Errorf("its index has %d fields, and the limit is %d", count, maxRequestFields)
	}
	switch indexType {
	case JSONIndex:
		return checkSortedDefinition(definition)
	case TextIndex, NouveauIndex:
		return checkSearchFields(definition.Get("fields"))
	default:
		return fmt.Errorf(`its type is %.100q; write "json", "text" or "nouveau"`, indexType)
	}
}

func checkSortedDefinition(definition jsonvalue.Value) error {
	if _, err := ParseSort(definition.Get("fields")); err != nil {
		return fmt.Errorf("its index.fields is not valid: %w", err)
	}
	if others := definition.Without("fields", filterKey).Members; len(others) > 0 {
		return fmt.Errorf("its index has %.100q, which the server refuses; a json index has only fields and %s",
			others[0].Key, filterKey)
	}
	return nil
}

var errSearchFields = errors.New(`its index.fields is not valid: a text index takes a list ` +
	`such as [{"name": "total", "type": "number"}], or none for every field`)

func checkSearchFields(fields jsonvalue.Value) error {
	if !fields.Exists() || fields.Text == "all_fields" {
		return nil
	}
	isMalformed := func(field jsonvalue.Value) bool {
		return len(field.Members) != 2 || field.Get("name").Text == "" || field.Get("type").Text == ""
	}
	if fields.Kind != jsonvalue.Array || slices.ContainsFunc(fields.Items, isMalformed) {
		return errSearchFields
	}
	return nil
}
