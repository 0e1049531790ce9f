package picture

import (
	"slices"
	"sync/atomic"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// A net is a model as a Petri net: variables and relations are its places, and
// rules and engines its transitions. It never changes.
type net struct {
	model       *plan.Model
	places      []*place
	transitions []*transition
	ofVariable  map[*plan.Variable]*place
	ofRelation  map[*plan.Relation]*place
	tables      map[string][]*lang.Table // by the variables that they conclude
}

// A place is a variable or a relation.
type place struct {
	variable *plan.Variable
	relation *plan.Relation
	name     string
	role     lang.Role
	ring     int
	writers  []*transition
	sources  []*place // that a formula or clauses compute it from, with no transition
	axes     []*place // two of those over which its surface can be drawn, or all if there are fewer
}

// A transition is a rule or, where that is nil, the engine of the place it writes.
type transition struct {
	rule          *plan.Rule
	ring          int
	reads, writes []*place
}

// lastNet saves a program that redraws one model from reading all its rules for each picture.
var lastNet atomic.Pointer[net]

func netOf(model *plan.Model) *net {
	n := lastNet.Load()
	if n == nil || n.model != model {
		n = newNet(model)
		lastNet.Store(n)
	}
	return n
}

func newNet(model *plan.Model) *net {
	n := &net{model: model, ofVariable: map[*plan.Variable]*place{}, ofRelation: map[*plan.Relation]*place{}}
	for _, v := range model.Variables {
		if !v.Implied {
			n.ofVariable[v] = &place{variable: v, name: v.Name, role: v.Syntax.Role, ring: v.Ring}
			n.places = append(n.places, n.ofVariable[v])
		}
	}
	for _, r := range model.Relations {
		if r.Owner != nil {
			n.ofRelation[r] = n.ofVariable[r.Owner]
		} else if !r.Hidden {
			n.ofRelation[r] = &place{relation: r, name: r.Name, role: r.Role, ring: r.Ring}
			n.places = append(n.places, n.ofRelation[r])
		}
	}
	n.addRules()
	n.addTables()
	for _, step := range model.Steps {
		if step, ok := step.(plan.EngineStep); ok {
			n.addEngine(step)
		}
	}
	for _, p := range n.places {
		p.sources = n.sourcesOf(p)
	}
	n.spreadAxes()
	return n
}

func (n *net) addRules() {
	ofRule := make(map[*plan.Rule]*transition, len(n.model.Rules))
	for _, rule := range n.model.Rules {
		ofRule[rule] = &transition{rule: rule, ring: rule.Ring, reads: n.mentioned(nil, rule.Syntax.Condition)}
		n.transitions = append(n.transitions, ofRule[rule])
	}
	for _, p := range n.places {
		if p.variable == nil || p.variable.Infer == nil {
			continue
		}
		for _, row := range p.variable.Infer.Rows {
			if t := ofRule[row.Rule]; row.Conclusion != nil {
				t.reads = n.mentioned(t.reads, concludedFormula(p.variable, row.Conclusion))
				if !slices.Contains(t.writes, p) {
					t.writes, p.writers = append(t.writes, p), append(p.writers, t)
				}
			}
		}
	}
}

// concludedFormula is the formula behind a conclusion, or nil if it names a set.
func concludedFormula(v *plan.Variable, conclusion lang.Expr) lang.Expr {
	if is, ok := conclusion.(*lang.Is); ok {
		if t := termNamed(v, is.Term.Text); t != nil && t.Shape == nil {
			return t.Syntax
		}
	}
	_, formula := lang.Assignment(conclusion)
	return formula
}

func termNamed(v *plan.Variable, name string) *plan.Term {
	if i := slices.IndexFunc(v.Terms, func(t *plan.Term) bool { return t.Name == name }); i >= 0 {
		return v.Terms[i]
	}
	return nil
}

func (n *net) addEngine(step plan.EngineStep) {
	v := step.Defines()
	p := n.ofVariable[v]
	t := &transition{ring: v.Ring, reads: n.mentioned(nil, v.Syntax.Value), writes: []*place{p}}
	if step, ok := step.(plan.FactStep); ok {
		seen := map[*plan.Relation]bool{}
		for _, number := range step.FactTask().Reads {
			t.reads = n.behind(t.reads, n.model.Relations[number], seen)
		}
	}
	t.reads = including(nil, t.reads, p)
	n.transitions, p.writers = append(n.transitions, t), append(p.writers, t)
}

func (n *net) sourcesOf(p *place) (sources []*place) {
	switch v := p.variable; {
	case v == nil:
		sources = n.readByClauses(nil, p.relation, map[*plan.Relation]bool{})
	case v.Infer == nil && v.Engine == "":
		if sources = n.mentioned(nil, v.Syntax.Value); v.Decision != nil {
			sources = n.mentioned(sources, v.Decision.Reads)
		}
		for _, t := range v.Terms {
			if t.Shape == nil {
				sources = n.mentioned(sources, t.Syntax)
			}
		}
	}
	return including(nil, sources, p)
}

// including adds to a list the places that it lacks, but for one exception.
func including(list, places []*place, except *place) []*place {
	for _, p := range places {
		if p != nil && p != except && !slices.Contains(list, p) {
			list = append(list, p)
		}
	}
	return list
}

// mentioned adds the places that an expression reads in this record.
func (n *net) mentioned(list []*place, e lang.Expr) []*place {
	add := func(p *place) { list = including(list, []*place{p}, nil) }
	for _, v := range n.model.Mentioned(e) {
		add(n.ofVariable[v])
	}
	if len(n.model.Relations) > 0 {
		lang.Inspect(e, func(e lang.Expr) bool {
			switch e := e.(type) {
			case *lang.Name:
				if r := n.model.Relation(e.Text); r != nil && len(r.Columns) == 0 {
					add(n.ofRelation[r])
				}
			case *lang.Call:
				add(n.ofRelation[n.model.Relation(e.Func.Text)])
			}
			return true
		})
	}
	return list
}

// behind adds a relation's place or, for one that the compiler made, those it reads.
func (n *net) behind(list []*place, r *plan.Relation, seen map[*plan.Relation]bool) []*place {
	if p := n.ofRelation[r]; p != nil || seen[r] {
		return including(list, []*place{p}, nil)
	}
	seen[r] = true
	if i := slices.IndexFunc(n.model.Relations, func(named *plan.Relation) bool { return named.Stored == r && named != r }); i >= 0 {
		return n.behind(list, n.model.Relations[i], seen)
	}
	return n.readByClauses(list, r, seen)
}

func (n *net) readByClauses(list []*place, r *plan.Relation, seen map[*plan.Relation]bool) []*place {
	for _, clause := range r.Clauses {
		clause.Atoms(func(l *plan.Literal, _ bool) { list = n.behind(list, l.Relation, seen) })
		for _, l := range clause.Body {
			list = n.mentioned(list, l.Syntax)
		}
	}
	return list
}

// upstream is the set of places that a variable depends on, while some others are set by hand.
func (n *net) upstream(v *plan.Variable, set ...*plan.Variable) map[*place]bool {
	found := map[*place]bool{}
	var visit func(p *place)
	reach := func(places []*place) {
		for _, p := range places {
			if !found[p] {
				found[p] = true
				visit(p)
			}
		}
	}
	visit = func(p *place) {
		if slices.Contains(set, p.variable) {
			return
		}
		reach(p.sources)
		for _, t := range p.writers {
			reach(t.reads)
		}
	}
	visit(n.ofVariable[v])
	return found
}
