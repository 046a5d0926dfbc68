package jsonvalue

import "testing"

func TestReplaceStringKeepsEveryOtherByte(t *testing.T) {
	for object, want := range map[string]string{
		`{"_id":"a","n":1.0,"big":9007199254740993123}`:      `{"_id":"\"x\"","n":1.0,"big":9007199254740993123}`,
		`{ "in": {"_id":"a"}, "_id" : "a\"" , "b":"\u00e9"}`: `{ "in": {"_id":"a"}, "_id" : "\"x\"" , "b":"\u00e9"}`,
		`{"_ID":"a"}`: "",
		`{"_id":`:     "",
	} {
		got, err := ReplaceString([]byte(object), "_id", `"x"`)
		if string(got) != want || (err != nil) != (want == "") {
			t.Errorf("%s: got %s, %v", object, got, err)
		}
	}
}

func TestCutMemberKeepsEveryOtherByte(t *testing.T) {
	for object, want := range map[string][2]string{
		`{"a":1.0,"k":[2],"b":3}`:     {`{"a":1.0,"b":3}`, `[2]`},
		`{"k":2,"b":3}`:               {`{"b":3}`, `2`},
		` { "k" : 2 , "b":3}`:         {` { "b":3}`, `2`},
		`{"a":1, "\u006b":2 }`:        {`{"a":1 }`, `2`},
		`{"k":{}}`:                    {`{}`, `{}`},
		`{"a":{"k":1},"b":"\"k\":1"}`: {`{"a":{"k":1},"b":"\"k\":1"}`, ``},
	} {
		rest, value, err := CutMember([]byte(object), "k")
		if got := [2]string{string(rest), string(value)}; got != want || err != nil {
			t.Errorf("%s gives %q, %v", object, got, err)
		}
	}
}
