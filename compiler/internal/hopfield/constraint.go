package hopfield

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/fzr-lang/fzr/compiler/internal/check"
	"github.com/fzr-lang/fzr/compiler/internal/tree"
	"github.com/fzr-lang/fzr/internal/kernel/ground"
	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/op"
	"github.com/fzr-lang/fzr/lang"
)

// A constraint is a clause or a bound of a hopfield block. Its chosen atoms are
// its parts, and everything else is a join whose rows are its groundings.
type constraint struct {
	*block
	syntax      lang.Statement
	logic       check.Logic
	rows        join
	parts       []*part
	cost, limit lang.Expr // each nil, a number or one of the rows' variables
	invented    map[string]lang.Expr
	summed      map[lang.Expr]lang.Expr // the amount that each sum of forEachRow stands for
}

// A join is the clause of a hidden relation.
type join struct {
	variables []*lang.Name
	body      []lang.Expr
	relation  *check.Relation // nil where there is nothing to join
}

func (j *join) column(name string) int {
	return slices.IndexFunc(j.variables, func(v *lang.Name) bool { return v.Text == name })
}

// A part is a chosen atom, whose arguments are constants and variables.
type part struct {
	ground.Part
	of      *check.Relation
	args    []lang.Expr
	weight  lang.Expr // nil, a number or one of the members' variables
	members *join     // nil where it is one atom for each grounding
}

func (n *block) constrain(syntax lang.Statement, heads []lang.Expr, tail lang.Tail) {
	if tail.Weight != nil {
		n.Faults.Errorf(tail.Weight, "clause", "a constraint takes a cost, and no weight").Hintf("write cost %s", lang.Text(tail.Weight))
		return
	}
	bound, _ := syntax.(*lang.Bound)
	parts := (&lang.Clause{Heads: heads, Tail: tail}).Parts()
	if bound != nil {
		parts = append(parts, bound.Limit, bound.Counted)
	}
	k := &constraint{block: n, syntax: syntax, logic: n.LogicOf(parts), invented: map[string]lang.Expr{}, summed: map[lang.Expr]lang.Expr{}}
	faults := len(n.Faults)
	for _, head := range heads { // to violate a clause is to meet its body, and none of its heads
		k.add(&lang.Unary{Pos: head.Position(), Op: "not", X: head}, false)
	}
	for _, literal := range tree.Conjuncts(tail.Body) {
		k.add(literal, tail.Cost != nil)
	}
	if k.cost = k.amount(&k.rows, k.forEachRow(tail.Cost, k.rows.body)); bound != nil {
		k.limit = k.amount(&k.rows, bound.Limit)
		k.count(bound.Counted)
	}
	if len(n.Faults) == faults {
		k.declareJoins()
		n.constraints = append(n.constraints, k)
	}
	n.statements = append(n.statements, parts)
}

// chosenRelation returns the chosen relation that an expression is an atom of, or nil.
func (n *block) chosenRelation(e lang.Expr) *check.Relation {
	r, _ := n.Atom(e)
	if _, isChosen := n.choices[r]; isChosen {
		return r
	}
	return nil
}

// checkConditions refuses a chosen atom within what must be known before the search.
func (n *block) checkConditions(conditions []lang.Expr) {
	for _, condition := range conditions {
		lang.Inspect(condition, func(e lang.Expr) bool {
			if r := n.chosenRelation(e); r != nil {
				n.Faults.Errorf(e, "clause", "%s is chosen, so it is not known before the search", lang.Quote(r.Name)).
					Hintf("it can be a head or a literal of a constraint, or be counted by exactly, at most or at least")
				return false
			}
			r, args := n.Atom(e)
			return r == nil || len(args) != len(r.Columns) // the arguments of an atom are no atoms
		})
	}
}

