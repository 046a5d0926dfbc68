package replication

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"terraform-provider-cloudant/internal/cloudant"
)

// RefusalCauses says why a target may refuse documents. The replicator keeps only their count.
const RefusalCauses = "a validator (validate_doc_update) in the target, which may itself have come from the source; " +
	"otherwise a login that may not write design documents, or documents over the target's limit on size"

// cures are for the errors of a job, by a part of their text. The first that fits counts.
var cures = []struct{ sign, cure string }{
	{
		sign: "illegal_docid",
		cure: "the target refuses an id, as a partitioned database does any that is not of the form partition:id. " +
			"Replication cannot change ids: use a target that is not partitioned, leave those documents out " +
			"with a selector, or move them with cloudant_migration",
	},
	{
		sign: "db_not_found",
		cure: "check the database's name in that URL; if it is the target, create it first or set create_target",
	},
	{
		sign: "already started",
		cure: "the server runs one job for the same source, target and filter; import the other document, or delete it",
	},
	{
		sign: "filter",
		cure: "check that the source has the filter, and that it runs",
	},
}

// Cure says what to do about a job's error.
func Cure(job cloudant.Job) string {
	if job.LostLogin() {
		return "that server, or a proxy before it, closed the connection; " +
			"check that it is up, and that the URL has the right scheme and port"
	}
	for _, known := range cures {
		if strings.Contains(job.Info.Error, known.sign) {
			return known.cure
		}
	}
	return "check the URLs and the credentials of source and target"
}

// refusalError is a job that ran to its end, and left documents behind.
type refusalError struct {
	count int64
	cause string
}

func (e refusalError) Error() string {
	noun := "documents"
	if e.count == 1 {
		noun = "document"
	}
	return fmt.Sprintf("the target refused %d %s, so the copy is not whole. The likely cause is %s. "+
		"The log of the server that ran the job names each one.\n\n"+
		"What was copied stays. Remove the cause, or leave those documents out with a selector, and apply again: "+
		"that offers them anew", e.count, noun, e.cause)
}

func (e refusalError) Is(target error) bool { return target == ErrJobFailed }

// refusal explains the refused documents of a job. It can look at a target only in the provider's own account.
func (r Replication) refusal(ctx context.Context, client *cloudant.Client, job cloudant.Job) error {
	refusal := refusalError{count: job.Info.DocWriteFailures, cause: RefusalCauses}
	database := r.Desired.Target.DatabaseAt(client.URL())
	if database == "" {
		return refusal
	}
	documents, _ := client.DesignDocuments(ctx, database) // without them, the general causes stand
	var validators []string
	for _, name := range slices.Sorted(maps.Keys(documents)) {
		if documents[name].Get("validate_doc_update").Exists() {
			validators = append(validators, documents[name].ID())
		}
	}
	if len(validators) > 0 {
		refusal.cause = "the target's validator (validate_doc_update) in " + strings.Join(validators, " or ")
	}
	return refusal
}
