package usertext

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestTextIsDecodedByItsMarkAlone(t *testing.T) {
	long := strings.Repeat("é\xff", 10_000)
	for name, test := range map[string]struct{ saved, want string }{
		"empty":                {"", ""},
		"shorter than a mark":  {"1", "1"},
		"only a mark":          {"\uFEFF", ""},
		"UTF-8":                {"\uFEFFé\r\n", "é\r\n"},
		"UTF-16":               {"\xff\xfea\x00\xe9\x00", "aé"},
		"big-endian UTF-16":    {"\xfe\xff\x00a\x00\xe9", "aé"},
		"broken UTF-16":        {"\xff\xfea\x00b", "a\uFFFD"},
		"a mark further on":    {"a\uFEFF", "a\uFEFF"},
		"invalid, with none":   {long, long},
		"invalid, with a mark": {"\uFEFF" + long, long},
	} {
		if got := Decode(test.saved); got != test.want {
			t.Errorf("%s: Decode gives %.40q", name, got)
		}
		got, err := io.ReadAll(NewReader(iotest.OneByteReader(strings.NewReader(test.saved))))
		if err != nil || string(got) != test.want {
			t.Errorf("%s: NewReader gives %.40q, %v", name, got, err)
		}
	}
}
