package data

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// fact reads one fact, whose Relation is nil if it is skipped.
func (b *Binder) fact(c *cursor, of *plan.Relation) (plan.Fact, error) {
	whole := *c
	switch isList := c.take('['); {
	case of == nil && (!isList || c.peek() != '"'):
		return plan.Fact{}, errFactShape
	case of == nil:
		name := unquoted(c.item())
		if b.relations[name] != nil {
			return b.factByPlaces(c, whole, b.relations[name], nil)
		}
		if b.Skip == nil {
			return plan.Fact{}, b.noRelation(name)
		}
		b.Skip(name)
		whole.item()
		*c = whole
		return plan.Fact{}, nil
	case isList:
		return b.factByPlaces(c, whole, of, of)
	case c.peek() == '{':
		return b.factByNames(gjson.Parse(c.item()), of)
	}
	return b.factByPlaces(&cursor{text: c.item() + "]"}, whole, of, of) // a lone value counts as a list of one
}

// factByPlaces reads the rest of a list as a fact of r. Whole is at the fact's start.
func (b *Binder) factByPlaces(c *cursor, whole cursor, r, of *plan.Relation) (fact plan.Fact, err error) {
	misfit := func() error { return fmt.Errorf("%s does not fit %s", shown(whole.item()), r.Signature()) }
	fact.Relation, fact.Degree = r, 1
	start := len(b.values)
	for ended := false; err == nil && !c.take(']'); {
		switch item, column := c.item(), len(b.values)-start; {
		case ended || item == "null" || item[0] == '[':
			err = shapeError(of)
		case item[0] == '{':
			ended, err = true, qualify(&fact, gjson.Parse(item))
		case column == len(r.Columns):
			err = misfit()
		default:
			var v facts.Value
			field := jsonField(item)
			v, err = factValue(r, column, &field)
			b.values = append(b.values, v)
		}
	}
	if fact.Args = b.values[start:]; err == nil && len(fact.Args) < len(r.Columns) {
		err = misfit()
	}
	return fact, err
}

// factByNames reads an object with a member for each column, and perhaps a degree.
func (b *Binder) factByNames(object gjson.Result, of *plan.Relation) (fact plan.Fact, err error) {
	members := map[string]gjson.Result{}
	object.ForEach(func(key, value gjson.Result) bool {
		members[key.Str] = value
		if _, taken := members[nameKey(key.Str)]; !taken {
			members[nameKey(key.Str)] = value
		}
		return true
	})
	start := len(b.values)
	for i, column := range of.Columns {
		member, exact := members[column.Name]
		if !exact {
			member = members[nameKey(column.Name)]
		}
		if member.Type == gjson.Null || member.Type == gjson.JSON {
			return fact, fmt.Errorf("%s has no value for %s of %s", shown(object.Raw), lang.Quote(column.Name), of.Signature())
		}
		field := jsonField(member.Raw)
		v, err := factValue(of, i, &field)
		if err != nil {
			return fact, err
		}
		b.values = append(b.values, v)
	}
	fact = plan.Fact{Relation: of, Args: b.values[start:], Degree: 1}
	if degree := members["degree"]; degree.Type != gjson.Null && !hasDegreeColumn(of) {
		field := jsonField(degree.Raw)
		fact.Degree, err = factDegree(&field)
	}
	return fact, err
}

func hasDegreeColumn(r *plan.Relation) bool {
	return slices.ContainsFunc(r.Columns, func(column plan.Column) bool { return nameKey(column.Name) == "degree" })
}

func shapeError(of *plan.Relation) error {
	if of == nil {
		return errFactShape
	}
	return fmt.Errorf("%s is a JSON list, with an object or a list of values for each fact", of.Signature())
}

func jsonField(item string) Field {
	if item[0] == '"' {
		return Field{Text: unquoted(item), JSON: item, decimal: decimal{mark: '.'}}
	}
	return Field{Text: item, JSON: item}
}

// qualify reads {"degree": 0.8} or {"not": true}.
func qualify(fact *plan.Fact, object gjson.Result) (err error) {
	members := 0
	object.ForEach(func(key, value gjson.Result) bool {
		switch members++; {
		case members == 1 && key.Str == "degree":
			field := jsonField(value.Raw)
			fact.Degree, err = factDegree(&field)
		case members == 1 && key.Str == "not" && value.IsBool():
			if fact.Denied = value.Bool(); fact.Denied {
				fact.Degree = 0
			}
		default:
			err = fmt.Errorf(`a fact ends in {"degree": 0.8} or {"not": true}, and not in %s`, shown(object.Raw))
		}
		return err == nil
	})
	return err
}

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
