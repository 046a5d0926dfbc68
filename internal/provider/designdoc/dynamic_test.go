package designdoc

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/provider/values"
)

func TestJSONSurvivesATerraformValue(t *testing.T) {
	document := parse(t, `{"a":[1,"two",true,null,[],{}],"b":{"price":1.5}}`)

	got, err := documentOf(types.DynamicValue(jsonDecode(t.Context(), document)))

	if err != nil || !jsonvalue.Equal(got, document) {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestDocumentIsAnObjectOrItsText(t *testing.T) {
	const numbers = `{"n":[9007199254740993,1000000,0,0.5,1e+300]}`
	deep := jsonvalue.NewObject()
	for range jsonvalue.MaxDepth {
		deep = jsonvalue.NewObject().With("a", deep)
	}
	tests := []struct {
		argument attr.Value
		want     string
	}{
		{argument: types.StringValue("\uFEFF{\"a\": 1}\r\n"), want: `{"a":1}`},
		{argument: values.StringMap(map[string]string{"b": "2", "a": "1"}), want: `{"a":"1","b":"2"}`},
		{argument: jsonDecode(t.Context(), parse(t, numbers)), want: numbers},
		{argument: types.StringValue("[]"), want: "it is an array, not an object"},
		{argument: types.StringValue("ann"), want: "it is a string that is not JSON; pass an object, or its JSON text"},
		{argument: types.BoolValue(true), want: `it is a boolean; pass an object, as in { type = "order" }`},
		{argument: jsonDecode(t.Context(), deep), want: "it is nested more than 200 levels deep"},
	}
	for _, test := range tests {
		document, err := documentOf(types.DynamicValue(test.argument))
		got := document.String()
		if err != nil {
			got = err.Error()
		}
		if got != test.want {
			t.Errorf("got %s, want %s", got, test.want)
		}
	}
}

func TestKeysThatTerraformTakesForOneAreNamed(t *testing.T) {
	_, err := dynamicOf(t.Context(), parse(t, `{"a":[{"\u00e9":1,"e\u0301":2}]}`))

	if err == nil || !strings.Contains(err.Error(), `the keys "\u00e9" and "e\u0301", which differ only in Unicode`) {
		t.Errorf("got %v", err)
	}
}

func TestDocumentsAreAListOrItsText(t *testing.T) {
	for text, want := range map[string]string{
		`[{"a":1},"{\"b\":2}"]`:     `[{"a":1} {"b":2}]`,
		`"[{\"a\":1}]"`:             `[{"a":1}]`,
		`{"a":1}`:                   "it is an object; pass a list",
		`[{},null]`:                 "element 1 is not a document",
		`[{"_id":1}]`:               "the _id of element 0 is a number",
		`[{"_id":"a"},{"_id":"a"}]`: `elements 0 and 1 both have the _id "a"`,
	} {
		argument := jsonDecode(t.Context(), parse(t, `{"v":`+text+`}`).Get("v"))
		documents, err := documentsOf(types.DynamicValue(argument))
		got := fmt.Sprint(documents)
		if err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("%s gives %s, want %s", text, got, want)
		}
	}
}
