package data

import (
	"fmt"
	"slices"
)

// Rename says under which heading a file has an input, a target or the id.
type Rename struct{ Name, Heading string }

func (r Rename) isFor(column Column) bool {
	return SameName(r.Name, column.Name) || SameName(r.Name, column.Variable)
}

// renamed returns the column as the file has it. One that the user names must be there.
func renamed(column Column, renames []Rename) Column {
	if i := slices.IndexFunc(renames, func(r Rename) bool { return r.isFor(column) }); i >= 0 {
		column.Name, column.Required, column.Silent = renames[i].Heading, true, false
	}
	return column
}

// NameOf returns the name that a heading stands for, or "" if another has taken its place.
func (o Options) NameOf(heading string) string {
	if i := slices.IndexFunc(o.Renames, func(r Rename) bool { return SameName(r.Heading, heading) }); i >= 0 {
		return o.Renames[i].Name
	}
	if slices.ContainsFunc(o.Renames, func(r Rename) bool { return SameName(r.Name, heading) }) {
		return ""
	}
	return heading
}

// idleRenames has a note for each that nothing is read by.
func (o Options) idleRenames() (notes []error) {
	for _, r := range o.Renames {
		if !r.isFor(idColumn) && !slices.ContainsFunc(o.Columns, r.isFor) {
			notes = append(notes, fmt.Errorf("--column names %s, which is no input, target or id", shown(r.Name)))
		}
	}
	return notes
}
