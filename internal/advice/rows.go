package advice

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"terraform-provider-cloudant/internal/javascript"
	"terraform-provider-cloudant/internal/jsonvalue"
)

// guess is one reading of the values whose shape the map does not show.
type guess struct {
	// kind is that of a whole value. Within an object or an array, it chooses between numbers and text.
	kind jsonvalue.Kind
	// isSparse is set for objects that do not all have the same fields.
	isSparse bool
	// isNumeric is set for text that spells numbers.
	isNumeric bool
	// keepsConstants is set if the map's own numbers stay as they are. Otherwise each stands for any number.
	keepsConstants bool
}

// guesses has the richest first: a function that is meant for numbers shows on objects that it is not, but seldom the other way round.
var guesses = []guess{
	{kind: jsonvalue.Object},
	{kind: jsonvalue.Object, isSparse: true},
	{kind: jsonvalue.Array},
	{kind: jsonvalue.Number},
	{kind: jsonvalue.Number, keepsConstants: true},
	{kind: jsonvalue.String},
	{kind: jsonvalue.String, isNumeric: true},
	{kind: jsonvalue.Bool},
}

// The bounds of what is generated, whatever the sources hold.
const (
	maxConstants = 12
	maxFields    = 24
	maxDepth     = 3
	arrayLength  = 3
	repeats      = 4
)

var (
	usualNumbers = []float64{50, 3, -7, 0, 700, 11, 2.625, -0.125, 3, 1, 1.0 / 3, 1e6 + 0.5, -4000, 12.3456, 50, 2, 97.8, -1}
	usualWords   = []string{"pear", "apple", "fig", "quince", "date", "apple", "lime", "melon", "fig"}
	unreadFields = []string{"unread1", "unread2"}
	textMethods  = []string{
		"charAt", "match", "replace", "split", "startsWith", "substr", "substring", "toLowerCase", "toUpperCase", "trim",
	}
	listMethods = []string{"concat", "filter", "forEach", "join", "length", "map", "push", "reduce"}
)

// generator makes rows as a map might emit them, with the values at which a reduce may branch.
type generator struct {
	guess   guess
	uses    javascript.Uses
	numbers []float64
	words   []string
	// orders holds the order in which each place in a row goes through its values.
	orders map[string][]int
	random *rand.Rand
	// hasGuessed is set once it has made a value that the map does not show.
	hasGuessed bool
}

func newGenerator(g guess, uses javascript.Uses) *generator {
	numbers := slices.Clone(usualNumbers)
	words := slices.Clone(usualWords)
	for _, constant := range uses.Constants {
		number := constant.Float()
		switch {
		case constant.Kind == jsonvalue.Number && !slices.Contains(numbers, number) && len(numbers) < len(usualNumbers)+3*maxConstants:
			numbers = append(numbers, number-1, number, number+1)
		case constant.Kind == jsonvalue.String && !slices.Contains(words, constant.Text) && len(words) < len(usualWords)+maxConstants:
			words = append(words, constant.Text)
		}
	}
	return &generator{
		guess:   g,
		uses:    uses,
		numbers: numbers,
		words:   words,
		orders:  map[string][]int{},
		random:  rand.New(rand.NewPCG(1, 1)), //nolint:gosec // the same view must get the same advice
	}
}

// rows returns enough of them for every value to turn up in every place.
func (g *generator) rows(emissions []javascript.Emission) []javascript.Row {
	rows := make([]javascript.Row, max(len(g.numbers), len(g.words)))
	for i := range rows {
		emission := javascript.Emission{}
		if len(emissions) > 0 {
			emission = emissions[i%len(emissions)]
		}
		rows[i] = javascript.Row{
			ID:    fmt.Sprintf("id%02d", i),
			Key:   g.key(emission.Key, spot{path: "key", row: i}),
			Value: g.value(emission.Value, spot{path: "value", row: i}),
		}
	}
	// A tally or a set shows only if whole values come again.
	for i := range repeats {
		again := rows[2*i]
		again.ID += "b"
		rows = slices.Insert(rows, 2*i+1, again)
	}
	return rows
}

// spot is a place in one row.
type spot struct {
	path string
	// field is the name that it has in its object. It is empty elsewhere.
	field string
	depth int
	row   int
}

func (s spot) at(step, field string) spot {
	return spot{path: s.path + "." + step, field: field, depth: s.depth + 1, row: s.row}
}

