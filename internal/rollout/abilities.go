package rollout

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"terraform-provider-cloudant/internal/advice"
	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/jsonvalue"
)

var (
	// plainOpening matches the one form of a function that every server takes.
	plainOpening = regexp.MustCompile(`^function *\(`)
	// newerSyntax matches whatever may be newer than ES5, on which servers differ.
	// It matches in strings and comments too, which only costs a request.
	newerSyntax = regexp.MustCompile(`\?[.?<]|\.\.\.|=>|\*\*|(\|\||&&)=|[#\x60]|\\[pu]\{|catch\s*[{/]|function\s*\*|,\s*\)|` +
		`\b\d\w*[n_]|\b0[bBoO]|/[gim]*[dsuvy][dgimsuvy]*\b|\b(async|class|const|import|let|of)\b`)
)

func isJavaScript(document designdoc.Document) bool {
	language := document.Body.Get("language")
	return !language.Exists() || strings.HasPrefix(language.Text, "javascript")
}

// CheckCompiles refuses a changed validator or filter that this server cannot compile.
// The server would store it, and then fail every write, or every replication that uses the filter.
func (d Deployment) CheckCompiles(ctx context.Context, client *cloudant.Client, live designdoc.Document) error {
	if !isJavaScript(d.Desired) {
		return nil
	}
	before := live.Normalized()
	after := d.Desired.Normalized()
	check := func(subject, harm string, path ...string) error {
		source := after.Get(path...)
		if source.Kind != jsonvalue.String || isPortable(source.Text) || jsonvalue.Equal(source, before.Get(path...)) {
			return nil
		}
		trialName := designdoc.StagedName(d.Name + "--trial")
		err := client.Compile(ctx, d.Database, trialName, after.Get("language").Text, source.Text)
		if fault, ok := errors.AsType[*cloudant.CompileError](err); ok {
			return fmt.Errorf("this server cannot compile %s of %s, so %s would fail: %s\n\n"+
				"Nothing was written. CouchDB 3.3 and older lack ?., ??, a spread in an object and a catch with no name; "+
				"write the function without them",
				subject, designdoc.Describe(d.Database, d.Name), harm, fault)
		}
		return err
	}

	for _, filter := range after.Get("filters").Members {
		if err := check(fmt.Sprintf("the filter %q", filter.Key), "every feed that uses it", "filters", filter.Key); err != nil {
			return err
		}
	}
	return check("the validate_doc_update", "every write to the database", "validate_doc_update")
}

// isPortable reports whether a function that the provider has parsed is sure to compile on any server.
func isPortable(source string) bool {
	return plainOpening.MatchString(source) && !newerSyntax.MatchString(source)
}

// CheckReducers finds the built-in reducers that the server lacks. If it will not say what it is, apply finds them.
func CheckReducers(ctx context.Context, client *cloudant.Client, document designdoc.Document) []designdoc.Problem {
	var problems []designdoc.Problem
	for _, view := range document.Views() {
		reduce := strings.TrimSpace(view.Value.Get("reduce").Text)
		if !cloudant.IsNewerReducer(reduce) {
			continue
		}
		server, err := client.Server(ctx)
		if err != nil || !server.LacksNewerReducers() {
			return nil
		}
		problems = append(problems, designdoc.Problem{
			Path: []string{"views", view.Key, "reduce"},
			Message: fmt.Sprintf("View %q has the reduce %q, which needs Cloudant or CouchDB 3.5, and this server is "+
				"CouchDB %s. %s", view.Key, reduce, server.Version, advice.LatestPerKey),
		})
	}
	return problems
}
