package audit

import "terraform-provider-cloudant/internal/policy"

// Waiver accepts the findings of one rule in some databases and subjects.
type Waiver struct {
	Rule     policy.RuleID
	Database func(name string) bool
	Subject  func(subject string) bool
	Reason   string
}

// reasonFor returns the reason of the first waiver that covers a violation, or "".
func (a Audit) reasonFor(database string, v policy.Violation) string {
	for _, waiver := range a.Waivers {
		if waiver.Rule == v.Rule && waiver.Database(database) && waiver.Subject(v.Subject) {
			return waiver.Reason
		}
	}
	return ""
}
