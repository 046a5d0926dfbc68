package archive

import (
	"bytes"
	"fmt"
	"io"

	"terraform-provider-cloudant/internal/jsonvalue"
)

// appendString consumes a string, and appends it as it is written.
func (in *input) appendString(out []byte) ([]byte, error) {
	if err := in.expect('"'); err != nil {
		return out, err
	}
	out = append(out, '"')
	for len(out) <= maxLineBytes {
		piece := in.peek(1)
		if len(piece) == 0 {
			return out, in.ended()
		}
		quote := bytes.IndexByte(piece, '"')
		if quote >= 0 {
			piece = piece[:quote+1]
		}
		if lineEnd := bytes.IndexByte(piece, '\n'); lineEnd >= 0 {
			return in.appendNext(out, lineEnd), errSyntax
		}
		out = in.appendNext(out, len(piece))
		if quote >= 0 && !endsInEscape(out[:len(out)-1]) {
			return out, nil
		}
	}
	return out, errTooLarge
}

func endsInEscape(text []byte) bool {
	backslashes := len(text) - len(bytes.TrimRight(text, `\`))
	return backslashes%2 == 1
}

// unquote returns the content of a string.
func unquote(written []byte) (string, error) {
	if bytes.HasPrefix(written, []byte(`"`)) && bytes.IndexByte(written, '\\') < 0 {
		return string(written[1 : len(written)-1]), nil
	}
	var text string
	if err := jsonvalue.DecodeBulk(written, &text); err != nil {
		return "", errSyntax
	}
	return text, nil
}

// stringContent reads the rest of a string whose opening quote was consumed.
type stringContent struct {
	in    *input
	ended bool
}

// Read implements io.Reader, for a string of ASCII.
func (s *stringContent) Read(p []byte) (int, error) {
	if s.ended {
		return 0, io.EOF
	}
	rest := s.in.peek(len(`\u0000`))
	if len(rest) == 0 {
		return 0, s.in.ended()
	}
	plain := rest[:min(len(rest), len(p))]
	for _, special := range []byte("\"\\\n") {
		if index := bytes.IndexByte(plain, special); index >= 0 {
			plain = plain[:index]
		}
	}
	switch {
	case len(plain) > 0 || len(p) == 0:
		s.in.at += len(plain)
		return copy(p, plain), nil
	case rest[0] == '"':
		s.in.at++
		s.ended = true
		return 0, io.EOF
	}

	length := len(`\n`)
	if bytes.HasPrefix(rest, []byte(`\u`)) {
		length = len(`\u0000`)
	}
	escaped, err := unquote(fmt.Appendf(nil, `"%s"`, rest[:min(length, len(rest))]))
	if rest[0] == '\n' || err != nil {
		return 0, errSyntax
	}
	s.in.at += length
	return copy(p, escaped), nil
}
