// Package patterns lowers a patterns block to one network that matches all its classes.
package patterns

import (
	"maps"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/compiler/internal/check"
	"github.com/fzr-lang/fzr/compiler/internal/tree"
	"github.com/fzr-lang/fzr/internal/kernel/patterns"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/symbol"
	"github.com/fzr-lang/fzr/internal/plan/trie"
	"github.com/fzr-lang/fzr/lang"
)

// A block is a patterns block. It expands the cells in each clause, lowers
// what results to a conjunction, and has them all planned as one network.
type block struct {
	*check.Checker
	owner  *check.Variable
	step   plan.Patterns
	object []lang.Expr // the relations that make it up; nil for the inputs

	heads     map[string]*patternHead
	expanded  []*expansion                   // each after its parents
	literals  int                            // in them all
	invented  int                            // variables
	projected map[*check.Relation]*lang.Call // the atom with _ that each hidden relation stands for
	weighted  []*lang.Clause                 // by the library's Weights
	weightOf  map[*lang.Clause]int
	faulty    bool

	read      []*check.Relation
	numbers   map[*check.Relation]int32 // in read
	constants map[patterns.Constant]patterns.Arg
	slots     map[int32]bool // that it reads
	reading   check.Operand
}

// A patternHead is a class or a cell, with all its clauses.
type patternHead struct {
	name     *lang.Name
	arity    int
	class    int
	relation *check.Relation // nil unless it is a class with arguments
	clauses  []*lang.Clause
	state    check.Progress
	forms    []*expansion
}

// Declare declares a block.
func Declare(c *check.Checker, v *check.Variable, syntax *lang.Engine) check.Engine {
	k := &block{
		Checker: c, owner: v, object: syntax.Args, heads: map[string]*patternHead{}, numbers: map[*check.Relation]int32{},
		constants: map[patterns.Constant]patterns.Arg{}, slots: map[int32]bool{}, projected: map[*check.Relation]*lang.Call{},
		weightOf: map[*lang.Clause]int{},
	}
	v.Kind = plan.Category
	k.step.Variable, k.step.Library.Name = v.Variable, lang.Quote(v.Name)
	c.Facts()
	faults := len(c.Faults)
	var heads []*patternHead
	var nevers []*lang.Clause
	settings := map[string]*lang.Setting{}
	for _, statement := range syntax.Body.Items() {
		if s, ok := statement.(*lang.Setting); ok && c.NewSetting(s, settings) {
			k.setting(s)
		}
	}
	for _, statement := range syntax.Body.Items() {
		switch s := statement.(type) {
		case *lang.Remark, *lang.Setting:
		case *lang.Clause:
			c.ForNames(func() { k.recordClause(s) })
			if len(s.Heads) > 1 || len(s.Body) == 0 && s.Weight == nil || s.Cost != nil {
				k.wrongStatement(s)
			} else if !k.takeWeight(s) {
				continue
			} else if len(s.Heads) == 0 {
				nevers = append(nevers, s)
			} else if head := k.headOf(s); head != nil && len(head.clauses) == 1 {
				heads = append(heads, head)
			}
		default:
			k.wrongStatement(s)
		}
	}
	k.checkSettings(settings)
	for _, head := range heads {
		k.expandHead(head, head.name)
	}
	for _, never := range nevers {
		k.expandClause(nil, never)
	}
	k.faulty = len(c.Faults) > faults
	return k
}

func (k *block) wrongStatement(s lang.Statement) {
	k.Faults.Errorf(s, "clause", "a patterns block holds settings, never clauses, and clauses with one head and a body").
		Hintf("a class reads: carboxyl :- c(A), o(B), double(A, B)")
}

// isCellName reports whether a head is only a part of other clauses.
func isCellName(name string) bool { return strings.HasPrefix(name, "_") }

