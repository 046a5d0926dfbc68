package designdoc

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestAnEditChangesNothingElse(t *testing.T) {
	const (
		inline = `{"content_type":"text/plain","revpos":1,"digest":"md5-zipped","data":"aGk="}`
		stub   = `{"content_type":"text/plain","revpos":1,"digest":"md5-zipped","stub":true}`
	)
	for _, test := range []struct{ live, desired, want string }{
		{
			live:    `{"language":"javascript","views":{"z":{"map":"Z\r\n"},"a":{"map":"A"}},"filters":{},"autoupdate":true}`,
			desired: `{"views":{"a":{"map":"B\r\n"},"z":{"map":"Z"}},"options":{"partitioned":false}}`,
			want:    `{"language":"javascript","views":{"z":{"map":"Z\r\n"},"a":{"map":"B\n"}},"filters":{},"autoupdate":true}`,
		},
		{
			live:    `{"filters":{"f":"e\u0301"},"note":1.0,"autoupdate":false}`,
			desired: `{"filters":{"f":"é"},"note":1}`,
			want:    "{\"filters\":{\"f\":\"e\u0301\"},\"note\":1.0}",
		},
		{
			live:    `{"indexes":{"a":{"analyzer":"english","index":"A"},"b":{"analyzer":"standard","index":"B"}}}`,
			desired: `{"indexes":{"a":{"index":"C","analyzer":{"name":"english"}}}}`,
			want:    `{"indexes":{"a":{"analyzer":"english","index":"C"}}}`,
		},
		{
			live:    `{"indexes":{"b":{"analyzer":"standard","index":"B"}},"a":1}`,
			desired: `{"a":1}`,
			want:    `{"indexes":{},"a":1}`,
		},
		{
			live:    `{"language":"query","views":{"i":{"map":{"fields":{"a":"asc","b":"asc"}}}}}`,
			desired: `{"language":"query","views":{"i":{"map":{"fields":{"b":"asc","a":"asc"}}}}}`,
			want:    `{"language":"query","views":{"i":{"map":{"fields":{"b":"asc","a":"asc"}}}}}`,
		},
		{
			live:    `{"_attachments":{"same":` + inline + `,"changed":` + inline + `,"gone":` + inline + `}}`,
			desired: `{"_attachments":{"same":{"content_type":"text/plain","data":"aGk="},"changed":{"content_type":"text/plain","data":"aG8="}}}`,
			want:    `{"_attachments":{"same":` + stub + `,"changed":{"content_type":"text/plain","data":"aG8="}}}`,
		},
		{
			live:    `{"_attachments":{"a":` + inline + `}}`,
			desired: `{"_attachments":{"a":` + stub + `},"b":1}`,
			want:    `{"_attachments":{"a":` + stub + `},"b":1}`,
		},
	} {
		got := parsed(t, test.desired).Over(parsed(t, test.live), false).Body.String()
		if got != test.want {
			t.Errorf("%s over %s\n got %s\nwant %s", test.desired, test.live, got, test.want)
		}
	}
}

func TestWhichAttachmentsAreTheSame(t *testing.T) {
	live := parsed(t, `{"_attachments":{"a":{"content_type":"application/octet-stream","revpos":3,"digest":"md5-1","data":"aGk="}}}`)
	for attachment, want := range map[string]bool{
		`{"data":"aG\nk="}`: true,
		`{"data":"aG8="}`:   false,
		`{"data":"aGk=","content_type":"text/plain"}`: false,
		`{"stub":true}`: true,
		`{"stub":true,"digest":"md5-1","length":2}`: true,
		`{"stub":true,"digest":"md5-2","length":2}`: false,
	} {
		if Equivalent(live, parsed(t, `{"_attachments":{"a":`+attachment+`}}`), false) != want {
			t.Errorf("%s: want the same to be %t", attachment, want)
		}
	}
}

func TestOnlyFunctionsAndModulesAreJoined(t *testing.T) {
	const text = `{"views":{"lib":{"m":["exports.a =","1"],"words":["a","b"]}},"filters":{"f":["d =>","1"]},` +
		`"indexes":{"s":{"index":["d =>","1"],"analyzer":{"stopwords":["a"]}}},"rewrites":[{"to":"a"}],"tags":["a","b"]}`
	const want = `{"views":{"lib":{"m":"exports.a =\n1","words":["a","b"]}},"filters":{"f":"d =>\n1"},` +
		`"indexes":{"s":{"index":"d =>\n1","analyzer":{"stopwords":["a"]}}},"rewrites":[{"to":"a"}],"tags":["a","b"]}`
	if got := parsed(t, text).Joined().Body.String(); got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
}

// spellings gives each field in forms of which some mean the same. An empty one leaves the field out.
var spellings = [][]string{
	{``, `"language":"javascript"`, `"language":"query"`},
	{``, `"autoupdate":true`, `"autoupdate":false`},
	{``, `"options":{}`, `"options":{"partitioned":false}`, `"options":{"partitioned":true,"local_seq":true}`},
	{``, `"filters":{}`, `"filters":{"f":"F\r\n"}`, `"filters":{"f":["F"],"lib":{"m":"M"}}`, `"filters":{"lib":{}}`},
	{
		``, `"views":{"lib":{}}`, `"views":{"a":{"map":"A"},"lib":{"m":"M"}}`, `"views":{"a":{"map":"A\n","reduce":" _sum"}}`,
		`"views":{"a":{"map":{"fields":{"x":"asc","y":"asc"}}}}`, `"views":{"a":{"map":{"fields":{"y":"asc","x":"asc"}}}}`,
	},
	{
		``, `"indexes":[]`, `"indexes":{"s":{"index":"S"}}`, `"indexes":{"s":{"index":"T","analyzer":"standard"}}`,
		`"indexes":{"s":{"index":"S","analyzer":{"name":"standard","stopwords":[]}},"t":{"index":"T","analyzer":"english"}}`,
	},
	{``, `"note":{}`, `"note":null`, `"note":{"a":{}}`, `"note":{"a":{"b":1}}`, `"note":[1]`},
}

func TestWhatIsWrittenMeansWhatWasWanted(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	anyDocument := func() Document {
		var fields []string
		for _, forms := range spellings {
			if form := forms[random.IntN(len(forms))]; form != "" {
				fields = append(fields, form)
			}
		}
		return parsed(t, "{"+strings.Join(fields, ",")+"}")
	}
	for range 5000 {
		live := anyDocument()
		desired := anyDocument()
		partitioned := random.IntN(2) == 0
		written := desired.Over(live, partitioned)
		if !Equivalent(written, desired, partitioned) {
			t.Fatalf("%s\nover %s\ngives %s", desired.Body, live.Body, written.Body)
		}
		if same := live.Over(live, partitioned); same.Body.String() != live.Body.String() {
			t.Fatalf("%s\nover itself gives %s", live.Body, same.Body)
		}
	}
}
