// Package legend prepares the tables by which the kernels explain an evaluation.
// The interpreter passes them, and the generator prints them.
package legend

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/clock"
	"github.com/fzr-lang/fzr/internal/kernel/explain"
	"github.com/fzr-lang/fzr/internal/kernel/proof"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// How many facts are proved of a relation that is no output: a few if some
// decision has a part in it, and otherwise one, as an example.
const (
	decidedFactsProved = 3
	plainFactsProved   = 1
)

// Legend says what a plan's slots, rows and relations stand for.
type Legend struct {
	Model   explain.Model
	Program proof.Program
	Trials  []Trial
	Tables  Tables

	Variables map[*plan.Variable]int32 // their places in the Model
	Clauses   map[*plan.Clause]int     // and in the Program

	plan    *plan.Model
	holders map[*plan.Relation]int32 // the variable that lists each one's facts
	derived map[int]bool             // by the steps
	asks    map[string]int32         // by their text
}

// Of prepares a model's legend.
func Of(model *plan.Model) *Legend {
	l := &Legend{
		plan: model, Tables: Tables{}, Variables: map[*plan.Variable]int32{}, Clauses: map[*plan.Clause]int{},
		holders: map[*plan.Relation]int32{}, asks: map[string]int32{}, derived: map[int]bool{},
	}
	for _, step := range plan.StepsOf[plan.FactStep](model) {
		for _, number := range step.FactTask().Derives {
			l.derived[number] = true
		}
	}
	variables := slices.Concat(model.Inputs, model.Variables, model.Outputs)
	for _, v := range variables {
		l.addVariable(v)
	}
	for _, r := range model.Relations {
		l.listRelation(r)
	}
	for _, r := range model.Relations {
		l.addRelation(r)
	}
	for _, step := range model.Steps {
		if ask, ok := step.(*plan.Ask); ok {
			l.addAsk(ask)
		}
	}
	for _, step := range model.Steps {
		if step, ok := step.(plan.EngineStep); ok {
			l.Variable(step.Defines()).Cause = l.cause(step)
		}
	}
	for v := range l.Variables {
		l.addCauses(v)
	}
	return l
}

// Variable returns a variable's entry.
func (l *Legend) Variable(v *plan.Variable) *explain.Variable {
	return &l.Model.Variables[l.Variables[v]]
}

func (l *Legend) addVariable(v *plan.Variable) {
	if _, added := l.Variables[v]; added {
		return
	}
	l.Variables[v] = int32(len(l.Model.Variables))
	for _, r := range v.Relations {
		l.holders[r] = l.Variables[v]
	}
	l.Model.Variables = append(l.Model.Variables, Describe(v))
}

// Describe returns what a variable's entry says of the variable alone.
func Describe(v *plan.Variable) explain.Variable {
	entry := explain.Variable{
		Name: v.Name, Quoted: lang.Quote(v.Name), Ring: v.Ring, Cells: v.Cells(),
		Given: int32(v.Given), Value: int32(v.Value), Crisp: int32(v.Crisp), Seen: int32(v.Seen),
		Kind: v.Kind.Written(),
	}
	if len(v.Terms) > 0 && !slices.ContainsFunc(v.Terms, func(t *plan.Term) bool { return !t.AsGiven }) {
		entry.Seen = entry.Crisp
	}
	if v.Time != nil {
		entry.Speller = clock.Speller{}
	}
	if v.Implied {
		entry.Shown = explain.IfGiven
	}
	for _, element := range v.Elements {
		entry.Elements = append(entry.Elements, lang.Quote(element))
	}
	for _, t := range v.Terms {
		entry.Terms = append(entry.Terms, explain.Term{Name: lang.Quote(t.Name), Degree: int32(t.Degree)})
	}
	for _, r := range slices.SortedFunc(slices.Values(v.Relations), func(a, b *plan.Relation) int { return cmp.Compare(a.Name, b.Name) }) {
		entry.Relations = append(entry.Relations, r.Number)
	}
	return entry
}

// isOnDemand reports a relation of which no step deduces all.
func (l *Legend) isOnDemand(r *plan.Relation) bool {
	return r.Clauses != nil && !r.Narrowed && !l.derived[r.Number]
}

// listRelation makes a variable of a relation that none holds, for the engines and
// aggregates that read all of it.
func (l *Legend) listRelation(r *plan.Relation) {
	if _, held := l.holders[r]; held || r.Hidden || l.isOnDemand(r) {
		return
	}
	entry := explain.Variable{Name: r.Name, Quoted: lang.Quote(r.Name), Ring: r.Ring, Kind: explain.AsRelation, Shown: explain.IfNeeded, Relations: []int{r.Number}}
	if r.Clauses != nil && r.Ring > 0 {
		entry.Cause = &proof.Deduction{Proved: decidedFactsProved}
	} else if r.Clauses != nil {
		entry.Cause = &proof.Deduction{Proved: plainFactsProved}
	}
	l.holders[r], l.Model.Variables = int32(len(l.Model.Variables)), append(l.Model.Variables, entry)
}

// addCauses says what a variable's value, terms and default follow from, where no engine has.
func (l *Legend) addCauses(v *plan.Variable) {
	entry := l.Variable(v)
	entry.Default, entry.Recalls = l.allRead(v.Default), l.recalls(v)
	for _, statement := range v.Syntax.Body.Items() {
		if term, ok := statement.(*lang.Term); ok {
			entry.Reads = union(entry.Reads, l.allRead(term.Value))
		}
	}
	switch {
	case v.Engine != "":
	case v.Kind == plan.Facts:
		entry.Cause = &proof.Deduction{Proved: proof.FactsShown}
	case v.Decision != nil:
		entry.Cause = l.decision(v)
	case v.Infer != nil:
		entry.Cause = l.rules(v.Infer)
	case v.Syntax.Param:
		entry.Cause = &explain.Formula{Text: "its param, in " + lang.FormatNumber(v.Low) + ".." + lang.FormatNumber(v.High)}
	case v.Syntax.Value != nil:
		entry.Cause = &explain.Formula{Text: briefly(v.Syntax.Value), Reads: l.reads(v.Syntax.Value), Asks: l.asksIn(v.Syntax.Value)}
	}
}

