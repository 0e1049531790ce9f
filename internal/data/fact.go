package data

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/fzr-lang/fzr/internal/kernel/facts"
	notation "github.com/fzr-lang/fzr/internal/kernel/record"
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
		if b.Skip == nil || b.meaning(name) != (meaning{}) {
			return plan.Fact{}, b.noRelation(name)
		}
		b.Skip(name)
		whole.item()
		*c = whole
		return plan.Fact{}, nil
	case isList:
		named := *c
		fact, err := b.factByPlaces(c, whole, of, of)
		if err != nil && named.peek() == '"' && unquoted(named.item()) == of.Name { // as an output relation is written
			if fact, err := b.factByPlaces(&named, whole, of, of); err == nil {
				*c = named
				return fact, nil
			}
		}
		return fact, err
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

// factByNames reads an object with a member for each column, and perhaps "degree" or "not".
func (b *Binder) factByNames(object gjson.Result, of *plan.Relation) (fact plan.Fact, err error) {
	keys := factKeys(of)
	members, rest := make([]Field, len(keys)), uint64(0)
	object.ForEach(func(key, value gjson.Result) bool {
		field := jsonField(value.Raw)
		at := slices.Index(keys, key.Str)
		if at < 0 {
			at = slices.IndexFunc(keys, func(name string) bool { return SameName(name, key.Str) })
		}
		switch field.Name = key.Str; {
		case value.Type == gjson.Null:
		case at < 0:
			err = checkSpare(&field, of)
			rest += notation.Digest(key.Str, field.Text)
		case members[at].JSON != "" && members[at].Text != field.Text:
			err = fmt.Errorf("%s has two values for %s", shown(object.Raw), lang.Quote(keys[at]))
		default:
			members[at] = field
		}
		return err == nil
	})
	if err != nil {
		return fact, err
	}
	start := len(b.values)
	for i, column := range of.Columns {
		if members[i].JSON == "" || members[i].isNested() {
			return fact, fmt.Errorf("%s has no value for %s of %s", shown(object.Raw), lang.Quote(column.Name), of.Signature())
		}
		v, err := factValue(of, i, &members[i])
		if err != nil {
			return fact, err
		}
		b.values = append(b.values, v)
	}
	fact = plan.Fact{Relation: of, Args: b.values[start:], Degree: 1, Rest: rest}
	for i := len(of.Columns); i < len(keys) && err == nil; i++ {
		if members[i].JSON != "" {
			err = qualifyBy(&fact, keys[i], &members[i])
		}
	}
	return fact, err
}

func (f *Field) isNested() bool { return f.JSON != "" && (f.JSON[0] == '[' || f.JSON[0] == '{') }

// factKeys lists a relation's columns, and then "degree" and "not" unless columns have those names.
func factKeys(r *plan.Relation) (keys []string) {
	for _, column := range r.Columns {
		keys = append(keys, column.Name)
	}
	for _, key := range []string{"degree", "not"} {
		if !hasColumn(r, key) {
			keys = append(keys, key)
		}
	}
	return keys
}

// qualifyBy reads a fact's "degree", or after that its "not".
func qualifyBy(fact *plan.Fact, key string, field *Field) (err error) {
	if key == "degree" {
		fact.Degree, err = factDegree(field)
		return err
	}
	denied, isTruth := notation.Flag(field.Text)
	switch {
	case !isTruth:
		return fmt.Errorf(`"not" is true or false, and not %s`, shown(field.Text))
	case denied && 0 < fact.Degree && fact.Degree < 1:
		return errors.New(`a fact has a degree or "not", and this has both`)
	case denied:
		fact.Denied, fact.Degree = true, 0
	}
	return nil
}

func checkSpare(field *Field, of *plan.Relation) error {
	columns := make([]string, len(of.Columns))
	for i, column := range of.Columns {
		columns[i] = column.Name
	}
	return notation.CheckSpare(field.Name, narrow(field.Text), columns)
}

func hasColumn(r *plan.Relation, key string) bool {
	return slices.ContainsFunc(r.Columns, func(column plan.Column) bool { return nameKey(column.Name) == key })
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

// Argument adds a fact's text or number.
func (r *Rows) Argument(v facts.Value) {
	r.next()
	r.appendArgument(v)
}

func (r *Rows) appendArgument(v facts.Value) {
	switch {
	case v.IsNumber:
		r.appendNumber(v.Number)
	case v.Text == "" && (r.writer.Format == CSV || r.writer.Format == TSV):
		r.text = append(r.text, `""`...) // an empty cell is no value
	default:
		r.appendText(v.Text)
	}
}
