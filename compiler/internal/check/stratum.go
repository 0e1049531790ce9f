package check

import (
	"maps"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// Complete emits the steps that deduce all of a relation and of those that it reads, unless
// that is done.
func (c *Checker) Complete(r *Relation, use lang.Node) {
	if c.settle(r, use) {
		for _, group := range c.strata(isCompleted, r) {
			c.deduce(group)
		}
	}
}

// settle lowers a relation and all that it reads, checks their recursion, and finds their rings
// and whether they may be incomplete. It reports false on a cycle through a variable.
func (c *Checker) settle(top *Relation, use lang.Node) bool {
	if !c.LowerAll(top, use) {
		return false
	}
	for _, group := range c.strata(isSettled, top) {
		if l := unstratifiedLiteral(group); l != nil {
			c.unstratified(group, l)
		} else {
			c.checkOptima(group)
		}
		ring, lacks := 0, false
		for _, r := range group {
			ring, lacks = max(ring, r.Ring), lacks || r.MayBeAbsent || slices.ContainsFunc(r.Clauses, (*plan.Clause).MayLackValue)
			atoms(r, func(l *plan.Literal, _ bool) {
				ring, lacks = max(ring, l.Relation.Ring), lacks || c.numbered[l.Relation.Number].MayBeAbsent
			})
		}
		for _, r := range group {
			r.group, r.Ring, r.MayBeAbsent = group, ring, lacks
		}
		for _, r := range group {
			atoms(r, func(l *plan.Literal, _ bool) {
				read := c.numbered[l.Relation.Number]
				read.isRead = read.isRead || read.group[0] != group[0]
			})
		}
	}
	return true
}

func isSettled(r *Relation) bool { return r.group != nil }

// LowerAll lowers a relation and all that it reads. It reports false on a cycle
// through a variable.
func (c *Checker) LowerAll(first *Relation, use lang.Node) bool {
	uses := map[*Relation]lang.Node{first: use}
	var clauses []*plan.Clause
	for pending := []*Relation{first}; len(pending) > 0; pending = pending[1:] {
		r := pending[0]
		if isSettled(r) {
			continue
		}
		if !c.lowerRelation(r, uses[r]) {
			return false
		}
		clauses = append(clauses, r.Clauses...)
		atoms(r, func(l *plan.Literal, _ bool) {
			if read := c.numbered[l.Relation.Number]; uses[read] == nil {
				if uses[read], pending = read, append(pending, read); l.Syntax != nil {
					uses[read] = l.Syntax
				}
			}
		})
	}
	c.traceRows(clauses)
	return true
}

// running returns the clauses that deduce a relation.
func (r *Relation) running() []*plan.Clause {
	if r.narrowed != nil {
		return r.narrowed
	}
	return r.Clauses
}

func atoms(r *Relation, visit func(l *plan.Literal, complete bool)) {
	for _, clause := range r.running() {
		clause.Atoms(visit)
	}
}

// strata groups by their recursion the relations that some depend on and that are not done,
// with each group after those that it reads. It is Tarjan's algorithm.
func (c *Checker) strata(done func(*Relation) bool, tops ...*Relation) (groups [][]*Relation) {
	const grouped = 1 << 30
	var stack []*Relation
	depths := map[*Relation]int{}
	var visit func(r *Relation) int
	visit = func(r *Relation) int {
		if depth, seen := depths[r]; seen {
			return depth
		} else if done(r) {
			return grouped
		}
		depth := len(stack)
		lowest := depth
		stack, depths[r] = append(stack, r), depth
		atoms(r, func(l *plan.Literal, _ bool) { lowest = min(lowest, visit(c.numbered[l.Relation.Number])) })
		if lowest == depth {
			for _, member := range stack[depth:] {
				depths[member] = grouped
			}
			groups, stack = append(groups, slices.Clone(stack[depth:])), stack[:depth]
		}
		return lowest
	}
	for _, top := range tops {
		visit(top)
	}
	return groups
}

func membership(group []*Relation) func(*plan.Relation) bool {
	members := map[*plan.Relation]bool{}
	for _, r := range group {
		members[r.Relation] = true
	}
	return func(r *plan.Relation) bool { return members[r] }
}

// unstratifiedLiteral returns a literal that needs a relation of its own group to be complete, or nil.
func unstratifiedLiteral(group []*Relation) (found *plan.Literal) {
	isMember := membership(group)
	for _, r := range group {
		atoms(r, func(l *plan.Literal, complete bool) {
			if found == nil && complete && isMember(l.Relation) {
				found = l
			}
		})
	}
	return found
}

// unstratified reports the shortest cycle through a literal.
func (c *Checker) unstratified(group []*Relation, offender *plan.Literal) {
	isMember, first := membership(group), c.numbered[offender.Relation.Number]
	reader := map[*Relation]*Relation{first: nil}
	var head *Relation
	for pending := []*Relation{first}; head == nil; pending = pending[1:] {
		atoms(pending[0], func(l *plan.Literal, _ bool) {
			if l == offender {
				head = pending[0]
			}
			read := c.numbered[l.Relation.Number]
			if _, seen := reader[read]; !seen && isMember(l.Relation) {
				reader[read], pending = pending[0], append(pending, read)
			}
		})
	}
	var cycle []string
	for r := head; r != nil; r = reader[r] {
		cycle = append(cycle, lang.Quote(r.Name))
	}
	cycle = append(cycle, lang.Quote(head.Name))
	slices.Reverse(cycle)
	through := "an aggregate or an expression"
	if offender.Kind == plan.Absent {
		through = "negation"
	}
	c.Faults.Errorf(offender.Syntax, "cycle", "%s depends on itself through %s: %s", cycle[0], through, strings.Join(cycle, " → ")).
		Hintf("only a plain atom can take part in recursion, since the others need all of a relation's facts")
}

// maxForks keeps the plan of one clause to eight ways.
const maxForks = 3

// deduce emits the step of a group whose clauses are sound.
func (c *Checker) deduce(group []*Relation) {
	isMember, step := membership(group), &plan.Deduce{}
	doubts := plan.Doubts{Wanting: c.wanting, Incomplete: func(r *plan.Relation) bool { return c.numbered[r.Number].MayBeAbsent && !isMember(r) }}
	var all []plan.Move
	for _, r := range group {
		r.completed = true
		step.Relations = append(step.Relations, r.Relation)
		for _, clause := range r.running() {
			order := func(fresh *plan.Literal) []plan.Move {
				moves, _ := clause.Plan(plan.Order{Growing: isMember, Fresh: fresh, Forks: maxForks}) // it is safe
				all = append(all, moves...)
				return moves
			}
			before, label := len(step.Round), lang.Quote(r.Name)
			if clause.Syntax != nil {
				label = c.Model.Label(clause.Syntax)
			}
			needs := doubts.Needs(clause)
			step.Doubts = append(step.Doubts, doubts.Nests(clause, label)...)
			for _, l := range clause.Body {
				if isMember(l.Relation) {
					step.Round = append(step.Round, &plan.Nest{Clause: clause, Label: label, Fresh: l.Relation, Needs: needs, Moves: order(l)})
				}
			}
			if len(step.Round) == before {
				step.Start = append(step.Start, &plan.Nest{Clause: clause, Label: label, Needs: needs, Moves: order(nil)})
			}
		}
	}
	for _, nest := range step.Doubts {
		all = append(all, nest.Moves...)
	}
	for _, r := range group {
		r.MayBeAbsent = r.MayBeAbsent || step.Doubts != nil
	}
	if all != nil {
		step.Task = c.Task(step.Relations, all)
		c.Emit(step)
	}
}

// wanting says that a clause lacks the value of one of some slots.
func (c *Checker) wanting(label string, slots []plan.Slot) string {
	names := make([]string, len(slots))
	for i, slot := range slots {
		names[i] = lang.Printable(strings.TrimSuffix(c.Model.Slots[slot], " seen"))
	}
	return label + " lacks a value for " + strings.Join(names, " or ")
}

// Task numbers a task, and lists what its moves read from outside.
func (c *Checker) Task(derives []*plan.Relation, moves []plan.Move) facts.Task {
	relations, slots, own := map[int]bool{}, map[int32]bool{}, []plan.Slot{}
	plan.WalkMoves(moves, func(move *plan.Move) {
		switch move.Op {
		case plan.Scan, plan.Probe, plan.Repeat:
			relations[move.Literal.Relation.Number] = true
		case plan.Load, plan.Compute, plan.Enumerate:
			own = append(own, move.Register.Slot)
		case plan.Work:
			own = append(own, move.Operation.To)
			move.Operation.Reads(func(slot plan.Slot) { slots[int32(slot)] = true })
		case plan.Gather:
			own = append(own, move.Aggregate.To)
		default:
		}
		if move.Value != nil {
			plan.Reads(move.Value, func(slot plan.Slot) { slots[int32(slot)] = true })
		}
	})
	task := facts.Task{Number: c.Model.Tasks}
	c.Model.Tasks++
	for _, slot := range own {
		delete(slots, int32(slot))
	}
	for _, r := range derives {
		task.Derives = append(task.Derives, r.Number)
		delete(relations, r.Number)
	}
	task.Reads, task.Slots = slices.Sorted(maps.Keys(relations)), slices.Sorted(maps.Keys(slots))
	return task
}

// Query plans a question in place of all that DefineAll plans.
func (c *Checker) Query(literals []lang.Expr, forProofs bool) *plan.Query {
	query := &plan.Query{Model: c.Model}
	c.asking, c.unexplained, literals = true, !forProofs, c.spellOut(literals)
	at := literals[0].Position().To(literals[len(literals)-1].Position())
	s := &source{statement: &lang.Clause{Notes: lang.Notes{Pos: at}, Tail: lang.Tail{Body: literals}}, Tail: lang.Tail{Body: literals}}
	c.inferStatedNumbers(literals)
	c.addWitnesses(s)
	literals = s.Body
	b := c.newBody(literals)
	var all []lang.Expr
	for _, literal := range literals {
		all = append(all, branches(literal)...)
	}
	c.findNumbers(b, all)
	var columns []plan.Column
	for _, literal := range literals {
		lang.Inspect(literal, func(e lang.Expr) bool {
			if name, ok := e.(*lang.Name); ok && b.logic[name.Text] && !strings.HasPrefix(name.Text, "_") && !slices.Contains(query.Names, name.Text) {
				query.Names, s.args = append(query.Names, name.Text), append(s.args, name)
				columns = append(columns, plan.Column{Name: name.Text, IsNumber: b.numbers[name.Text], IsTime: b.times[name.Text]})
			}
			_, isAggregate := e.(*lang.Aggregate)
			return !isAggregate
		})
	}
	answers := c.newRelation(&plan.Relation{Pos: at, Name: "the query", Columns: columns, Hidden: true})
	c.addSource(answers, s)
	c.splitAlternatives(answers)
	if c.HasArity(answers, literals[0], len(columns)) && c.settle(answers, at) && len(c.Faults) == 0 {
		if !forProofs {
			answers = c.uncopied(answers)
		}
		c.demand(answers)
	}
	c.linkMemories()
	for _, input := range c.Model.Inputs {
		input.Optional = input.Optional || c.Variables[input.Name].state == Pending
	}
	query.Answers = answers.Relation
	return query
}

// spellOut gives the bare name of a named query its variables.
func (c *Checker) spellOut(literals []lang.Expr) []lang.Expr {
	name, isName := literals[0].(*lang.Name)
	if !isName || len(literals) > 1 || c.Relations[name.Text] == nil || !c.Relations[name.Text].IsQuery {
		return literals
	}
	atom := &lang.Call{Pos: name.Pos, Func: name}
	for _, column := range c.Relations[name.Text].Columns {
		text := column.Name
		if !lang.IsLogicVariable(text) {
			text = "The " + text
		}
		atom.Args = append(atom.Args, &lang.Name{Pos: name.Pos, Text: text})
	}
	if atom.Args == nil {
		return literals
	}
	return []lang.Expr{atom}
}

// uncopied returns the relation that a query only copies, or else the query's own.
func (c *Checker) uncopied(answers *Relation) *Relation {
	if clause := answers.Clauses[0]; len(answers.Clauses) == 1 && len(clause.Body) == 1 && clause.Body[0].Kind == plan.Present && slices.Equal(clause.Head.Args, clause.Body[0].Args) {
		return c.numbered[clause.Body[0].Relation.Number]
	}
	return answers
}

// program lets package magic add to the model.
type program struct{ *Checker }

func (p program) Hidden(of *plan.Relation, columns []plan.Column) *plan.Relation {
	r := p.newRelation(&plan.Relation{Pos: of.Pos, Name: of.Name, Columns: columns, Hidden: true})
	r.lowered, p.Facts().Tables[r.Number].Name = Done, p.Facts().Tables[of.Number].Name
	p.describeOptimum(r.Relation)
	return r.Relation
}

func (p program) Copy(from, to *plan.Relation) *plan.Clause { return p.copyClause(from, to, false) }
