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
