package backup

import (
	"context"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/private"
)

// maxFaults is how many faults a warning gives before it counts the rest.
const maxFaults = 3

func describeBackup(made archive.Archive) string {
	documents := diagnose.Count(made.Counts.Documents, "document")
	if made.IsIncremental() {
		documents = diagnose.Count(made.Counts.Documents+made.Counts.DeletedDocuments, "changed document")
	}
	return fmt.Sprintf("Archived %s to %s", documents, made.At)
}

// damageWarning returns nil unless the backup found the chain before it broken.
func damageWarning(made archive.BackupResult) diag.Diagnostic {
	if made.Damage == nil {
		return nil
	}
	return diagnose.Warning("An earlier backup is missing or damaged: "+made.Database.Name,
		"%s\n\nThat backup of %q cannot be restored, nor can the later ones of its chain. "+
			"This one is a full backup, and starts a new chain. Find out what changed the store.",
		diagnose.Sentence(made.Damage.Error()), made.Database.Name)
}

// unencryptedWarning returns nil unless a backup is the first without encryption.
func unencryptedWarning(made archive.BackupResult) diag.Diagnostic {
	if !made.EndsEncryption {
		return nil
	}
	return diagnose.Warning("A backup is no longer encrypted: "+made.Database.Name,
		"The last backup was encrypted, but the provider now has no object_storage.encrypt_to, so anyone who "+
			"reads the bucket can read %s. If that is a mistake, set encrypt_to again, and delete the file.", made.At)
}

// accessWarning returns nil unless a backup lacks the access list.
func accessWarning(database string, access archive.Access) diag.Diagnostic {
	if !access.SecurityUnread {
		return nil
	}
	return diagnose.Warning("A backup leaves out the access list: "+database,
		"%s. It has every document. A restore never sets access, so keep that in a cloudant_database_security, or in IAM.",
		archive.DescribeUnread(database))
}

// lacksAccessKey holds whether the last backup lacked the access list.
const lacksAccessKey private.Key[bool] = "lacks_access"

// warnOnceOfAccess keeps the nights quiet after the first backup that lacks the access list.
func warnOnceOfAccess(ctx context.Context, databases string, access archive.Access, state private.State) diag.Diagnostics {
	lacked := lacksAccessKey.Get(ctx, state)
	diags := lacksAccessKey.Set(ctx, state, &access.SecurityUnread)
	if lacked == nil || !*lacked {
		diags.Append(accessWarning(databases, access))
	}
	return diags
}

// weakerCheckWarning returns nil for an archive that had the full check.
func weakerCheckWarning(latest archive.Archive) diag.Diagnostic {
	if !latest.HadWeakerCheck() {
		return nil
	}
	return diagnose.Warning("The latest archive had only the weaker check: "+latest.Database.Name,
		"If a copy lagged while %s was taken, it lacks documents. Compare its document_count with the others'.", latest.At)
}

func keepsLessWarning(plan *model) diag.Diagnostic {
	return diag.NewAttributeWarningDiagnostic(keepDaysPath, "Older backups will be removed: "+plan.subject(),
		fmt.Sprintf("Once this is applied, the next backup removes the chains of this account's backups of %q "+
			"that are over %s old.", plan.subject(), diagnose.Count(plan.KeepDays.ValueInt64(), "day")))
}

func keepsDepartedLessWarning(plan *model) diag.Diagnostic {
	return diag.NewAttributeWarningDiagnostic(keepDepartedDaysPath, "The last backups of deleted databases will be removed: "+plan.subject(),
		fmt.Sprintf("Once this is applied, the next backup removes all backups of each database that has been gone for over %s. "+
			"The attribute departed lists those that are gone.", diagnose.Count(plan.KeepDepartedDays.ValueInt64(), "day")))
}

func putOffWarning(state *model) diag.Diagnostic {
	return diagnose.Warning("A backup is put off: "+state.subject(),
		"%q is due for a backup, but its provider has offline = true. The last one is from %s.",
		state.subject(), state.CreatedAt.ValueString())
}

// pruneFailureWarning returns nil if there is no error.
func pruneFailureWarning(database string, err error) diag.Diagnostic {
	if err == nil {
		return nil
	}
	return diag.NewAttributeWarningDiagnostic(keepDaysPath, "Old backups could not be removed: "+database,
		diagnose.Sentence(err.Error())+"\n\nThe new backup is whole, and the next one tries again. "+
			"Allow the keys to delete, or, if the bucket has a retention policy, make keep_days longer than it.")
}

// undecidedWarning returns nil if there are no faults.
func undecidedWarning(database string, faults []error) diag.Diagnostic {
	if len(faults) == 0 {
		return nil
	}
	return diag.NewAttributeWarningDiagnostic(keepDaysPath, "Old archives were kept, since their manifests cannot be read: "+database,
		listFaults(faults)+"\n\nOnly its manifest tells a backup from the last copy of a deleted database. "+
			"Make the manifests readable, or remove those chains yourself.")
}

// unreadWarning returns nil if there are no faults.
func unreadWarning(folder string, faults []error) diag.Diagnostic {
	if len(faults) == 0 {
		return nil
	}
	return diag.NewWarningDiagnostic("Some archives are not listed: "+folder, listFaults(faults))
}

func listFaults(faults []error) string {
	var paragraphs []string
	for _, fault := range faults[:min(len(faults), maxFaults)] {
		paragraphs = append(paragraphs, diagnose.Sentence(fault.Error()))
	}
	if others := len(faults) - maxFaults; others > 0 {
		paragraphs = append(paragraphs, fmt.Sprintf("Likewise %s.", diagnose.Count(others, "other")))
	}
	return strings.Join(paragraphs, "\n\n")
}
