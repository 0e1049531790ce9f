package proof

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/internal/kernel/explain"
	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/kernel/spell"
)

// The limits of one proof. Past them, a note says that steps are left out.
const (
	maxDepth        = 60
	maxSteps        = 500
	maxFailureDepth = 4
)

// given is the note of a fact that needs no proof.
const given = "given"

// A tree is one proof, while it is being built.
type tree struct {
	*Prover
	shown  map[string]bool
	untold map[int]bool // the relations of which steps are left out
}

func (p *Prover) newTree() *tree { return &tree{p, map[string]bool{}, map[int]bool{}} }

// cut ends a proof here if it has been shown, or if there is no room.
func (t *tree) cut(relation int, proof *explain.Proof, tooDeep bool) bool {
	switch {
	case t.shown[proof.Literal]:
		proof.Note = "as above"
	case tooDeep || len(t.shown) >= maxSteps:
		proof.Note = "its steps are left out; query it with --explain"
		t.restOnAll(relation, t.untold)
	default:
		t.shown[proof.Literal] = true
	}
	return proof.Note != ""
}

// chooser names the variable whose engine defines a relation.
func (t *tree) chooser(r *Relation) string {
	t.trace.Rest(r.Reads...)
	return t.trace.Model.Variables[r.Reads[0]].Quoted
}

func (t *tree) prove(relation int, row []facts.Cell, depth int) explain.Proof {
	r := &t.Program.Relations[relation]
	proof := explain.Proof{Literal: t.Spell(relation, row), Degree: t.DB.Relations[relation].DegreeOf(row...), Note: given}
	if n := t.DB.Relations[relation].Repeated(row); n > 1 {
		proof.Note += " " + spell.Number(float64(n)) + " times"
	}
	if r.Chosen {
		proof.Note = "chosen by " + t.chooser(r)
	}
	if len(r.Clauses) == 0 {
		return proof
	}
	clause, cells := t.derivationOf(relation, row)
	passesOn := clause.Source.Text == ""
	if passesOn && clause.Body[0].Atom.Relation != relation {
		return proof
	}
	if proof.Note = ""; t.cut(relation, &proof, depth >= maxDepth) {
		return proof
	}
	if clause.Source.Cite(&proof); passesOn {
		proof.Note = "by symmetry"
	}
	t.trace.Rest(clause.Reads...)
	proof.Premises = t.premises(clause.Registers, clause.Body, cells, depth+1)
	return proof
}

// premises explains the literals of a body that the source shows.
func (t *tree) premises(names []string, body []Literal, cells []facts.Cell, depth int) (proofs []explain.Proof) {
	for i := range body {
		switch l := &body[i]; {
		case l.Implied:
		case l.Recurs:
			proofs = append(proofs, t.tentative(&l.Atom, cells, depth))
		case l.Trials != nil || !t.Program.Relations[l.Atom.Relation].Hidden:
			proofs = append(proofs, t.literal(names, l, cells, depth))
		case t.Program.Relations[l.Atom.Relation].Subgoal:
			t.deduce(l.Atom.Relation, nil)
			clause, own := t.derivationOf(l.Atom.Relation, nil)
			proofs = append(proofs, t.premises(names, clause.Body, own, depth)...)
		}
	}
	return proofs
}

// tentative proves the value that a min or max had when a clause of its recursion read it.
func (t *tree) tentative(atom *Atom, cells []facts.Cell, depth int) explain.Proof {
	row, _ := t.best(atom, cells)
	if row != nil {
		return t.prove(atom.Relation, row, depth)
	}
	if row = atom.wanted(cells); slices.Contains(row, 0) {
		return explain.Proof{Literal: t.Spell(atom.Relation, row), Degree: 1, Note: "later bettered"}
	}
	proof := t.prove(atom.Relation, row, depth)
	proof.Degree, proof.Note = 1, strings.TrimPrefix(proof.Note+"; later bettered", "; ")
	return proof
}

