// Package resonance lowers a resonance block, and reads the memory that training wrote for it.
package compiler

import (
	"fmt"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/resonance"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/op"
	"github.com/fzr-lang/fzr/lang"
)

// A resonanceBlock is a `resonance(…) { … }` on its way to a step.
type resonanceBlock struct {
	*compiler
	*plan.Resonance
	owner  *variable
	syntax *lang.Engine
	chosen resonance.Settings

	settings   map[string]*lang.Setting
	scales     []*lang.Setting
	categories []*lang.Term
}

// newResonance declares a block. Its variable is a category where the source lists all its
// elements, or will once it is trained. Otherwise it is the category's number, from 1.
func newResonance(c *compiler, v *variable, syntax *lang.Engine) engine {
	b := &resonanceBlock{compiler: c, Resonance: &plan.Resonance{Variable: v.Variable}, owner: v, syntax: syntax}
	before := len(c.faults)
	b.sortItems()
	b.readSettings()
	if b.Memory = resonance.New(b.chosen, nil); len(c.faults) == before {
		b.readMemory()
	}
	if b.Online || b.chosen.Mode != resonance.Cosine || b.settings["memory"] != nil {
		return b
	}
	var names []*lang.Name
	for _, category := range b.categories {
		names = append(names, category.Name)
	}
	for i := len(names); b.Memory.Learned == nil && i < max(b.chosen.Clusters, 1); i++ {
		names = append(names, &lang.Name{Pos: v.Pos, Text: fmt.Sprint("c", i+1)})
	}
	v.Kind = plan.Category
	for _, name := range names {
		c.addElement(v, name)
	}
	return b
}

func (b *resonanceBlock) sortItems() {
	b.settings = map[string]*lang.Setting{}
	for _, item := range b.syntax.Body.Items() {
		switch item := item.(type) {
		case *lang.Remark:
		case *lang.Term:
			b.categories, b.Names = append(b.categories, item), append(b.Names, item.Name.Text)
		case *lang.Setting:
			if name := item.Name.Text; name == "scale" {
				b.scales = append(b.scales, item)
			} else if slices.Contains(resonanceSettings, name) {
				b.isNew(item, b.settings)
			} else {
				b.faults.Errorf(item.Name, "setting", "resonance has no setting %s", name).Suggest(name, resonanceSettings)
			}
		default:
			b.faults.Errorf(item, "declaration", "resonance takes settings and categories, and no clauses")
		}
	}
}

func (b *resonanceBlock) Plan() {
	c, v := b.compiler, b.owner
	if from := b.settings["learned_from"]; from != nil {
		c.skip(from.Value)
	}
	var reading []operand
	for _, arg := range b.syntax.Args {
		reading = append(reading, c.argument(arg))
	}
	all := operand{}.with(reading...)
	v.Ring, v.absent = all.ring+1, len(all.absent) > 0 || b.Online && b.Memory.Learned == nil

	b.Reading = plan.Slot(len(c.model.Slots))
	for _, number := range reading {
		c.emit(&plan.Assign{To: c.slot(""), Value: number.Expr})
	}
	if len(reading) > 0 {
		c.model.Slots[b.Reading] = v.Name + " reading"
	}
	b.Result = c.slot(v.Name + " category")
	for cell, name := range []string{"match", "novelty", "created", "full"} {
		slot := c.slot(v.Name + " " + name)
		if b.Online || cell+1 < resonance.CreatedCell {
			v.Attributes = append(v.Attributes, plan.Attribute{Name: name, Slot: slot, IsDegree: true, Optional: v.absent})
		}
	}
	c.emit(b.Resonance)
	if v.Given = b.Result; v.Kind == plan.Number {
		v.Given = c.store(v.Name, plan.Apply(op.Add, b.Result, plan.Const(1)))
		b.nameNumbers(v)
	}
}

// nameNumbers lets rules say `state is idle` where the variable is a number.
func (b *resonanceBlock) nameNumbers(v *variable) {
	for i, category := range b.categories {
		if t := b.addTerm(v, category.Name, i); t != nil {
			t.setDegree(b.store(v.Name+" is "+t.Name, plan.Apply(op.Equal, b.Result, plan.Const(i))), v.absent)
		}
	}
}
