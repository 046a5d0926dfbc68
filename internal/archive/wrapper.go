package archive

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"terraform-provider-cloudant/internal/jsonvalue"
)

const (
	// lookAheadBytes is how far an _id is sought. It is more than CouchDB's largest document.
	lookAheadBytes = 9 << 20
	// maxWrapping is reached by a saved _bulk_get reply.
	maxWrapping = 3
)

var (
	// documentKeys are found only in a document.
	documentKeys = []string{"_id", "_rev", "_attachments"}
	// listKeys hold documents or rows, and rowKeys one document.
	listKeys = []string{"rows", "docs", "results"}
	rowKeys  = []string{"doc", "ok"}
	// hintKeys tell what an object is that has no documents in it.
	hintKeys = []string{
		"name", "version", "mode", "marker", "parent", "db_info", "seq", "last_seq",
		"id", "key", "value", "changes", "deleted", "error",
	}
)

// isAtDocument reports whether the object that comes next is a document, and not a wrapper.
// A document may have a field named rows or docs ahead of its _id, so it takes looking ahead.
func (r *reader) isAtDocument() bool {
	const usualStart = `{"_id"`
	if bytes.HasPrefix(r.in.peek(len(usualStart)), []byte(usualStart)) {
		return true
	}
	r.ahead.Reset(io.LimitReader(&lookAhead{in: r.in}, lookAheadBytes), lenient...)
	_, err := r.ahead.ReadToken()
	mayWrap := false
	for err == nil && r.ahead.PeekKind() == '"' {
		key, keyErr := r.ahead.ReadToken()
		if keyErr != nil {
			return !mayWrap
		}
		name := key.String()
		if slices.Contains(documentKeys, name) {
			return true
		}
		mayWrap = mayWrap || slices.Contains(listKeys, name) || slices.Contains(rowKeys, name)
		err = r.ahead.SkipValue()
	}
	isWhole := err == nil && r.ahead.PeekKind() == '}'
	return !isWhole && !mayWrap
}

// wrapper consumes an object that is no document: a reply, one of its rows, or a tool's note.
func (r *reader) wrapper(depth int) error {
	if depth > maxWrapping {
		return errNoID
	}
	before := r.documents
	hasList := false
	hints := hints{}
	err := r.in.members(func(key []byte, kind byte) error {
		name, err := unquote(key)
		switch {
		case err != nil:
			return err
		case slices.Contains(documentKeys, name):
			return fmt.Errorf("a document has its %s after more than %d bytes; put it first", name, lookAheadBytes)
		case kind == '[' && slices.Contains(listKeys, name):
			hasList = true
			return r.array(depth)
		case kind == '{' && slices.Contains(rowKeys, name):
			return r.object(depth + 1)
		}
		value, err := r.in.appendValue(nil)
		if slices.Contains(hintKeys, name) {
			hints[name] = value
		}
		return err
	})

	switch {
	case err != nil:
		return err
	case hints.has("error") && !hints.isMissingRow():
		return errors.New("it has a server's error in place of documents; make the export again")
	case r.documents > before, hasList && depth == 0:
		return nil
	default:
		return r.judge(hints, depth)
	}
}

// hints are some members of a wrapper, as they are written.
type hints map[string][]byte

func (n hints) has(keys ...string) bool {
	return !slices.ContainsFunc(keys, func(key string) bool { return n[key] == nil })
}

// isMissingRow reports whether the object is a row for a key that has no document.
func (n hints) isMissingRow() bool {
	var value struct {
		Deleted bool `json:"deleted"`
	}
	_ = jsonvalue.DecodeBulk(n["value"], &value) // a view's value may be anything
	return n.has("key") && (value.Deleted || string(n["error"]) == `"not_found"`)
}

// judge refuses an object without documents, unless it is one that an export has beside them.
func (r *reader) judge(n hints, depth int) error {
	isMarker := fmt.Sprintf(`{"marker":%s}`, n["marker"]) == resumeMarker
	switch {
	case n.isMissingRow():
		return nil
	case n.has("id", "key"), n.has("id", "changes"):
		return errors.New("a row has no document; make the export again with include_docs=true")
	case depth > 0 && isMarker:
		return errSyntax
	case depth > 0:
		return errNoID
	case n.has("name", "version", "mode"):
		r.hasHeader = true
		r.isIncremental = r.isIncremental || string(n["mode"]) == `"incremental"`
		return nil
	case bytes.Contains(n["parent"], []byte(`"sha256"`)):
		r.isIncremental = true
		return nil
	case isMarker, n.has("db_info"), n.has("last_seq"), n.has("seq") && len(n) == 1:
		return nil
	default:
		return errNoID
	}
}
