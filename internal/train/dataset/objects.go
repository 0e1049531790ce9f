package dataset

import (
	"math"
	"strings"

	"github.com/tidwall/gjson"
)

// Objects is what the records' lists of facts hold.
type Objects map[string][]FactColumn // by relation

// FactColumn is what one argument of a relation's facts holds.
type FactColumn struct {
	Texts, Numbers, Fractions int
	Subjects                  int // numbers that are also the first argument of a wider fact in their record
	Loops                     int // numbers that are their own fact's first argument
}

// Add counts one record's list. A relation's first fact gives its width, and reading the records names those that differ.
func (o Objects) Add(list string) {
	var facts [][]gjson.Result
	subjects := map[float64]bool{}
	for _, item := range gjson.Parse(list).Array() {
		fact := item.Array()
		if len(fact) > 0 && fact[len(fact)-1].IsObject() { // its degree
			fact = fact[:len(fact)-1]
		}
		if !item.IsArray() || len(fact) == 0 || fact[0].Type != gjson.String {
			continue
		}
		if facts = append(facts, fact); len(fact) > 2 && fact[1].Type == gjson.Number {
			subjects[fact[1].Num] = true
		}
	}
	for _, fact := range facts {
		columns, known := o[fact[0].Str]
		if !known {
			columns = make([]FactColumn, len(fact)-1)
			o[strings.Clone(fact[0].Str)] = columns
		}
		for i, arg := range fact[1:min(len(fact), len(columns)+1)] {
			columns[i].add(arg, subjects[arg.Num], i > 0 && arg.Raw == fact[1].Raw)
		}
	}
}

func (c *FactColumn) add(arg gjson.Result, isSubject, isLoop bool) {
	if arg.Type != gjson.Number {
		c.Texts++
		return
	}
	if c.Numbers++; arg.Num != math.Floor(arg.Num) {
		c.Fractions++
	}
	if isSubject {
		c.Subjects++
	}
	if isLoop {
		c.Loops++
	}
}

// HoldsNumbers tells a column of amounts from one of elements that go by whole numbers. Those
// come first in other facts of their record, and hardly ever stand twice in one fact.
func (o Objects) HoldsNumbers(relation string, column int) bool {
	const loopsOneIn = 100
	c, first := o[relation][column], o[relation][0]
	switch {
	case c.Texts > 0 || c.Fractions > 0:
		return c.Texts == 0
	case column > 0 && first.Texts > 0:
		return true
	}
	return 3*c.Subjects < c.Numbers || loopsOneIn*c.Loops > c.Numbers
}
