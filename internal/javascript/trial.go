package javascript

import (
	"encoding/json"
	"errors"

	"terraform-provider-cloudant/internal/javascript/worker"
	"terraform-provider-cloudant/internal/jsonvalue"
)

// Trial is what a map function did with one document. It holds nothing of the document.
type Trial struct {
	// Rows counts the calls of emit. It is 0 if the function threw, as a server then keeps none.
	Rows int `json:"rows,omitempty"`
	// Threw is the kind of error, such as "TypeError", or "" if the function returned.
	Threw string `json:"threw,omitempty"`
}

// Try runs a map function on each of some JSON documents. lib holds the modules under views/lib.
// An error means that this engine cannot tell what a server would do.
func (f Function) Try(documents [][]byte, lib jsonvalue.Value) ([]Trial, error) {
	outputs, err := f.do(worker.Job{
		Task:      "trial",
		Context:   withLib(lib).String(),
		Inputs:    documents,
		CallLimit: callTimeLimit,
		JobLimit:  callsPerJob * callTimeLimit,
	})
	if err != nil {
		return nil, err
	}
	trials := make([]Trial, len(outputs))
	for i, output := range outputs {
		if json.Unmarshal([]byte(output), &trials[i]) != nil {
			return nil, errors.New("it changed how objects are written as JSON")
		}
	}
	return trials, nil
}
