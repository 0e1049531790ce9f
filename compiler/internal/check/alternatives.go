package check

import (
	"slices"

	"github.com/fzr-lang/fzr/compiler/internal/tree"
	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// maxAlternatives bounds the clauses that one stands for, which each `or` doubles.
const maxAlternatives = 256

// splitAlternatives replaces each of a relation's clauses that needs it by one for each
// side of its `or`s. Any other `or` stays a condition, which only tests what is bound.
func (c *Checker) splitAlternatives(r *Relation) {
	var sources []*source
	for _, whole := range r.sources {
		c.addWitnesses(whole)
		first := len(sources)
		for pending := []*source{whole}; len(pending) > 0; {
			s := pending[0]
			if parts := c.alternatives(s); parts != nil {
				pending = append(parts, pending[1:]...)
			} else if pending, sources = pending[1:], append(sources, s); len(sources)-first > maxAlternatives {
				c.Faults.Errorf(whole.Body[0], "limit", "a clause has at most %d alternatives", maxAlternatives).Hintf("name a part of it with a clause")
				sources = sources[:first+1]
				break
			}
		}
		if sources[first] != whole && !r.Hidden {
			c.RecordLogic(whole.parts(), whole.args...) // a variable is the same in all of them
		}
	}
	r.sources = sources
}

// alternatives splits a clause at the first `or` between atoms that binds a variable, or
// that takes part in the clause's recursion. It returns nil if there is none.
func (c *Checker) alternatives(s *source) (parts []*source) {
	literals := tree.Conjuncts(s.Body)
	for i, literal := range literals {
		sides := lang.Operands(literal, "or")
		if len(sides) < 2 {
			continue
		}
		logic, others := c.LogicOf(s.parts(), s.args...), slices.Concat(literals[:i], literals[i+1:])
		bound := c.boundBy(logic, others)
		needsSplit := func(e lang.Expr) bool {
			r, args := c.Atom(e)
			return r != nil && (c.reaches(r, s.of) || slices.ContainsFunc(args, func(arg lang.Expr) bool {
				return logic.Name(arg) != "" && !tree.IsBlank(arg) && !bound[logic.Name(arg)]
			}))
		}
		if !slices.ContainsFunc(branches(literal), needsSplit) {
			continue
		}
		rest := *s
		rest.Body = others
		c.checkSides(logic, sides, rest.parts(), bound)
		for _, side := range sides {
			part := *s
			part.Body = slices.Concat(literals[:i], []lang.Expr{lang.Unparen(side)}, literals[i+1:])
			parts = append(parts, &part)
		}
		return parts
	}
	return nil
}

// openBraces is open for an aggregate. An `or` that binds a variable there stands for a hidden relation with a clause
// for each side, if those are atoms with the same variables. Where ways are counted they may have no _, which that would drop.
func (c *Checker) openBraces(b *body, e *lang.Aggregate) {
	literals := tree.Conjuncts(e.Body)
	countsWays := e.Func.Text == "sum" || len(e.Values) == 0
	for i, literal := range literals {
		sides := lang.Operands(literal, "or")
		if len(sides) < 2 {
			continue
		}
		setOf := func(side lang.Expr) []string {
			return slices.Compact(slices.Sorted(slices.Values(b.logic.variables(false, side))))
		}
		names, bound := setOf(sides[0]), c.boundBy(b.logic, literals)
		isUnfit := func(side lang.Expr) bool {
			r, args := c.Atom(side)
			return r == nil || !slices.Equal(setOf(side), names) || countsWays && slices.ContainsFunc(args, tree.IsBlank)
		}
		isFree := func(name string) bool { return !bound[name] && !b.inherits(name) }
		if slices.ContainsFunc(sides, isUnfit) || !slices.ContainsFunc(names, isFree) || len(names) > facts.MaxArity {
			continue
		}
		atom := &lang.Call{Pos: literal.Position(), Func: &lang.Name{Pos: literal.Position(), Text: lang.Text(literal)}}
		types := bodyIn(nil, b.logic)
		c.findNumbers(types, sides)
		var columns []plan.Column
		for _, name := range names {
			atom.Args = append(atom.Args, &lang.Name{Pos: atom.Pos, Text: name})
			columns = append(columns, plan.Column{Name: name, IsNumber: types.numbers[name], IsTime: types.times[name]})
		}
		either := c.newRelation(&plan.Relation{Pos: atom.Pos, Name: atom.Func.Text, Columns: columns, Hidden: true})
		for _, side := range sides {
			tail := lang.Tail{Body: []lang.Expr{lang.Unparen(side)}}
			c.addSource(either, &source{statement: &lang.Clause{Notes: lang.Notes{Pos: atom.Pos}, Tail: tail}, args: atom.Args, Tail: tail})
		}
		literals[i], c.Relations[either.Name] = atom, either
		defer delete(c.Relations, either.Name)
	}
	c.open(b, slices.Concat(e.Values, literals), literals)
}

// branches lists the literals that `and` and `or` join, at any depth.
func branches(e lang.Expr) []lang.Expr {
	if join, ok := lang.Unparen(e).(*lang.Binary); ok && (join.Op == "and" || join.Op == "or") {
		return append(branches(join.X), branches(join.Y)...)
	}
	return []lang.Expr{lang.Unparen(e)}
}

// variables lists the named logic variables of some expressions, outside their aggregates
// unless those are asked for too.
func (logic Logic) variables(inAggregates bool, parts ...lang.Expr) (names []string) {
	for _, part := range parts {
		lang.Inspect(part, func(e lang.Expr) bool {
			if name := logic.Name(e); name != "" && name != "_" {
				names = append(names, name)
			}
			_, isAggregate := e.(*lang.Aggregate)
			return inAggregates || !isAggregate
		})
	}
	return names
}

// boundBy finds the logic variables that the atoms and equations among some literals bind.
func (c *Checker) boundBy(logic Logic, literals []lang.Expr) map[string]bool {
	bound := map[string]bool{}
	for _, literal := range literals {
		if r, args := c.Atom(literal); r != nil {
			for _, arg := range args {
				bound[logic.Name(arg)] = true
			}
		}
	}
	binds := func(side, other lang.Expr) bool {
		name := logic.Name(side)
		if name == "" || bound[name] || slices.ContainsFunc(logic.variables(false, other), func(name string) bool { return !bound[name] }) {
			return false
		}
		bound[name] = true
		return true
	}
	for grew := true; grew; {
		grew = slices.ContainsFunc(literals, func(literal lang.Expr) bool {
			equation, ok := literal.(*lang.Binary)
			return ok && equation.Op == "=" && (binds(equation.X, equation.Y) || binds(equation.Y, equation.X))
		})
	}
	return bound
}

// checkSides reports a variable that the rest of a clause takes from only some sides of an `or`.
func (c *Checker) checkSides(logic Logic, sides, rest []lang.Expr, bound map[string]bool) {
	wanted := logic.variables(true, rest...)
	for _, name := range logic.variables(false, sides...) {
		lacks := func(side lang.Expr) bool { return !slices.Contains(logic.variables(false, side), name) }
		if i := slices.IndexFunc(sides, lacks); i >= 0 && !bound[name] && slices.Contains(wanted, name) && !c.hasFault("unsafe") {
			c.Faults.Errorf(sides[i], "unsafe", "this side of `or` does not bind %s", name).
				Hintf("each side binds the same variables; `or` joins more tightly than a comma")
		}
	}
}

// reaches reports whether one relation is another, or depends on it through positive atoms.
func (c *Checker) reaches(from, to *Relation) bool {
	seen := map[*Relation]bool{from: true}
	for pending := []*Relation{from}; len(pending) > 0 && !seen[to]; pending = pending[1:] {
		for _, s := range pending[0].sources {
			for _, literal := range s.Body {
				for _, branch := range branches(literal) {
					if r, _ := c.Atom(branch); r != nil && !seen[r] {
						seen[r], pending = true, append(pending, r)
					}
				}
			}
		}
	}
	return seen[to]
}
