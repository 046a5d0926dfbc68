package jsonvalue

import "testing"

func TestEditChangesOnlyWhatDiffers(t *testing.T) {
	tests := map[string]struct{ stored, before, after, want string }{
		"no change keeps the spelling": {
			stored: `{"z":1,"n":"4"}`,
			before: `{"n":4}`,
			after:  `{"n":4.0}`,
			want:   `{"z":1,"n":"4"}`,
		},
		"a change keeps its place and its neighbours": {
			stored: `{"z":1,"n":"4","m":"5"}`,
			before: `{"m":5,"n":4}`,
			after:  `{"m":5,"n":6,"new":true}`,
			want:   `{"z":1,"n":6,"m":"5","new":true}`,
		},
		"a default is not written": {
			stored: `{"n":1}`,
			before: `{"n":1,"on":true}`,
			after:  `{"n":2,"on":true}`,
			want:   `{"n":2}`,
		},
		"an object that leaves keeps its unknown members": {
			stored: `{"a":{"known":1,"other":2},"b":{"known":1}}`,
			before: `{"a":{"known":1},"b":{"known":1}}`,
			after:  `{}`,
			want:   `{"a":{"other":2}}`,
		},
		"an object that arrives joins them": {
			stored: `{"a":{"other":2}}`,
			before: `{}`,
			after:  `{"a":{"known":1}}`,
			want:   `{"a":{"other":2,"known":1}}`,
		},
		"an array is replaced, and so is another kind": {
			stored: `{"a":[2,1],"b":"text"}`,
			before: `{"a":[1,2],"b":{"url":"text"}}`,
			after:  `{"a":[1,3],"b":{"url":"other"}}`,
			want:   `{"a":[1,3],"b":{"url":"other"}}`,
		},
		"a key keeps its own normal form": {
			stored: "{\"e\u0301\":1,\"n\":1}",
			before: "{\"e\u0301\":1,\"n\":1}",
			after:  "{\"\u00e9\":1,\"n\":2}",
			want:   "{\"e\u0301\":1,\"n\":2}",
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			object := func(text string) Value {
				value, err := ParseObject(text)
				if err != nil {
					t.Fatal(err)
				}
				return value
			}
			got := object(test.stored).Edit(object(test.before), object(test.after))
			if got.String() != test.want {
				t.Errorf("got %s, want %s", got, test.want)
			}
		})
	}
}
