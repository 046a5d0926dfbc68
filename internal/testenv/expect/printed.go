package expect

import (
	"strings"
	"testing"
)

// Printed is a command's output, or an error's text.
type Printed struct {
	T    *testing.T
	Text string
}

// Failure returns the text of an error that there must be.
func Failure(t *testing.T, err error) Printed {
	t.Helper()
	if err == nil {
		t.Fatal("it should have failed")
	}
	return Printed{T: t, Text: err.Error()}
}

// Flat undoes the CLI's line wrapping.
func (p Printed) Flat() string { return strings.Join(strings.Fields(p.Text), " ") }

// Has ends the test unless the text has every phrase.
func (p Printed) Has(phrases ...string) Printed {
	p.T.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(p.Flat(), phrase) {
			p.T.Fatalf("%q is missing from:\n%s", phrase, p.Text)
		}
	}
	return p
}

// Lacks ends the test if the text has one of the phrases.
func (p Printed) Lacks(phrases ...string) Printed {
	p.T.Helper()
	for _, phrase := range phrases {
		if strings.Contains(p.Flat(), phrase) {
			p.T.Fatalf("%q should not be in:\n%s", phrase, p.Text)
		}
	}
	return p
}
