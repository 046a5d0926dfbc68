package replication

import (
	"cmp"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/replication"
)

// jobModel is what the scheduler says. In a plan, it is unknown if the job is to be written.
type jobModel struct {
	State            types.String `tfsdk:"state"`
	ChangesPending   types.Int64  `tfsdk:"changes_pending"`
	DocWriteFailures types.Int64  `tfsdk:"doc_write_failures"`
}

func unknownJob() jobModel {
	return jobModel{
		State:            types.StringUnknown(),
		ChangesPending:   types.Int64Unknown(),
		DocWriteFailures: types.Int64Unknown(),
	}
}

func newJobModel(job cloudant.Job) jobModel {
	m := jobModel{
		// Just after a write, the scheduler may not know the job.
		State:            types.StringValue(cmp.Or(job.State, "initializing")),
		ChangesPending:   types.Int64PointerValue(job.Info.ChangesPending),
		DocWriteFailures: types.Int64Value(job.Info.DocWriteFailures),
	}
	if job.State == "completed" {
		m.ChangesPending = types.Int64Value(0)
	}
	return m
}

// refresh takes over the scheduler's figures. It has none of a job that is crashing or
// waits for its turn, and the last ones then stand, as far as they may still be true.
func (m *jobModel) refresh(job cloudant.Job) {
	last := *m
	*m = newJobModel(job)
	if job.Info.DocsWritten == nil && !last.DocWriteFailures.IsNull() {
		m.DocWriteFailures = last.DocWriteFailures
	}
	if m.ChangesPending.IsNull() && !isFailing(job) {
		m.ChangesPending = last.ChangesPending
	}
}

// isFailing also holds for a job that is "running" in its next try to open its databases.
func isFailing(job cloudant.Job) bool {
	isTryingAgain := job.ErrorCount > 0 && job.Info.DocsWritten == nil && job.State != "completed"
	return job.Info.Error != "" || isTryingAgain
}

// warnings says what is wrong with the job.
func (m *model) warnings(job cloudant.Job) diag.Diagnostics {
	var diags diag.Diagnostics
	if isFailing(job) {
		reason := cmp.Or(job.Info.Error, "an earlier error, after which it has not got going")
		diags.Append(diagnose.Warning("A replication is failing: "+m.Name.String(),
			"%s is %s, because of %s. Nothing is copied meanwhile. %s",
			m.Name, job.State, reason, diagnose.Sentence(replication.Fix(job))))
	}
	if refused := max(m.DocWriteFailures.ValueInt64(), job.Info.DocWriteFailures); refused > 0 {
		diags.Append(diagnose.Warning("A replication left documents behind: "+m.Name.String(),
			"The target of %s refused %s. The likely cause is %s.\n\n"+
				"The replicator does not come back to them. Remove the cause, and then "+
				"apply with -replace for this resource, which offers them again.",
			m.Name, diagnose.Count(refused, "document"), replication.WriteFailureCauses))
	}
	return diags
}
