package cloudant

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/mango"
)

// QueryPlan is how the server would answer a Mango query.
type QueryPlan struct {
	// Index is the one that the server would read. For a scan of all documents, it has no design document.
	Index mango.Address
	// Type is that of the index, or "special" for a scan.
	Type   string
	Fields []string
	// Refusal is the server's reason, if no index lets it answer at all. The rest is then empty.
	Refusal string
	Reply   jsonvalue.Value
}

// Explain asks how the server would answer a query. It reads no document and builds no index.
func (c *Client) Explain(ctx context.Context, database string, query mango.Query) (QueryPlan, error) {
	r := onDatabase(http.MethodPost, database, "_explain", "_explain")
	if partition, _ := query.Partition(); partition != "" {
		r = onDatabase(http.MethodPost, database, "_partition_explain", "_partition", partition, "_explain")
	}
	r.body = encode(query.Body.Without("partition"))
	r.readOnly = true
	reply, err := callChecked(ctx, c, r, func(reply jsonvalue.Value) error {
		if !reply.Get("index").Exists() {
			return errors.New("it names no index")
		}
		return nil
	})
	if failure, ok := errors.AsType[*Error](err); ok && failure.saysNoIndex() {
		return QueryPlan{Refusal: failure.Reason}, nil
	}
	if err != nil {
		return QueryPlan{}, err
	}
	return readQueryPlan(reply), nil
}

func (e *Error) saysNoIndex() bool {
	return e.Status == http.StatusBadRequest && (e.Code == "no_usable_index" || e.Code == "invalid_index")
}

func readQueryPlan(reply jsonvalue.Value) QueryPlan {
	index := reply.Get("index")
	if index.Kind == jsonvalue.Null { // how servers from CouchDB 3.4 on say it
		return QueryPlan{Refusal: "No index can answer the query.", Reply: reply}
	}
	plan := QueryPlan{
		Index: mango.Address{
			DesignDocument: strings.TrimPrefix(index.Get("ddoc").Text, designPrefix),
			Name:           index.Get("name").Text,
		},
		Type:  index.Get("type").Text,
		Reply: reply,
	}
	for _, field := range index.Get("def", "fields").Items {
		for _, member := range field.Members {
			plan.Fields = append(plan.Fields, member.Key)
		}
	}
	return plan
}
