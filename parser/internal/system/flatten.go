package system

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// Flatten restates a compiled model as a System of its own nodes, in which every
// setting is spelled out, every term has a value and every conclusion names a
// term. The Faults are what no foreign format can express.
func Flatten(model *plan.Model) *System {
	f := flattener{System: New(model.File.Source), queue: model.Rules, direct: map[directKey]*lang.Term{}, fixed: map[string]float64{}}
	f.FromFuzzylite, f.Rings = false, map[*lang.Rule]int{}
	for _, stage := range []func(*plan.Model){f.checkStatements, f.variables, f.rules, f.settleAll} {
		if len(f.Faults) == 0 {
			f.Try(func() { stage(model) })
		}
	}
	return f.System
}

const onlyHint = "--only OUTPUT exports the rules of one variable, and --lossy all that the format can hold"

type flattener struct {
	*System
	queue   []*plan.Rule       // not yet reached
	top     *Block             // the rules outside groups
	fixed   map[string]float64 // the values of constants, which stand in place of their names
	pending []string           // comments that wait for something to stand above
	direct  map[directKey]*lang.Term
	leftOut []string // "test" and "promise", once each has been warned of
}

// directKey tells apart the numbers that rules spell out for a variable.
type directKey struct {
	*Variable
	text string
}

func (f *flattener) checkUnordered(statements ...lang.Statement) {
	for _, statement := range statements {
		if rule, ok := statement.(*lang.Rule); ok && rule.Else {
			f.Unsupported(rule, "this format has no else")
		} else if table, ok := statement.(*lang.Table); ok && table.Policy != "" {
			f.Unsupported(table, "this format has no decision tables")
		}
	}
}

func (f *flattener) checkStatements(model *plan.Model) {
	for _, statement := range model.File.Statements {
		switch statement := statement.(type) {
		case *lang.Remark, *lang.Variable, *lang.Test:
		case *lang.Rule, *lang.Table:
			f.checkUnordered(statement)
		case *lang.RuleGroup:
			f.checkUnordered(statement.Body.Items()...)
		case *lang.Use:
			f.Unsupported(statement, "this format cannot use another model").Hintf(onlyHint)
			return
		default:
			f.Unsupported(statement, "this format holds only numbers and fuzzy rules").Hintf(onlyHint)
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
			if v := f.Variable(statement.Names[0].Text); v != nil {
				v.Doc = append(f.notes(statement).Doc, v.Doc...)
			}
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
			if kind := statement.Keyword(); !slices.Contains(f.leftOut, kind) {
				f.Warnings.Add(lang.Warnf(statement, "unsupported", "%ss are left out, since only .fzr has them", kind))
				f.leftOut = append(f.leftOut, kind)
			}
		}
	}
}

