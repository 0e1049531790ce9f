package check

import (
	"cmp"
	"math"
	"slices"

	"github.com/fzr-lang/fzr/compiler/internal/defuzzify"
	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/op"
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
	case "ties":
		c.Choice(setting, setting.Value, "first")
		if v.Kind != plan.Category && v.Kind != plan.Name || v.Syntax.IsGiven() || v.Syntax.Value != nil {
			c.Faults.Errorf(setting.Name, "setting", "ties applies to a category or a text that rules conclude")
		}
	case "zone", "dates":
		c.timeSetting(v, setting)
	case "otherwise":
		if v.Kind != plan.Category || !v.Syntax.IsGiven() {
			c.Faults.Errorf(setting.Name, "setting", "otherwise applies to an input that is a category")
		} else if t := c.element(v, setting.Value); t != nil {
			v.Otherwise = t.Name
		}
	case "fixed":
		c.fixedSetting(v, setting)
	case "symmetric":
		v.Symmetric = c.Choice(setting, setting.Value, "no", "yes") == "yes"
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
			Suggest(setting.Name.Text, []string{"outside", "default", "defuzzify", "aggregate", "pass", "ties", "column", "fixed", "symmetric", "otherwise", "zone", "dates"})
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

// An option is one distinct thing that rules conclude about a variable.
type option struct {
	text        string
	first       lang.Expr                 // the first conclusion that names it
	term        *Term                     // nil for a number that a rule spells out
	hedge       func(plan.Expr) plan.Expr // of the set, or nil
	straight    bool                      // the hedge keeps lines straight
	affirms     bool                      // no hedge turns the term around
	imply       fuzzy.Norm
	isNumber    bool
	number      Operand
	lowerNumber plan.Expr // where that number is the upper end of an interval
	rules       int       // that conclude it
	ordinary    bool      // a rule that is no override concludes it
	index       int32
}

// set is the option's set on its range. The triangles of an even partition stay
// whole, so that the first and last are centred on the range's ends.
func (o *option) set(of *Term) stdlib.Set {
	set, v := of.set, of.owner
	if o.hedge != nil {
		set.Shape = plan.ShapeExpr{Expr: o.hedge(&plan.Member{Shape: set.Shape, X: plan.Arg{}})}
		set.Straight, set.Rough = set.Straight && o.straight, set.Rough || !o.straight
	}
	switch {
	case !o.affirms:
		set.Low, set.High = v.Low, v.High
	case o.term.syntax != nil:
		set.Low, set.High = max(set.Low, v.Low), min(set.High, v.High)
	}
	return set
}

// A choice is what one writer concludes.
type choice struct {
	*option
	firingHedge func(plan.Expr) plan.Expr // or nil
}

type optionKey struct {
	text  string
	imply fuzzy.Norm
}

// chooseOptions finds the options, and the way in which they are defuzzified.
func (c *Checker) chooseOptions(p *inference) {
	c.chooseReduction(p)
	known := map[optionKey]*option{}
	add := func(o *option) *option {
		if p.weighted() || o.isNumber || p.Kind == plan.Category && o.hedge == nil {
			o.imply = fuzzy.ByMin // it makes no difference
		}
		key := optionKey{o.text, o.imply}
		if known[key] == nil {
			known[key], p.options = o, append(p.options, o)
		} else if o.term == nil {
			_, number := lang.Assignment(o.first)
			if p.Kind == plan.Name {
				c.ForNames(func() { c.text(number, c.topScope()) })
			} else {
				c.Skip(number)
			}
		}
		return known[key]
	}
	for i := 0; p.Kind == plan.Category && i < len(p.AllTerms); i++ {
		add(&option{text: "is " + p.AllTerms[i].Name, term: p.AllTerms[i], affirms: true, ordinary: true})
	}
	for _, w := range p.writers {
		chosen := c.readConclusion(p, w)
		if chosen.option != nil {
			chosen.option = add(chosen.option)
			chosen.rules++
			chosen.ordinary = chosen.ordinary || !w.rule.Syntax.Override
		}
		p.chosen = append(p.chosen, chosen)
	}

	// Only a graded option has a slot for its aggregated firing.
	rank := func(o *option) int {
		if p.weighted() && o.term == nil || !p.weighted() && o.isNumber && !o.ordinary {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(p.options, func(a, b *option) int { return cmp.Compare(rank(a), rank(b)) })
	meanings := map[string]int32{}
	for i, o := range p.options {
		if o.index = int32(i); rank(o) == 0 {
			p.plan.Graded++
			if !p.weighted() && o.isNumber != p.options[0].isNumber {
				c.Faults.Errorf(o.first, "conclusion", "rules conclude both numbers and shapes for %s", p.plan.Name).
					Hintf("only weighted_average and weighted_sum can defuzzify such a mix")
			}
		}
		if _, seen := meanings[o.text]; !seen {
			meanings[o.text] = o.index
		}
		planned := fuzzy.Option{Meaning: meanings[o.text], Imply: o.imply, Direct: o.isNumber && (o.term == nil || rank(o) == 1)}
		if o.isNumber || p.weighted() {
			o.number = c.concludedNumber(p, o)
			planned.Number, p.Ring = o.number.Expr, max(p.Ring, o.number.Ring)
			if o.lowerNumber != nil && planned.Direct && !o.ordinary {
				planned.Number = midway(o.lowerNumber, o.number.Expr)
			} else if o.lowerNumber != nil {
				planned.LowerNumber = o.lowerNumber
			}
		}
		p.plan.Options = append(p.plan.Options, planned)
	}
}

func (c *Checker) chooseReduction(p *inference) {
	if p.defuzzify != nil {
		p.reduce = p.defuzzify.Reduction
		return
	}
	for _, w := range p.writers {
		is, namesTerm := w.conclusion.(*lang.Is)
		isNumber := !namesTerm || p.termOf[is.Term.Text] != nil && p.termOf[is.Term.Text].isNumber()
		if p.Kind == plan.Number && isNumber && !w.rule.Syntax.Override {
			p.reduce = fuzzy.WeightedAverage
		}
	}
}

// readConclusion returns a choice without an option after a fault.
func (c *Checker) readConclusion(p *inference, w writer) (chosen choice) {
	is, namesTerm := w.conclusion.(*lang.Is)
	o := &option{first: w.conclusion, imply: w.rule.group.imply, affirms: true}
	switch _, number := lang.Assignment(w.conclusion); {
	case namesTerm:
		o.term = c.LookupTerm(p.Variable, is.Term)
	case p.Kind == plan.Name:
		o.text, o.imply = "= "+lang.Text(number), fuzzy.ByMin
		return choice{option: o}
	case p.Kind == plan.Number:
		o.text, o.isNumber = "= "+lang.Text(number), true
		return choice{option: o}
	default:
		o.term, is = c.element(p.Variable, number), &lang.Is{}
	}
	if o.term == nil {
		return choice{}
	}
	o.term.Used, o.text, o.isNumber = true, "is "+o.term.Name, o.term.isNumber()
	hedges := c.hedges(is)
	if len(hedges) == 0 {
		return choice{option: o}
	}
	apply := func(x plan.Expr) plan.Expr {
		for _, hedge := range hedges {
			x = hedge(x)
		}
		return x
	}
	if w.rule.group.hedgesFiring {
		return choice{o, apply}
	}
	if o.isNumber || p.weighted() {
		if !keepsZero(is) {
			c.Faults.Errorf(is, "conclusion", "%s stands for a number here, which has no complement", lang.Quote(o.term.Name))
		}
		return choice{o, apply}
	}
	o.text = lang.Text(&lang.Is{Subject: &lang.Number{}, Hedges: is.Hedges, Term: is.Term, Power: is.Power})[len("0 "):]
	o.hedge, o.affirms = apply, keepsZero(is)
	o.straight = is.Power == nil && !slices.ContainsFunc(is.Hedges, func(word *lang.Name) bool { return word.Text != "not" })
	return choice{option: o}
}

// concludedNumber is the number that an option stands for: its expression, the
// place where a monotone term has the firing degree, or else the term's centroid.
func (c *Checker) concludedNumber(p *inference, o *option) Operand {
	t := o.term
	switch {
	case t == nil || t.set.Shape == nil:
		_, syntax := lang.Assignment(o.first)
		if t != nil {
			syntax = t.syntax
		}
		call := intervalCall(syntax)
		if call == nil {
			return c.spelledNumber(syntax)
		}
		if !c.takes(stdlib.Between, call) {
			return faulty
		}
		lower, upper := c.spelledNumber(call.Args[0]), c.spelledNumber(call.Args[1])
		o.lowerNumber = lower.Expr
		return merged(upper.Expr, lower, upper)
	case t.monotone != nil:
		var degree plan.Expr = plan.Arg{}
		if t.height != 1 {
			degree = plan.Apply(op.Min, plan.Const(1), plan.Apply(op.Divide, degree, plan.Const(t.height)))
		}
		var number plan.Expr = &plan.Inverse{Shape: t.monotone, X: degree}
		if math.IsInf(t.set.Low, 0) && math.IsInf(t.set.High, 0) { // it nears 0 or 1 only at infinity
			number = plan.Apply(op.Clamp, number, plan.Const(p.Low), plan.Const(p.High))
		}
		return Operand{Expr: number}
	case t.set.Low == t.set.High:
		return Operand{Expr: plan.Const(t.set.Low)}
	}
	set := o.set(t)
	if !math.IsInf(set.High-set.Low, 0) && c.Planning() {
		if area, centre := defuzzify.Measure(set); area > 0 {
			return Operand{Expr: plan.Const(centre)}
		}
	}
	if c.Planning() {
		c.Faults.Errorf(t, "term", "%s has no centre within a finite range of %s", lang.Quote(t.Name), p.plan.Name)
	}
	return faulty
}

func (c *Checker) spelledNumber(syntax lang.Expr) Operand {
	in := c.topScope()
	in.local, in.firing = true, true
	number := c.number(syntax, in)
	if constant, ok := number.Expr.(plan.Const); ok && !value.IsFinite(float64(constant)) {
		c.Faults.Errorf(syntax, "value", "this is not a finite number")
	}
	number.Expr = inSlotOrder(linear(number.Expr))
	return number
}
