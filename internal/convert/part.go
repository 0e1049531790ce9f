package convert

import (
	"slices"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// A part is the rules of some variables, with what those rules read.
type part struct {
	model     *plan.Model
	outputs   []string
	concluded map[string]bool // the outputs, and the variables whose concluded degrees they rest on
	read      map[string]bool
	missed    map[string]bool // a rule asks whether it is missing
}

// only cuts a model down to the rules that conclude some variables. What those rules read
// becomes an input, unless it is a constant or they read the degrees that other rules conclude.
func only(model *plan.Model, outputs []string) *lang.File {
	p := &part{model: model, outputs: outputs, concluded: map[string]bool{}, read: map[string]bool{}, missed: map[string]bool{}}
	for _, name := range outputs {
		p.conclude(model.Named[name])
	}
	file := lang.Clone(&lang.File{Source: model.File.Source, Statements: model.Statements})
	file.Statements = p.keep(rulesFor(file.Statements, func(name string) bool { return p.concluded[name] }))
	lang.Rewrite(file.Statements, func(e lang.Expr) lang.Expr {
		if name, ok := e.(*lang.Name); ok {
			name.Dot = 0 // a used model's names are now the part's own
		}
		return e
	})
	return file
}

func isConcluded(v *plan.Variable) bool { return v != nil && (v.Infer != nil || v.Decision != nil) }

func isConstant(v *plan.Variable) bool { return v.Constant != nil && v.Terms == nil }

func concludedNames(model *plan.Model) (names []string) {
	for _, v := range model.Variables {
		if isConcluded(v) {
			names = append(names, v.Name)
		}
	}
	return names
}

func (p *part) conclude(v *plan.Variable) {
	if p.concluded[v.Name] {
		return
	}
	p.concluded[v.Name] = true
	p.include(v)
	if v.Decision != nil {
		lang.Inspect(v.Decision.Reads, p.visit)
	}
	if v.Infer != nil {
		for _, row := range v.Infer.Rows {
			lang.Inspect(row.Rule.Syntax.Condition, p.visit)
			lang.Inspect(row.Conclusion, p.visit)
		}
	}
}

func (p *part) include(v *plan.Variable) {
	if v == nil || p.read[v.Name] {
		return
	}
	if p.read[v.Name] = true; isConstant(v) {
		lang.Inspect(v.Syntax.Value, p.visit)
	}
	for _, term := range v.Terms {
		lang.Inspect(term.Syntax, p.visit)
	}
}

func (p *part) visit(e lang.Expr) bool {
	switch e := e.(type) {
	case *lang.Name:
		p.include(p.model.Named[e.Text])
	case *lang.Attribute:
		p.readTerm(e.Of, e.Name)
	case *lang.Is:
		if name, ok := lang.Unparen(e.Subject).(*lang.Name); e.Owner != nil {
			p.include(p.model.Named[e.Owner.Text])
		} else if ok {
			p.readTerm(name, e.Term)
		}
	}
	return true
}

func (p *part) readTerm(variable, term *lang.Name) {
	v := p.model.Named[variable.Text]
	if p.include(v); term.Text == "missing" {
		p.missed[variable.Text] = true
	} else if isConcluded(v) && !passesValue(v) {
		p.conclude(v)
	}
}

func passesValue(v *plan.Variable) bool {
	pass := v.Syntax.Body.Setting("pass")
	return pass != nil && lang.Text(pass.Value) == "value"
}

// keep returns the part's declarations, among rules that are all its own.
func (p *part) keep(statements []lang.Statement) (kept []lang.Statement) {
	for _, statement := range statements {
		statement.Layout().Linked = false
		switch statement := statement.(type) {
		case *lang.Variable:
			for _, name := range statement.Names {
				if p.read[name.Text] {
					kept = append(kept, p.declare(lang.Clone(statement), name))
				}
			}
		case *lang.Rule, *lang.Table, *lang.RuleGroup:
			kept = append(kept, statement)
		}
	}
	return kept
}

func (p *part) declare(v *lang.Variable, name *lang.Name) *lang.Variable {
	v.Names, v.Bound = []*lang.Name{name}, false
	switch compiled := p.model.Named[name.Text]; {
	case slices.Contains(p.outputs, name.Text):
		v.Role = lang.Output
	case v.Role == lang.Input:
	case p.concluded[name.Text] || isConstant(compiled):
		if v.Role == lang.Output {
			v.Role = lang.Internal
		}
	default:
		asInput(v)
		v.Optional = p.missed[name.Text]
		if compiled.Kind == plan.Category && v.Over == nil { // an engine gave it its elements
			for _, element := range compiled.Elements {
				v.Over = append(v.Over, &lang.Name{Pos: name.Pos, Text: element})
			}
		}
	}
	return v
}

// asInput drops all that says how a variable gets its value.
func asInput(v *lang.Variable) {
	if v.Role, v.Value = lang.Input, nil; v.Body != nil {
		v.Body.Statements = slices.DeleteFunc(v.Body.Statements, func(s lang.Statement) bool {
			setting, ok := s.(*lang.Setting)
			return ok && slices.Contains([]string{"default", "defuzzify", "aggregate", "pass", "ties"}, setting.Name.Text)
		})
	}
}

// rulesFor drops the conclusions about unwanted variables, and the rules that are left without any.
func rulesFor(statements []lang.Statement, wanted func(variable string) bool) (kept []lang.Statement) {
	var denied lang.Expr // the conditions of the branches that an else has lost
	afterKept := false   // the else has a branch to go on from
	for _, statement := range statements {
		switch s := statement.(type) {
		case *lang.Rule:
			if !s.Else {
				denied, afterKept = nil, false
			}
			s.Conclusions = slices.DeleteFunc(s.Conclusions, func(e lang.Expr) bool {
				variable, _ := plan.Concluded(e)
				return !wanted(variable)
			})
			if len(s.Conclusions) == 0 {
				denied = join("or", denied, s.Condition)
				continue
			}
			if denied != nil {
				s.Condition = join("and", &lang.Unary{Pos: s.Pos, Op: "not", X: denied}, s.Condition)
			}
			s.Else, afterKept = afterKept, true
		case *lang.Table:
			if !keepColumns(s, wanted) {
				continue
			}
		case *lang.RuleGroup:
			if s.Body.Statements = rulesFor(s.Body.Statements, wanted); !slices.ContainsFunc(s.Body.Statements, isRule) {
				continue
			}
		}
		kept = append(kept, statement)
	}
	return kept
}

func join(op string, x, y lang.Expr) lang.Expr {
	switch {
	case x == nil:
		return y
	case y == nil:
		return x
	}
	return &lang.Binary{Pos: y.Position(), Op: op, X: x, Y: y}
}

func isRule(s lang.Statement) bool {
	switch s.(type) {
	case *lang.Rule, *lang.Table:
		return true
	}
	return false
}

// keepColumns drops a table's unwanted results, and reports whether one is left.
func keepColumns(table *lang.Table, wanted func(variable string) bool) bool {
	if table.Policy == "" {
		return wanted(table.Target.Text)
	}
	for i, output := range slices.Backward(table.Outputs) {
		if !wanted(output.Text) {
			table.Outputs = slices.Delete(table.Outputs, i, i+1)
			for _, row := range table.Rows() {
				row.Cells = slices.Delete(row.Cells, i, i+1)
			}
		}
	}
	return len(table.Outputs) > 0
}
