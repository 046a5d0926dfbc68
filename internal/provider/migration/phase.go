package migration

import (
	"errors"
	"fmt"
	"slices"
)

type phase string

const (
	noPhase      phase = ""
	copyPhase    phase = "copy"
	cutoverPhase phase = "cutover"
	retirePhase  phase = "retire"
)

func (p phase) rank() int {
	return slices.Index([]phase{noPhase, copyPhase, cutoverPhase, retirePhase}, p)
}

func (p phase) isCutOver() bool { return p.rank() >= cutoverPhase.rank() }

// checkStep refuses to go back, or to retire what was never cut over.
func checkStep(applied, planned phase) error {
	switch {
	case planned == noPhase:
		return errors.New("it is not known until apply, so the plan could not show what it does; " +
			"give it a value that is known")
	case applied == retirePhase && planned != retirePhase:
		return errors.New("phases only go forward, and the sources are retired; " +
			"set it back to retire, or remove the migration")
	case planned.rank() < applied.rank():
		return fmt.Errorf("phases only go forward, and %s was applied; "+
			"to make the sources writable again, destroy the migration, which deletes no data", applied)
	case planned == retirePhase && !applied.isCutOver():
		return errors.New(`the sources can be retired only after a cutover; apply phase = "cutover" first`)
	default:
		return nil
	}
}
