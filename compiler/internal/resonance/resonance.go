// Package resonance lowers a resonance block, and reads the memory that training wrote for it.
package resonance

import (
	"fmt"
	"slices"

	"github.com/fzr-lang/fzr/compiler/internal/check"
	"github.com/fzr-lang/fzr/internal/kernel/resonance"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/op"
	"github.com/fzr-lang/fzr/lang"
)

// A block is a `resonance(…) { … }` on its way to a step.
type block struct {
	*check.Checker
	*plan.Resonance
	owner  *check.Variable
	syntax *lang.Engine
	config resonance.Settings

	settings   map[string]*lang.Setting
	scales     []*lang.Setting
	categories []*lang.Term
}

// Declare declares a block. Its variable is a category where the source lists all its
// elements, or will once it is trained. Otherwise it is the category's number, from 1.
func Declare(c *check.Checker, v *check.Variable, syntax *lang.Engine) check.Engine {
	b := &block{Checker: c, Resonance: &plan.Resonance{Variable: v.Variable}, owner: v, syntax: syntax}
	before := len(c.Faults)
	b.sortItems()
	b.readSettings()
	if b.Memory = resonance.New(b.config, nil); len(c.Faults) == before {
		b.readMemory()
	}
	if b.Online || b.config.Mode != resonance.Cosine || b.settings["memory"] != nil {
		return b
	}
	var names []*lang.Name
	for _, category := range b.categories {
		names = append(names, category.Name)
	}
	for i := len(names); b.Memory.Learned == nil && i < max(b.config.Clusters, 1); i++ {
		names = append(names, &lang.Name{Pos: v.Pos, Text: fmt.Sprint("c", i+1)})
	}
	v.Kind = plan.Category
	for _, name := range names {
		c.AddElement(v, name)
	}
	return b
}

func (b *block) sortItems() {
	b.settings = map[string]*lang.Setting{}
	for _, item := range b.syntax.Body.Items() {
		switch item := item.(type) {
		case *lang.Remark:
		case *lang.Term:
			b.categories, b.Names = append(b.categories, item), append(b.Names, item.Name.Text)
		case *lang.Setting:
			if name := item.Name.Text; name == "scale" {
				b.scales = append(b.scales, item)
			} else if slices.Contains(settingNames, name) {
				b.NewSetting(item, b.settings)
			} else {
				b.Faults.Errorf(item.Name, "setting", "resonance has no setting %s", name).Suggest(name, settingNames)
			}
		default:
			b.Faults.Errorf(item, "declaration", "resonance takes settings and categories, and no clauses")
		}
	}
}

func (b *block) Plan() {
	c, v := b.Checker, b.owner
	if from := b.settings["learned_from"]; from != nil {
		c.Skip(from.Value)
	}
	var reading []check.Operand
	for _, arg := range b.syntax.Args {
		reading = append(reading, c.Argument(arg))
	}
	all := check.Operand{}.With(reading...)
	v.Ring, v.MayBeAbsent = all.Ring+1, len(all.Absent) > 0 || b.Online && b.Memory.Learned == nil

	b.Reading = plan.Slot(len(c.Model.Slots))
	for _, number := range reading {
		c.Emit(&plan.Assign{To: c.Slot(""), Value: number.Expr})
	}
	if len(reading) > 0 {
		c.Model.Slots[b.Reading] = v.Name + " reading"
	}
	b.Result = c.Slot(v.Name + " category")
	for cell, name := range []string{"match", "novelty", "created", "full"} {
		slot := c.Slot(v.Name + " " + name)
		if b.Online || cell+1 < resonance.CreatedCell {
			v.Attributes = append(v.Attributes, plan.Attribute{Name: name, Slot: slot, IsDegree: true, Optional: v.MayBeAbsent})
		}
	}
	c.Emit(b.Resonance)
	if v.Given = b.Result; v.Kind == plan.Number {
		v.Given = c.Store(v.Name, plan.Apply(op.Add, b.Result, plan.Const(1)))
		b.nameNumbers(v)
	}
}

// nameNumbers lets rules say `state is idle` where the variable is a number.
func (b *block) nameNumbers(v *check.Variable) {
	for i, category := range b.categories {
		if t := b.AddTerm(v, category.Name, i); t != nil {
			t.SetDegree(b.Store(v.Name+" is "+t.Name, plan.Apply(op.Equal, b.Result, plan.Const(i))), v.MayBeAbsent)
		}
	}
}