// literal explains one literal, whether it holds or not.
func (t *tree) literal(names []string, l *Literal, cells []facts.Cell, depth int) explain.Proof {
	if l.Trials != nil && !t.DB.Complete(l.Needs...) {
		return t.unknown(explain.Proof{Literal: l.Text}, l.Needs...)
	} else if l.Trials != nil {
		return t.condition(names, l, cells)
	}
	relation, wanted := l.Atom.Relation, l.Atom.wanted(cells)
	row, _ := t.best(&l.Atom, cells)
	switch r := &t.Program.Relations[relation]; {
	case r.Subgoal && row == nil && t.DB.Complete(relation):
		return t.obstacle(&t.Program.Clauses[r.Clauses[0]], make([]facts.Cell, len(cells)), depth)
	case !l.Negated && row != nil:
		return t.prove(relation, row, depth)
	case !l.Negated:
		return t.refute(relation, wanted, depth)
	}
	proof := explain.Proof{Literal: "not " + t.Spell(relation, wanted), Degree: 1}
	switch {
	case !t.DB.Complete(relation) && (row == nil || t.DB.Relations[relation].DegreeOf(row...) < 1):
		return t.unknown(proof, relation)
	case row != nil:
		proof.Premises = []explain.Proof{t.prove(relation, row, depth+1)}
		proof.Degree = 1 - proof.Premises[0].Degree
	case len(t.Program.Relations[relation].Clauses) > 0 && depth < maxFailureDepth:
		proof.Premises = []explain.Proof{t.refute(relation, wanted, 1)}
	default:
		t.restOnAll(relation, t.untold)
	}
	return proof
}

// condition explains a literal that is no atom, by the values that it saw.
func (t *tree) condition(names []string, l *Literal, cells []facts.Cell) explain.Proof {
	proof := explain.Proof{Literal: l.Text}
	proof.Degree = t.degreeOf(l, slices.Clone(cells))
	var values []string
	for _, register := range l.Trials[0].Needs {
		if cells[register] != 0 && names[register] != "" {
			values = append(values, names[register]+" = "+Constant(t.DB.Value(cells[register])))
		}
	}
	for _, variable := range l.Reads {
		values = append(values, t.trace.Describe(variable, spell.Value))
	}
	proof.Unknown = proof.Degree == 0 && t.trace.Lacking(l.Reads) != ""
	t.trace.Rest(l.Reads...)
	for i := range l.Folds {
		values = append(values, t.result(&l.Folds[i]))
	}
	slices.Sort(values)
	proof.Note = strings.Join(slices.Compact(values), ", ")
	return proof
}

// unknown makes a proof say what some incomplete relations want.
func (t *tree) unknown(proof explain.Proof, relations ...int) explain.Proof {
	proof.Degree, proof.Unknown, proof.Note = 0, true, t.DB.Wanting(relations...)
	for _, relation := range relations {
		t.restOnAll(relation, t.untold)
	}
	return proof
}

// refute says why no fact has the wanted cells.
func (t *tree) refute(relation int, wanted []facts.Cell, depth int) explain.Proof {
	r := &t.Program.Relations[relation]
	proof := explain.Proof{Literal: t.Spell(relation, wanted)}
	switch kept := t.kept(relation, wanted); {
	case !t.DB.Complete(relation):
		return t.unknown(proof, relation)
	case kept != nil:
		proof.Note = "the " + t.DB.Relations[relation].Keeps().Word() + " is " + t.Spell(relation, kept)
		t.restOnAll(relation, t.untold)
	case r.Chosen:
		proof.Note = "not chosen by " + t.chooser(r)
	case len(r.Clauses) == 0:
		proof.Note = "not given"
	case !t.cut(relation, &proof, depth >= maxFailureDepth):
		for _, number := range r.Clauses {
			clause := &t.Program.Clauses[number]
			if cells := make([]facts.Cell, len(clause.Registers)); clause.Source.Text != "" && clause.Head.unify(wanted, cells) {
				proof.Premises = append(proof.Premises, t.obstacle(clause, cells, depth+1))
			}
		}
		if proof.Premises == nil {
			proof.Note = "not given, and no clause gives it"
		}
	}
	return proof
}

