package archive

import "fmt"

// maxOpenTears bounds the torn lines that wait to be repeated. Each is one interruption of a backup.
const maxOpenTears = 1000

// tear is a line that breaks off.
type tear struct {
	line  int
	cause error
}

// tears keeps track of torn lines. An interrupted couchbackup leaves one, and writes
// that batch again when it is resumed. Any other torn line means that documents are lost.
type tears struct {
	// awaited has the first and the last id of each torn line, until they come again.
	awaited map[string]tear
	// last is the latest torn line, until a whole one follows.
	last *tear
}

func (t *tears) add(torn tear, ids []string) error {
	if len(t.awaited) >= maxOpenTears {
		return torn.cause
	}
	if t.awaited == nil {
		t.awaited = map[string]tear{}
	}
	for _, id := range ids {
		t.awaited[id] = torn
	}
	t.last = &torn
	return nil
}

func (t *tears) sawDocument(id string) { delete(t.awaited, id) }

func (t *tears) sawWholeLine() { t.last = nil }

// unmended returns an error for the first torn line that nothing made up for, or nil.
func (t *tears) unmended() error {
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
