package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"terraform-provider-cloudant/internal/cloudant"
)

// A write-only value is not in the state, so a plan compares it with the server's own document.

func secretVersionAttribute(secret string) schema.Int64Attribute {
	return schema.Int64Attribute{Optional: true,
		MarkdownDescription: "If set, only a change of this number plans a new " + secret + ". Set it for an ephemeral value that differs on every run."}
}

// storedSecrets returns the document that Read saw, or reads it in a run that has no refresh.
func (r *run) storedSecrets(ctx context.Context, database, id string) (cloudant.Document, error) {
	if stored, ok := r.secretDocuments.get(database + "/" + id); ok {
		return stored, nil
	}
	return r.client.FindDocument(ctx, database, id)
}

func (r *run) readSecrets(ctx context.Context, database, id string) (cloudant.Document, error) {
	stored, err := r.client.Document(ctx, database, id)
	r.secretDocuments.set(database+"/"+id, stored)
	return stored, err
}