// kept returns a fact that has the wanted key, in a relation that keeps the best value for each, or nil.
func (t *tree) kept(relation int, wanted []facts.Cell) []facts.Cell {
	if t.DB.Relations[relation].Keeps() == facts.KeepsAll || wanted[len(wanted)-1] == 0 {
		return nil
	}
	atom := Atom{Relation: relation}
	for _, cell := range t.askable(relation, wanted) {
		atom.Args = append(atom.Args, Arg{Constant: cell})
	}
	row, _ := t.best(&atom, nil)
	return row
}

// obstacle explains the literal at which a clause comes furthest.
func (t *tree) obstacle(clause *Clause, cells []facts.Cell, depth int) (proof explain.Proof) {
	switch s := t.attempt(clause.Body, cells, nil); {
	case s.stop() != nil:
		proof = t.stopped(clause.Registers, s, depth)
	case clause.Weighted:
		proof = explain.Proof{Literal: "its weight", Note: "that is 0"}
	default: // the atom that was asked for repeats a variable
		proof = explain.Proof{Literal: "its head", Note: "it gives only other facts"}
	}
	t.trace.Rest(clause.Reads...)
	clause.Source.Cite(&proof)
	return proof
}

// stopped explains the literal that a search could not pass, for the first candidate
// that came so far.
func (t *tree) stopped(names []string, s *search, depth int) explain.Proof {
	proof := t.literal(names, s.stop(), s.then, depth)
	if s.gaveUp {
		proof.Note = strings.TrimPrefix(proof.Note+"; of too many candidates to try, none so far came further", "; ")
	} else if s.candidates > 1 {
		proof.Note = strings.TrimPrefix(fmt.Sprintf("%s; one of %d candidates that all fail here", proof.Note, s.candidates), "; ")
	}
	return proof
}

// solutionsShown is how many of an aggregate's are proved.
const solutionsShown = 3

// Answer implements explain.Facts.
func (p *Prover) Answer(number int32) explain.Proof {
	ask := &p.Program.Asks[number]
	p.trace.Rest(ask.Reads...)
	if !p.trace.Has(ask.Fold.Slot) && !p.DB.Complete(ask.Relations...) {
		p.trace.Rest(ask.Fold.Over...)
		return p.newTree().unknown(explain.Proof{Literal: ask.Fold.Text}, ask.Relations...)
	}
	if p.trace.Lacking(ask.Reads) != "" || !p.trace.Has(ask.Fold.Slot) {
		return explain.Proof{Literal: p.result(&ask.Fold), Degree: 1}
	}
	if !ask.IsAtom {
		return p.newTree().aggregate(ask)
	}
	atom := len(ask.Body) - 1
	arguments := p.attempt(ask.Body[:atom], make([]facts.Cell, len(ask.Registers)), nil)
	return p.newTree().literal(ask.Registers, &ask.Body[atom], arguments.then, 0)
}

// aggregate proves the first few solutions that count, or says why there are none.
func (t *tree) aggregate(ask *Ask) explain.Proof {
	proof := explain.Proof{Literal: Result(ask.Fold.Text, t.trace.Frame[ask.Fold.Slot], spell.Value), Degree: 1}
	var solutions [][]facts.Cell
	s := t.attempt(ask.Body, make([]facts.Cell, len(ask.Registers)), func(cells []facts.Cell) bool {
		if !slices.ContainsFunc(solutions, func(other []facts.Cell) bool { return ask.countsOnce(cells, other) }) {
			solutions = append(solutions, slices.Clone(cells))
		}
		return len(solutions) > solutionsShown
	})
	if s.gaveUp {
		proof.Note = "it has too many candidates to show every solution"
		t.restOnBody(ask.Body, t.untold)
	} else if s.stop() != nil {
		proof.Premises = []explain.Proof{t.stopped(ask.Registers, s, 0)}
	}
	if len(solutions) > solutionsShown {
		proof.Note, solutions = fmt.Sprint("the first ", solutionsShown, " of its solutions follow"), solutions[:solutionsShown]
		t.restOnBody(ask.Body, t.untold)
	}
	for _, cells := range solutions {
		proof.Premises = append(proof.Premises, t.premises(ask.Registers, ask.Body, cells, 0)...)
	}
	return proof
}

func (a *Ask) countsOnce(cells, other []facts.Cell) bool {
	return a.Distinct != nil && !slices.ContainsFunc(a.Distinct, func(register int) bool { return cells[register] != other[register] })
}
