package archive

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
)

const (
	readSize = 256 << 10
	// lookBehind is how much of what was consumed stays in the buffer.
	lookBehind = 2 * len(resumeMarker)
)

var (
	// errSyntax has no detail, which would quote a document.
	errSyntax   = errors.New("it is cut short or damaged")
	errTooLarge = fmt.Errorf("it has a document of more than %d bytes without its attachments, "+
		"which is the limit", maxLineBytes)
)

// input cuts JSON into values. Unlike a library's decoder, it can stream a string
// and go on after a torn line. It checks only the nesting; the caller checks each value.
type input struct {
	source io.Reader
	// buffer is consumed up to at.
	buffer []byte
	at     int
	// err is what ended the source.
	err error
	// line counts from 1.
	line int
	// inBatchLine is set during the first line of an array that may be one of couchbackup's.
	inBatchLine bool
}

// peek returns what is not consumed yet: at least size bytes, unless the source ends.
func (in *input) peek(size int) []byte {
	for len(in.buffer)-in.at < size && in.err == nil {
		if in.at > lookBehind {
			in.buffer = append(in.buffer[:0], in.buffer[in.at-lookBehind:]...)
			in.at = lookBehind
		}
		in.buffer = slices.Grow(in.buffer, readSize)
		filled := len(in.buffer)
		var count int
		count, in.err = in.source.Read(in.buffer[filled : filled+readSize])
		in.buffer = in.buffer[:filled+count]
	}
	return in.buffer[in.at:]
}

// ended returns the error for a source that has nothing more in the middle of a value.
func (in *input) ended() error {
	if errors.Is(in.err, io.EOF) {
		return errSyntax
	}
	return in.err
}

// next passes white space, and returns the byte after it without consuming it.
func (in *input) next() (byte, error) {
	for {
		rest := in.peek(1)
		if len(rest) == 0 {
			return 0, in.ended()
		}
		switch rest[0] {
		case ' ', '\t', '\r':
		case '\n':
			if in.inBatchLine && (in.nextLineHas("[{") || in.nextLineHas(resumeMarker)) {
				return 0, errSyntax
			}
			in.inBatchLine = false
			in.line++
		default:
			return rest[0], nil
		}
		in.at++
	}
}

// nextLineHas reports, at the end of a line, whether the next that is not empty starts with a text.
func (in *input) nextLineHas(start string) bool {
	return bytes.HasPrefix(bytes.TrimLeft(in.peek(lookBehind), "\r\n"), []byte(start))
}

// skip consumes a text if it comes next, and reports whether it did.
func (in *input) skip(text string) bool {
	if !bytes.HasPrefix(in.peek(len(text)), []byte(text)) {
		return false
	}
	in.at += len(text)
	return true
}

// expect consumes the next byte, which must be the given one.
func (in *input) expect(wanted byte) error {
	found, err := in.next()
	if err != nil {
		return err
	}
	if found != wanted {
		return errSyntax
	}
	in.at++
	return nil
}

// list consumes an array or an object, and calls each to consume every item.
func (in *input) list(opening, closing byte, each func() error) error {
	if err := in.expect(opening); err != nil {
		return err
	}
	for isFirst := true; ; isFirst = false {
		found, err := in.next()
		if err != nil {
			return err
		}
		if found == closing {
			in.at++
			return nil
		}
		if !isFirst {
			if err := in.expect(','); err != nil {
				return err
			}
		}
		if err := each(); err != nil {
			return err
		}
	}
}

// members consumes an object. each gets a key as it is written, and the
// first byte of its value, and must consume the value.
func (in *input) members(each func(key []byte, kind byte) error) error {
	var key []byte
	return in.list('{', '}', func() (err error) {
		key, err = in.appendString(key[:0])
		if err != nil {
			return err
		}
		if err := in.expect(':'); err != nil {
			return err
		}
		kind, err := in.next()
		if err != nil {
			return err
		}
		return each(key, kind)
	})
}

// appendValue consumes a value, and appends it without white space.
func (in *input) appendValue(out []byte) ([]byte, error) {
	depth := 0
	afterWord := false
	for {
		found, err := in.next()
		switch {
		case err != nil:
			return out, err
		case found == '"':
			out, err = in.appendString(out)
		case isWordByte(found) && !afterWord:
			out = in.appendWord(out)
		case found == '{' || found == '[':
			depth++
			out = in.appendNext(out, 1)
		case depth > 0 && (found == '}' || found == ']'):
			depth--
			out = in.appendNext(out, 1)
		case depth > 0 && (found == ',' || found == ':'):
			out = in.appendNext(out, 1)
		default:
			err = errSyntax
		}
		if len(out) > maxLineBytes {
			return out, errTooLarge
		}
		if err != nil || depth == 0 {
			return out, err
		}
		afterWord = isWordByte(found)
	}
}

func (in *input) appendNext(out []byte, count int) []byte {
	in.at += count
	return append(out, in.buffer[in.at-count:in.at]...)
}

// isWordByte reports whether a byte may be part of a number, true, false or null.
func isWordByte(b byte) bool {
	return '0' <= b && b <= '9' || 'a' <= b && b <= 'z' || b == '-' || b == '+' || b == '.' || b == 'E'
}

func (in *input) appendWord(out []byte) []byte {
	for len(out) <= maxLineBytes {
		rest := in.peek(1)
		length := 0
		for length < len(rest) && isWordByte(rest[length]) {
			length++
		}
		out = in.appendNext(out, length)
		if length < len(rest) || length == 0 {
			break
		}
	}
	return out
}

// skipLine consumes up to the end of the line, and reports whether that came within maxLineBytes.
func (in *input) skipLine() bool {
	for skipped := 0; skipped <= maxLineBytes; {
		rest := in.peek(1)
		if lineEnd := bytes.IndexByte(rest, '\n'); lineEnd >= 0 || len(rest) == 0 {
			in.at += max(lineEnd, 0)
			return true
		}
		in.at += len(rest)
		skipped += len(rest)
	}
	return false
}

// isAfter reports whether a short text was the last that was consumed.
func (in *input) isAfter(text string) bool {
	return bytes.HasSuffix(bytes.TrimSuffix(in.buffer[:in.at], []byte("\r")), []byte(text))
}

// lookAhead reads on from an input without consuming it.
type lookAhead struct {
	in     *input
	offset int
}

// Read implements io.Reader.
func (l *lookAhead) Read(p []byte) (int, error) {
	count := copy(p, l.in.peek(l.offset + 1)[l.offset:])
	l.offset += count
	if count == 0 {
		return 0, io.EOF
	}
	return count, nil
}
