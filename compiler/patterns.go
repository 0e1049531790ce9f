// Package patterns lowers a patterns block to one network that matches all its classes.
package compiler

import (
	"maps"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/internal/kernel/patterns"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/symbol"
	"github.com/fzr-lang/fzr/internal/plan/trie"
	"github.com/fzr-lang/fzr/lang"
)

// A classifier is a patterns block. It expands the cells in each clause, lowers
// what results to a conjunction, and has them all planned as one network.
type classifier struct {
	*compiler
	owner  *variable
	step   plan.Patterns
	object []lang.Expr // the relations that make it up; nil for the inputs

	heads     map[string]*patternHead
	expanded  []*expansion             // each after its parents
	literals  int                      // in them all
	invented  int                      // variables
	projected map[*relation]*lang.Call // the atom with _ that each hidden relation stands for
	refused   bool

	read      []*relation
	places    map[*relation]int32 // in read
	constants map[patterns.Constant]patterns.Arg
	slots     map[int32]bool // that it reads
	reading   operand
}

// A patternHead is a class or a cell, with all its clauses.
type patternHead struct {
	name     *lang.Name
	arity    int
	class    int
	relation *relation // nil unless it is a class with arguments
	clauses  []*lang.Clause
	state    progress
	forms    []*expansion
}

// newPatterns declares a block.
func newPatterns(c *compiler, v *variable, syntax *lang.Engine) engine {
	k := &classifier{
		compiler: c, owner: v, object: syntax.Args, heads: map[string]*patternHead{}, places: map[*relation]int32{},
		constants: map[patterns.Constant]patterns.Arg{}, slots: map[int32]bool{}, projected: map[*relation]*lang.Call{},
	}
	v.Kind = plan.Category
	k.step.Variable, k.step.Library.Name = v.Variable, lang.Quote(v.Name)
	c.facts()
	faults := len(c.faults)
	var heads []*patternHead
	var nevers []*lang.Clause
	settings := map[string]*lang.Setting{}
	for _, statement := range syntax.Body.Items() {
		switch s := statement.(type) {
		case *lang.Remark:
		case *lang.Setting:
			if c.isNew(s, settings) {
				k.setting(s)
			}
		case *lang.Clause:
			c.forNames(func() { k.recordClause(s) })
			if len(s.Heads) > 1 || len(s.Body) == 0 || s.Weight != nil || s.Cost != nil {
				k.misfit(s)
			} else if len(s.Heads) == 0 {
				nevers = append(nevers, s)
			} else if head := k.headOf(s); head != nil && len(head.clauses) == 1 {
				heads = append(heads, head)
			}
		default:
			k.misfit(s)
		}
	}
	k.checkSettings(settings)
	for _, head := range heads {
		k.expandHead(head, head.name)
	}
	for _, never := range nevers {
		k.expandClause(nil, never)
	}
	k.refused = len(c.faults) > faults
	return k
}

func (k *classifier) misfit(s lang.Statement) {
	k.faults.Errorf(s, "clause", "a patterns block holds settings, never clauses, and clauses with one head, a body and no weight").
		Hintf("a class reads: carboxyl :- c(A), o(B), double(A, B)")
}

// isCellName reports whether a head is only a part of other clauses.
func isCellName(name string) bool { return strings.HasPrefix(name, "_") }

// headOf adds a clause to its head, and returns that or nil.
func (k *classifier) headOf(clause *lang.Clause) *patternHead {
	name, args := lang.Atom(clause.Heads[0])
	if name == nil {
		k.misfit(clause)
		return nil
	}
	head := k.heads[name.Text]
	if head == nil {
		head = &patternHead{name: name, arity: len(args), class: patterns.NoClass}
		if k.heads[name.Text] = head; !isCellName(name.Member()) {
			k.declareClass(head)
		}
	}
	if len(args) != head.arity {
		k.faults.Errorf(clause.Heads[0], "arguments", "%s has %d arguments on line %d", lang.Quote(name.Text), head.arity, head.name.Line()).See(head.name)
		return nil
	}
	head.clauses = append(head.clauses, clause)
	return head
}

func (k *classifier) declareClass(head *patternHead) {
	v, class := k.owner, &lang.Name{Pos: head.name.Pos, Text: head.name.Member()}
	if v.Syntax.Over != nil {
		if t := k.lookupTerm(v, class); t != nil {
			head.class = t.element
		}
	} else if t := k.addElement(v, class); t != nil {
		head.class = t.element
	}
}

func (k *classifier) setting(s *lang.Setting) {
	library := &k.step.Library
	switch s.Name.Text {
	case "find":
		library.Whole = k.choose(s, s.Value, "part", "whole") == "whole"
	case "match":
		modes := []string{patterns.Exact: "exact", patterns.Fuzzy: "fuzzy", patterns.Cells: "network"}
		library.Mode = patterns.Mode(slices.Index(modes, k.choose(s, s.Value, modes...)))
	case "rank":
		library.Coverage = k.choose(s, s.Value, "similarity", "coverage") == "coverage"
	case "nodes":
		library.Budget = k.wholeSetting(s, 1)
	default:
		k.faults.Errorf(s.Name, "setting", "patterns has no setting %s", s.Name.Text).Suggest(s.Name.Text, []string{"find", "match", "rank", "nodes"})
	}
}

