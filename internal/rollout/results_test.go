package rollout

import (
	"fmt"
	"testing"

	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/jsonvalue"
)

func TestWhichReducesAreCompared(t *testing.T) {
	document := func(view string) designdoc.Document {
		parsed, err := designdoc.Parse(`{"views":{"v":` + view + `}}`)
		if err != nil {
			t.Fatal(err)
		}
		return parsed
	}
	const custom = `{"map":"M","reduce":"(k, v) => sum(v)"}`
	for _, test := range [][3]string{
		{custom, `{"map":"M\r\n","reduce":"_sum"}`, "[v]"},
		{custom, `{"map":"M","reduce":"(k, v) => 1"}`, "[v]"},
		{custom, `{"map":"M","reduce":"(k, v) => sum(v)\n"}`, "[]"},
		{custom, `{"map":"N","reduce":"_sum"}`, "[]"},
		{custom, `{"map":"M"}`, "[]"},
		{`{"map":"M","reduce":"_count"}`, `{"map":"M","reduce":"_sum"}`, "[]"},
		{`{"map":"M"}`, custom, "[]"},
	} {
		if got := fmt.Sprint(ReplacedReduces(document(test[0]), document(test[1]))); got != test[2] {
			t.Errorf("from %s to %s: %s", test[0], test[1], got)
		}
	}
}

func TestResultsAgreeWithinRoundingAndWrites(t *testing.T) {
	for values, want := range map[string]bool{
		`[0.30000000000000004, 0.3, 0.30000000000000004]`: true,
		`[1e-12, 0, 1e-12]`: true,
		`[{"a":1,"b":2}, {"b":2,"a":1.0}, {"a":1,"b":2}]`: true,
		`[150, 153, 157]`:                         true,
		`[[150, 3], [153, 4], [157, 5]]`:          true,
		`[{"n":1}, {"n":2,"m":1}, {"n":3,"m":1}]`: true,

		`[150, 30, 150]`: false,
		`[150, 30, 157]`: false,
		`[10000000000, 10000000001, 10000000000]`:           false,
		`[12.35, 12.3456, 12.35]`:                           false,
		`[null, 0, null]`:                                   false,
		`[{"sum":3,"avg":1}, {"sum":3}, {"sum":3,"avg":1}]`: false,
		`[{"sum":3}, {"sum":3,"min":1}, {"sum":3}]`:         false,
		`[[1], [1, 0], [1]]`:                                false,
	} {
		answers, err := jsonvalue.Parse(values)
		if err != nil {
			t.Fatal(err)
		}
		if got := agrees(answers.Items[0], answers.Items[1], answers.Items[2]); got != want {
			t.Errorf("%s: agrees is %t", values, got)
		}
	}
}
