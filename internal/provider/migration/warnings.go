package migration

import (
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-cloudant/internal/migration"
	"terraform-provider-cloudant/internal/provider/diagnose"
)

// largePartitionBytes is near enough to Cloudant's cap of 10 GB to plan for it.
const largePartitionBytes = 5_000_000_000

// A warning that has nothing to say is nil.

func localFilesWarning(plan *model) diag.Diagnostic {
	if !strings.HasPrefix(plan.AttachmentsURL.ValueString(), "file://") {
		return nil
	}
	return diag.NewAttributeWarningDiagnostic(attachmentsURLPath, "Attachments move to a local disk: "+plan.Name.String(),
		"Documents will name files on the machine that runs Terraform, and a CI runner loses those. "+
			"Use s3://, unless that folder is kept and the application can read it.")
}

func accessWarning(plan *model) diag.Diagnostic {
	if len(plan.Sources.Elements()) == 1 {
		return nil
	}
	return diagnose.Warning("Access lists do not survive a merge: "+plan.Name.String(),
		"Whoever may read a target of %s may read the documents of all its sources. "+
			"If users reach their own databases directly, put a service in front that checks whose documents they ask for.",
		plan.Name)
}

func cutoverWarning(plan *model) diag.Diagnostic {
	sources := "its sources"
	if names := plan.sources(); len(names) > 0 {
		sources = diagnose.List(names)
	}
	return diagnose.Warning("A cutover makes its sources read-only: "+plan.Name.String(),
		"After migration %s is applied, %s will refuse writes. Point the application at the targets then.",
		plan.Name, sources)
}

func retirementWarning(state *model, count int, described string) diag.Diagnostic {
	if count == 0 {
		return nil
	}
	detail := fmt.Sprintf("Migration %s will archive and delete %s.", state.Name, described)
	if skipped := state.Skipped.ValueInt64(); skipped > 0 {
		detail += fmt.Sprintf(" What %s left behind, %s, will be only in the archives.",
			state.recipe().FunctionName(), diagnose.Count(skipped, "document"))
	}
	if resolved := state.ResolvedConflicts.ValueInt64(); resolved > 0 {
		detail += fmt.Sprintf(" The losing revisions of %s will be only in the archives.", diagnose.Count(resolved, "document"))
	}
	if dropped := state.DroppedAttachments.ValueInt64(); dropped > 0 {
		detail += fmt.Sprintf(" What transform dropped, %s, will be only in the archives.", diagnose.Count(dropped, "attachment"))
	}
	summary := fmt.Sprintf("A migration will retire %s: %s", diagnose.Count(count, "database"), state.Name)
	return diag.NewWarningDiagnostic(summary, detail)
}

func unfenceWarning(state *model) diag.Diagnostic {
	return diagnose.Warning("Destroying a migration makes its sources writable: "+state.Name.String(),
		"Writes to %s will be accepted again, and will reach no target. No data is deleted.",
		diagnose.List(state.fenced()))
}

func latecomerWarning(plan *model, names []string) diag.Diagnostic {
	if len(names) == 0 {
		return nil
	}
	return diag.NewAttributeWarningDiagnostic(sourcesPath, "Some sources came after the cutover: "+plan.Name.String(),
		fmt.Sprintf("This migration neither copies nor retires %s. Stop whatever creates them, "+
			"and move them with another migration.", diagnose.List(names)))
}

func lapseWarning(plan *model, written, unfenced []string) diag.Diagnostic {
	var findings []string
	if len(written) > 0 {
		findings = append(findings, diagnose.List(written)+" may have been written to")
	}
	if len(unfenced) > 0 {
		findings = append(findings, "the fence of "+diagnose.List(unfenced)+" is off")
	}
	return diagnose.Warning("A source has changed since the cutover of "+plan.Name.String(),
		"Since the cutover, %s. Apply fences the sources again, and copies each late write "+
			"whose place in the target the application has not changed.", strings.Join(findings, ", and "))
}

func lateWarning(plan *model, result migration.Result) diag.Diagnostic {
	if result.Late == 0 {
		return nil
	}
	return diagnose.Warning("Late writes were copied by "+plan.Name.String(),
		"It copied %s that reached a source after the cutover. See that nothing still writes there.",
		diagnose.Count(result.Late, "document"))
}

