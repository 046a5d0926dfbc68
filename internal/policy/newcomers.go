package policy

import "fmt"

// Design is a design document or an index that a plan keeps in a database, or puts there.
type Design struct {
	Database string
	// Signature is the same for the same indexes, whatever their names and their database.
	Signature    string
	WaivesFamily bool
}

// newcomers applies per_user_database to a plan. A family passes while all of its new members have a waiver.
// A database and its designs are separate resources, so either may come first.
type newcomers struct {
	families families
	// unwaived holds the new databases that have no waiver.
	unwaived map[string]bool
	// designs holds the signatures of each database's designs that have no waiver.
	designs map[string][]string
	// offenders holds, for each family that has one, a new member that no waiver covers.
	offenders map[family]string
}

func newNewcomers() newcomers {
	return newcomers{
		families:  families{},
		unwaived:  map[string]bool{},
		designs:   map[string][]string{},
		offenders: map[family]string{},
	}
}

// addExisting counts a database that the account has.
func (n newcomers) addExisting(name string) {
	n.families.add(name, membershipsOf(name, ""))
}

// addNew counts a database that the plan creates.
func (n newcomers) addNew(name string, waived bool) *Violation {
	memberships := membershipsOf(name, "")
	if !waived {
		n.unwaived[name] = true
		for _, design := range n.designs[name] {
			memberships = append(memberships, membershipsOf(name, design)...)
		}
	}
	return n.join(name, memberships, !waived)
}

// addDesign counts a design, whether its database is new or not.
func (n newcomers) addDesign(design Design) *Violation {
	name := design.Database
	if !design.WaivesFamily {
		n.designs[name] = append(n.designs[name], design.Signature)
	}
	offends := n.unwaived[name] && !design.WaivesFamily
	return n.join(name, membershipsOf(name, design.Signature), offends)
}

// join counts a database in its families, and judges them.
func (n newcomers) join(name string, memberships []membership, offends bool) *Violation {
	n.families.add(name, memberships)
	for _, m := range memberships {
		// orders_eu is no tenant's, even among orders_acme and its like.
		if offends && m.owner != "" {
			n.offenders[m.family] = name
		}
	}
	for _, key := range n.families.large(memberships) {
		offender, found := n.offenders[key]
		if !found {
			continue
		}
		v := n.families.violation(offender, key)
		if offender != name {
			v.Message += fmt.Sprintf(" It is new and has no waiver; this resource, of %q, only completed the count.", name)
		}
		return v
	}
	return nil
}
