package designdoc

import (
	"fmt"
	"strings"

	"terraform-provider-cloudant/internal/policy"
)

// Prefix starts the id of every design document.
const Prefix = "_design/"

// ValidateName checks a design document's name, which is its id without Prefix.
func ValidateName(name string) error {
	switch {
	case strings.HasPrefix(name, Prefix):
		return fmt.Errorf("%q has the prefix %s, which the provider adds; leave it out", name, Prefix)
	case IsReservedName(name):
		return fmt.Errorf("%q is a name that the provider uses for temporary documents; choose another", name)
	case strings.HasPrefix(name, "_"):
		// An id may not start with an underscore, but what follows the prefix may.
		return policy.ValidateDocumentID("x" + name)
	default:
		return policy.ValidateDocumentID(name)
	}
}

// Describe names a design document in a message, as in _design/reports in "orders".
func Describe(database, name string) string {
	return fmt.Sprintf("%s%s in %q", Prefix, name, database)
}

// Labels names some of a design document's indexes, each as in reports/totals.
func Labels(name string, indexes ...string) []string {
	var labels []string
	for _, index := range indexes {
		labels = append(labels, name+"/"+index)
	}
	return labels
}
