package system

import (
	"cmp"
	"fmt"
	"math"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// Flatten restates a compiled model as a System of its own nodes, in which every
// setting is spelled out, every term has a value and every conclusion names a
// term. The Faults are what no foreign format can express.
func Flatten(model *plan.Model) *System {
	f := flattener{System: New(model.File.Source), queue: model.Rules, direct: map[directKey]*lang.Term{}}
	f.FromFuzzylite, f.Rings = false, map[*lang.Rule]int{}
	for _, stage := range []func(*plan.Model){f.checkStatements, f.variables, f.rules, f.settleAll} {
		if len(f.Faults) == 0 {
			f.Try(func() { stage(model) })
		}
	}
	return f.System
}

type flattener struct {
	*System
	queue   []*plan.Rule // not yet reached
	top     *Block       // the rules outside groups
	pending []string     // comments that wait for something to stand above
	direct  map[directKey]*lang.Term
	tested  bool
}

// directKey tells apart the numbers that rules spell out for a variable.
type directKey struct {
	*Variable
	text string
}

func (f *flattener) checkStatements(model *plan.Model) {
	for _, statement := range model.File.Statements {
		switch statement.(type) {
		case *lang.Remark, *lang.Variable, *lang.Rule, *lang.RuleGroup, *lang.Table, *lang.Test:
		case *lang.Use:
			f.Unsupported(statement, "this format cannot use another model")
			return
		default:
			f.Unsupported(statement, "this format holds only numbers and fuzzy rules")
			return
		}
	}
}

func (f *flattener) rules(model *plan.Model) {
	f.statements(model.File.Statements, nil)
	f.Footer = f.pending
}

// hold keeps the comments of a statement that has no place of its own.
func (f *flattener) hold(statement lang.Statement) {
	notes := statement.Layout()
	f.pending = append(f.pending, notes.Doc...)
	for _, comment := range notes.Inner {
		f.pending = append(f.pending, comment.Text)
	}
	if notes.Trailing != "" {
		f.pending = append(f.pending, notes.Trailing)
	}
}

// notes gives a statement's comments, after those that wait.
func (f *flattener) notes(statement lang.Statement) lang.Notes {
	f.hold(statement)
	return lang.Notes{Pos: statement.Position(), Doc: f.release()}
}

func (f *flattener) release() (comments []string) {
	comments, f.pending = f.pending, nil
	return comments
}

// items lists what braces hold, and keeps the comment that opens them.
func (f *flattener) items(body *lang.Block) []lang.Statement {
	if body != nil && body.Opening != "" {
		f.pending = append(f.pending, body.Opening)
	}
	return body.Items()
}

func newBlock(notes lang.Notes, name *lang.Name) *Block {
	return &Block{Notes: notes, Name: name, And: "min", Or: "max", Then: "min"}
}

func (f *flattener) statements(list []lang.Statement, block *Block) {
	for i, statement := range list {
		switch statement := statement.(type) {
		case *lang.Remark:
			if f.hold(statement); i == 0 && block == nil {
				f.Doc = f.release()
			}
		case *lang.Variable:
			v := f.Variable(statement.Names[0].Text)
			v.Doc = append(f.notes(statement).Doc, v.Doc...)
		case *lang.RuleGroup:
			group := newBlock(f.notes(statement), statement.Name)
			f.Blocks = append(f.Blocks, group)
			f.statements(f.items(statement.Body), group)
		case *lang.Setting:
			f.hold(statement)
			block.set(statement)
		case *lang.Rule:
			f.rule(block)
		case *lang.Table:
			f.table(statement, block)
		case *lang.Test:
			if !f.tested {
				f.Warnings.Add(lang.Warnf(statement, "unsupported", "tests are left out, since only .fzr has them"))
			}
			f.tested = true
		}
	}
}

func (b *Block) set(setting *lang.Setting) {
	switch word := lang.Text(setting.Value); setting.Name.Text {
	case "and":
		b.And = word
	case "or":
		b.Or = word
	case "then":
		b.Then = word
	case "hedges":
		b.HedgesFiring = word == "firing"
	case "activation":
		if call, ok := setting.Value.(*lang.Call); ok {
			b.Activation = call
		} else {
			b.Activation = Call(setting.Value, word)
		}
		if b.Activation.Func.Text == "all" {
			b.Activation = nil
		}
	}
}

func (f *flattener) table(table *lang.Table, block *Block) {
	f.hold(table)
	heading := true
	for _, statement := range f.items(table.Body) {
		f.hold(statement)
		if row, ok := statement.(*lang.TableRow); ok {
			for _, cell := range row.Cells[1:] {
				if cell != nil && !heading {
					f.rule(block)
				}
			}
			heading = false
		}
	}
}

// rule takes the next of the model's rules.
func (f *flattener) rule(block *Block) {
	next := f.queue[0]
	f.queue = f.queue[1:]
	syntax := next.Syntax
	if never, ok := syntax.Condition.(*lang.Number); ok && never.Value == 0 {
		return
	}
	if syntax.Override {
		f.Unsupported(syntax, "this format has no overrides")
		return
	}
	if block == nil && f.top == nil {
		f.top = newBlock(lang.Notes{Pos: syntax.Pos}, nil)
		f.Blocks = append(f.Blocks, f.top)
	}
	block = cmp.Or(block, f.top)
	rule := &lang.Rule{Notes: f.notes(syntax), Condition: f.condition(syntax.Condition), Weight: syntax.Weight}
	for _, conclusion := range syntax.Conclusions {
		rule.Conclusions = append(rule.Conclusions, f.conclusion(conclusion))
	}
	block.Rules, f.Rings[rule] = append(block.Rules, rule), next.Ring
}

// condition leaves only phrases, and, or, and not around the last two.
func (f *flattener) condition(e lang.Expr) lang.Expr {
	switch e := lang.Unparen(e).(type) {
	case *lang.Binary:
		if lang.Precedence(e.Op) <= lang.AndLevel {
			return Binary(e.Op, f.condition(e.X), f.condition(e.Y))
		}
	case *lang.Unary:
		if e.Op != "not" {
			break
		}
		inner := f.condition(e.X)
		if is, ok := inner.(*lang.Is); ok {
			is.Hedges = append([]*lang.Name{Name(e, "not")}, is.Hedges...)
			return is
		}
		return &lang.Unary{Pos: e.Pos, Op: e.Op, X: inner}
	case *lang.Is:
		if v := f.Subject(e); v != nil && e.Owner == nil && (v.Term(e.Term.Text) != nil || e.Term.Text == "any") {
			return phrase(v, e)
		}
	}
	f.Unsupported(e, "in this format, a condition can only be: variable is term")
	return e
}

func phrase(v *Variable, is *lang.Is) *lang.Is {
	return &lang.Is{Pos: is.Pos, Subject: Name(is.Subject, v.Name.Text), Hedges: is.Hedges, Term: Name(is.Term, is.Term.Text), Power: is.Power}
}

// conclusion makes a term of a number that a rule spells out.
func (f *flattener) conclusion(e lang.Expr) *lang.Is {
	if is, ok := e.(*lang.Is); ok {
		return phrase(f.Subject(is), is)
	}
	equation := e.(*lang.Binary)
	is := &lang.Is{Pos: equation.Pos, Subject: equation.X}
	v := f.Subject(is)
	key := directKey{v, lang.Text(equation.Y)}
	if f.direct[key] == nil {
		f.direct[key] = v.AddTerm(Name(equation.Y, fmt.Sprint("value", len(v.Terms)+1)), f.formula(equation.Y))
	}
	v.Pass, is.Term = cmp.Or(v.Pass, "value"), f.direct[key].Name
	return phrase(v, is)
}

// formula is folded, for what may hold only arithmetic on the variables.
func (f *flattener) formula(e lang.Expr) lang.Expr {
	e = f.folded(e)
	lang.Inspect(e, func(e lang.Expr) bool {
		switch e := e.(type) {
		case *lang.Number, *lang.Unary, *lang.Binary, *lang.Call:
			return true
		case *lang.Name:
			if f.Variable(e.Text) != nil {
				return true
			}
		}
		f.Unsupported(e, "this format's formulas hold only arithmetic")
		return false
	})
	return e
}

// folded is Folded, with pi as a number.
func (f *flattener) folded(e lang.Expr) lang.Expr {
	return Folded(Substitute(e, func(name *lang.Name) lang.Expr {
		if name.Text == "pi" && f.Variable("pi") == nil {
			return Number(name, math.Pi)
		}
		return name
	}))
}
