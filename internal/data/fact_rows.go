package data

import (
	"fmt"
	"iter"
	"strings"

	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/plan"
)

// Facts adds a list of facts, shaped as a record's are except in a table.
func (r *Rows) Facts(list iter.Seq[plan.Fact]) {
	if r.writer.Format == Table {
		r.next()
		r.appendText(spellFacts(list))
		return
	}
	json := Rows{writer: &Writer{Layout: Layout{Format: JSONLines}}, text: []byte{'['}}
	for fact := range list {
		if len(json.text) > 1 {
			json.text = append(json.text, ',')
		}
		json.text = appendJSONString(append(json.text, '['), fact.Relation.Name)
		for _, arg := range fact.Args {
			json.text = append(json.text, ',')
			json.appendArgument(arg)
		}
		if fact.Degree < 1 {
			json.text = append(json.text, `,{"degree":`...)
			json.appendNumber(fact.Degree)
			json.text = append(json.text, '}')
		}
		json.text = append(json.text, ']')
	}
	if r.next(); r.writer.Format == JSONLines {
		r.text = append(append(r.text, json.text...), ']')
	} else {
		r.appendText(string(append(json.text, ']')))
	}
}

// spellFacts writes facts as a model does, since a table is for people.
func spellFacts(list iter.Seq[plan.Fact]) string {
	var atoms []string
	for fact := range list {
		atom := fact.Atom()
		if fact.Degree < 1 {
			atom += fmt.Sprintf(" with %.6g", fact.Degree)
		}
		atoms = append(atoms, atom)
	}
	return "[" + strings.Join(atoms, ", ") + "]"
}

// Argument adds a fact's text or number.
func (r *Rows) Argument(v facts.Value) {
	r.next()
	r.appendArgument(v)
}

func (r *Rows) appendArgument(v facts.Value) {
	if v.IsNumber {
		r.appendNumber(v.Number)
	} else {
		r.appendText(v.Text)
	}
}