func (g *generator) key(shape javascript.Shape, at spot) jsonvalue.Value {
	switch {
	case shape.Constant.Exists():
		return shape.Constant
	case shape.Kind == jsonvalue.Number:
		return jsonvalue.From(draw(g, at, g.numbers))
	case shape.Kind == jsonvalue.Absent && g.guess.kind == jsonvalue.Array:
		if at.depth > 0 {
			return jsonvalue.From(draw(g, at, g.numbers))
		}
		shape.Items = make([]javascript.Shape, arrayLength)
	case shape.Kind != jsonvalue.Array:
		return jsonvalue.NewString(draw(g, at, g.words))
	}
	items := make([]jsonvalue.Value, len(shape.Items))
	for i, item := range shape.Items {
		items[i] = g.key(item, at.at(fmt.Sprint(i), ""))
	}
	return jsonvalue.NewArray(items...)
}

func (g *generator) value(shape javascript.Shape, at spot) jsonvalue.Value {
	if shape.Constant.Exists() && (shape.Kind != jsonvalue.Number || g.guess.keepsConstants) {
		return shape.Constant
	}
	if shape.Kind == jsonvalue.Absent {
		g.hasGuessed = true
		if compared := g.comparedWith(at); len(compared) > 0 {
			return draw(g, at, compared)
		}
		shape = g.guessShape(at)
	}
	switch shape.Kind {
	case jsonvalue.Object:
		return g.object(shape, at)
	case jsonvalue.Array:
		items := make([]jsonvalue.Value, len(shape.Items))
		for i, item := range shape.Items {
			items[i] = g.value(item, at.at(fmt.Sprint(i), ""))
		}
		return jsonvalue.NewArray(items...)
	case jsonvalue.Bool:
		return draw(g, at, []jsonvalue.Value{jsonvalue.NewBool(true), jsonvalue.NewBool(false), jsonvalue.NewBool(false)})
	case jsonvalue.String:
		if g.guess.isNumeric {
			return jsonvalue.NewString(fmt.Sprint(draw(g, at, g.numbers)))
		}
		return jsonvalue.NewString(draw(g, at, g.words))
	default:
		return jsonvalue.From(draw(g, at, g.numbers))
	}
}

// comparedWith returns the values of a field that the reduce compares with text or booleans: those, and another.
func (g *generator) comparedWith(at spot) []jsonvalue.Value {
	values := slices.DeleteFunc(slices.Clone(g.uses.Compared[at.field]), func(v jsonvalue.Value) bool {
		return v.Kind != jsonvalue.String && v.Kind != jsonvalue.Bool
	})
	if at.field == "" || len(values) == 0 {
		return nil
	}
	return append(values, jsonvalue.NewString("other"), jsonvalue.NewBool(false))
}

// guessShape goes by what the reduce does with a field, and otherwise by the guess.
func (g *generator) guessShape(at spot) javascript.Shape {
	kind := g.guess.kind
	if at.depth > 0 && (kind == jsonvalue.Object || kind == jsonvalue.Array) {
		kind = jsonvalue.Number
	}
	calls := func(methods []string) bool {
		return slices.ContainsFunc(g.uses.Methods[at.field], func(name string) bool { return slices.Contains(methods, name) })
	}
	switch {
	case at.field == "" || at.depth > maxDepth:
	case calls(textMethods):
		kind = jsonvalue.String
	case calls(listMethods):
		// Its length must differ between rows, or a sum of lengths would pass for a count.
		return javascript.Shape{Kind: jsonvalue.Array, Items: make([]javascript.Shape, draw(g, at, []int{1, 2, 3}))}
	case len(g.uses.Fields[at.field]) > 0:
		kind = jsonvalue.Object
	}
	return javascript.Shape{Kind: kind, Items: make([]javascript.Shape, arrayLength), IsOpen: true}
}

// object gives one that is open all the fields that the reduce may read, and some that it does not.
func (g *generator) object(shape javascript.Shape, at spot) jsonvalue.Value {
	var fields []javascript.Field
	if shape.IsOpen {
		g.hasGuessed = true
		names := g.uses.Fields[at.field]
		unread := unreadFields
		if g.guess.isSparse {
			unread = []string{"unread", draw(g, at, unreadFields)}
		}
		for _, name := range slices.Concat(names[:min(len(names), maxFields>>(2*at.depth))], unread) {
			fields = append(fields, javascript.Field{Name: name})
		}
	}
	object := jsonvalue.NewObject()
	for _, field := range append(fields, shape.Fields...) {
		object = object.With(field.Name, g.value(field.Shape, at.at(field.Name, field.Name)))
	}
	return object
}

// draw gives each place its own order of the values, so that no two places move together.
func draw[T any](g *generator, at spot, values []T) T {
	if g.orders[at.path] == nil {
		g.orders[at.path] = g.random.Perm(max(len(g.numbers), len(g.words)))
	}
	return values[g.orders[at.path][at.row]%len(values)]
}
