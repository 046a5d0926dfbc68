package advice

import (
	"strings"
	"testing"
)

func adviceOn(value, body string) Advice {
	return For("function (doc) { emit([doc.a, doc.b], "+value+"); }", "function (keys, values, rereduce) { "+body+" }")
}

// The functions and their verdicts are model-labelled.
func TestWhatEqualsABuiltIn(t *testing.T) {
	const counts = "return rereduce ? sum(values) : values.length;"
	for _, test := range []struct{ value, body, builtIn, ending string }{
		{"doc.total", "return sum(values);", "_sum", "must emit only numbers."},
		{"doc.total", "try { return sum(values); } catch (e) { return 0; }", "_sum", "must emit only numbers."},
		{"1", "return sum(values);", "_sum", `"_sum".`},
		{"doc.price * doc.count", "return values.reduce((a, b) => a + b, 0);", "_sum", `"_sum".`},
		{"1", "return sum(values.filter(x => x > 0));", "_count", `"_count".`},
		{"null", counts, "_count", `"_count".`},
		{"1", counts, "_count", `"_count".`},
		{"doc", counts, "_count", `"_count".`},
		{"{ kg: doc.kg, n: 1 }", "return values.reduce((a, b) => ({ kg: a.kg + b.kg, n: a.n + b.n }));", "_sum", "added up."},
		{"doc.counts", "var t = {}; for (var v of values) for (var k in v) t[k] = (t[k] || 0) + v[k]; return t;", "_sum", "added up."},
		{"[doc.x, doc.y]", "return [sum(values.map(v => v[0])), sum(values.map(v => v[1]))];", "_sum", "arrays of only numbers."},
		{"doc.pair", "return values.reduce((a, b) => a.map((x, i) => x + b[i]));", "_sum", "arrays of only numbers."},
		{"doc.total", `var all = rereduce ? values : values.map(x => ({ sum: x, count: 1, min: x, max: x, sumsqr: x * x }));
			return all.reduce((a, b) => ({ sum: a.sum + b.sum, count: a.count + b.count,
				min: Math.min(a.min, b.min), max: Math.max(a.max, b.max), sumsqr: a.sumsqr + b.sumsqr }));`, "_stats", "only numbers."},
	} {
		got := adviceOn(test.value, test.body)
		if !got.IsEqual || got.BuiltIn != test.builtIn || !strings.HasSuffix(got.Text, test.ending) {
			t.Errorf("%s of %s: %+v", test.body, test.value, got)
		}
	}
}

