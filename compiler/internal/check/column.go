package check

import (
	"slices"

	"github.com/fzr-lang/fzr/compiler/internal/tree"
	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/lang"
)

// The source's own facts, such as age(ann, 30), may mean texts or numbers. They are numbers where
// something needs them to be. Columns that share a logic variable anywhere have one type, so the
// choice is made for each such class: it is of numbers if one use needs that and none forbids it.

// A typeClass is some columns and logic variables of one type.
type typeClass struct {
	parent         *typeClass
	needs, forbids bool // numbers
}

func (t *typeClass) root() *typeClass {
	for ; t.parent != nil; t = t.parent {
		if t.parent.parent != nil {
			t.parent = t.parent.parent
		}
	}
	return t
}

func (t *typeClass) join(other *typeClass) {
	if a, b := t.root(), other.root(); a != b {
		b.parent, a.needs, a.forbids = a, a.needs || b.needs, a.forbids || b.forbids
	}
}

// A typing gathers the classes of a model.
type typing struct {
	*Checker
	columns   map[*Relation][]typeClass
	logic     Logic
	variables map[string]*typeClass
}

// inferStatedNumbers makes numbers of the columns that need it, in the model and perhaps in a query.
func (c *Checker) inferStatedNumbers(query []lang.Expr) {
	t := &typing{Checker: c, columns: map[*Relation][]typeClass{}}
	if !slices.ContainsFunc(c.numbered, (*Relation).statesDigits) {
		return
	}
	for _, r := range c.numbered {
		t.columns[r] = make([]typeClass, len(r.Columns))
		for i, column := range r.Columns {
			isFixed := r.Role == lang.Input || r.Owner != nil && (query != nil || !c.isChosen(r)) || r.lowered != Pending || r.declaredText>>i&1 != 0
			t.columns[r][i] = typeClass{needs: column.IsNumber || column.Keeps != facts.KeepsAll, forbids: !column.IsNumber && isFixed}
		}
		if r.Symmetric {
			t.columns[r][0].join(&t.columns[r][1])
		}
	}
	t.statements(c.Model.Statements)
	t.scope(query)
	for r, classes := range t.columns {
		for i := range classes {
			r.Columns[i].IsNumber = r.Columns[i].IsNumber || classes[i].root().needs && !classes[i].root().forbids
		}
	}
	c.inferComputedNumbers()
}

// isChosen reports that an engine's relation is filled by choose, and so has the types of its body.
func (c *Checker) isChosen(r *Relation) bool {
	engine, ok := c.Variables[r.Owner.Name].Syntax.Value.(*lang.Engine)
	return ok && slices.ContainsFunc(engine.Body.Items(), func(s lang.Statement) bool { _, is := s.(*lang.Choose); return is })
}

// statesDigits reports whether a head has a number in a column that is text so far.
func (r *Relation) statesDigits() bool {
	for _, s := range r.sources {
		for i, arg := range s.args {
			if _, ok := arg.(*lang.Number); ok && !r.Columns[i].IsNumber && r.Role != lang.Input {
				return true
			}
		}
	}
	return false
}

func (t *typing) statements(statements []lang.Statement) {
	for _, statement := range statements {
		switch s := statement.(type) {
		case *lang.Clause:
			t.scope(slices.Concat(s.Heads, s.Body), s.Weight, s.Cost)
		case *lang.Choose:
			t.scope(slices.Concat(s.Atoms, s.Body), s.Cost)
		case *lang.Bound:
			total := *s.Counted
			total.Func = &lang.Name{Pos: total.Pos, Text: "sum"}
			t.scope(s.Body, s.Limit, s.Cost, &total)
		case *lang.Relations, *lang.Numbered:
		default:
			if v, ok := s.(*lang.Variable); ok {
				if engine, ok := v.Value.(*lang.Engine); ok {
					t.statements(engine.Body.Items())
					continue
				}
			}
			inner := map[lang.Expr]bool{}
			lang.Rewrite(s, func(e lang.Expr) lang.Expr {
				if _, ok := e.(*lang.Aggregate); ok && !inner[e] {
					lang.Inspect(e, func(e lang.Expr) bool { inner[e] = true; return true })
					t.scope([]lang.Expr{e})
				}
				return e
			})
		}
	}
}

// scope takes in some literals and numbers that share their logic variables.
func (t *typing) scope(literals []lang.Expr, numbers ...lang.Expr) {
	numbers = slices.DeleteFunc(numbers, func(e lang.Expr) bool { return e == nil })
	t.logic, t.variables = t.LogicOf(slices.Concat(literals, numbers)), map[string]*typeClass{}
	t.body(literals, numbers)
}

func (t *typing) body(literals, numbers []lang.Expr) {
	var own []string
	for _, name := range t.logic.variables(false, slices.Concat(literals, numbers)...) {
		if t.variables[name] == nil {
			t.variables[name], own = new(typeClass), append(own, name)
		}
	}
	for _, e := range literals {
		t.class(e)
	}
	for _, e := range numbers {
		t.class(e).root().needs = true
	}
	for _, name := range own {
		delete(t.variables, name)
	}
}

// class returns that of an expression's value, and takes in what the expression does with others.
func (t *typing) class(e lang.Expr) *typeClass {
	e = lang.Unparen(e)
	if v := t.variables[t.logic.Name(e)]; v != nil {
		return v
	}
	if r, args := t.Atom(e); r != nil && len(args) == len(r.Columns) {
		for i, arg := range args {
			if _, isNumber := arg.(*lang.Number); t.logic.Name(arg) == "" && t.isConstant(nil, arg) {
				t.columns[r][i].join(&typeClass{forbids: !isNumber})
			} else {
				t.columns[r][i].join(t.class(arg))
			}
		}
		return &typeClass{needs: true}
	}
	needs := func(operands ...lang.Expr) {
		for _, operand := range operands {
			t.class(operand).root().needs = true
		}
	}
	switch e := e.(type) {
	case *lang.Number:
		return new(typeClass)
	case *lang.Aggregate:
		if e.Func == nil || e.Func.Text == "count" || len(e.Values) == 0 {
			t.body(slices.Concat(e.Values, e.Body), nil)
		} else {
			t.body(slices.Concat(e.Values[1:], e.Body), e.Values[:1])
		}
	case *lang.Unary:
		needs(e.X)
	case *lang.Is:
		needs(e.Subject)
	case *lang.Binary:
		if lang.Precedence(e.Op) != lang.CompareLevel {
			needs(e.X, e.Y)
			break
		}
		both := t.class(e.X)
		both.join(t.class(e.Y))
		isNumber := func(e lang.Expr) bool { _, ok := e.(*lang.Number); return ok }
		both.join(&typeClass{needs: e.Op != "=" && e.Op != "!=" && (isNumber(e.X) || isNumber(e.Y))})
	case *lang.Call:
		switch f := t.function(e); {
		case e.Func.Text == "when" && len(e.Args) == 3:
			t.class(e.Args[0])
			either := t.class(e.Args[1])
			either.join(t.class(e.Args[2]))
			return either
		case t.rangeCall(e) != nil || f != nil && !f.Special && f.Op.Row().Typed == nil:
			needs(e.Args...)
		default: // such as a function of texts
			for _, arg := range e.Args {
				t.class(arg)
			}
		}
	}
	if tree.IsBlank(e) {
		return new(typeClass)
	}
	isNumber := t.givesNumber(nil, e)
	return &typeClass{needs: isNumber, forbids: !isNumber}
}
