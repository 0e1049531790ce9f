package check

import (
	"cmp"
	"maps"
	"slices"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/symbol"
	"github.com/fzr-lang/fzr/lang"
)

// Names are recorded where they are looked up: in Lookup, LookupTerm, element, HasArity
// and ConstantIn. Code that finds its names through those needs nothing from this file.
// Code that leaves some source unlowered passes it to Skip or ForNames, or else neither an
// editor nor the linker will rename what stands there.

// Planning reports whether tables are worth making: the model is sound so far, and may be run.
func (c *Checker) Planning() bool { return len(c.Faults) == 0 && !c.namesOnly }

// ForNames queues a check that the plan has no need of, such as that of a repeated
// condition. It runs only if names are recorded, and its faults are dropped.
func (c *Checker) ForNames(check func()) {
	if c.Record != nil {
		c.queued = append(c.queued, check)
	}
}

// Skip records the names in a number, or a list of them, that is not lowered.
func (c *Checker) Skip(e lang.Expr) {
	if c.Record == nil || e == nil {
		return
	}
	items := []lang.Expr{e}
	if list, ok := e.(*lang.List); ok {
		items = list.Items
	} else if call := intervalCall(e); call != nil {
		items = call.Args
	}
	for _, item := range items {
		c.ForNames(func() { c.spelledNumber(item) })
	}
}

// recordRepeated records the names in a condition that an earlier rule has lowered.
func (c *Checker) recordRepeated(condition lang.Expr) {
	if is, ok := condition.(*lang.Is); ok && is.Owner == nil { // nearly all are, in a large rule base
		c.FindTerm(c.FindVariable(lang.Unparen(is.Subject).(*lang.Name)), is.Term)
	} else {
		c.ForNames(func() { c.condition(condition, c.topScope()) })
	}
}

// tieElements records that the elements of two variables must keep the same names.
func (c *Checker) tieElements(a, b *Variable) {
	for i := 0; c.Record != nil && i < len(a.Elements); i++ {
		if other := b.termOf[a.Elements[i]]; other != nil {
			symbol.Tie(c.Record.Of(a.termOf[a.Elements[i]].Term), c.Record.Of(other.Term))
		}
	}
}

// RecordLogic records the logic variables in a statement's parts. One statement may become
// several clauses, so their registers cannot serve. For arguments, see LogicOf.
func (c *Checker) RecordLogic(parts []lang.Expr, arguments ...lang.Expr) {
	if c.Record == nil {
		return
	}
	c.ForNames(func() { c.recordScope(c.LogicOf(parts, arguments...), parts, map[string]*symbol.Symbol{}) })
}

func (c *Checker) recordScope(logic Logic, parts []lang.Expr, known map[string]*symbol.Symbol) {
	var inner []*lang.Aggregate
	for _, part := range parts {
		lang.Inspect(part, func(e lang.Expr) bool {
			if name, ok := e.(*lang.Name); ok && logic[name.Text] && name.Text != "_" {
				if known[name.Text] == nil {
					known[name.Text] = &symbol.Symbol{Declared: name.Pos, Name: name.Text, Kind: symbol.Logic}
				}
				c.Record.Note(name, known[name.Text])
			}
			aggregate, isAggregate := e.(*lang.Aggregate)
			if isAggregate {
				inner = append(inner, aggregate)
			}
			return !isAggregate
		})
	}
	for _, aggregate := range inner {
		c.recordScope(logic, slices.Concat(aggregate.Values, aggregate.Body), maps.Clone(known))
	}
}

// finishRecord runs the checks that were queued for their names.
func (c *Checker) finishRecord() {
	faults := c.Faults
	for i := 0; i < len(c.queued); i++ {
		c.Faults = nil
		c.queued[i]()
	}
	if c.Faults = faults; len(faults) > 0 && c.namesOnly {
		c.guessNames()
	}
}

