package reducer

import (
	"math"

	"terraform-provider-cloudant/internal/jsonvalue"
)

// Fractions that are added in another order give other last digits. The absolute
// bound is for large figures that cancel out.
const (
	relativeRounding = 1e-9
	absoluteRounding = 1e-6
	// exactBelow is where JavaScript starts to round whole numbers too.
	exactBelow = 1 << 53
)

// SameResult reports whether two reduced values differ at most by rounding.
func SameResult(a, b jsonvalue.Value) bool {
	return jsonvalue.EqualWith(a, b, func(x, y jsonvalue.Value) bool { return SameNumber(x.Float(), y.Float()) })
}

// SameNumber reports whether two figures differ at most by rounding.
func SameNumber(a, b float64) bool {
	size := max(math.Abs(a), math.Abs(b))
	if a == math.Trunc(a) && b == math.Trunc(b) && size < exactBelow {
		return a == b
	}
	return math.Abs(a-b) <= max(absoluteRounding, relativeRounding*size)
}