// add takes a literal of the body. Where each grounding costs, so does each value of a `_`.
func (k *constraint) add(literal lang.Expr, costs bool) {
	atom, positive := tree.Unnegated(literal)
	switch call, isCall := atom.(*lang.Call); {
	case k.chosenRelation(atom) == nil:
		if !positive {
			atom = &lang.Unary{Pos: literal.Position(), Op: "not", X: atom}
		} else if isCall && costs {
			named := *call
			named.Args = k.nameBlanks(call.Args)
			atom = &named
		}
		k.require(&k.rows, atom)
		k.note(&k.rows, atom)
	case positive:
		k.parts = append(k.parts, k.part(atom, &k.rows, true))
	case isCall && slices.ContainsFunc(call.Args, tree.IsBlank): // any such atom satisfies it
		k.note(&k.rows, atom)
		k.addMembers(atom, nil, nil)
	default:
		p := k.part(atom, &k.rows, false)
		p.Positive, k.parts = true, append(k.parts, p)
	}
}

func (k *constraint) require(j *join, conditions ...lang.Expr) {
	k.checkConditions(conditions)
	j.body = append(j.body, conditions...)
}

// invent makes a logic variable that no model can spell.
func (k *constraint) invent(meaning lang.Expr) *lang.Name {
	name := &lang.Name{Pos: meaning.Position(), Text: fmt.Sprint("_ ", len(k.invented))}
	k.invented[name.Text], k.logic[name.Text] = meaning, true
	return name
}

func (k *constraint) nameBlanks(args []lang.Expr) []lang.Expr {
	named := slices.Clone(args)
	for i, arg := range args {
		if tree.IsBlank(arg) {
			named[i] = k.invent(arg)
		}
	}
	return named
}

// note gives a join the variables of an expression, but for those that belong to an aggregate.
func (k *constraint) note(j *join, e lang.Expr) {
	if atom, _ := tree.Unnegated(e); k.logic.Name(atom) != "" { // as a literal, it is an atom of a later block
		return
	}
	lang.Inspect(e, func(e lang.Expr) bool {
		if name, ok := e.(*lang.Name); ok {
			k.noteName(j, name)
		}
		_, isAggregate := e.(*lang.Aggregate)
		return !isAggregate
	})
}

func (k *constraint) noteName(j *join, name *lang.Name) {
	if k.logic[name.Text] && name.Text != "_" && j.column(name.Text) < 0 {
		j.variables = append(j.variables, name)
	}
}

// named returns a variable of a join that equals an expression.
func (k *constraint) named(j *join, e lang.Expr) *lang.Name {
	name, _ := lang.Unparen(e).(*lang.Name)
	if k.logic.Name(e) == "" || tree.IsBlank(e) {
		k.note(j, e)
		name = k.invent(e)
		k.require(j, &lang.Binary{Pos: e.Position(), Op: "=", X: name, Y: e})
	}
	k.noteName(j, name)
	return name
}

// amount takes a cost, a limit or a weight, which may be nil.
func (k *constraint) amount(j *join, e lang.Expr) lang.Expr {
	if _, isNumber := e.(*lang.Number); isNumber || e == nil {
		return e
	}
	if name, ok := e.(*lang.Name); ok && (tree.IsBlank(e) || !k.logic[name.Text] && name.Text != "pi") {
		k.Lookup(name) // or it would be taken for a text
	}
	return k.named(j, e)
}

// forEachRow makes a cost or a weight a sum over the given rows behind one grounding, so that equal rows
// are refused or repeat as in any sum. An amount that is the same for all groundings needs that only to repeat.
func (k *constraint) forEachRow(amount lang.Expr, conditions []lang.Expr) lang.Expr {
	varies := false
	lang.Inspect(amount, func(e lang.Expr) bool {
		varies = varies || k.logic.Name(e) != ""
		return !varies
	})
	atoms := slices.DeleteFunc(slices.Clone(conditions), func(e lang.Expr) bool {
		r, args := k.Atom(e)
		return r == nil || len(args) == 0 || r.Hidden || !varies && !r.Repeats
	})
	if amount == nil || len(atoms) == 0 {
		return amount
	}
	at := amount.Position()
	sum := &lang.Aggregate{Pos: at, Func: &lang.Name{Pos: at, Text: "sum"}, Values: []lang.Expr{amount}, Body: atoms}
	k.summed[sum] = amount
	return sum
}

