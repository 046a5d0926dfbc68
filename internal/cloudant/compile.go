package cloudant

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"terraform-provider-cloudant/internal/javascript"
	"terraform-provider-cloudant/internal/jsonvalue"
)

// CompileError says that the server's JavaScript engine does not take a function.
type CompileError struct {
	// Reason is the engine's own words.
	Reason string
}

func (e *CompileError) Error() string { return e.Reason }

// compileTrial is a design document that has a function as its map, and a reduce that cannot compile.
// A server compiles nothing but views when it saves, and a map before its reduce.
type compileTrial struct {
	Language   string `json:"language,omitempty"`
	AutoUpdate bool   `json:"autoupdate"`
	Options    struct {
		Partitioned bool `json:"partitioned"`
	} `json:"options"`
	Views struct {
		Trial struct {
			Map    string `json:"map"`
			Reduce string `json:"reduce"`
		} `json:"trial"`
	} `json:"views"`
}

// Trial is where the server is asked about functions, by a write of a design document that is sure to be refused.
type Trial struct {
	Database string
	Name     string
	Language string
}

// Compile has the server compile a function, and returns a *CompileError if it cannot.
// A function that passes is not asked about again.
func (c *Client) Compile(ctx context.Context, at Trial, source string) error {
	return c.catalog.loadOnce(ctx, fmt.Sprintf("compile %q %s", at.Language, source), func() error {
		reason, err := c.try(ctx, at, source)
		if err != nil {
			return err
		}
		return faultOfMap(reason)
	})
}

// Lacks returns the needs that the server's JavaScript engine does not meet. If it meets all, it is not asked again.
func (c *Client) Lacks(ctx context.Context, at Trial, needs []javascript.Need) (lacking []javascript.Need, err error) {
	if len(needs) == 0 {
		return nil, nil
	}
	err = c.catalog.passOnce(ctx, fmt.Sprintf("lacks %q %v", at.Language, needs), func() (bool, error) {
		answer, err := c.try(ctx, at, javascript.Question(needs))
		lacking = javascript.Lacking(needs, answer)
		return len(lacking) == 0, err
	})
	return lacking, err
}

// try has the server load a script as a map, and returns its reason for refusing the write.
func (c *Client) try(ctx context.Context, at Trial, script string) (reason string, err error) {
	trial := compileTrial{Language: at.Language}
	trial.Views.Trial.Map = script
	trial.Views.Trial.Reduce = "("
	_, err = c.PutDocument(ctx, Write{
		Database: at.Database,
		ID:       designPrefix + at.Name,
		Body:     jsonvalue.From(trial),
	})
	if err == nil || IsConflict(err) {
		// This server stores what it cannot compile, so it cannot be asked.
		return "", c.DeleteDocument(ctx, at.Database, designPrefix+at.Name)
	}
	if failure, ok := errors.AsType[*Error](err); ok && failure.Code == compilationError {
		return failure.Reason, nil
	}
	return "", err
}

const (
	compilationError = "compilation_error"
	maxComplaint     = 2000
)

// withoutSource drops the function that a server quotes after its complaint, which may be very long.
func withoutSource(reason string, body []byte) string {
	document, _ := jsonvalue.Parse(string(body)) // what is not JSON has no views
	for _, view := range document.Get("views").Members {
		for _, function := range view.Value.Only("map", "reduce").Members {
			reason = strings.TrimSuffix(reason, " ("+function.Value.Text+")")
		}
	}
	return fmt.Sprintf("%.*s", maxComplaint, reason)
}

// faultOfMap returns what a server's reason says against the trial's map, or nil.
func faultOfMap(reason string) error {
	fault, isOfMap := strings.CutPrefix(reason, "Compilation of the map function in the 'trial' view failed: ")
	// The function was parsed, and has gone on to load a module that the trial does not have.
	wantsModule := strings.Contains(fault, "require")
	if !isOfMap || wantsModule {
		return nil
	}
	return &CompileError{Reason: fault}
}
