package compiler

import (
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/symbol"
	"github.com/fzr-lang/fzr/lang"
)

// resolve checks a file only to record its names, and returns the models that it uses, by
// alias. It does not link them, which would take models without faults, and leave out the
// outputs that nothing reads yet. It puts their outputs in scope instead.
func (c *compiler) resolve(file *lang.File) map[string]*plan.Model {
	c.record, c.namesOnly = symbol.NewRecord(), true
	used, models := map[*lang.Use]*compiler{}, map[string]*plan.Model{}
	for use := range file.Uses() {
		if c.record.Refer(use.Alias, use); use.Model != nil {
			used[use] = c.fresh()
			used[use].resolve(use.Model.File)
			c.borrow(use.Alias.Text, used[use])
			models[use.Alias.Text] = used[use].model
		}
	}
	c.declareAll(file, file.Statements)
	for use := range file.Uses() {
		c.recordBindings(use, used[use])
	}
	c.defineAll()
	return models
}

// borrow puts the outputs of a used model in scope, for their names alone.
func (c *compiler) borrow(alias string, used *compiler) {
	for _, output := range used.model.Outputs {
		for _, r := range output.Relations {
			standIn := c.newRelation(&plan.Relation{Pos: r.Pos, Name: r.Name, Columns: r.Columns, Role: lang.Input, Hidden: true})
			c.relations[alias+"."+r.Name] = standIn
			c.record.Alias(standIn.Relation, r)
		}
		if v := used.variables[output.Name]; v != nil && v.Variable == output {
			c.variables[alias+"."+v.Name], c.model.Named[alias+"."+v.Name] = v, output
		}
	}
}

// recordBindings records the names in the bindings of a borrowed model, which is nil if it
// could not be read, and the inputs that are bound by their names alone.
func (c *compiler) recordBindings(use *lang.Use, used *compiler) {
	bound := map[string]bool{}
	for _, item := range use.Body.Items() {
		binding, ok := item.(*lang.Term)
		if !ok {
			continue
		}
		name, value := binding.Name, binding.Value
		switch bound[name.Text] = true; {
		case used == nil || !used.hasInput(name.Text):
			c.skip(value)
		case used.relations[name.Text] != nil && used.relations[name.Text].Role == lang.Input:
			c.record.Refer(name, used.relations[name.Text].Relation)
			if to, ok := value.(*lang.Name); ok && c.relations[to.Text] != nil {
				c.record.Refer(to, c.relations[to.Text].Relation)
			}
		default:
			c.record.Refer(name, used.variables[name.Text].Variable)
			c.forNames(func() { c.boundCells(used.variables[name.Text], value) })
		}
	}
	if used == nil {
		return
	}
	bind := func(input, to any) {
		c.record.Bindings = append(c.record.Bindings, symbol.Binding{Use: use, Input: c.record.Of(input), To: c.record.Of(to)})
	}
	for _, input := range used.model.Inputs {
		if to := c.variables[input.Name]; to != nil && !bound[input.Name] && !input.Implied && !to.Implied {
			bind(input, to.Variable)
			c.tieElements(used.variables[input.Name], to)
		}
	}
	for _, input := range used.model.InputRelations() {
		if to := c.relations[input.Name]; to != nil && !bound[input.Name] {
			bind(input, to.Relation)
		}
	}
}