// part takes a chosen atom into a join. If it binds, its variables range over what can be chosen.
func (k *constraint) part(atom lang.Expr, j *join, binds bool) *part {
	name, args := lang.Atom(atom)
	p := &part{of: k.chosenRelation(atom), args: k.nameBlanks(args)}
	varies := false
	for i, arg := range p.args {
		if !k.IsConstantArg(k.logic, arg) {
			p.args[i], varies = k.named(j, arg), true
		}
	}
	if k.HasArity(p.of, atom, len(args)) && binds && varies {
		j.body = append(j.body, &lang.Call{Pos: atom.Position(), Func: &lang.Name{Pos: name.Pos, Text: domainName(p.of)}, Args: p.args})
	}
	return p
}

// addMembers adds a part that stands for every atom that matches and meets the conditions.
// With a weight, an atom is a member once for each way in which they hold, as in a sum.
func (k *constraint) addMembers(atom lang.Expr, conditions []lang.Expr, weight lang.Expr) *part {
	members := &join{}
	for _, condition := range conditions {
		if call, isCall := condition.(*lang.Call); isCall && weight != nil {
			named := *call
			named.Args, condition = k.nameBlanks(call.Args), &named
		}
		if k.require(members, condition); weight != nil {
			k.note(members, condition)
		}
	}
	weight = k.forEachRow(weight, members.body)
	p := k.part(atom, members, true)
	p.weight = k.amount(members, weight)
	if p.Positive, k.parts = true, append(k.parts, p); members.body != nil || members.variables != nil {
		p.members = members
	}
	return p
}

// count takes the braces of a bound: chosen atoms, conditions on them, and before a colon what each weighs.
func (k *constraint) count(braces *lang.Aggregate) {
	const reads = "it reads: at most 5 { works(P, D), weekend(D) } :- person(P)"
	var atoms, conditions []lang.Expr
	var weight lang.Expr
	values := braces.Values
	if len(values) == 1 {
		if atom, _ := tree.Unnegated(values[0]); k.chosenRelation(atom) == nil {
			weight, values = values[0], nil
		}
	}
	for i, item := range slices.Concat(values, tree.Conjuncts(braces.Body)) {
		switch atom, positive := tree.Unnegated(item); {
		case k.chosenRelation(atom) != nil && positive:
			atoms = append(atoms, atom)
		case k.chosenRelation(atom) != nil || i < len(values):
			k.Faults.Errorf(item, "clause", "a bound counts chosen atoms that are true, and %s is not one", lang.Text(item)).Hintf(reads)
			return
		default:
			conditions = append(conditions, item)
		}
	}
	if atoms == nil {
		k.Faults.Errorf(braces, "clause", "the braces hold no atom that this block chooses").Hintf(reads)
	}
	var earlier join
	for _, atom := range atoms {
		var own join
		k.note(&own, atom)
		for _, name := range own.variables {
			if k.rows.column(name.Text) < 0 && earlier.column(name.Text) >= 0 {
				k.Faults.Errorf(name, "clause", "%s joins two chosen atoms, but a bound counts each atom by itself", name.Text).
					Hintf("to count pairs, choose an atom for each, and let a clause make it true")
			}
		}
		earlier.variables = append(earlier.variables, own.variables...)
		k.addMembers(atom, conditions, weight).Counted = true
	}
}

// declareJoins starts each row of members with its grounding's.
func (k *constraint) declareJoins() {
	var grounding []lang.Expr
	if k.rows.body != nil || k.rows.variables != nil {
		r, atom := k.hide(k.rows.variables, k.rows.body, k.syntax)
		k.rows.relation, grounding = r, []lang.Expr{atom}
	}
	for _, p := range k.parts {
		if j := p.members; j != nil {
			own := slices.DeleteFunc(j.variables, func(name *lang.Name) bool { return k.rows.column(name.Text) >= 0 })
			j.variables = slices.Concat(k.rows.variables, own)
			j.relation, _ = k.hide(j.variables, slices.Concat(grounding, j.body), k.syntax)
		}
	}
}