// recalls lists the previous values in all that defines a variable.
func (l *Legend) recalls(v *plan.Variable) (list []explain.Recall) {
	if len(l.plan.Memories) == 0 {
		return nil
	}
	parts := []lang.Expr{v.Syntax.Value, v.Default}
	if v.Decision != nil {
		parts = append(parts, v.Decision.Reads)
	}
	for i := 0; v.Infer != nil && i < len(v.Infer.Rows); i++ {
		parts = append(parts, v.Infer.Rows[i].Rule.Syntax.Condition, v.Infer.Rows[i].Conclusion)
	}
	lang.Inspect(&lang.List{Items: parts}, func(e lang.Expr) bool {
		if name, args := lang.Atom(e); len(args) > 0 && name.Text == "previous" {
			for _, recalled := range l.plan.Mentioned(args[0]) {
				if slot, ok := l.previous(recalled); ok {
					list = union(list, []explain.Recall{{Variable: l.Variables[recalled], Slot: int32(slot)}})
				}
			}
		}
		return true
	})
	return list
}

// previous finds the slot that remembers a variable.
func (l *Legend) previous(v *plan.Variable) (plan.Slot, bool) {
	for _, memory := range l.plan.Memories {
		if memory.Current == v.Value {
			return memory.Previous, true
		}
	}
	return 0, false
}

// reads lists the variables in an expression, which may be nil.
func (l *Legend) reads(e lang.Expr) (list []int32) {
	for _, v := range l.plan.Mentioned(e) {
		list = append(list, l.Variables[v])
	}
	return list
}

// allRead is reads, with the relations of an expression that no proof will show.
func (l *Legend) allRead(e lang.Expr) []int32 {
	list := l.reads(e)
	for _, ask := range l.asksIn(e) {
		list = union(list, l.Program.Asks[ask].Fold.Over)
	}
	return list
}

// asksIn lists the outermost atoms and aggregates in an expression.
func (l *Legend) asksIn(e lang.Expr) (list []int32) {
	if len(l.asks) == 0 {
		return nil
	}
	lang.Inspect(e, func(e lang.Expr) bool {
		ask, isAsk := l.asks[lang.Text(e)]
		if isAsk {
			list = union(list, []int32{ask})
		}
		return !isAsk
	})
	return list
}

func union[T comparable](list, more []T) []T {
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

func (l *Legend) source(statement lang.Node) explain.Source {
	at := statement.Position()
	return explain.Source{Text: lang.Text(statement), File: l.plan.FileOf(at), Line: at.Line()}
}

// A ruleTable is an explain.Rules that is being filled. Its rows share their phrases.
type ruleTable struct {
	*Legend
	explain.Rules
	places map[phraseKey]int32
}

type phraseKey struct {
	text   string
	degree plan.Slot
}

func (l *Legend) rules(step *plan.Infer) *explain.Rules {
	t := &ruleTable{Legend: l, places: map[phraseKey]int32{}}
	var last *plan.Rule
	for _, row := range step.Rows {
		syntax := row.Rule.Syntax
		entry := explain.Row{Spare: row.Conclusion == nil || row.Rule == last}
		if row.Conclusion != nil {
			entry.Rule, entry.Override, entry.Weightless = l.source(syntax), syntax.Override, syntax.Weight != nil && syntax.Weight.Value == 0
			if row.Rule.Written != nil {
				entry.Rule = l.source(row.Rule.Written)
			}
			entry.Rule.Text = withHeadings(entry.Rule.Text, row.Rule.Conditions...)
			for i, condition := range row.Rule.Conditions {
				if t.addCondition(condition); i < len(row.Rule.Passed) {
					passed := t.source(row.Rule.Passed[i])
					passed.Text = lang.Text(condition.Syntax.(*lang.Unary).X)
					t.Phrases[t.Parts[len(t.Parts)-1]].Denies = passed
				}
			}
			t.addConclusion(row.Conclusion)
			last = row.Rule
		}
		entry.End = int32(len(t.Parts))
		t.Rows = append(t.Rows, entry)
	}
	return &t.Rules
}

func (t *ruleTable) addCondition(condition plan.Condition) {
	key := phraseKey{withHeadings(lang.Text(condition.Syntax), condition), condition.Degree}
	t.addPart(key, func() explain.Phrase {
		t.Asks = union(t.Asks, t.asksIn(condition.Syntax))
		return explain.Phrase{Text: key.text, Degree: int32(key.degree), Reads: t.reads(condition.Syntax)}
	})
}

func (t *ruleTable) addConclusion(conclusion lang.Expr) {
	_, formula := lang.Assignment(conclusion)
	if reads := t.allRead(formula); reads != nil {
		t.addPart(phraseKey{fmt.Sprint(reads), -1}, func() explain.Phrase { return explain.Phrase{Reads: reads} })
	}
}

func (t *ruleTable) addPart(key phraseKey, phrase func() explain.Phrase) {
	place, known := t.places[key]
	if !known {
		place = int32(len(t.Phrases))
		t.places[key], t.Phrases = place, append(t.Phrases, phrase())
	}
	t.Parts = append(t.Parts, place)
}
