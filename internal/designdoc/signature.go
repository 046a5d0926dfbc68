package designdoc

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"

	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/mango"
)

// Signature is the same for two documents that define the same views and search indexes.
// It is empty for one that has none: a validator or a filter may suit databases of any kind.
func (d Document) Signature() string {
	if d.IndexCount() == 0 {
		return ""
	}
	return signatureOf(d.Beside(Document{}).Normalized().Only("views", "indexes", "nouveau"))
}

// IndexSignature is the same for two Mango indexes that have the same definition.
func IndexSignature(index mango.Index) string {
	return signatureOf(index.Definition())
}

// Signatures returns a document's own signature, or those of its Mango indexes.
func (d Document) Signatures() []string {
	var signatures []string
	for index := range maps.Values(d.MangoIndexes()) {
		signatures = append(signatures, IndexSignature(index))
	}
	if own := d.Signature(); own != "" && !d.IsMango() {
		signatures = append(signatures, own)
	}
	slices.Sort(signatures)
	return signatures
}

func signatureOf(definition jsonvalue.Value) string {
	sum := sha256.Sum256([]byte(definition.Sorted().String()))
	return hex.EncodeToString(sum[:16])
}
