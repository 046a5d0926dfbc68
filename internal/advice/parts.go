package advice

import "slices"

// role is what a part of a result is. Each reads as a noun in a message.
type role string

const (
	count    role = "a count"
	sum      role = "a sum"
	squares  role = "a sum of squares"
	least    role = "the least"
	greatest role = "the greatest"
	mean     role = "a mean"
	spread   role = "a spread"
	quotient role = "a ratio"
	// anyOrAll is a boolean that says whether some row, or every row, passes a test.
	anyOrAll      role = "whether some or all rows pass a test"
	distinctCount role = "the number of distinct values"
	distinct      role = "the distinct values"
	collected     role = "the values"
	ranked        role = "the first few values in some order"
	// carried is taken from the first or the last row, and chosen from the best in some order.
	carried  role = "any row's value"
	chosen   role = "one row's value"
	constant role = "a constant"
	// unknown is a field beside others that are explained.
	unknown role = "something else"
)

var (
	// figureRoles are those that a built-in gives, or gives the means for.
	figureRoles = []role{count, sum, squares, least, greatest, mean, spread, quotient, anyOrAll}
	listRoles   = []role{distinctCount, distinct, collected, ranked}
)

// part explains one part of a function's results.
type part struct {
	role role
	// name is its path in the result. It is empty for the whole.
	name string
	// source is what it is worked out from.
	source    source
	isRounded bool
	// isGrouped is set if the result has one such part for each value of something in the rows.
	isGrouped bool
}

func (p part) isCountOfAll() bool {
	return p.role == count && p.source.origin == emitted
}

// heedsValues reports whether the function had to look into the values to give this part.
func (p part) heedsValues() bool {
	return p.isGrouped || !p.isCountOfAll() && !slices.Contains([]role{collected, carried, chosen, constant}, p.role)
}
