// Package policy holds IBM's data-modelling advice as rules. It does no I/O:
// validation, planning and the audit all feed it what they have read.
package policy

import (
	"fmt"
	"maps"
	"slices"
)

// RuleID names a rule in diagnostics, waivers and audit findings.
type RuleID string

// The rules.
const (
	CustomReduce        RuleID = "custom_reduce"
	PerUserDatabase     RuleID = "per_user_database"
	DatabaseLimit       RuleID = "database_limit"
	ReplicationFanIn    RuleID = "replication_fan_in"
	LargeDocument       RuleID = "large_document"
	Attachments         RuleID = "attachments"
	EmbeddedCollection  RuleID = "embedded_collection"
	Conflicts           RuleID = "conflicts"
	UnboundedDatabase   RuleID = "unbounded_database"
	DeprecatedFeature   RuleID = "deprecated_feature"
	NondeterministicMap RuleID = "nondeterministic_map"
)

// Severity says whether a rule fails a plan.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Rule is what is the same for every violation of one rule.
type Rule struct {
	Title    string
	Severity Severity
	// Advice gives the reason and the cure.
	Advice string
}

var rules = map[RuleID]Rule{
	CustomReduce: {"Custom reduce function", Error,
		"JavaScript reducers run outside the database engine, also at query time, so queries slow down as data grows. " +
			"Emit the figures from the map function and reduce them with _sum, _count, _stats or _approx_count_distinct."},
	PerUserDatabase: {"Database per user", Error,
		"Every database needs its own replication for analytics and another for recovery, so one per user, tenant or device does not scale. " +
			"Use one database with partitioned = true and the user's id as the partition key, or a fixed set such as users_shard_07."},
	DatabaseLimit: {"Too many databases", Error,
		"The replicator runs a limited number of jobs, and accounts are moved by replication, so an account must stay small. " +
			"Merge databases into a partitioned one, give series a longer period or a lower retain, or use a second instance. " +
			"Databases that other resources delete make room only once that deletion is applied."},
	ReplicationFanIn: {"Many replications into one database", Warning,
		"Each replication holds one of the replicator's limited jobs, and gathering many databases into one is the mark of a database per user. " +
			"Write to one partitioned database instead."},
	LargeDocument: {"Large document", Warning,
		"Large JSON is slow to decode and is rewritten whole on every change. Split it into documents of a few KB."},
	Attachments: {"Document with attachments", Warning,
		"Attachments are slow and costly to store and replicate. Keep files in object storage, and their URLs in the document."},
	EmbeddedCollection: {"Collection embedded in a document", Warning,
		"A shared document that keeps growing attracts conflicts. Give each item a document of its own, in its owner's partition."},
	Conflicts: {"Conflicted documents", Warning,
		"Conflicts hide acknowledged writes and slow every read of the document. Resolve them, and write new documents instead of updating shared ones."},
	UnboundedDatabase: {"Ever-growing database", Warning,
		"Huge databases are slow to index, back up and reshard, and deleted documents never free their space. Time-box the data with cloudant_database_series."},
	DeprecatedFeature: {"Deprecated feature", Warning,
		"Cloudant has deprecated or removed this. Do the work in the application, and write functions in standard JavaScript."},
	NondeterministicMap: {"Map function is not deterministic", Warning,
		"Each copy of an index runs the function at a different time, so the copies disagree. Emit only what is in the document, and pass the time as a query key."},
}

// Rule returns the rule's description.
func (id RuleID) Rule() Rule { return rules[id] }

// RuleIDs lists every rule, sorted.
func RuleIDs() []RuleID { return slices.Sorted(maps.Keys(rules)) }

// Violation is one breach of a rule.
type Violation struct {
	Rule RuleID
	// Subject is what breaks the rule within its database or resource, such as a view.
	Subject string
	Message string
	// Figure is the measurement behind the violation, in the rule's own unit.
	Figure int64
}

func violation(rule RuleID, subject string, figure int64, format string, args ...any) *Violation {
	return &Violation{Rule: rule, Subject: subject, Figure: figure, Message: fmt.Sprintf(format, args...)}
}
