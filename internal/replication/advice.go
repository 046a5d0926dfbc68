package replication

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"terraform-provider-cloudant/internal/cloudant"
)

// WriteFailureCauses says why a target may refuse documents. The replicator keeps only their count.
const WriteFailureCauses = "a validator (validate_doc_update) in the target, which may itself have come from the source; " +
	"otherwise a login that may not write design documents, or documents over the target's limit on size"

// fixes are for the errors of a job, by a part of their text. The first that fits counts.
var fixes = []struct{ sign, fix string }{
	{
		sign: "illegal_docid",
		fix: "the target refuses an id, as a partitioned database does any that is not of the form partition:id. " +
			"Replication cannot change ids: use a target that is not partitioned, leave those documents out " +
			"with a selector, or move them with cloudant_migration",
	},
	{
		sign: "db_not_found",
		fix:  "check the database's name in that URL; if it is the target, create it first or set create_target",
	},
	{
		sign: "already started",
		fix:  "the server runs one job for the same source, target and filter; import the other document, or delete it",
	},
	{
		sign: "filter",
		fix:  "check that the source has the filter, and that it runs",
	},
}

// Fix says what to do about a job's error.
func Fix(job cloudant.Job) string {
	if job.LostLogin() {
		return "that server, or a proxy before it, closed the connection; " +
			"check that it is up, and that the URL has the right scheme and port"
	}
	for _, known := range fixes {
		if strings.Contains(job.Info.Error, known.sign) {
			return known.fix
		}
	}
	return "check the URLs and the credentials of source and target"
}

// explainWriteFailures is the error of a job that ran to its end, and left documents behind.
func (r Replication) explainWriteFailures(ctx context.Context, client *cloudant.Client, job cloudant.Job) error {
	noun := "documents"
	if job.Info.DocWriteFailures == 1 {
		noun = "document"
	}
	return incompleteError{fmt.Errorf("the target refused %d %s, so the copy is not whole. The likely cause is %s. "+
		"The log of the server that ran the job names each one.\n\n"+
		"What was copied stays. Remove the cause, or leave those documents out with a selector, and apply again: "+
		"that offers them anew", job.Info.DocWriteFailures, noun, r.likelyCause(ctx, client))}
}

// likelyCause says why the target refuses documents. It can look at a target only in the provider's own account.
func (r Replication) likelyCause(ctx context.Context, client *cloudant.Client) string {
	database := r.Desired.Target.DatabaseAt(client.URL())
	if database == "" {
		return WriteFailureCauses
	}
	documents, _ := client.DesignDocuments(ctx, database) // without them, the general causes stand
	var validators []string
	for _, name := range slices.Sorted(maps.Keys(documents)) {
		if documents[name].Get("validate_doc_update").Exists() {
			validators = append(validators, documents[name].ID())
		}
	}
	if len(validators) == 0 {
		return WriteFailureCauses
	}
	return "the target's validator (validate_doc_update) in " + strings.Join(validators, " or ")
}
