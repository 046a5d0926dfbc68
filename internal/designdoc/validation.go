package designdoc

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"terraform-provider-cloudant/internal/jsonvalue"
)

// ErrNotValidated is for a document that no validator ever sees.
var ErrNotValidated = errors.New("it is a design document or a local one, which a server never shows to a validator")

// Write is what a validator judges. All but New may be absent.
type Write struct {
	New      jsonvalue.Value
	Old      jsonvalue.Value
	User     jsonvalue.Value
	Security jsonvalue.Value
}

// Verdict is a server's answer to a write.
type Verdict struct {
	Allowed bool `json:"allowed"`
	// Error is forbidden or unauthorized. Like Reason, it is null for a write that is allowed.
	Error  jsonvalue.Value `json:"error"`
	Reason jsonvalue.Value `json:"reason"`
}

// Validate runs the document's validator on a write. It is an error if a server would answer 500.
func (d Document) Validate(write Write) (Verdict, error) {
	if !isData(write.New) {
		return Verdict{}, ErrNotValidated
	}
	body := d.tidy(cleanSource)
	source := body.Get("validate_doc_update")
	if source.Kind != jsonvalue.String {
		return Verdict{}, fmt.Errorf("its validate_doc_update is %s; pass a function, "+
			"or a design document that has one", source.Kind)
	}
	function, err := parseForServers(source.Text)
	if err != nil {
		return Verdict{}, fmt.Errorf("it is not a valid JavaScript function: %w", err)
	}
	thrown, err := function.AsInQuickJS().Validate(body.Without(attachmentsField), write.arguments()...)
	if err != nil {
		return Verdict{}, fmt.Errorf("a server would fail this write with 500, as %w", err)
	}
	return verdictOn(thrown)
}

// verdictOn reads what a validator threw, as a server does.
func verdictOn(thrown jsonvalue.Value) (Verdict, error) {
	var refusal jsonvalue.Member
	switch {
	case !thrown.Exists(), thrown.IsTrue(), thrown.Kind == jsonvalue.Number && thrown.Text == "1":
		// What is thrown is sent to the server as the answer, and these two mean yes.
		return Verdict{Allowed: true}, nil
	case len(thrown.Members) == 1:
		refusal = thrown.Members[0]
	case len(thrown.Items) == 3 && thrown.Items[0].Text == "error":
		refusal = jsonvalue.Member{Key: thrown.Items[1].Text, Value: thrown.Items[2]}
	}
	if refusal.Key != "forbidden" && refusal.Key != "unauthorized" {
		return Verdict{}, fmt.Errorf("a server would fail this write with 500, as it threw %.500s; "+
			`throw { forbidden: "why" } or { unauthorized: "why" }, with no other key`, thrown)
	}
	return Verdict{Error: jsonvalue.NewString(refusal.Key), Reason: refusal.Value}, nil
}

// arguments fills in what a server adds to the arguments of a validator.
func (w Write) arguments() []jsonvalue.Value {
	id := cmp.Or(w.New.Get("_id").Text, w.Old.Get("_id").Text, generatedID(0))
	rev := cmp.Or(w.New.Get("_rev").Text, w.Old.Get("_rev").Text)
	old := jsonvalue.Value{Kind: jsonvalue.Null}
	if w.Old.Exists() {
		rev = cmp.Or(rev, "1-"+generatedID(0))
		old = asValidatorSeesIt(w.Old, id, rev)
	}
	anonymous := jsonvalue.NewObject().
		With("db", jsonvalue.NewString("")).
		With("name", jsonvalue.Value{Kind: jsonvalue.Null}).
		With("roles", jsonvalue.NewArray())
	return []jsonvalue.Value{
		asValidatorSeesIt(w.New, id, rev),
		old,
		w.User.Merge(anonymous),
		w.Security.Merge(jsonvalue.NewObject()),
	}
}

// asValidatorSeesIt gives a document its id, its revisions and stubs for its attachments.
func asValidatorSeesIt(document jsonvalue.Value, id, rev string) jsonvalue.Value {
	seen := jsonvalue.NewObject().With("_id", jsonvalue.NewString(id))
	if rev != "" {
		seen = seen.With("_rev", jsonvalue.NewString(rev))
	}
	seen.Members = append(seen.Members, document.Without("_id", "_rev", "_deleted", attachmentsField).Members...)
	if document.Get("_deleted").IsTrue() {
		seen = seen.With("_deleted", jsonvalue.NewBool(true))
	}
	if position, hash, found := strings.Cut(rev, "-"); found && !seen.Get("_revisions").Exists() {
		start, _ := strconv.Atoi(position) // a server would not get this far with a malformed revision
		seen = seen.With("_revisions", jsonvalue.NewObject().
			With("start", jsonvalue.NewInteger(start)).
			With("ids", jsonvalue.NewArray(jsonvalue.NewString(hash))))
	}
	return seen.With(attachmentsField, document.Get(attachmentsField).MapMembers(newStub).OrAbsent())
}

// newStub describes an attachment that is being written.
func newStub(_ string, attachment jsonvalue.Value) jsonvalue.Value {
	if !isInline(attachment) {
		return attachment
	}
	data, _ := base64.StdEncoding.DecodeString(base64Of(attachment)) // what is not base64 has no length
	return attachmentMeaning("", attachment).
		Without("data").
		With("revpos", jsonvalue.NewInteger(0)).
		With("length", jsonvalue.NewInteger(len(data))).
		With("stub", jsonvalue.NewBool(true))
}
