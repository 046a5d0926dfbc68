package designdoc

import (
	"fmt"
	"strings"
	"testing"
)

type files = map[string]string

func TestFilesMakeADesignDocument(t *testing.T) {
	for _, test := range []struct {
		files files
		want  string
	}{
		{
			files: files{
				"_id":                    "_design/app\n",
				"language":               "javascript\n",
				"options.json":           `{"partitioned": false}`,
				"validate_doc_update.js": "function () {\n}\n",
				"views/by.day/map.js":    "M\n",
				"views/by.day/reduce.js": "_sum\n",
				"views/lib/tax/rates.js": "exports.a = 1",
				"views/plain/map.js":     "P",
				"views/plain/reduce.js":  "\n",
				"indexes/all/index.js":   "I",
				"indexes/all/analyzer":   "english",
			},
			want: `{"_id":"_design/app","indexes":{"all":{"analyzer":"english","index":"I"}},"language":"javascript",` +
				`"options":{"partitioned":false},"validate_doc_update":"function () {\n}",` +
				`"views":{"by.day":{"map":"M","reduce":"_sum"},"lib":{"tax":{"rates":"exports.a = 1"}},"plain":{"map":"P"}}}`,
		},
		{
			files: files{
				"views.json":     `{"a": {"map": ["A", "B"]}}`,
				"views/b/map.js": "C",
			},
			want: `{"views":{"a":{"map":"A\nB"},"b":{"map":"C"}}}`,
		},
		{
			files: files{
				"views/a/map.js":      "A",
				"views/a/map.js~":     "old",
				"views/a/map.js.orig": "old",
				"views/a/.map.js.swp": "old",
				"views/.DS_Store":     "",
				".couchapprc":         `{"env": {}}`,
				"_docs/seed.json":     "{}",
				".couchappignore":     "[\n  // built files\n  \"build\", \".*\\\\.md$\"\n]",
				"build/out.js":        "",
				"views/README.md":     "",
			},
			want: `{"views":{"a":{"map":"A"}}}`,
		},
		{
			files: files{
				"_attachments/css/a.CSS":       "a\n",
				"_attachments/logo.png.base64": "AAE=",
			},
			want: `{"_attachments":{"css/a.CSS":{"content_type":"text/css","data":"YQo="},` +
				`"logo.png":{"content_type":"image/png","data":"AAE="}}}`,
		},
		{
			files: files{
				"filters/f.js":  "// !code lib/*.js\n// !json rates.eu\nF",
				"lib/a.js":      "// !code vendor/b.js",
				"rates/eu.json": `{"de": 19}`,
				"vendor/b.js":   "B",
			},
			want: `{"filters":{"f":"B\nvar rates = rates || {}; rates[\"eu\"] = {\"de\":19};\nF"},` +
				`"lib":{"a":"// !code vendor/b.js"},"rates":{"eu":{"de":19}},"vendor":{"b":"B"}}`,
		},
	} {
		fromWindows := files{}
		for name, text := range test.files {
			fromWindows[`.\`+strings.ReplaceAll(name, "/", `\`)] = "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n")
		}
		for _, given := range []files{test.files, fromWindows} {
			if got, err := FromFiles(given); err != nil || got.String() != test.want {
				t.Errorf("%q\n got %s, %v\nwant %s", given, got, err, test.want)
			}
		}
	}
}

func TestFilesThatMakeNone(t *testing.T) {
	many := files{}
	for i := range MaxFiles + 1 {
		many[fmt.Sprint(i)] = ""
	}
	doubling := files{"filters/f.js": "// !code 0.js", "18.js": ""}
	for i := range 18 {
		doubling[fmt.Sprint(i, ".js")] = strings.Repeat(fmt.Sprintf("// !code %d.js\n", i+1), 9)
	}
	for want, given := range map[string]files{
		"there are no files":                        {".gitkeep": ""},
		`and not "app/views/a/map.js"`:              {"app/views/a/map.js": "A"},
		"is not inside the folder":                  {"../views/a/map.js": "A"},
		"is given twice":                            {"language": "a", "./language": "b"},
		`"options.json" cannot be used: line 2`:     {"options.json": "{\n,}"},
		"another file gives views.a.map too":        {"views/a/map.js": "A", "views/a/map.txt": "B"},
		"another file gives views.a too":            {"views/a.js": "A", "views/a/map.js": "B"},
		"must hold an array of regular expressions": {".couchappignore": `["("]`},
		`"// !code a.js" names no file`:             {"filters/f.js": "// !code a.js"},
		`"// !json a.b" names no field`:             {"filters/f.js": "// !json a.b"},
		"a file that includes itself":               {"filters/f.js": "// !code filters/f.js"},
		"more than 10000 macros":                    doubling,
		`"*.md" is none; for any text write .*`:     {".couchappignore": `["*.md"]`},
		"takes too long":                            {".couchappignore": `["(a+)+(?=b)"]`, strings.Repeat("a", 60): ""},
		"the limit is 5000":                         many,
		"more than 8000000 bytes":                   {"language": strings.Repeat("x", 8_000_001)},
		"more than 200 folders deep":                {strings.Repeat("a/", 100_000) + "b": ""},
	} {
		if _, err := FromFiles(given); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %.300v, want %s", err, want)
		}
	}
}

func TestTheIgnoreFileMatchesWholeNames(t *testing.T) {
	given := files{
		"views/testimonials/map.js": "A",
		"views/test/map.js":         "B",
		"test/a.js":                 "",
		"lib/a.js":                  "",
		"lib/a.min.js":              "",
	}
	for ignore, want := range map[string]string{
		`["test"]`:            `{"lib":{"a":"","a.min":""},"views":{"testimonials":{"map":"A"}}}`,
		`["^test$", "lib"]`:   `{"views":{"testimonials":{"map":"A"}}}`,
		`["test|li", "a.js"]`: `{"lib":{"a.min":""},"views":{"testimonials":{"map":"A"}}}`,
		`["/test", "lib/.*"]`: `{"views":{"test":{"map":"B"},"testimonials":{"map":"A"}}}`,

		`["views/test[a-z]+", "/test", "a\\.(?!min).*"]`: `{"lib":{"a.min":""},"views":{"test":{"map":"B"}}}`,

		"[\"test\", // scratch\n/* \"views\",\n*/ \"lib\", \"http://x\"] // end": `{"views":{"testimonials":{"map":"A"}}}`,
	} {
		given[ignoreFile] = ignore
		if got, err := FromFiles(given); err != nil || got.String() != want {
			t.Errorf("%s\n got %s, %v\nwant %s", ignore, got, err, want)
		}
	}
}

func TestSpecialFoldersFollowCouchapp(t *testing.T) {
	got, err := FromFiles(files{
		".couchappignore":                    `["src"]`,
		"_notes.txt":                         "no field",
		"filters/f.js":                       "// !code src/a.js\n// !code vendor/chart/_attachments/chart.js",
		"lib/_attachments/a.js":              "no field",
		"lib/_private.js":                    "P",
		"src/a.js":                           "A",
		"vendor/chart/_attachments/chart.js": "C",
		"vendor/chart/metadata.json":         "{}",
		"views/README.md":                    "no view",
	})
	const want = `{"filters":{"f":"A\nC"},"lib":{"_private":"P"},` +
		`"_attachments":{"vendor/chart/chart.js":{"content_type":"application/javascript","data":"Qw=="}},` +
		`"vendor":{"chart":{"metadata":{}}}}`
	if err != nil || got.String() != want {
		t.Errorf("got %s, %v", got, err)
	}
}
