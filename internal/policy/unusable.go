package policy

// UnusablePart is the rule for what a server stores and cannot use, where that harms
// no write, index or replication. Package designdoc has its checks.
var UnusablePart = define("unusable_part", Rule{
	Title:    "Unusable part of a design document",
	Severity: Warning,
	Why: "The server stores this, and fails or ignores it when it is used. " +
		"Writes, indexes and replications do not depend on it.",
	Cure:  "Fix it, or remove it.",
	Input: DesignDocuments,
})
