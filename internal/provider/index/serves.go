package index

import (
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/mango"
	"terraform-provider-cloudant/internal/policy"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/rules"
	"terraform-provider-cloudant/internal/provider/values"
	"terraform-provider-cloudant/internal/rollout"
)

// queries yields those of serves that are known and valid, each with its position.
func (c Content) queries() iter.Seq2[int, mango.Query] {
	return func(yield func(int, mango.Query) bool) {
		for position, element := range c.Serves.Elements() {
			text, _ := element.(types.String)
			query, err := mango.ParseQuery(text.ValueString())
			if err == nil && !yield(position, query) {
				return
			}
		}
	}
}

// ToAPIUnder is ToAPI for a resource with waivers. One of unindexed_query holds at apply too.
func (c Content) ToAPIUnder(exempt types.Map) mango.Index {
	index := c.ToAPI()
	if _, isWaived := exempt.Elements()[string(policy.UnindexedQuery)]; isWaived {
		index.Serves = nil
	}
	return index
}

// forPlanner describes the index as far as it is known. It reports false if its type or its fields are not.
func (c Content) forPlanner(at mango.Address, databasePartitioned *bool) (mango.Candidate, bool) {
	_, isParsed := c.request()
	hasFields := len(values.Strings(c.Fields)) == len(c.Fields.Elements())
	isText := c.Type.ValueString() == mango.TextIndex
	isTyped := c.JSON.IsNull() && !c.Type.IsUnknown() && (isText || values.IsSet(c.Fields) && hasFields)
	if c.Partitioned.IsUnknown() {
		databasePartitioned = nil
	}
	return c.ToAPI().ForPlanner(at, databasePartitioned), isParsed || isTyped
}

// Breaches returns the queries that the index surely cannot answer, or is read whole for. root leads to the content's attributes.
// Parts of the address are empty, and databasePartitioned is nil, while they are not known.
func (c Content) Breaches(root path.Path, at mango.Address, databasePartitioned *bool) []rules.Breach {
	index, isKnown := c.forPlanner(at, databasePartitioned)
	if !isKnown {
		return nil
	}
	var breaches []rules.Breach
	for position, query := range c.queries() {
		var breach rules.Breach
		switch obstacle, scan := index.Obstacle(query), index.Scan(query); {
		case obstacle != "":
			breach = unserved(root, at.Name, position, obstacle)
		case scan != "":
			breach = breachOf(policy.ScanningQuery, root, at.Name, position, "is read whole for", scan)
		default:
			continue
		}
		breach.Evidence = query.Body.String()
		breaches = append(breaches, breach)
	}
	return breaches
}

func (m *model) breaches(databasePartitioned *bool) []rules.Breach {
	return m.Breaches(path.Empty(), m.address(), databasePartitioned)
}

func unserved(root path.Path, name string, position int, obstacle string) rules.Breach {
	return breachOf(policy.UnindexedQuery, root, name, position, "cannot answer", obstacle)
}

func breachOf(rule policy.RuleID, root path.Path, name string, position int, verb, why string) rules.Breach {
	subject := "The index"
	if name != "" {
		subject = fmt.Sprintf("The index %q", name)
	}
	return rules.Breach{
		Violation: policy.Violation{
			Rule:    rule,
			Subject: name,
			Message: fmt.Sprintf("%s %s serves[%d]: %s.", subject, verb, position, why),
		},
		At: root.AtName("serves").AtListIndex(position),
	}
}

// WarnOfEmptyAnswers finds the queries that ask a partial index for what it leaves out.
func (c Content) WarnOfEmptyAnswers(root path.Path, name string) diag.Diagnostics {
	var diags diag.Diagnostics
	index := c.ToAPI().ForPlanner(mango.Address{}, nil)
	for position, query := range c.queries() {
		if field := index.Excluded(query); field != "" {
			diags.AddAttributeWarning(root.AtName("serves").AtListIndex(position),
				fmt.Sprintf("The query will find nothing: serves[%d] of index %q", position, name),
				fmt.Sprintf("In serves[%d], the selector asks for another value of %q than the index's "+
					"partial_filter_selector does. The server uses the index all the same.", position, field))
		}
	}
	return diags
}

// WarnOfRemoval names the queries that lose their index, or returns nil.
func (c Content) WarnOfRemoval(described string) diag.Diagnostic {
	var lines strings.Builder
	for _, query := range c.queries() {
		lines.WriteString("\n  " + query.Body.String())
	}
	if lines.Len() == 0 {
		return nil
	}
	return diagnose.Warning("Queries will lose their index: "+described,
		"Unless another index answers them, these will read the whole database, or fail:\n%s", lines.String())
}

// failure reports an error of a write. The server's verdict on a query reads as the rule's does at plan.
func (r *indexResource) failure(summary string, err error) diag.Diagnostics {
	verdict, isVerdict := errors.AsType[*rollout.UnindexedQueryError](err)
	if !isVerdict {
		return diag.Diagnostics{diagnose.Failure(summary, err)}
	}
	breach := unserved(path.Empty(), verdict.Index.Name, verdict.Position, verdict.Obstacle)
	breach.Message += " The index was left as it was."
	return r.reporter.Report(types.MapNull(types.StringType), []rules.Breach{breach})
}
