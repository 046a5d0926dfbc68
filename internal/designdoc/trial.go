package designdoc

import (
	"errors"

	"terraform-provider-cloudant/internal/javascript"
	"terraform-provider-cloudant/internal/jsonvalue"
)

// TryMap runs a view's map function on JSON documents, and says for each what it did.
// The caller leaves out deleted documents and design documents, as a server does.
//
// An error means that the provider's engine cannot tell what a server would do, and never
// that the function threw. It holds nothing of the documents.
func (d Document) TryMap(view string, documents [][]byte, inQuickJS bool) ([]javascript.Trial, error) {
	body := d.tidy(cleanSource)
	source := body.Get("views", view, "map")
	if !d.IsJavaScript() || source.Kind != jsonvalue.String {
		return nil, errors.New("it is not JavaScript")
	}
	function, err := javascript.ParseFunction(source.Text)
	if err != nil {
		return nil, err
	}
	if inQuickJS {
		function = function.AsInQuickJS()
	}
	return function.Try(documents, body.Get("views", "lib"))
}