// headOf adds a clause to its head, and returns that or nil.
func (k *block) headOf(clause *lang.Clause) *patternHead {
	name, args := lang.Atom(clause.Heads[0])
	if name == nil {
		k.wrongStatement(clause)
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
		k.Faults.Errorf(clause.Heads[0], "arguments", "%s has %d arguments on line %d", lang.Quote(name.Text), head.arity, head.name.Line()).See(head.name)
		return nil
	}
	head.clauses = append(head.clauses, clause)
	return head
}

func (k *block) declareClass(head *patternHead) {
	v, class := k.owner, &lang.Name{Pos: head.name.Pos, Text: head.name.Member()}
	if v.Syntax.Over != nil {
		if t := k.LookupTerm(v, class); t != nil {
			head.class = t.Element
		}
	} else if t := k.AddElement(v, class); t != nil {
		head.class = t.Element
	}
}

func (k *block) setting(s *lang.Setting) {
	library := &k.step.Library
	switch s.Name.Text {
	case "find":
		library.Whole = k.Choice(s, s.Value, "part", "whole") == "whole"
	case "match":
		modes := []string{patterns.Exact: "exact", patterns.Fuzzy: "fuzzy", patterns.Cells: "network", patterns.Weighted: "weighted"}
		library.Mode = patterns.Mode(slices.Index(modes, k.Choice(s, s.Value, modes...)))
	case "rank":
		library.Coverage = k.Choice(s, s.Value, "similarity", "coverage") == "coverage"
	case "nodes":
		library.Budget = k.WholeSetting(s, 1)
	default:
		k.Faults.Errorf(s.Name, "setting", "patterns has no setting %s", s.Name.Text).Suggest(s.Name.Text, []string{"find", "match", "rank", "nodes"})
	}
}

func (k *block) checkSettings(settings map[string]*lang.Setting) {
	library := &k.step.Library
	if library.Whole && library.Mode != patterns.Exact {
		k.Faults.Errorf(settings["find"], "setting", "find: whole asks for an exact match").
			Hintf("to compare whole objects by degree, leave it out: the default rank, similarity, counts the object's other facts")
	}
	if settings["rank"] != nil && k.isWeighted() {
		k.Faults.Errorf(settings["rank"], "setting", "rank is for fragments, and match: weighted has none")
	}
}

func (k *block) Plan() {
	c, v := k.Checker, k.owner
	library := &k.step.Library
	k.readObject()
	k.planWeights()
	var nevers []*plan.Conjunction
	for i := 0; i < len(k.expanded) && !k.faulty; i++ {
		if e := k.expanded[i]; k.lower(e) && e.head == nil {
			nevers = append(nevers, e.lowered)
		} else if e.lowered != nil {
			k.step.Conjunctions = append(k.step.Conjunctions, e.lowered)
		}
	}
	if library.Classes = len(v.Elements); c.Planning() {
		trie.Plan(&k.step, nevers)
	}
	k.planTasks()
	k.makeSlots()
	c.Emit(&k.step)
}

// readObject takes the relations whose facts count though no class asks for them.
func (k *block) readObject() {
	if library := &k.step.Library; k.object == nil && (library.Whole || library.Mode != patterns.Exact) {
		k.object = []lang.Expr{}
		for _, r := range k.Model.InputRelations() {
			k.object = append(k.object, &lang.Name{Pos: k.owner.Pos, Text: r.Name})
		}
	}
	for _, arg := range k.object {
		switch name, isName := arg.(*lang.Name); {
		case isName && k.Relations[name.Text] != nil:
			k.Record.Refer(name, k.Relations[name.Text].Relation)
			k.relationNumber(k.Relations[name.Text], name)
		case isName && k.Variables[name.Text] == nil:
			k.NoRelation(name)
		default:
			k.Faults.Errorf(arg, "arguments", "the arguments of patterns name the relations of its object").
				Hintf("its clauses read the model's variables, as in: big :- size(X, N), N > limit")
		}
	}
}

