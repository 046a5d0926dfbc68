package cloudant

import (
	"context"
	"errors"
	"fmt"
	"strings"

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

// Compile has the server compile a function, and returns a *CompileError if it cannot.
// It does so with a write of the named design document that is sure to be refused.
// A function that passes is not asked about again.
func (c *Client) Compile(ctx context.Context, database, name, language, source string) error {
	return c.catalog.loadOnce(ctx, fmt.Sprintf("compile %q %s", language, source), func() error {
		trial := compileTrial{Language: language}
		trial.Views.Trial.Map = source
		trial.Views.Trial.Reduce = "("
		_, err := c.PutDocument(ctx, Write{
			Database: database,
			ID:       designPrefix + name,
			Body:     jsonvalue.From(trial),
		})
		if err == nil || IsConflict(err) {
			// This server stores what it cannot compile, so it cannot be asked.
			return c.DeleteDocument(ctx, database, designPrefix+name)
		}
		failure, ok := errors.AsType[*Error](err)
		if !ok || failure.Code != "compilation_error" {
			return err
		}
		return faultOfMap(failure.Reason, source)
	})
}

// faultOfMap returns what a server's reason says against the trial's map, or nil.
func faultOfMap(reason, source string) error {
	fault, isOfMap := strings.CutPrefix(reason, "Compilation of the map function in the 'trial' view failed: ")
	fault = strings.TrimSpace(strings.Replace(fault, "("+source+")", "", 1))
	// The function was parsed, and has gone on to load a module that the trial does not have.
	wantsModule := strings.Contains(fault, "require")
	if !isOfMap || wantsModule {
		return nil
	}
	return &CompileError{Reason: fault}
}
