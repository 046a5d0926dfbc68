package archive

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/klauspost/compress/gzip"

	"terraform-provider-cloudant/internal/transfer"
	"terraform-provider-cloudant/internal/usertext"
)

// notAnExport ends the error of a file that is of another kind, and not a damaged one.
const notAnExport = "so this is not a couchbackup file or another export of documents"

// reader finds the documents in a backup or an export. A file is a sequence of
// documents, of arrays of them, and of the objects that wrap them.
type reader struct {
	parser
	visit func(transfer.Revision) error

	ahead jsontext.Decoder
	torn  tornLines
	// documents counts those that were visited.
	documents int64
	// firstID and lastID are those of the first and the last document that the present array began.
	firstID string
	lastID  string

	hasHeader     bool
	isIncremental bool
}

// read shows visit every revision in a file, gzipped or plain. The revision's body lasts only for the call.
func (r *reader) read(file io.Reader) error {
	text, err := textOf(file)
	if err != nil {
		return fmt.Errorf("%w: %w", errSyntax, err)
	}
	r.in = &input{source: text, line: 1}

	for isFirst := true; ; isFirst = false {
		kind, err := r.in.next()
		switch {
		case errors.Is(err, errSyntax) && isFirst:
			return errors.New("it is empty, so it is not a couchbackup file")
		case errors.Is(err, errSyntax):
			return r.torn.firstLoss()
		case err != nil:
		case r.in.skip("\uFEFF"): // it starts a file that was appended
		case kind == '[':
			err = r.batch()
		case kind == '{':
			err = r.object(0)
		case isFirst:
			return errors.New("it does not start with JSON, " + notAnExport +
				"; if it is packed with anything but gzip, unpack it first")
		default:
			err = errSyntax
		}
		if r.in.err != nil && errors.Is(err, r.in.err) {
			return fmt.Errorf("%w: %w", errSyntax, err)
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", r.in.line, err)
		}
	}
}

// textOf undoes gzip.
func textOf(file io.Reader) (io.Reader, error) {
	buffered := bufio.NewReaderSize(file, 64<<10)
	// A failed Peek fails the next read too.
	if start, _ := buffered.Peek(2); string(start) == "\x1f\x8b" {
		unzipped, err := gzip.NewReader(buffered)
		if err != nil {
			return nil, err
		}
		return usertext.NewReader(unzipped), nil
	}
	return usertext.NewReader(buffered), nil
}

// batch consumes an array that nothing wraps. If its line is torn, a later one may make up for it.
func (r *reader) batch() error {
	line := r.in.line
	r.firstID = ""
	r.lastID = ""
	r.in.inBatchLine = true
	err := r.array(0)
	r.in.inBatchLine = false
	if err == nil {
		r.torn.sawWholeLine()
	}
	if !errors.Is(err, errSyntax) || r.in.line != line {
		return err
	}

	if !r.in.skipLine() {
		return fmt.Errorf("%w, in a line of more than %d bytes", err, maxLineBytes)
	}
	isMarked := r.in.isAfter(resumeMarker) || r.in.nextLineHas(resumeMarker)
	// A couchbackup that writes a header also writes the marker.
	if r.hasHeader && !isMarked {
		return err
	}
	// An id that was itself torn runs on into the marker, up to its first quote.
	ids := slices.DeleteFunc([]string{r.firstID, r.lastID}, func(id string) bool {
		return id == "" || strings.HasSuffix(id, "{")
	})
	return r.torn.add(tornLine{line: line, cause: err}, ids)
}

// array consumes documents, or rows that wrap them. depth counts the wrappers around it.
func (r *reader) array(depth int) error {
	return r.in.list('[', ']', func() error {
		kind, err := r.in.next()
		switch {
		case err != nil:
			return err
		case kind == '{':
			return r.object(depth + 1)
		case kind == '"' || isWordByte(kind):
			return errors.New("it is not an array of documents, " + notAnExport)
		default:
			return errSyntax
		}
	})
}

// object consumes a document or a wrapper.
func (r *reader) object(depth int) error {
	if !r.isAtDocument() {
		return r.wrapper(depth)
	}
	found, err := r.revision()
	if r.firstID == "" {
		r.firstID = found.ID
	}
	if found.ID != "" {
		r.lastID = found.ID
	}
	if err != nil {
		return err
	}
	if err := checkRevision(found); err != nil {
		found.Spool.Close()
		return err
	}
	r.documents++
	r.torn.sawDocument(found.ID)
	return r.visit(found)
}

var errNoID = errors.New("an entry has no _id, " + notAnExport + "; give each document an _id, as a string")

// checkRevision refuses what no server would take.
func checkRevision(found transfer.Revision) error {
	switch {
	case found.ID == "":
		return errNoID
	case isLocal(found.ID):
		return nil
	case strings.HasPrefix(found.ID, "_") && !isDesign(found.ID):
		return fmt.Errorf("the id %q starts with an underscore, which the server keeps for itself; rename it", found.ID)
	case found.Rev != "" && !isRev(found.Rev):
		return fmt.Errorf("the _rev of document %q is not a number, a dash and a hash; correct it or remove it", found.ID)
	}
	for _, file := range found.Attachments {
		if file.Data == nil {
			return fmt.Errorf("attachment %q of document %q has no data; make the backup again "+
				"with --attachments, or the export with attachments=true", file.Name, found.ID)
		}
	}
	return nil
}

func isRev(text string) bool {
	number, _, hasDash := strings.Cut(text, "-")
	_, err := strconv.Atoi(number)
	return hasDash && err == nil
}
