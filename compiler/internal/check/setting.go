package check

import (
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/stdlib"
)

// VariableSetting applies one of the settings that any variable has.
func (c *Checker) VariableSetting(v *Variable, setting *lang.Setting) {
	switch setting.Name.Text {
	case "outside":
		v.outside = c.Choice(setting, setting.Value, "clamp", "saturate", "error", "extend")
		if v.Syntax.Range == nil {
			c.Faults.Errorf(setting.Name, "setting", "outside applies to a variable with a range")
		}
	case "default":
		v.Default, v.Optional = setting.Value, true
	case "defuzzify":
		v.defuzzify = stdlib.Defuzzifiers.Find(c.Choice(setting, setting.Value, stdlib.Defuzzifiers.Names()...))
		if v.Kind != plan.Number {
			c.Faults.Errorf(setting.Name, "setting", "defuzzify applies to a number, and %s has elements", lang.Quote(v.Name))
		}
	case "aggregate":
		v.aggregate = c.norm(setting, stdlib.SNorms)
	case "pass":
		if v.orZero = lang.Text(setting.Value) == "degree or 0"; v.orZero {
			v.pass = "degree"
		} else {
			v.pass = c.Choice(setting, setting.Value, "set", "degree", "value", "degree or 0")
		}
	case "fixed":
		c.fixedSetting(v, setting)
	case "column":
		switch column := setting.Value.(type) {
		case *lang.String:
			v.Column = column.Value
		case *lang.Name:
			v.Column = column.Text
		default:
			c.Faults.Errorf(column, "setting", "a column is a name, or a text in double quotes")
		}
		if len(v.Syntax.Names) > 1 || v.Syntax.Role == lang.Internal {
			c.Faults.Errorf(setting.Name, "setting", "column applies to a single input or output")
		}
	default:
		c.Faults.Errorf(setting.Name, "setting", "a variable has no setting %s", setting.Name.Text).
			Suggest(setting.Name.Text, []string{"outside", "default", "defuzzify", "aggregate", "pass", "column", "fixed"})
	}
}

// NewSetting records a setting, and reports one that is given twice.
func (c *Checker) NewSetting(setting *lang.Setting, seen map[string]*lang.Setting) bool {
	if earlier := seen[setting.Name.Text]; earlier != nil {
		c.Faults.Errorf(setting.Name, "setting", "%s is already set on line %d", setting.Name.Text, earlier.Line()).See(earlier)
		return false
	}
	seen[setting.Name.Text] = setting
	return true
}

// Choice returns the word that a setting names, or the first choice after a fault.
func (c *Checker) Choice(setting *lang.Setting, value lang.Expr, choices ...string) string {
	word := lang.Text(value)
	if slices.Contains(choices, word) {
		return word
	}
	c.Faults.Errorf(value, "setting", "%s cannot be %s", setting.Name.Text, word).Suggest(word, choices)
	return choices[0]
}

func (c *Checker) norm(setting *lang.Setting, norms stdlib.Table[stdlib.Norm]) fuzzy.Norm {
	return norms.Find(c.Choice(setting, setting.Value, norms.Names()...)).Norm
}

// WholeSetting reads a count, such as the budget of a search.
func (c *Checker) WholeSetting(setting *lang.Setting, least float64) int64 {
	const greatest = 1e15
	number, ok := setting.Value.(*lang.Number)
	if !ok || number.Value < least || number.Value > greatest || number.Value != math.Floor(number.Value) {
		c.Faults.Errorf(setting.Value, "setting", "%s is a whole number in %v..1e15", setting.Name.Text, least)
		return 0
	}
	return int64(number.Value)
}

// WholeNumber reads a count. It returns the least after a fault.
func (c *Checker) WholeNumber(name string, e lang.Expr, least, most int) int {
	if n, ok := e.(*lang.Number); ok && n.Value == math.Floor(n.Value) && float64(least) <= n.Value && n.Value <= float64(most) {
		return int(n.Value)
	}
	c.Faults.Errorf(e, "setting", "%s is a whole number from %d to %d", name, least, most)
	return least
}

// fixedSetting checks `fixed: all` or `fixed: [low, high]`, which only training reads.
func (c *Checker) fixedSetting(v *Variable, setting *lang.Setting) {
	var terms []string
	for _, statement := range v.Syntax.Body.Items() {
		if term, ok := statement.(*lang.Term); ok {
			terms = append(terms, lang.Text(term.Name))
		}
	}
	list, ok := setting.Value.(*lang.List)
	if !ok {
		if word := lang.Text(setting.Value); word != "all" {
			c.Faults.Errorf(setting.Value, "setting", "fixed is all, or a list of terms").Hintf("write fixed: [%s]", word)
		}
		return
	}
	for _, item := range list.Items {
		c.ForNames(func() { c.FindTerm(v, item) })
		if name := lang.Text(item); !slices.Contains(terms, name) {
			c.Faults.Errorf(item, "undefined", "%s has no term %s", lang.Quote(v.Name), name).Suggest(name, terms)
		}
	}
}
