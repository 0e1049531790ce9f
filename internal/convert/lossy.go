package convert

import (
	"errors"
	"slices"

	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser"
)

// fit drops what a format's writer refuses, and then whatever no longer compiles without it,
// until the rest can be written. So the writers alone know what their formats lack.
func fit(whole *plan.Model, outputs []string, format parser.Format) (*plan.Model, lang.Diagnostics, error) {
	var losses lang.Diagnostics
	var refusal error
	if outputs == nil {
		if _, _, refusal = format.Write(whole); refusal == nil {
			return whole, nil, nil
		}
		outputs, losses = concludedNames(whole), besideRules(whole)
	}
	wanted := only(whole, outputs)
	for file := lang.Clone(wanted); len(outputs) > 0; {
		model, err := compiler.Compile(file)
		if err == nil {
			outputs = slices.DeleteFunc(slices.Clone(outputs), func(name string) bool { return !isConcluded(model.Named[name]) })
			if needed := only(model, outputs); len(needed.Statements) < len(file.Statements) {
				file = needed
				continue
			}
			if _, _, err = format.Write(model); err == nil {
				return model, slices.Concat(newInputs(whole, model), losses, unneeded(whole, wanted, model, losses)), nil
			}
			refusal = err
		}
		faults, _ := errors.AsType[lang.Diagnostics](err)
		known := len(losses)
		for _, fault := range faults {
			if loss := drop(file, fault); loss != "" {
				losses = append(losses, lang.Warnf(fault.Pos, "unsupported", "%s: %s", loss, cause(fault)))
			}
		}
		if len(losses) == known {
			return nil, nil, err
		}
	}
	return nil, nil, errors.Join(errors.New("this format can hold none of the model's rules"), refusal)
}

// cause words a fault as the reason for a loss. A name is undefined only because it was dropped.
func cause(fault *lang.Diagnostic) string {
	if fault.Code == "undefined" {
		return "it reads something that is left out"
	}
	return fault.Message
}

// drop removes the least that holds the place of a fault, and says what that was.
// It returns "" if an earlier fault has taken it.
func drop(file *lang.File, fault *lang.Diagnostic) (loss string) {
	if fault.Code == "limit" {
		return ""
	}
	for i, statement := range file.Statements {
		switch s := statement.(type) {
		case *lang.RuleGroup:
			loss = dropFrom(&s.Body.Statements, fault)
		case *lang.Variable:
			if s.Names[0].Pos == fault.Pos { // in a part, a declaration has one name
				loss = dropVariable(file, i)
			} else if s.Body != nil {
				loss = dropFrom(&s.Body.Statements, fault)
			}
		}
		if loss != "" {
			return loss
		}
	}
	return dropFrom(&file.Statements, fault)
}

func dropVariable(file *lang.File, i int) string {
	v := file.Statements[i].(*lang.Variable)
	name := v.Names[0].Text
	switch {
	case v.Optional:
		v.Optional = false
		return lang.Quote(name) + " is no longer optional"
	case v.Role == lang.Input:
		file.Statements = slices.Delete(file.Statements, i, i+1)
		return lang.Quote(name) + " is left out"
	}
	asInput(v)
	file.Statements = rulesFor(file.Statements, func(other string) bool { return other != name })
	return "the rules for " + lang.Quote(name) + " are left out"
}

func dropFrom(statements *[]lang.Statement, fault *lang.Diagnostic) string {
	i := slices.IndexFunc(*statements, func(s lang.Statement) bool { return holds(s, fault.Pos) })
	if i < 0 {
		return ""
	}
	loss := "this rule"
	switch s := (*statements)[i].(type) {
	case *lang.Variable:
		return ""
	case *lang.Term:
		loss = "the term " + lang.Text(s.Name)
	case *lang.Setting:
		loss = "the setting " + s.Name.Text
	case *lang.Table:
		loss = "this table"
	case *lang.RuleGroup:
		loss = "this group"
	}
	*statements = slices.Delete(*statements, i, i+1)
	return loss + " is left out"
}

// holds reports whether a place is in a statement. A group holds only its heading.
func holds(statement lang.Statement, place lang.Pos) bool {
	at := statement.Position()
	switch s := statement.(type) {
	case *lang.RuleGroup:
		at.End = at.Start + 1
	case *lang.Table:
		if slices.ContainsFunc(s.Body.Items(), func(row lang.Statement) bool { return holds(row, place) }) {
			return true
		}
	}
	return at.Source == place.Source && at.Start <= place.Start && place.Start < at.End
}

// besideRules lists the variables, relations and tests that no rule needs.
func besideRules(whole *plan.Model) (list lang.Diagnostics) {
	needed := declared(only(whole, concludedNames(whole)))
	for _, v := range whole.Variables {
		if !needed[v.Name] {
			list = append(list, lang.Warnf(v, "unsupported", "%s is left out", lang.Quote(v.Name)))
		}
	}
	for _, r := range whole.Relations {
		if !r.Hidden && r.Owner == nil {
			list = append(list, lang.Warnf(r, "unsupported", "the relation %s is left out", lang.Quote(r.Name)))
		}
	}
	for _, statement := range whole.Statements {
		if test, ok := statement.(*lang.Test); ok {
			return append(list, lang.Warnf(test, "unsupported", "tests and promises are left out"))
		}
	}
	return list
}

// unneeded lists the variables that went with the last rules that read them.
func unneeded(whole *plan.Model, wanted *lang.File, part *plan.Model, losses lang.Diagnostics) (list lang.Diagnostics) {
	lost := declared(wanted)
	for _, v := range whole.Variables {
		if lost[v.Name] && part.Named[v.Name] == nil && !slices.ContainsFunc(losses, func(d *lang.Diagnostic) bool { return d.Pos == v.Pos }) {
			list = append(list, lang.Warnf(v, "unsupported", "%s is left out", lang.Quote(v.Name)))
		}
	}
	return list
}

func declared(part *lang.File) map[string]bool {
	names := map[string]bool{}
	for _, statement := range part.Statements {
		if v, ok := statement.(*lang.Variable); ok {
			names[v.Names[0].Text] = true
		}
	}
	return names
}
