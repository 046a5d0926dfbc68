package migration

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-cloudant/internal/migration"
	"terraform-provider-cloudant/internal/provider/diagnose"
)

const shownExamples = 3

// previewWarnings says what an apply will copy, and what a sample shows of it.
func previewWarnings(plan *model, pending migration.Pending, preview migration.Preview) diag.Diagnostics {
	var diags diag.Diagnostics
	diags.Append(copyWarning(plan, pending, preview))
	if edited := preview.Edited; edited != nil {
		diags.Append(diag.NewAttributeWarningDiagnostic(placePath, "A place function edits its document: "+plan.Name.String(),
			fmt.Sprintf("It changes document %q of %q, but place only chooses where a document goes, so the copy will not have the change. "+
				"To change a body, use transform in its stead, and return [{ id, doc }].", edited.ID, edited.Source)))
	}
	if preview.DroppedAttachments > 0 {
		diags.Append(diagnose.Warning("A transform drops attachments: "+plan.Name.String(),
			"In a sample of %s, no output keeps %s. %s", diagnose.Count(len(preview.Examples), "document"),
			diagnose.Count(preview.DroppedAttachments, "attachment"), howToKeepAttachments(plan)))
	}
	for _, rule := range slices.Sorted(maps.Keys(preview.Breaches)) {
		ids := preview.Breaches[rule]
		diags.Append(diagnose.Warning(fmt.Sprintf("The output of %s still breaks [%s]", plan.Name, rule),
			"%s: %d of the %d that a sample gives, such as %q.\n\n%s",
			rule.Rule().Title, len(ids), preview.Written, ids[0], rule.Rule().Advice()))
	}
	return diags
}

func howToKeepAttachments(plan *model) string {
	if field := plan.recipe().AttachmentsField; field != "" {
		return fmt.Sprintf("To keep one, give an output its entry of the field %q.", field)
	}
	return "To keep one, give an output its stub in _attachments, or set attachments_url."
}

func copyWarning(plan *model, pending migration.Pending, preview migration.Preview) diag.Diagnostic {
	var detail strings.Builder
	fmt.Fprintf(&detail, "Migration %s reads from %s. Each document costs a read of the account's capacity, and each that it becomes a write.",
		plan.Name, diagnose.Count(len(plan.sources()), "database"))
	examples := preview.Examples
	count := min(len(examples), shownExamples)
	if count > 0 {
		fmt.Fprintf(&detail, " %s:\n", describeSample(preview))
	}
	for i := range count {
		example := examples[i*len(examples)/count]
		fmt.Fprintf(&detail, "\n  %s %q -> %s", example.Source, example.ID, describePlaces(example.Places))
	}
	documents := diagnose.Count(pending.Documents, "document")
	if pending.IsEstimate {
		documents = "about " + documents
	}
	summary := fmt.Sprintf("A migration has %s to copy: %s", documents, plan.Name)
	return diag.NewWarningDiagnostic(summary, detail.String())
}

func describeSample(preview migration.Preview) string {
	text := fmt.Sprintf("A sample of %d gives %s", len(preview.Examples), diagnose.Count(preview.Written, "document"))
	if preview.Skipped > 0 {
		text += fmt.Sprintf(", and leaves %d behind", preview.Skipped)
	}
	if preview.ResolvedConflicts > 0 {
		text += fmt.Sprintf(", and resolves the conflicts of %d", preview.ResolvedConflicts)
	}
	return text
}

// describePlaces shows the first and the last, which are most likely of different kinds.
func describePlaces(places []migration.Place) string {
	describe := func(at migration.Place) string { return fmt.Sprintf("%s %q", at.Target, at.ID) }
	switch count := len(places); count {
	case 0:
		return "left behind"
	case 1:
		return describe(places[0])
	case 2:
		return describe(places[0]) + ", " + describe(places[1])
	default:
		return fmt.Sprintf("%s, %d more, %s", describe(places[0]), count-2, describe(places[count-1]))
	}
}