func (k *block) SpellOut() { k.owner.Syntax.Value.(*lang.Engine).Args = k.object }

// relationNumber returns a relation's number in the library, and has its facts deduced.
func (k *block) relationNumber(r *check.Relation, use lang.Node) int32 {
	place, known := k.numbers[r]
	if known {
		return place
	}
	k.Complete(r, use)
	k.numbers[r], k.read, k.step.Relations = int32(len(k.read)), append(k.read, r), append(k.step.Relations, r.Relation)
	entry := r.InPatterns()
	entry.Stored = k.Origin(r).InPatterns().Stored // a clause copies no denials
	k.step.Library.Relations = append(k.step.Library.Relations, entry)
	return k.numbers[r]
}

func (k *block) planTasks() {
	library := &k.step.Library
	library.Load, library.Task = k.Task(nil, nil), k.Task(k.owner.Relations, nil)
	for _, r := range library.Relations {
		library.Load.Reads = append(library.Load.Reads, r.Source)
		library.Task.Reads = slices.Compact(append(library.Task.Reads, r.Source, r.Stored))
	}
	for i, r := range k.read {
		if r.MayBeAbsent && (library.Whole || library.Mode != patterns.Exact || k.negates(int32(i))) {
			library.Closed = append(library.Closed, r.Number)
		}
	}
	for _, slot := range k.reading.Absent {
		library.Slots.Needs, k.slots[int32(slot)] = append(library.Slots.Needs, int32(slot)), true
	}
	library.Task.Slots = slices.Sorted(maps.Keys(k.slots))
}

func (k *block) negates(relation int32) bool {
	return slices.ContainsFunc(k.step.Conjunctions, func(c *plan.Conjunction) bool {
		return slices.ContainsFunc(c.Literals, func(l patterns.Literal) bool { return l.Not && l.Relation == relation })
	})
}

func (k *block) makeSlots() {
	v, slots := k.owner, &k.step.Library.Slots
	v.Ring = k.reading.Ring
	optional := len(slots.Needs) > 0
	for _, r := range k.read {
		v.Ring, optional = max(v.Ring, r.Ring), optional || r.MayBeAbsent
	}
	v.Given, v.Ring, v.MayBeAbsent = k.Slot(v.Name), v.Ring+1, true
	attribute := func(name string) int {
		slot := k.Slot(v.Name + " " + name)
		if name != "certainty" || k.step.Library.Mode == patterns.Cells {
			v.Attributes = append(v.Attributes, plan.Attribute{Name: name, Slot: slot, IsDegree: true, Optional: optional || name != "proved"})
		}
		return int(slot)
	}
	slots.Value, slots.Q, slots.R = int(v.Given), attribute("q"), attribute("r")
	slots.Proved, slots.Certainty, slots.Degrees = attribute("proved"), attribute("certainty"), len(k.Model.Slots)
	// A class that does not match has degree 0, and none if the search ran out of nodes first.
	for _, t := range v.AllTerms {
		t.SetDegree(k.Slot(v.Name+" is "+t.Name), true)
	}
}

// recordClause records the names that expansion does away with: heads and logic variables.
func (k *block) recordClause(clause *lang.Clause) {
	var arguments []lang.Expr
	body, _ := counted(clause)
	for i, atom := range slices.Concat(clause.Heads, tree.Conjuncts(body)) {
		name, args := lang.Atom(atom)
		if included, _ := k.included(atom); name == nil || k.heads[name.Text] == nil || included == nil && i >= len(clause.Heads) {
			continue
		}
		arguments = append(arguments, args...)
		head := k.heads[name.Text]
		if isCellName(name.Member()) {
			k.Record.Refer(name, head.name)
			continue
		}
		k.Record.Note(name, symbol.Class)
		if k.FindTerm(k.owner, name); head.relation != nil {
			k.Record.Refer(name, head.relation.Relation)
		}
	}
	k.RecordLogic(slices.Concat(clause.Heads, body), arguments...)
}