func (j *join) number() int {
	if j == nil || j.relation == nil {
		return ground.None
	}
	return j.relation.Number
}

// guardAmounts makes a fault of a cost, a bound or a weight with no value. Like any
// unknown condition it would fire nothing, and so drop the constraint without a word.
func (k *constraint) guardAmounts() {
	k.guard(&k.rows, k.cost, k.limit)
	for _, p := range k.parts {
		k.guard(p.members, p.weight)
	}
}

func (k *constraint) guard(j *join, amounts ...lang.Expr) {
	if j.number() == ground.None {
		return
	}
	for _, clause := range j.relation.Clauses {
		for _, l := range clause.Body {
			if equation, ok := l.Syntax.(*lang.Binary); ok && l.Kind == plan.Equation && slices.Contains(amounts, equation.X) {
				guard := plan.Guard{Fails: plan.Apply(op.Missing, l.Formula.Value), Cause: "needs " + lang.Text(k.written(equation.X)) + ", which has no value"}
				l.Formula.Guards, l.Formula.Partial = append(l.Formula.Guards, guard), true
			}
		}
	}
}

// plan needs the types of the columns.
func (k *constraint) plan() ground.Statement {
	s := ground.Statement{Label: k.Model.Label(k.syntax), Relation: k.rows.number(), Cost: k.planAmount(&k.rows, k.cost), Limit: k.planAmount(&k.rows, k.limit)}
	_, s.Keep = k.syntax.(*lang.Choose)
	if cost, ok := k.cost.(*lang.Number); ok && cost.Value < 0 {
		k.Faults.Errorf(cost, "value", "a cost cannot be negative").Hintf("to reward something, put a cost on its opposite")
	}
	if bound, ok := k.syntax.(*lang.Bound); ok {
		s.AtLeast, s.AtMost = bound.Sense != lang.AtMost, bound.Sense != lang.AtLeast
	}
	for _, p := range k.parts {
		j := &k.rows
		if p.Choice, p.Members = k.choices[p.of], p.members.number(); p.members != nil {
			j = p.members
		}
		for i, arg := range p.args {
			if k.IsConstantArg(k.logic, arg) {
				p.Args = append(p.Args, ground.Arg{Constant: k.Facts().Intern(k.ConstantIn(p.of, i, arg))})
				continue
			}
			column := j.column(arg.(*lang.Name).Text)
			k.CheckColumn(p.of, i, k.written(arg), j.relation.Columns[column].IsNumber)
			p.Args = append(p.Args, ground.Arg{Column: column})
		}
		p.Weight = k.planAmount(j, p.weight)
		s.Parts = append(s.Parts, p.Part)
	}
	return s
}

// written returns what a variable was invented for, or else the expression itself.
func (k *constraint) written(e lang.Expr) lang.Expr {
	if meaning := k.invented[k.logic.Name(e)]; meaning != nil {
		return cmp.Or(k.summed[meaning], meaning)
	}
	return e
}

func (k *constraint) planAmount(j *join, e lang.Expr) *ground.Arg {
	switch e := e.(type) {
	case *lang.Number:
		if !value.IsFinite(e.Value) {
			k.Faults.Errorf(e, "value", "a cost, a bound or a weight is a finite number").Hintf("a constraint without a cost is hard")
			return nil
		}
		return &ground.Arg{Constant: k.Facts().OfNumber(e.Value)}
	case *lang.Name:
		column := j.column(e.Text)
		if !j.relation.Columns[column].IsNumber {
			k.Faults.Errorf(e, "type", "%s is text, and a cost, a bound or a weight is a number", lang.Text(k.written(e))).Hintf(check.NumbersHint)
		}
		return &ground.Arg{Column: column}
	}
	return nil
}

func (k *constraint) source() plan.GroundSource {
	source := plan.GroundSource{Syntax: k.syntax, Variables: make([]string, len(k.rows.variables))}
	for i, name := range k.rows.variables {
		if k.invented[name.Text] == nil {
			source.Variables[i] = name.Text
		}
	}
	return source
}
