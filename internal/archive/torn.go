package archive

import "fmt"

// maxTornLines bounds the torn lines that wait to be repeated. Each is one interruption of a backup.
const maxTornLines = 1000

// tornLine is a line that breaks off.
type tornLine struct {
	line  int
	cause error
}

// tornLines keeps track of torn lines. An interrupted couchbackup leaves one, and writes
// that batch again when it is resumed. Any other torn line means that documents are lost.
type tornLines struct {
	// awaited has the first and the last id of each torn line, until they come again.
	awaited map[string]tornLine
	// last is the latest torn line, until a whole one follows.
	last *tornLine
}

func (t *tornLines) add(torn tornLine, ids []string) error {
	if len(t.awaited) >= maxTornLines {
		return torn.cause
	}
	if t.awaited == nil {
		t.awaited = map[string]tornLine{}
	}
	for _, id := range ids {
		t.awaited[id] = torn
	}
	t.last = &torn
	return nil
}

func (t *tornLines) sawDocument(id string) { delete(t.awaited, id) }

func (t *tornLines) sawWholeLine() { t.last = nil }

// firstLoss returns an error for the first torn line that nothing made up for, or nil.
func (t *tornLines) firstLoss() error {
	first := t.last
	for _, torn := range t.awaited {
		if first == nil || torn.line < first.line {
			first = &torn
		}
	}
	if first == nil {
		return nil
	}
	return fmt.Errorf("line %d: %w, and no later line repeats its documents; "+
		"finish the backup with --resume, or remove that line to restore the rest", first.line, first.cause)
}
