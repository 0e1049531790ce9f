package check

import (
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/symbol"
	"github.com/fzr-lang/fzr/lang"
)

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