// guessNames gives the plainest meaning to the names that a fault kept from being looked up.
func (c *Checker) guessNames() {
	seen := make(map[lang.Expr]bool, len(c.Record.Uses))
	for _, use := range c.Record.Uses {
		seen[use.Expr] = true
	}
	guess := func(e lang.Expr) {
		if seen[e] {
			return
		}
		seen[e] = true
		switch e := e.(type) {
		case *lang.Name:
			c.FindVariable(e)
		case *lang.Attribute:
			c.FindTerm(c.FindVariable(e.Of), e.Name)
		case *lang.Is:
			if owner, _ := lang.Unparen(e.Subject).(*lang.Name); e.Owner != nil || owner != nil {
				c.FindTerm(c.FindVariable(cmp.Or(e.Owner, owner)), e.Term)
			}
		case *lang.Call:
			if r := c.Relations[e.Func.Text]; r != nil && c.function(e) == nil {
				c.Record.Refer(e.Func, r.Relation)
			}
			c.Record.Note(e.Func, nil)
			for _, arg := range e.Args { // those of an atom are constants
				if c.function(e) == nil && c.Relations[e.Func.Text] != nil && c.isConstant(nil, arg) {
					seen[arg] = true
				}
			}
		}
	}
	lang.Rewrite(c.Model.Statements, func(e lang.Expr) lang.Expr {
		if _, isName := e.(*lang.Name); !isName && !seen[e] { // a name by itself may be a setting's
			lang.Inspect(e, func(e lang.Expr) bool { guess(e); return true })
		}
		return e
	})
}

// Resolve checks a file only to record its names, and returns the models that it uses, by
// alias. It does not link them, which would take models without faults, and leave out the
// outputs that nothing reads yet. It puts their outputs in scope instead.
func (c *Checker) Resolve(file *lang.File) map[string]*plan.Model {
	c.Record, c.namesOnly = symbol.NewRecord(), true
	used, models := map[*lang.Use]*Checker{}, map[string]*plan.Model{}
	for use := range file.Uses() {
		if c.Record.Refer(use.Alias, use); use.Model != nil {
			used[use] = c.Fresh()
			used[use].Resolve(use.Model.File)
			c.borrow(use.Alias.Text, used[use])
			models[use.Alias.Text] = used[use].Model
		}
	}
	c.Declare(file, file.Statements)
	for use := range file.Uses() {
		c.recordBindings(use, used[use])
	}
	c.DefineAll()
	return models
}

// borrow puts the outputs of a used model in scope, for their names alone.
func (c *Checker) borrow(alias string, used *Checker) {
	for _, output := range used.Model.Outputs {
		for _, r := range output.Relations {
			standIn := c.newRelation(&plan.Relation{Pos: r.Pos, Name: r.Name, Columns: r.Columns, Role: lang.Input, Hidden: true})
			c.Relations[alias+"."+r.Name] = standIn
			c.Record.Alias(standIn.Relation, r)
		}
		if v := used.Variables[output.Name]; v != nil && v.Variable == output {
			c.Variables[alias+"."+v.Name], c.Model.Named[alias+"."+v.Name] = v, output
		}
	}
}

// recordBindings records the names in the bindings of a borrowed model, which is nil if it
// could not be read, and the inputs that are bound by their names alone.
func (c *Checker) recordBindings(use *lang.Use, used *Checker) {
	bound := map[string]bool{}
	for _, item := range use.Body.Items() {
		binding, ok := item.(*lang.Term)
		if !ok {
			continue
		}
		name, value := binding.Name, binding.Value
		switch bound[name.Text] = true; {
		case used == nil || !used.HasInput(name.Text):
			c.Skip(value)
		case used.Relations[name.Text] != nil && used.Relations[name.Text].Role == lang.Input:
			c.Record.Refer(name, used.Relations[name.Text].Relation)
			if to, ok := value.(*lang.Name); ok && c.Relations[to.Text] != nil {
				c.Record.Refer(to, c.Relations[to.Text].Relation)
			}
		default:
			c.Record.Refer(name, used.Variables[name.Text].Variable)
			c.ForNames(func() { c.boundCells(used.Variables[name.Text], value) })
		}
	}
	if used == nil {
		return
	}
	bind := func(input, to any) {
		c.Record.Bindings = append(c.Record.Bindings, symbol.Binding{Use: use, Input: c.Record.Of(input), To: c.Record.Of(to)})
	}
	for _, input := range used.Model.Inputs {
		if to := c.Variables[input.Name]; to != nil && !bound[input.Name] && !input.Implied && !to.Implied {
			bind(input, to.Variable)
			c.tieElements(used.Variables[input.Name], to)
		}
	}
	for _, input := range used.Model.InputRelations() {
		if to := c.Relations[input.Name]; to != nil && !bound[input.Name] {
			bind(input, to.Relation)
		}
	}
}
