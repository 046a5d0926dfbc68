package policy

import (
	"fmt"

	"terraform-provider-cloudant/internal/jsonvalue"
)

// documentCheck measures a document. The message is empty if the document passes.
type documentCheck func(t Thresholds, document jsonvalue.Value) (figure int64, message string)

// CheckDocument applies a rule to a document. A rule about anything else passes it.
func (t Thresholds) CheckDocument(rule RuleID, id string, document jsonvalue.Value) *Violation {
	check := rule.Rule().checkDocument
	if check == nil {
		return nil
	}
	figure, message := check(t, document)
	if message == "" {
		return nil
	}
	return violation(rule, id, figure, "%s", message)
}

// CheckDocumentSize applies large_document.
func (t Thresholds) CheckDocumentSize(id string, document jsonvalue.Value) *Violation {
	return t.CheckDocument(LargeDocument, id, document)
}

// CheckAttachments applies attachments.
func CheckAttachments(id string, document jsonvalue.Value) *Violation {
	return Defaults.CheckDocument(Attachments, id, document)
}

// DocumentBytes measures the user's own fields as compact JSON.
func DocumentBytes(document jsonvalue.Value) int64 {
	own := document.Without("_id", "_rev", "_attachments", "_conflicts")
	return int64(len(own.String()))
}

func checkSize(t Thresholds, document jsonvalue.Value) (int64, string) {
	size := DocumentBytes(document)
	if size < t.DocumentBytes {
		return size, ""
	}
	return size, fmt.Sprintf("The document is %d bytes of JSON; the advice is to stay under %d.",
		size, t.DocumentBytes)
}

func checkAttachments(_ Thresholds, document jsonvalue.Value) (int64, string) {
	count := int64(len(document.Get("_attachments").Members))
	if count == 0 {
		return count, ""
	}
	return count, fmt.Sprintf("The document has %d attachment(s).", count)
}

// checkConflicts counts the losing revisions of a document that was read with conflicts=true.
func checkConflicts(_ Thresholds, document jsonvalue.Value) (int64, string) {
	count := int64(len(document.Get("_conflicts").Items))
	if count == 0 {
		return count, ""
	}
	return count, fmt.Sprintf("The document has %d conflicting revision(s).", count)
}

func checkEmbeddedCollection(t Thresholds, document jsonvalue.Value) (int64, string) {
	length := longestCollection(document)
	if length < t.ArrayLength {
		return length, ""
	}
	return length, fmt.Sprintf("The document holds an array of %d objects.", length)
}

// longestCollection returns the most objects in one array, at any depth. Other items do
// not count: a long array of numbers is a vector or a shape, which changes together.
func longestCollection(v jsonvalue.Value) int64 {
	var objects, longestInside int64
	for _, item := range v.Items {
		if item.Kind == jsonvalue.Object {
			objects++
		}
		longestInside = max(longestInside, longestCollection(item))
	}
	for _, member := range v.Members {
		longestInside = max(longestInside, longestCollection(member.Value))
	}
	return max(objects, longestInside)
}
