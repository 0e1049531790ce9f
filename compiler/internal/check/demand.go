package check

import (
	"slices"

	"github.com/fzr-lang/fzr/compiler/internal/magic"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// A relation is deduced in full only where something needs all of it. Any other atom reads
// a version that package magic narrows to the atom's known arguments. The clauses as they are
// written stay with their relations, and an explanation deduces from those what it shows.

// mostVersions keeps a plan to a size that Go compiles in seconds. Past it, relations are deduced in full.
const mostVersions = 600

// A narrowing is one try at rewriting all that a question reaches. It implements magic.Program.
type narrowing struct {
	program
	whole     map[*Relation]bool // not yet complete, but to be deduced in full
	versioned map[*Relation]bool
	reach     int
}

// How far demands are passed. Each may tie a negation into a recursion, and then the next is tried.
const (
	everywhere = iota
	toPlainAtoms
	nowhere
)

// IsComplete implements magic.Program.
func (n *narrowing) IsComplete(of *plan.Relation) bool {
	r := n.numbered[of.Number]
	if r.completed || n.whole[r] || !n.asking && r.Role == lang.Output || !n.unexplained && !r.isProvable() {
		return true
	}
	return n.reach == nowhere || n.versions >= mostVersions
}

// Hidden implements magic.Program.
func (n *narrowing) Hidden(of *plan.Relation, columns []plan.Column) *plan.Relation {
	version := n.program.Hidden(of, columns)
	version.Narrowed, n.versioned[n.numbered[of.Number]] = true, true
	n.versions++
	return version
}

// isProvable reports whether an explanation can deduce a part of the relation by itself.
// It cannot tell what an incomplete one lacks.
func (r *Relation) isProvable() bool { return !r.MayBeAbsent }

// narrow emits the steps for a question, which rewrite points at the relations that it is to read.
// All that the question reads must be settled.
func (c *Checker) narrow(rewrite func(*magic.Rewriter) []*plan.Relation) {
	relations, versions := len(c.numbered), c.versions
	n := &narrowing{program: program{c}, whole: map[*Relation]bool{}}
	for {
		n.versioned = map[*Relation]bool{}
		rewriter := magic.New(n, n.reach == everywhere)
		tops := rewrite(rewriter)
		groups, twice := n.follow(rewriter, tops)
		stratified := !slices.ContainsFunc(groups, func(group []*Relation) bool { return unstratifiedLiteral(group) != nil || readsTentatively(group) })
		if !twice && (stratified || n.reach == nowhere) {
			for _, group := range groups {
				c.deduce(group)
			}
			return
		}
		if !twice {
			n.reach++
		}
		for r := range n.whole {
			r.narrowed = nil
		}
		c.numbered, c.Model.Relations, c.Facts().Tables = c.numbered[:relations], c.Model.Relations[:relations], c.Facts().Tables[:relations]
		c.versions = versions
	}
}

// follow rewrites the clauses of each relation that is read in full, and returns the groups
// to deduce. It also reports whether it found one that has a version as well, to no purpose.
func (n *narrowing) follow(rewriter *magic.Rewriter, tops []*plan.Relation) (groups [][]*Relation, twice bool) {
	var roots []*Relation
	for _, top := range tops {
		roots = append(roots, n.numbered[top.Number])
	}
	seen := map[*Relation]bool{}
	for pending := slices.Clone(roots); len(pending) > 0; pending = pending[1:] {
		r := pending[0]
		if seen[r] || r.completed {
			continue
		}
		if seen[r] = true; !r.Narrowed {
			for i := 0; i < len(r.group) && (i > 0 || !n.whole[r]); i++ {
				twice, n.whole[r.group[i]] = twice || n.versioned[r.group[i]], true
			}
			for i := 0; i < len(r.Clauses) && (n.unexplained || r.isProvable()); i++ {
				r.narrowed = append(r.narrowed, rewriter.Clause(r.Clauses[i]))
			}
		}
		atoms(r, func(l *plan.Literal, _ bool) { pending = append(pending, n.numbered[l.Relation.Number]) })
		if len(pending) == 1 { // a later clause may have asked more of a version that was seen before
			for version := range seen {
				atoms(version, func(l *plan.Literal, _ bool) {
					if read := n.numbered[l.Relation.Number]; !seen[read] && !read.completed {
						pending = append(pending, read)
					}
				})
			}
			slices.SortFunc(pending[1:], func(a, b *Relation) int { return a.Number - b.Number })
		}
	}
	return n.strata(isCompleted, roots...), twice
}

func isCompleted(r *Relation) bool { return r.completed }

// demand emits the steps that deduce a relation, and as much of others as it needs.
func (c *Checker) demand(r *Relation) {
	c.narrow(func(*magic.Rewriter) []*plan.Relation { return []*plan.Relation{r.Relation} })
}

// narrowAggregate emits the steps for what an aggregate reads, and returns the aggregate that reads that.
func (c *Checker) narrowAggregate(a *plan.Aggregate) (narrowed *plan.Aggregate) {
	each := func(a *plan.Aggregate) (list []*plan.Literal) {
		(&plan.Formula{Aggregates: []*plan.Aggregate{a}}).Atoms(func(l *plan.Literal) { list = append(list, l) })
		return list
	}
	text := lang.Text(a.Syntax)
	if read := c.asked[text]; len(read) == 1 && len(each(a)) == 1 && a.Kind == plan.Best { // as by many rules
		narrowed = magic.CopyAggregate(a)
		each(narrowed)[0].Relation = read[0]
		return narrowed
	}
	c.narrow(func(rewriter *magic.Rewriter) (read []*plan.Relation) {
		narrowed = rewriter.Aggregate(a)
		for _, l := range each(narrowed) {
			read = append(read, l.Relation)
		}
		c.asked[text] = read
		return read
	})
	return narrowed
}

// aside returns the deductions and questions that some work emits. They are no part of
// the model's steps, so what they deduce is not there for the steps that follow.
func (c *Checker) aside(work func()) (steps []plan.Step) {
	before, asked, versions := len(c.Model.Steps), c.asked, c.versions
	c.asked, c.unexplained, c.versions = map[string][]*plan.Relation{}, true, 0
	work()
	c.asked, c.unexplained, c.versions = asked, false, versions
	emitted := slices.Clone(c.Model.Steps[before:])
	c.Model.Steps = c.Model.Steps[:before]
	for _, step := range emitted {
		switch step := step.(type) {
		case *plan.Deduce:
			for _, r := range step.Relations {
				c.numbered[r.Number].completed, c.numbered[r.Number].narrowed = false, nil
			}
		case *plan.Ask, *plan.Operate:
		default:
			c.Emit(step)
			continue
		}
		steps = append(steps, step)
	}
	return steps
}

// planQueries plans the model's named queries.
func (c *Checker) planQueries() {
	for _, r := range c.numbered {
		if r.IsQuery && c.Planning() {
			r.QuerySteps = c.aside(func() { c.demand(r) })
		}
	}
}

// deduceUnread deduces the relations that nothing reads, since they can only be there to be looked at, or to fail.
func (c *Checker) deduceUnread() {
	for _, r := range c.numbered {
		if c.Planning() && !r.Hidden && !slices.ContainsFunc(r.group, func(r *Relation) bool { return r.isRead || r.IsQuery }) {
			c.demand(r)
		}
	}
}