func lacksWarning(plan *model, target string, lacks migration.Needs) diag.Diagnostic {
	var lines strings.Builder
	if lacks.Access != nil && !plan.AllowChangedAccess.ValueBool() {
		fmt.Fprintf(&lines, "\n  access for the source's users, %s; without it, a cutover is refused",
			migration.DescribeUsers(*lacks.Access))
	}
	if len(lacks.Validators) > 0 {
		lines.WriteString("\n  a validator, as in " + diagnose.List(lacks.Validators))
	}
	if len(lacks.Indexes) > 0 {
		lines.WriteString("\n  the views or indexes " + diagnose.List(lacks.Indexes))
	}
	if lines.Len() == 0 {
		return nil
	}
	return diagnose.Warning(fmt.Sprintf("The target of %s lacks what its source has", plan.Name),
		"A migration moves only documents. Declare what the application needs before the cutover. "+
			"So far, %q does not have:\n%s", target, lines.String())
}

func obstacleWarning(plan *model, obstacle error) diag.Diagnostic {
	if obstacle == nil {
		return nil
	}
	return diagnose.Warning("Apply will refuse the next phase of "+plan.Name.String(),
		"Unless this plan changes it: %s", diagnose.Sentence(obstacle.Error()))
}

func othersCutoverWarning(state *model) diag.Diagnostic {
	return diagnose.Warning(fmt.Sprintf("The fences of %s stay", state.Name),
		"Another run finished this migration's cutover, so its sources still refuse writes. "+
			`To lift the fences, apply the migration with phase = "cutover", and then destroy it.`)
}

// resultWarnings says what a copy or a cutover left undone, and what may hurt later.
func resultWarnings(plan *model, result migration.Result) diag.Diagnostics {
	var diags diag.Diagnostics
	function := plan.recipe().FunctionName()
	if result.Skipped > 0 {
		diags.Append(diagnose.Warning("A migration left "+diagnose.Count(result.Skipped, "document")+" behind: "+plan.Name.String(),
			"For these, %s gave no place: %s. They stay in the sources, and go into their archives at retire.",
			function, diagnose.DocumentCounts(result.SkippedBySource)))
	}
	if result.DroppedAttachments > 0 {
		diags.Append(diagnose.Warning("A migration left "+diagnose.Count(result.DroppedAttachments, "attachment")+" behind: "+plan.Name.String(),
			"No output of transform keeps them. They stay in the sources, and go into their archives at retire. %s", howToKeepAttachments(plan)))
	}
	if len(result.Orphans) > 0 {
		diags.Append(diagnose.Warning("The targets hold copies from former sources: "+plan.Name.String(),
			"These were copied from, and have since left sources or been created again: %s. "+
				"Their copies stay, since they may be all that is left. Delete them yourself if they must go.",
			diagnose.DocumentCounts(result.Orphans)))
	}
	for _, partition := range result.Partitions.Largest {
		if partition.Bytes >= largePartitionBytes {
			diags.Append(diagnose.Warning("A partition is near Cloudant's cap: "+describePartition(partition),
				"The partition %q of %q holds %.1f GB, and Cloudant refuses writes to one of 10 GB. "+
					"Have %s choose a finer key before the cutover.",
				partition.Key, partition.Database, float64(partition.Bytes)/1e9, function))
		}
	}
	for _, partition := range result.Partitions.Suspect {
		diags.Append(diagnose.Warning("A partition key looks like a missing field: "+describePartition(partition),
			"The partition %q of %q has %s. Check that every document has the field that %s makes the key from.",
			partition.Key, partition.Database, diagnose.Count(partition.Documents, "document"), function))
	}
	return append(diags, weakerCheckWarnings(plan, result)...)
}

func describePartition(partition migration.Partition) string {
	return fmt.Sprintf("%q in %s", partition.Key, partition.Database)
}

// weakerCheckWarnings says where a run had to make do with less than the full checks.
func weakerCheckWarnings(plan *model, result migration.Result) diag.Diagnostics {
	var diags diag.Diagnostics
	if result.WeakCheck != "" {
		diags.Append(diagnose.Warning("The check of copies was the weaker one: "+plan.Name.String(),
			"The sources were read without the full check, as allow_weaker_check lets them be: %s.", result.WeakCheck))
	}
	if result.FencedByName {
		diags.Append(diagnose.Warning("The fence may have reached a replica: "+plan.Name.String(),
			"This server needed fences that act in any database of a source's name. If a source is replicated, "+
				"with its design documents, to one of the same name, the replica now refuses writes. "+
				"Its refusal names the document to delete."))
	}
	return diags
}