func (b *Block) set(setting *lang.Setting) {
	b.written = append(b.written, setting)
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
	if f.hold(table); table.Policy != "" {
		return
	}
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

// folded is Folded, with pi and constants as numbers.
func (f *flattener) folded(e lang.Expr) lang.Expr {
	return Folded(Substitute(e, func(name *lang.Name) lang.Expr {
		if value, ok := f.fixed[name.Text]; ok {
			return Number(name, value)
		} else if name.Text == "pi" && f.Variable("pi") == nil {
			return Number(name, math.Pi)
		}
		return name
	}))
}

func (f *flattener) variables(model *plan.Model) {
	for _, v := range model.Variables {
		if value, ok := v.Constant.(plan.Const); ok && v.Syntax.Role != lang.Output && v.Terms == nil {
			f.fixed[v.Name] = float64(value)
		} else {
			f.Declare(v.Syntax.Role, Name(v, v.Name))
		}
	}
	for _, v := range model.Variables {
		if f.Variable(v.Name) != nil {
			f.variable(v)
		}
	}
}

func (f *flattener) variable(compiled *plan.Variable) {
	v, syntax := f.Variable(compiled.Name), compiled.Syntax
	switch {
	case syntax.Value != nil:
		f.Unsupported(syntax.Value, "this format cannot compute a variable").Hintf(onlyHint)
		return
	case compiled.Kind != plan.Number || syntax.Signal || syntax.Type != nil:
		f.Unsupported(v, "in this format, a variable can only be a number")
		return
	case v.IsInput() && syntax.Optional:
		f.Unsupported(v, "in this format, an input cannot be optional")
	case v.IsInput() && compiled.Optional:
		f.Unsupported(syntax.Body.Setting("default"), "in this format, an input cannot have a default")
	case v.Role == lang.Internal:
		f.Warnings.Add(lang.Warnf(v, "unsupported", "%s becomes an output, since this format hides no variable", lang.Quote(v.Name.Text)))
	}
	if compiled.Infer != nil && compiled.Infer.RuleBase.Crisp != nil {
		f.Warnings.Add(lang.Warnf(v, "unsupported", "where crisp rules disagree on %s, this format averages them", lang.Quote(v.Name.Text))).
			Hintf("fzr refuses such a record, unless defuzzify is set")
	}
	v.Low, v.High, v.column, v.Aggregate = compiled.Low, compiled.High, compiled.Column, "max"
	if syntax.Range != nil {
		v.Outside = "clamp"
	}
	terms := compiled.Terms
	for _, statement := range f.items(syntax.Body) {
		switch statement := statement.(type) {
		case *lang.Term:
			f.term(v, statement, terms[0])
			terms = terms[1:]
		case *lang.Setting:
			f.hold(statement)
			f.setting(v, statement)
			v.Doc = append(v.Doc, f.release()...)
		default:
			f.hold(statement)
		}
	}
	v.Doc = append(v.Doc, f.release()...)
}

func (f *flattener) term(v *Variable, syntax *lang.Term, compiled *plan.Term) {
	var value lang.Expr
	if c := compiled.Corners; syntax.Value == nil {
		value, v.partition = CallOf(syntax, "triangle", c[0], c[1], c[3]), append(v.partition, len(v.Terms))
	} else {
		value = f.formula(syntax.Value)
	}
	v.AddTerm(syntax.Name, value).Notes = f.notes(syntax)
}

func (f *flattener) setting(v *Variable, setting *lang.Setting) {
	v.written = append(v.written, setting)
	switch word := lang.Text(setting.Value); setting.Name.Text {
	case "outside":
		v.Outside = word
	case "defuzzify":
		v.Defuzzify = word
	case "aggregate":
		v.Aggregate = word
	case "pass":
		v.Pass = word
	case "default":
		for _, choice := range lang.Operands(f.folded(setting.Value), "or") {
			if number, ok := choice.(*lang.Number); ok {
				v.Default = number
			} else if v.Previous = lang.Text(choice) == "previous"; !v.Previous {
				f.Unsupported(choice, "in this format, a default can only be a plain number")
			}
		}
	case "column", "fixed", "symmetric", "ties":
	default:
		f.Unsupported(setting, "this format has no setting %s", setting.Name.Text)
	}
}

func (f *flattener) settleAll(*plan.Model) {
	concluded, read := f.concluded(), f.Read()
	for _, v := range f.Outputs() {
		_, isRead := read[v]
		f.settle(v, concluded[v], isRead)
	}
	f.checkComplements()
}

// settle spells out how a concluded variable gets its value, given how often each
// term is concluded.
func (f *flattener) settle(v *Variable, concluded map[string]int, isRead bool) {
	numbers, repeats := false, false
	for _, term := range v.Terms {
		count := concluded[term.Name.Text]
		numbers, repeats = numbers || !v.IsSet(term) && (count > 0 || concluded == nil), repeats || count > 1
	}
	// The centroid of singletons is their weighted average, unless aggregation merges rules.
	isAverage := v.Defuzzify == "" || v.Defuzzify == Centroid && (v.Aggregate == "sum" || !repeats)
	if isAverage && (numbers || len(v.Terms) == 0) {
		v.Defuzzify = WeightedAverage
	}
	if v.Defuzzify, v.Pass = cmp.Or(v.Defuzzify, Centroid), cmp.Or(v.Pass, "degree"); !isRead {
		v.Pass = ""
	}
	for i, term := range v.Terms {
		at, isSpike := spike(term.Value)
		if _, isBare := slices.BinarySearch(v.partition, i); isBare && v.Weighted() {
			shape, _ := ShapeOf(term.Value)
			at, isSpike = shape.Params[1], true
		}
		if isSpike {
			term.Value = Number(term.Value, at)
		}
		if shape, _ := ShapeOf(term.Value); v.Weighted() && v.IsSet(term) && (shape.Name != "ramp" || shape.Height != 1) {
			f.Unsupported(term, "other tools take another number for this shape under %s", v.Defuzzify).Hintf("make the term a number")
		}
	}
	switch {
	case v.Weighted() || numbers:
		if v.Outside != Saturate && v.Defuzzify != WeightedSum && WithinRange(v.Terms, v.Low, v.High) {
			v.Outside = Extend
		}
	case len(v.partition) > 0:
		f.widen(v, concluded)
	default:
		v.Outside = Extend
	}
}

// WithinRange reports whether each term is a number in the range, so that no
// average of them can leave it.
func WithinRange(terms []*lang.Term, low, high float64) bool {
	return !slices.ContainsFunc(terms, func(term *lang.Term) bool {
		number, ok := term.Value.(*lang.Number)
		return !ok || number.Value < low || number.Value > high
	})
}

// widen stretches a range over the end triangles of its even partition, which fzr
// keeps whole and other tools would cut.
func (f *flattener) widen(v *Variable, concluded map[string]int) {
	low, high := v.Low, v.High
	for i, term := range v.Terms {
		shape, ok := ShapeOf(term.Value)
		if _, isBare := slices.BinarySearch(v.partition, i); isBare {
			v.Low, v.High = min(v.Low, shape.Params[0]), max(v.High, shape.Params[2])
		} else if concluded[term.Name.Text] > 0 && (!ok || shape.Set().Low < low || shape.Set().High > high) {
			f.Unsupported(term, "this term is cut at the range and the even partition beside it is not, which this format cannot tell apart").
				Hintf("give every term of %s a shape", lang.Quote(v.Name.Text))
		}
	}
	v.Outside, v.widened = Extend, true
}

// checkComplements refuses a complement on a widened range, over all of which it
// would reach.
func (f *flattener) checkComplements() {
	for block, is := range f.Conclusions {
		if f.Subject(is).widened && !block.HedgesFiring && liftsZero(is) {
			f.Unsupported(is, "this complement ends at the range and the even partition does not, which this format cannot tell apart").
				Hintf("give every term of %s a shape", lang.Text(is.Subject))
		}
	}
}