func (k *classifier) checkSettings(settings map[string]*lang.Setting) {
	library := &k.step.Library
	if library.Whole && library.Mode != patterns.Exact {
		k.faults.Errorf(settings["find"], "setting", "find: whole asks for an exact match").
			Hintf("to compare whole objects by degree, leave it out: the default rank, similarity, counts the object's other facts")
	}
	k.model.ReadsNegatedFacts = k.model.ReadsNegatedFacts || library.Mode != patterns.Exact
}

func (k *classifier) Plan() {
	c, v := k.compiler, k.owner
	library := &k.step.Library
	k.placeObject()
	var nevers []*plan.Conjunction
	for i := 0; i < len(k.expanded) && !k.refused; i++ {
		if e := k.expanded[i]; k.lower(e) && e.head == nil {
			nevers = append(nevers, e.lowered)
		} else if e.lowered != nil {
			k.step.Conjunctions = append(k.step.Conjunctions, e.lowered)
		}
	}
	if library.Classes = len(v.Elements); c.planning() {
		trie.Plan(&k.step, nevers)
	}
	k.planTasks()
	k.makeSlots()
	c.emit(&k.step)
}

// placeObject takes the relations whose facts count though no class asks for them.
func (k *classifier) placeObject() {
	if library := &k.step.Library; k.object == nil && (library.Whole || library.Mode != patterns.Exact) {
		k.object = []lang.Expr{}
		for _, r := range k.model.InputRelations() {
			k.object = append(k.object, &lang.Name{Pos: k.owner.Pos, Text: r.Name})
		}
	}
	for _, arg := range k.object {
		switch name, isName := arg.(*lang.Name); {
		case isName && k.relations[name.Text] != nil:
			k.record.Refer(name, k.relations[name.Text].Relation)
			k.place(k.relations[name.Text], name)
		case isName && k.variables[name.Text] == nil:
			k.noRelation(name)
		default:
			k.faults.Errorf(arg, "arguments", "the arguments of patterns name the relations of its object").
				Hintf("its clauses read the model's variables, as in: big :- size(X, N), N > limit")
		}
	}
}

func (k *classifier) SpellOut() { k.owner.Syntax.Value.(*lang.Engine).Args = k.object }

// place returns a relation's number in the library, and has its facts deduced.
func (k *classifier) place(r *relation, use lang.Node) int32 {
	place, known := k.places[r]
	if known {
		return place
	}
	k.complete(r, use)
	k.places[r], k.read, k.step.Relations = int32(len(k.read)), append(k.read, r), append(k.step.Relations, r.Relation)
	entry := r.InPatterns()
	entry.Stored = k.origin(r).InPatterns().Stored // a clause copies no denials
	k.step.Library.Relations = append(k.step.Library.Relations, entry)
	return k.places[r]
}

func (k *classifier) planTasks() {
	library := &k.step.Library
	library.Load, library.Task = k.task(nil, nil), k.task(k.owner.Relations, nil)
	for _, r := range library.Relations {
		library.Load.Reads = append(library.Load.Reads, r.Source)
		library.Task.Reads = slices.Compact(append(library.Task.Reads, r.Source, r.Stored))
	}
	for _, slot := range k.reading.absent {
		library.Slots.Needs, k.slots[int32(slot)] = append(library.Slots.Needs, int32(slot)), true
	}
	library.Task.Slots = slices.Sorted(maps.Keys(k.slots))
}

func (k *classifier) makeSlots() {
	v, slots := k.owner, &k.step.Library.Slots
	v.Ring = k.reading.ring
	mayLack := len(slots.Needs) > 0
	for _, r := range k.read {
		v.Ring, mayLack = max(v.Ring, r.Ring), mayLack || r.absent
	}
	v.Given, v.Ring, v.absent = k.slot(v.Name), v.Ring+1, true
	attribute := func(name string) int {
		slot := k.slot(v.Name + " " + name)
		if name != "certainty" || k.step.Library.Mode == patterns.Cells {
			v.Attributes = append(v.Attributes, plan.Attribute{Name: name, Slot: slot, IsDegree: true, Optional: mayLack})
		}
		return int(slot)
	}
	slots.Value, slots.Q, slots.R = int(v.Given), attribute("q"), attribute("r")
	slots.Proved, slots.Certainty, slots.Degrees = attribute("proved"), attribute("certainty"), len(k.model.Slots)
	// A class that does not match has degree 0, though the variable may have no value.
	for _, t := range v.terms {
		t.setDegree(k.slot(v.Name+" is "+t.Name), mayLack)
	}
}

// recordClause records the names that expansion does away with: heads and logic variables.
func (k *classifier) recordClause(clause *lang.Clause) {
	var arguments []lang.Expr
	for i, atom := range slices.Concat(clause.Heads, conjuncts(clause.Body)) {
		name, args := lang.Atom(atom)
		if included, _ := k.included(atom); name == nil || k.heads[name.Text] == nil || included == nil && i >= len(clause.Heads) {
			continue
		}
		arguments = append(arguments, args...)
		head := k.heads[name.Text]
		if isCellName(name.Member()) {
			k.record.Refer(name, head.name)
			continue
		}
		k.record.Note(name, symbol.Class)
		if k.findTerm(k.owner, name); head.relation != nil {
			k.record.Refer(name, head.relation.Relation)
		}
	}
	k.recordLogic(clause.Parts(), arguments...)
}
