// Package policy holds IBM's data-modelling advice as rules. It does no I/O:
// validation, planning and the audit all feed it what they have read.
//
// To add a rule, define it in rules.go and write its check. The ids that exempt and
// exclude_rules accept, and what the audit reads, follow from the definitions.
package policy

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// RuleID names a rule in diagnostics, waivers and audit findings.
type RuleID string

// Severity says whether a rule fails a plan.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Input is what a rule judges. An audit reads an input only if it applies a rule that needs it.
type Input int

// The inputs.
const (
	// Databases stands for their names and sizes.
	Databases Input = iota + 1
	Replications
	DesignDocuments
	Documents
	// Queries are those that a configuration lists for an index. The server has no record of them, so no audit reads them.
	Queries
)

// Rule is what is the same for every violation of one rule.
type Rule struct {
	Title    string
	Severity Severity
	// Why says what a breach costs, and Cure what to do about it.
	Why   string
	Cure  string
	Input Input
	// checkDocument is set if Input is Documents.
	checkDocument documentCheck
}

// Advice gives the reason and the cure.
func (r Rule) Advice() string { return r.Why + " " + r.Cure }

// rules is filled by define, while the package is initialised.
var rules = map[RuleID]Rule{}

func define(id RuleID, rule Rule) RuleID {
	rules[id] = rule
	return id
}

// Rule returns the rule's definition.
func (id RuleID) Rule() Rule {
	return rules[id]
}

// RuleIDs lists every rule, sorted.
func RuleIDs() []RuleID {
	return slices.Sorted(maps.Keys(rules))
}

// RulesOn lists the rules that judge an input, sorted.
func RulesOn(input Input) []RuleID {
	return slices.DeleteFunc(RuleIDs(), func(id RuleID) bool {
		return id.Rule().Input != input
	})
}

// Violation is one breach of a rule.
type Violation struct {
	Rule RuleID
	// Subject is what breaks the rule within its database or resource, such as a view.
	Subject string
	Message string
	// Advise, if set, says what to write instead. It runs the user's function, so it is called only for what is shown.
	Advise func() string
	// Figure is the measurement behind the violation, in the rule's own unit.
	Figure int64
}

// Text returns the message with its advice.
func (v Violation) Text() string {
	if v.Advise == nil {
		return v.Message
	}
	return strings.TrimSpace(v.Message + " " + v.Advise())
}

func violation(rule RuleID, subject string, figure int64, format string, args ...any) *Violation {
	return &Violation{
		Rule:    rule,
		Subject: subject,
		Message: fmt.Sprintf(format, args...),
		Figure:  figure,
	}
}
