package javascript

import (
	"errors"
	"fmt"
	"time"

	"terraform-provider-cloudant/internal/javascript/worker"
	"terraform-provider-cloudant/internal/jsonvalue"
)

// Limits on what one run may give back. Each value takes about a kilobyte on its way to Terraform.
const (
	MaxRows   = 20_000
	MaxValues = 100_000
)

const (
	// callTimeLimit is what a server gives one call too.
	callTimeLimit = 5 * time.Second
	// probeTimeLimit is for a call that only improves a message.
	probeTimeLimit = time.Second
	// callsPerJob is how many calls' limits a whole job may take.
	callsPerJob = 12
)

var (
	errForEach     = errors.New("it uses for each, which no current server runs; write for (const item of items)")
	errTooManyRows = fmt.Errorf("it emitted more than %d rows, which is the limit here; "+
		"use fewer or smaller documents", MaxRows)
	errTooManyValues = fmt.Errorf("its results hold more than %d JSON values, which is the limit here "+
		"(deeply nested ones count several times); use fewer or smaller documents", MaxValues)
)

// Row is one call of emit.
type Row struct {
	// ID is the document's. It is for the caller to fill in.
	ID    string          `json:"id"`
	Key   jsonvalue.Value `json:"key"`
	Value jsonvalue.Value `json:"value"`
}

// Mapped is what a map function did with one document.
type Mapped struct {
	// Rows are in the order of their emission. There are none if the function threw.
	Rows []Row
	// Threw describes what was thrown, if anything.
	Threw string
}

// Map runs the function on each document as a server would. lib holds the modules under views/lib.
func (f Function) Map(documents []jsonvalue.Value, lib jsonvalue.Value) ([]Mapped, error) {
	outputs, err := f.run("map", callTimeLimit, withLib(lib), documents...)
	if err != nil {
		return nil, err
	}
	mapped := make([]Mapped, len(outputs))
	for i, output := range outputs {
		if output.Get("tooMany").IsTrue() {
			return nil, errTooManyRows
		}
		mapped[i].Threw = output.Get("threw").Text
		for _, pair := range output.Get("rows").Items {
			if len(pair.Items) != 2 {
				return nil, errors.New("it changed how arrays are written as JSON")
			}
			mapped[i].Rows = append(mapped[i].Rows, Row{Key: pair.Items[0], Value: pair.Items[1]})
		}
	}
	return mapped, nil
}

// withLib returns as much of a design document as a map function may require.
func withLib(lib jsonvalue.Value) jsonvalue.Value {
	return jsonvalue.NewObject().With("views", jsonvalue.NewObject().With("lib", lib))
}

// Reduce gives one value for each group of rows. As a server with two shards would, it reduces
// each half of a group, and then reduces those results again.
func (f Function) Reduce(groups [][]Row) ([]jsonvalue.Value, error) {
	inputs := make([]jsonvalue.Value, len(groups))
	for i, rows := range groups {
		parts := [][]Row{rows}
		if half := len(rows) / 2; half > 0 {
			parts = [][]Row{rows[:half], rows[half:]}
		}
		inputs[i] = jsonvalue.From(parts)
	}
	return f.run("reduce", callTimeLimit, jsonvalue.Value{}, inputs...)
}

// Validate calls the function with the arguments of a validator, and returns what it threw, which
// is absent if it returned. An Error that it throws is an error. design is what it may require.
func (f Function) Validate(design jsonvalue.Value, arguments ...jsonvalue.Value) (jsonvalue.Value, error) {
	outputs, err := f.run("validate", callTimeLimit, design, jsonvalue.Value{Kind: jsonvalue.Array, Items: arguments})
	if err != nil || len(outputs[0].Items) == 0 {
		return jsonvalue.Value{}, err
	}
	return outputs[0].Items[0], nil
}

// Stages is rows as a server reduces them: some at once, or the results of other stages again.
type Stages struct {
	Rows  []Row    `json:"rows,omitempty"`
	Parts []Stages `json:"parts,omitempty"`
}

// Probe runs a reduce function on each input. A result is absent if the function threw.
// For an input with no rows and no parts, it is also absent if the function used its keys or values.
func (f Function) Probe(inputs []Stages) ([]jsonvalue.Value, error) {
	encoded := make([]jsonvalue.Value, len(inputs))
	for i, input := range inputs {
		encoded[i] = jsonvalue.From(input)
	}
	outputs, err := f.run("probe", probeTimeLimit, jsonvalue.Value{}, encoded...)
	for i, output := range outputs {
		outputs[i] = output.Get("result")
	}
	return outputs, err
}

// run calls the function through an entry of sandbox.js, and gives an output for each input.
func (f Function) run(
	entry string, limit time.Duration, design jsonvalue.Value, inputs ...jsonvalue.Value,
) ([]jsonvalue.Value, error) {
	job := worker.Job{
		Task:      entry,
		Context:   design.String(),
		CallLimit: limit,
		JobLimit:  callsPerJob * limit,
	}
	for _, input := range inputs {
		job.Inputs = append(job.Inputs, []byte(input.String()))
	}
	texts, err := f.do(job)
	if err != nil {
		return nil, err
	}

	outputs := make([]jsonvalue.Value, len(texts))
	values := 0
	size := 0
	for i, text := range texts {
		size += len(text)
		if size > worker.MaxOutputBytes {
			return nil, worker.ErrTooMuchOutput
		}
		if outputs[i], err = jsonvalue.Parse(text); err != nil {
			return nil, fmt.Errorf("its result cannot be used: %w", err)
		}
		values += CountValues(outputs[i])
		if values > MaxValues {
			return nil, errTooManyValues
		}
	}
	return outputs, nil
}

// do has a worker call the function.
func (f Function) do(job worker.Job) ([]string, error) {
	if f.hasForEach {
		return nil, errForEach
	}
	job.Script = f.script
	job.Prelude = f.prelude
	return worker.Do(job)
}

// CountValues counts a value and all that it holds, as MaxValues does. Each counts once more
// for every ten levels above it, since Terraform repeats its type at every level.
func CountValues(value jsonvalue.Value) int {
	return countAt(0, value)
}

func countAt(depth int, value jsonvalue.Value) int {
	count := 1 + depth/10
	for _, item := range value.Items {
		count += countAt(depth+1, item)
	}
	for _, member := range value.Members {
		count += countAt(depth+1, member.Value)
	}
	return count
}
