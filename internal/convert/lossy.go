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
func fit(model *plan.Model, format parser.Format) (_ *plan.Model, losses lang.Diagnostics, refusal error) {
	if _, _, refusal = format.Write(model); refusal == nil {
		return model, nil, nil
	}
	for {
		outputs := concludedNames(model)
		if outputs == nil {
			return nil, nil, refusal
		}
		part, err := only(model, outputs)
		if err == nil {
			model = part
			if _, _, err = format.Write(model); err == nil {
				return model, losses, nil
			}
		}
		file := lang.Clone(model.File)
		for refusal = err; err != nil; model, err = compiler.Compile(file) {
			faults, _ := errors.AsType[lang.Diagnostics](err)
			known := len(losses)
			for _, fault := range faults {
				if loss := drop(file, fault); loss != "" {
					losses = append(losses, lang.Warnf(fault.Pos, "unsupported", "%s: %s", loss, fault.Message))
				}
			}
			if len(losses) == known {
				return nil, nil, refusal
			}
		}
	}
}

// drop removes the least that holds the place of a fault, and says what that was.
// It returns "" if an earlier fault has taken it.
func drop(file *lang.File, fault *lang.Diagnostic) string {
	i := slices.IndexFunc(file.Statements, holds(fault))
	if i < 0 || fault.Code == "limit" {
		return ""
	}
	switch s := file.Statements[i].(type) {
	case *lang.RuleGroup:
		if loss := dropFrom(&s.Body.Statements, fault); loss != "" || !isAt(s, fault) {
			return loss
		}
	case *lang.Variable:
		if j := slices.IndexFunc(file.Statements, declares(fault)); j >= 0 {
			return dropVariable(file, j)
		}
		if s.Body != nil {
			return dropFrom(&s.Body.Statements, fault)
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

func dropFrom(statements *[]lang.Statement, fault *lang.Diagnostic) (loss string) {
	i := slices.IndexFunc(*statements, holds(fault))
	if i < 0 {
		return ""
	}
	switch s := (*statements)[i].(type) {
	case *lang.Term:
		loss = "the term " + lang.Text(s.Name)
	case *lang.Setting:
		loss = "the setting " + s.Name.Text
	case *lang.Table:
		loss = "this table"
	case *lang.RuleGroup:
		loss = "this group"
	default:
		loss = "this rule"
	}
	*statements = slices.Delete(*statements, i, i+1)
	return loss + " is left out"
}

func holds(fault *lang.Diagnostic) func(lang.Statement) bool {
	return func(s lang.Statement) bool {
		at := s.Position()
		return at.Source == fault.Pos.Source && at.Start <= fault.Pos.Start && fault.Pos.Start < at.End
	}
}

func isAt(node lang.Node, fault *lang.Diagnostic) bool {
	return node.Position().Source == fault.Pos.Source && node.Position().Start == fault.Pos.Start
}

// declares finds the declaration of the name that a fault points to. In a part, each has one name.
func declares(fault *lang.Diagnostic) func(lang.Statement) bool {
	return func(s lang.Statement) bool {
		v, ok := s.(*lang.Variable)
		return ok && isAt(v.Names[0], fault)
	}
}

func newInputs(whole, part *plan.Model) (list lang.Diagnostics) {
	for _, input := range part.Inputs {
		if v := whole.Named[input.Name]; v != nil && v.Syntax.Role != lang.Input {
			list = append(list, lang.Warnf(v, "unsupported", "%s becomes an input, which the caller must compute", lang.Quote(v.Name)))
		}
	}
	return list
}

// lacking lists what a part has lost besides, as nothing in it needs that.
func lacking(whole, part *plan.Model, losses lang.Diagnostics) (list lang.Diagnostics) {
	if whole == part {
		return nil
	}
	told := map[lang.Pos]bool{}
	for _, loss := range losses {
		told[loss.Pos] = true
	}
	for _, v := range whole.Variables {
		if part.Named[v.Name] == nil && !told[v.Pos] {
			list = append(list, lang.Warnf(v, "unsupported", "%s is left out", lang.Quote(v.Name)))
		}
	}
	for _, r := range whole.Relations {
		if !r.Hidden && r.Owner == nil {
			list = append(list, lang.Warnf(r, "unsupported", "the relation %s is left out", lang.Quote(r.Name)))
		}
	}
	if i := slices.IndexFunc(whole.Statements, isTest); i >= 0 {
		list = append(list, lang.Warnf(whole.Statements[i], "unsupported", "tests and promises are left out"))
	}
	return list
}

func isTest(s lang.Statement) bool {
	_, is := s.(*lang.Test)
	return is
}
