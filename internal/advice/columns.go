package advice

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"terraform-provider-cloudant/internal/jsonvalue"
)

// origin says how much of a reduce's work on each row the map would have to take over.
type origin int

const (
	// emitted is in the rows as it is.
	emitted origin = iota
	// filtered is in the rows too, but some are left out.
	filtered
	// derived is worked out from each row.
	derived
)

// source is what a figure is worked out from.
type source struct {
	origin origin
	// field is its path in the emitted value. It is empty for the whole value, and for what is derived.
	field string
}

// column holds one figure of each row. A row that has none has NaN.
type column struct {
	source
	figures []float64
}

// columnsOf returns the numbers in the rows' values, and then those in the results for single rows.
func columnsOf(t trial) []column {
	columns := numbersIn(t.values())
	for _, c := range numbersIn(t.singles) {
		columns = append(columns, column{source: source{origin: derived}, figures: c.figures})
	}
	return columns
}

// numbersIn returns a column for each place in which some of the values have a number.
func numbersIn(values []jsonvalue.Value) []column {
	var columns []column
	var visit func(row int, path string, value jsonvalue.Value)
	visit = func(row int, path string, value jsonvalue.Value) {
		for _, member := range value.Members {
			visit(row, join(path, member.Key), member.Value)
		}
		for i, item := range value.Items {
			visit(row, fmt.Sprintf("%s[%d]", path, i), item)
		}
		if value.Kind != jsonvalue.Number {
			return
		}
		at := slices.IndexFunc(columns, func(c column) bool { return c.field == path })
		if at < 0 && len(columns) < 2*maxFields {
			at = len(columns)
			columns = append(columns, column{source: source{field: path}, figures: slices.Repeat([]float64{math.NaN()}, len(values))})
		}
		if at >= 0 {
			columns[at].figures[row] = value.Float()
		}
	}
	for row, value := range values {
		visit(row, "", value)
	}
	return columns
}

// ownColumn holds the result for each row by itself. If that is an emitted figure or else
// one fixed value, the function only leaves rows out.
func (e explainer) ownColumn(o outcome) column {
	own := column{source: source{origin: derived}}
	for _, single := range o.singles {
		own.figures = append(own.figures, figureOf(single))
	}
	for _, c := range e.columns {
		fallbacks := map[string]bool{}
		kept := map[float64]bool{}
		for row, figure := range own.figures {
			if figure == c.figures[row] {
				kept[figure] = true
			} else {
				fallbacks[o.singles[row].String()] = true
			}
		}
		// A flag that is 0 or 1 is now and then the value too.
		if c.origin == emitted && len(fallbacks) == 1 && len(kept) > 2 {
			own.source = source{origin: filtered, field: c.field}
			break
		}
	}
	return own
}

// figureOf reads a number, also from the text that toFixed gives. It is NaN for anything else.
func figureOf(value jsonvalue.Value) float64 {
	figure, err := strconv.ParseFloat(value.Text, 64)
	if err != nil {
		return math.NaN()
	}
	return figure
}