func TestRewrites(t *testing.T) {
	const again = "if (rereduce) return sum(values); "
	for _, test := range []struct{ value, body, builtIn, phrase string }{
		{"doc.total", again + "return sum(values.filter(function (x) { return x > 0; }));", "_sum", "filter in the map"},
		{"doc.total", again + "return sum(values.filter(x => x < 5000000000));", "_sum", "filter in the map"},
		{"doc.total", again + "return sum(values.filter(x => x !== 42));", "_sum", "filter in the map"},
		{"doc.total", again + "return sum(values.filter((x, i) => keys[i][0][1] !== 'void'));", "_sum", "filter in the map"},
		{"doc.total", again + "return sum(values.map(Math.abs));", "_sum", "what the reduce makes of that one row"},
		{"doc.total.toFixed(2)", again + "return sum(values.map(parseFloat));", "_sum", "what the reduce makes of that one row"},
		{"doc", again + "return sum(values.map(v => v.price * v.count));", "_sum", "what the reduce makes of that one row"},
		{"doc", again + "return sum(values.map(v => v.items.length));", "_sum", "what the reduce makes of that one row"},
		{"doc.line", again + "return sum(values.map(v => v.amount || 1));", "_sum", "amount"},
		{"doc", "return { total: sum(values.map(v => v.total)) };", "_sum", "emit just total"},
		{"doc.total", "return Math.round(sum(values) * 100) / 100;", "_sum", "It rounds, and _sum does not"},
		{"doc.total", "return sum(values).toFixed(2);", "_sum", "It rounds, and _sum does not"},
		{"{ farm: doc.farm, kg: doc.kg, crates: doc.crates }",
			"return values.reduce((a, b) => ({ farm: a.farm, kg: a.kg + b.kg, crates: a.crates + b.crates }));",
			"_sum", `(kg; crates), and write reduce = "_sum". It carries farm along, which _sum cannot: have that in the key`},
		{"doc.load", "var t = { kg: 0, crates: 0 }; for (var v of values) { t.farm = v.farm; t.kg += v.kg; t.crates += v.crates; } return t;",
			"_sum", "It carries farm along"},
		{"doc", "var t = { kg: 0 }; for (var v of values) { t.farm = t.farm || v.farm; t.kg += v.kg; } return t;", "_sum", "It carries farm along"},
		{"doc", "return { kg: sum(values.map(v => v.kg)), best: values.reduce((a, b) => a.kg > b.kg ? a : b) };",
			"_sum", "For best, the reader needs a second view"},
		{"doc", "var won = sum(values.map(v => v.won)), played = sum(values.map(v => v.played)); return { won, played, share: won / played };",
			"_sum", "To get share, the reader divides"},
		{"doc", "var t = {}; for (var v of values) t[v.city] = (t[v.city] || 0) + v.total; return t;", "_sum", "what it groups by to the end of the key"},

		{"null", "return values.length;", "_count", "today's figures may be wrong"},
		{"doc.paid", again + "return values.filter(Boolean).length;", "_count", "filter in the map"},
		{"doc.paid", again + "return values.filter(v => v === true).length;", "_count", "filter in the map"},
		{"doc", again + "return values.filter(v => v.status === 'open').length;", "_count", "filter in the map"},
		{"doc.status", "var t = {}; for (var v of values) t[v] = (t[v] || 0) + 1; return t;", "_count", "a row for each group"},
		{"null", "return null;", "_count", "group=true"},
		{"doc", "return true;", "_count", "group=true"},
		{"doc.tag", "return [...new Set(rereduce ? [].concat(...values) : values)];", "_count", "Move the value to the end of the key"},
		{"doc.tag", "var seen = {}; for (var v of values) seen[v] = true; return Object.keys(seen);", "_count", "lists distinct values"},
		{"doc.user", "return new Set(values).size;", "_count", "_approx_count_distinct"},

		{"doc.total", "return sum(values) / values.length;", "_stats", "the reader divides sum by count"},
		{"doc.total", "return { sum: sum(values), count: values.length, avg: sum(values) / values.length };",
			"_stats", "_stats does not give avg, so the reader divides sum by count"},
		{"doc.total", "return [Math.min(...values), Math.max(...values)];", "_stats", "the least and the greatest"},
		{"doc.total", "return { low: values.reduce((a, b) => a < b ? a : b), high: values.reduce((a, b) => a > b ? a : b) };",
			"_stats", "the least and the greatest"},
		{"doc.total", "return Math.max(0, ...values);", "_stats", "starts from a fixed one"},
		{"doc.name", "return values.reduce((a, b) => a > b ? a : b);", "_stats", "Put values that are text at the end of the key"},
		{"doc.total", "var m = sum(values) / values.length; return Math.sqrt(sum(values.map(x => (x - m) ** 2)) / values.length);",
			"_stats", "the reader works that out"},
		{"doc", "return { wind: Math.max(...values.map(v => v.wind)), rain: sum(values.map(v => v.rain)) };", "_stats", "of each: wind and rain"},
		{"doc.total", "var m = sum(values) / values.length; return { m, n: values.length, grade: m > 9 ? 'good' : 'poor' };",
			"_stats", "This does not cover grade"},
		{"doc", "return values.some(v => v.level === 'error');", "_stats", "A max of 1 means some row"},

		{"doc.name.trim()", "return values.reduce((a, b) => a > b ? a : b);", "", "the greatest of some text. _stats takes only numbers"},
		{"doc", "return values.reduce((a, b) => a.at > b.at ? a : b);", "", "It keeps one row"},
		{"doc", "var l = null; for (var x of values) if (!l || new Date(x.meta.at) > new Date(l.meta.at)) l = x; return l;", "", "It keeps one row"},
		{"[doc.at, doc.state]", "values.sort((a, b) => b[0] - a[0]); return { at: values[0][0], state: values[0][1] };", "", "It keeps one row"},
		{"doc.name", "return values[0];", "", "It keeps one row"},
		{"doc", "return values.map(x => x.name);", "", "leave the reduce out"},
		{"doc.name.trim()", "return values.join(', ');", "", "leave the reduce out"},
		{"doc.score", "return values.sort((a, b) => b - a).slice(0, 3);", "", "with a limit"},
	} {
		got := adviceOn(test.value, test.body)
		if got.IsEqual || got.BuiltIn != test.builtIn || !strings.Contains(got.Text, test.phrase) || strings.Contains(got.Text, "does the work") {
			t.Errorf("%s of %s: %+v", test.body, test.value, got)
		}
	}
}

func TestWhatHasNoRewriteGetsNoAdvice(t *testing.T) {
	for _, body := range []string{
		"return values.reduce((a, b) => a * b, 1);",
		"return values.sort((a, b) => a - b)[values.length >> 1];",
		"return Math.min(sum(values), 100);",
		"return values.length > 1 && values.every(x => x < 0) ? 0 : sum(values);",
		"return values.length > 200 ? null : sum(values);",
		"return values.reduce((a, b) => a - b);",
		"return sum(values.filter(v => /^a+$/.test(v.code)).map(v => v.total));",
		"return Object.assign({}, ...values);",
		"return missing(values);",
		"'x'.repeat(2 ** 34); return values;",
		"for (;;);",
		"return (",
	} {
		if got := adviceOn("doc.total", body); got != (Advice{}) {
			t.Errorf("%s: %+v", body, got)
		}
	}
}

func TestAMapThatCannotBeFollowedShowsNothing(t *testing.T) {
	huge := "function (doc) { var a = [" + strings.Repeat("1,", 30_000) + "], b = [" + strings.Repeat("a,", 30_000) + "]; emit(1, b); }"
	for _, source := range []string{"", "function (", "function (doc) { var v = v; emit(doc.a, v); }", huge} {
		if got := For(source, "(k, v) => sum(v)"); got.BuiltIn != "_sum" {
			t.Errorf("%.80q: %+v", source, got)
		}
	}
}
