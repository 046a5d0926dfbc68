package rollout

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-cloudant/internal/advice"
	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/javascript"
	"terraform-provider-cloudant/internal/jsonvalue"
)

// CheckFunctions has the server say whether it can run the new and changed functions.
// It would store most that it cannot, and then fail every write, or leave documents out of an index.
func (d Deployment) CheckFunctions(ctx context.Context, client *cloudant.Client, live designdoc.Document) error {
	functions := d.Desired.ChangedFunctions(live, d.InUse)
	trial := cloudant.Trial{Database: d.Database, Name: d.design().trial().name, Language: d.Desired.Language()}
	where := designdoc.Describe(d.Database, d.Name)

	needsOf := make([][]javascript.Need, len(functions))
	for i, function := range functions {
		needsOf[i] = function.Needs()
		if function.IsOfView() {
			continue
		}
		err := client.Compile(ctx, trial, function.Source)
		if fault, ok := errors.AsType[*cloudant.CompileError](err); ok {
			return fmt.Errorf("this server cannot compile %s of %s, so %s: %s\n\n"+
				"Nothing was written. Correct the function; CouchDB 3.3 and older also lack ?., ??, "+
				"a spread in an object and a catch with no name",
				inSentence(function.Subject), where, function.Harm, fault)
		}
		if err != nil {
			return err
		}
	}

	lacking, err := client.Lacks(ctx, trial, javascript.SortNeeds(slices.Concat(needsOf...)))
	for i, function := range functions {
		var names []string
		for _, need := range needsOf[i] {
			if slices.Contains(lacking, need) {
				names = append(names, need.String())
			}
		}
		if len(names) > 0 {
			return fmt.Errorf("%s of %s uses %s, which this server's JavaScript engine does not have, so %s.\n\n"+
				"Nothing was written. %s",
				inSentence(function.Subject), where, strings.Join(names, " and "), function.Harm, doWithout)
		}
	}
	return err
}

const doWithout = "Do without it, or define it. If that code never runs, test for the name with typeof."

// inSentence turns a function's subject into an object.
func inSentence(subject string) string {
	subject = strings.TrimPrefix(subject, "The ")
	return "the " + strings.ToLower(subject[:1]) + subject[1:]
}

// CheckAbilities finds what a change uses that the server is known to lack, by what it says of itself.
// That takes no write, so a plan can ask. If it will not say, apply finds out.
func CheckAbilities(ctx context.Context, client *cloudant.Client, applied, next designdoc.Document) []designdoc.Problem {
	problems := checkReducers(ctx, client, next)
	if dropped := droppedUses(applied, next); len(dropped) > 0 && runsQuickJS(ctx, client, next) {
		problems = append(problems, dropped...)
	}
	return problems
}

// droppedUses returns the faults that a change would have on a server with QuickJS.
func droppedUses(applied, next designdoc.Document) []designdoc.Problem {
	var problems []designdoc.Problem
	for _, function := range next.ChangedFunctions(applied) {
		if uses := function.DroppedFeatures(); len(uses) > 0 {
			problems = append(problems, designdoc.Problem{
				Path: function.Path,
				Message: fmt.Sprintf("%s uses %s, which this server's QuickJS engine does not have, so %s. %s",
					function.Subject, strings.Join(uses, " and "), function.Harm, doWithout),
			})
		}
	}
	for _, view := range next.Views() {
		path := []string{"views", view.Key}
		if view.Value.Get("dbcopy").Exists() && !jsonvalue.Equal(applied.Normalized().Get(path...), next.Normalized().Get(path...)) {
			problems = append(problems, designdoc.Problem{
				Path: path,
				Message: fmt.Sprintf("View %q uses dbcopy, which this server no longer has, so nothing would be copied. "+
					"Remove it, and query the view itself.", view.Key),
			})
		}
	}
	return problems
}

// runsQuickJS reports whether the server is known to run a document's functions in that engine.
func runsQuickJS(ctx context.Context, client *cloudant.Client, document designdoc.Document) bool {
	if engine, isNamed := strings.CutPrefix(document.Language(), "javascript_"); isNamed {
		return engine == "quickjs"
	}
	server, err := client.Server(ctx)
	return err == nil && server.HasQuickJS()
}

func checkReducers(ctx context.Context, client *cloudant.Client, document designdoc.Document) []designdoc.Problem {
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
