// Package process lowers a process block, and reads the network that training wrote in it.
package process

import (
	"fmt"
	"maps"
	"slices"

	"github.com/fzr-lang/fzr/compiler/internal/check"
	"github.com/fzr-lang/fzr/compiler/internal/tree"
	"github.com/fzr-lang/fzr/internal/kernel/process"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/op"
	"github.com/fzr-lang/fzr/lang"
)

const (
	maxRules      = 256
	maxWindowed   = 10_000 // numbers that one network remembers
	defaultPoints = 32
	defaultClock  = "t"
)

// A block is a `process(…) { … }` on its way to a step.
type block struct {
	plan.Process
	checker *check.Checker
	owner   *check.Variable
	syntax  *lang.Engine
	clock   *lang.Name
	learned map[string]*lang.Term
}

// Declare declares a block.
func Declare(c *check.Checker, v *check.Variable, syntax *lang.Engine) check.Engine {
	e := &block{Process: plan.Process{Variable: v.Variable}, checker: c, owner: v, syntax: syntax, learned: map[string]*lang.Term{}}
	switch {
	case v.Syntax.Signal:
		v.Kind, v.Points = plan.Curve, defaultPoints
	case v.Syntax.Range == nil:
		v.Kind = plan.Category
	}
	for _, item := range syntax.Body.Items() {
		switch item := item.(type) {
		case *lang.Setting:
			if c.NewSetting(item, v.Settings) {
				e.setting(c, v, item)
			}
		case *lang.Term:
			if earlier := e.learned[item.Name.Text]; earlier != nil {
				c.Faults.Errorf(item.Name, "redeclared", "%s is already given on line %d", item.Name.Text, earlier.Line()).See(earlier)
			}
			e.learned[item.Name.Text] = item
			if item.Name.Text == "inputs" {
				c.Skip(item.Value)
			} else if classes, ok := item.Value.(*lang.List); ok && item.Name.Text == "classes" {
				for _, class := range classes.Items {
					c.FindTerm(v, class)
				}
			}
		case *lang.Remark:
		default:
			c.Faults.Errorf(item, "setting", "a process block holds settings, and what training has learned")
		}
	}
	if e.clock == nil && e.Window == 0 && c.Variables[defaultClock] == nil && c.Relations[defaultClock] == nil {
		name := &lang.Name{Pos: syntax.Name.Pos, Text: defaultClock}
		c.DeclareVariable(&lang.Variable{Role: lang.Input, Names: []*lang.Name{name}, Signal: true, Optional: true})
		c.Variables[defaultClock].Implied = true
	}
	return e
}

func (e *block) setting(c *check.Checker, v *check.Variable, setting *lang.Setting) {
	whole := func(least, most int) int { return c.WholeNumber(setting.Name.Text, setting.Value, least, most) }
	switch name := setting.Name.Text; name {
	case "basis":
		e.Settings.Basis = readBasis(c, setting)
	case "functions":
		e.Settings.Functions = whole(1, plan.MaxFunctions)
	case "rules":
		e.Settings.Rules = whole(1, maxRules)
	case "texture":
		choices := []string{plan.TextureAuto: "auto", plan.TextureOn: "on", plan.TextureOff: "off"}
		e.Settings.Texture = plan.Texture(slices.Index(choices, c.Choice(setting, setting.Value, choices...)))
	case "rates":
		if rates := c.PlainNumbers(name, setting.Value, 3); rates != nil && (rates[0] <= 0 || slices.Min(rates) < 0) {
			c.Faults.Errorf(setting.Value, "setting", "no rate is negative, and the first is above 0")
		} else if rates != nil {
			e.Settings.Rates = plan.Rates{Conclusions: rates[0], Centres: rates[1], Widths: rates[2]}
		}
	case "window":
		e.Window = whole(2, maxWindowed/max(1, len(e.syntax.Args)))
	case "points":
		if v.Points = whole(2, plan.MaxSamples); v.Kind != plan.Curve {
			c.Faults.Errorf(setting.Name, "setting", "points applies to a curve").Hintf("write %s signal %s", v.Syntax.Role, lang.Quote(v.Name))
		}
	case "time":
		if e.clock, _ = setting.Value.(*lang.Name); e.clock == nil {
			c.Faults.Errorf(setting.Value, "setting", "time names the input signal that holds the timestamps")
		}
	case "column":
		c.VariableSetting(v, setting)
	default:
		c.Faults.Errorf(setting.Name, "setting", "process has no setting %s", name).
			Suggest(name, []string{"basis", "functions", "rules", "texture", "rates", "window", "points", "time", "column"})
	}
}

func (e *block) Plan() {
	c, v := e.checker, e.owner
	var plain []check.Operand
	for _, arg := range e.syntax.Args {
		plain = append(plain, e.addArgument(c, v, arg)...)
	}
	if len(e.Layout.Signals) == 0 {
		c.Faults.Errorf(e.syntax, "type", "process needs a signal").
			Hintf("declare input signal x, or set window: 50 to read the latest values of numbers; a curve or a category only goes with one of those")
	}
	e.findClock(c, v)
	e.Plain, e.Layout.Plain = scratch(c, len(plain)), len(plain)
	for i, number := range plain {
		c.Emit(&plan.Assign{To: e.Plain[i], Value: number.Expr})
		v.Ring, v.MayBeAbsent = max(v.Ring, number.Ring), v.MayBeAbsent || len(number.Absent) > 0
	}
	v.Ring++

	if e.Outputs = v.Cells(); v.Kind == plan.Category {
		e.Outputs = len(v.Elements)
	}
	e.Novelty = c.Slot(v.Name + " novelty")
	v.Given = e.Novelty + 1
	scratch(c, e.Outputs)
	if v.Kind == plan.Category {
		v.Given = c.Slot(v.Name)
	}
	if len(e.learned) > 0 && c.Planning() {
		e.readNetwork(c)
	}
	c.Emit(&e.Process)

	v.Attributes = []plan.Attribute{{Name: "novelty", Slot: e.Novelty, Optional: v.MayBeAbsent}}
	if v.Kind == plan.Number {
		v.Given = c.Store(v.Name, plan.Apply(op.Clamp, v.Given, plan.Const(v.Low), plan.Const(v.High)))
	}
	for i, t := range v.AllTerms {
		t.SetDegree(e.Novelty+plan.Slot(1+i), v.MayBeAbsent)
	}
}

// scratch adds so many slots, side by side.
func scratch(c *check.Checker, n int) (slots []plan.Slot) {
	for range n {
		slots = append(slots, c.Slot(""))
	}
	return slots
}

// addArgument adds a signal, or else returns the plain numbers that an argument gives.
func (e *block) addArgument(c *check.Checker, v *check.Variable, arg lang.Expr) (plain []check.Operand) {
	var source *check.Variable
	if name, ok := arg.(*lang.Name); ok {
		source = c.FindVariable(name)
	}
	if source != nil && !c.Define(source, arg) {
		return nil
	}
	switch {
	case source != nil && source.Kind == plan.Signal:
		if e.Window > 0 {
			c.Faults.Errorf(arg, "type", "%s is a signal already, and a window slides over numbers", lang.Quote(source.Name))
		}
		e.Signals, e.Layout.Signals = append(e.Signals, source.Variable), append(e.Layout.Signals, lang.Quote(source.Name))
		v.MayBeAbsent = v.MayBeAbsent || source.MayBeAbsent
	case source != nil && source.Kind == plan.Category:
		for _, t := range source.AllTerms {
			plain = append(plain, c.Degree(t, arg))
			e.PlainNames = append(e.PlainNames, lang.Quote(source.Name)+"."+lang.Quote(t.Name))
		}
	case source != nil && source.Kind.IsList():
		for i := range plan.Slot(source.Cells()) {
			plain = append(plain, source.Read(source.Value+i))
			e.PlainNames = append(e.PlainNames, fmt.Sprintf("%s[%d]", lang.Quote(source.Name), i+1))
		}
	case e.Window > 0:
		e.slide(c, v, arg)
	default:
		plain = append(plain, c.Argument(arg))
		e.PlainNames = append(e.PlainNames, lang.Text(arg))
	}
	return plain
}

// slide remembers a number's latest values: each record, every one moves up a slot.
func (e *block) slide(c *check.Checker, v *check.Variable, arg lang.Expr) {
	number, text := c.Argument(arg), lang.Text(arg)
	name, first := v.Name+" window "+text, plan.Slot(len(c.Model.Slots))
	for ago := e.Window - 1; ago > 0; ago-- {
		c.Slot(fmt.Sprintf("%s ago %d", name, ago))
	}
	c.Model.RememberWindow(name, first, e.Window-1)
	c.Emit(&plan.Assign{To: c.Slot(""), Value: number.Expr})
	e.Windows, e.Layout.Signals = append(e.Windows, first), append(e.Layout.Signals, text)
	v.Ring, v.MayBeAbsent = max(v.Ring, number.Ring), true
}

// findClock takes the signal that the block names, or else t unless that is a channel.
func (e *block) findClock(c *check.Checker, v *check.Variable) {
	clock := c.Variables[defaultClock]
	switch {
	case e.clock != nil:
		if clock = c.Lookup(e.clock); clock != nil && (clock.Kind != plan.Signal || e.Window > 0) {
			c.Faults.Errorf(e.clock, "setting", "time names an input signal, and a window has no use for one")
		}
	case clock == nil:
	case clock.Implied && slices.Contains(e.Signals, clock.Variable):
		c.Faults.Errorf(e.syntax, "undefined", "there is no variable %s", defaultClock).Hintf("declare input signal %s", defaultClock)
	case clock.Kind != plan.Signal || e.Window > 0 || isChannel(c, clock):
		clock = nil
	case c.Record != nil:
		c.Record.Of(clock.Variable).Pinned = fmt.Sprintf("%s takes its timestamps from the signal of this name; name one with its setting time", lang.Quote(v.Name))
	}
	if clock != nil && c.Define(clock, v) {
		clock.IsClock = true
		e.Clock, e.Layout.Clock = clock.Variable, lang.Quote(clock.Name)
	}
}

func (e *block) SpellOut() {
	if e.clock == nil && e.Clock != nil && !e.Clock.Implied {
		name := &lang.Name{Pos: e.syntax.Pos, Text: e.Clock.Name}
		e.checker.Record.Refer(name, e.Clock)
		clock := &lang.Setting{Name: &lang.Name{Text: "time"}, Value: name}
		e.syntax.Body = &lang.Block{Statements: append(e.syntax.Body.Items(), clock)}
	}
}

// isChannel reports that some network takes a signal as an argument.
func isChannel(c *check.Checker, signal *check.Variable) bool {
	return slices.ContainsFunc(c.Model.Variables, func(v *plan.Variable) bool {
		engine, ok := v.Syntax.Value.(*lang.Engine)
		return ok && slices.ContainsFunc(engine.Args, func(arg lang.Expr) bool { return lang.Text(arg) == signal.Name })
	})
}

const trainAgain = "delete the lines with = from the block, and train it again"

// A networkReader takes the lines that training wrote, and stops at the first fault.
type networkReader struct {
	c     *check.Checker
	block lang.Node
	lines map[string]*lang.Term
}

func (e *block) readNetwork(c *check.Checker) {
	r := networkReader{c, e.syntax.Name, e.learned}
	format := r.take("format")
	hasShapes := format != nil && lang.Text(format) == fmt.Sprint(plan.NetworkFormat)
	if format != nil && !hasShapes && lang.Text(format) != "1" {
		c.Faults.Errorf(format, "network", "this network is stored in format %s, and this fzr reads formats 1 and %d", lang.Text(format), plan.NetworkFormat).Hintf(trainAgain)
	}
	n := &process.Network{Name: lang.Quote(e.Variable.Name), Layout: e.Layout, Points: e.Variable.Points}
	if inputs := r.take("inputs"); inputs != nil && lang.Text(inputs) != lang.Text(&lang.List{Items: e.syntax.Args}) {
		c.Faults.Errorf(e.syntax, "network", "this network was trained on %s", lang.Text(inputs)).Hintf(trainAgain)
	}
	if classes := e.Variable.Syntax.Over; classes != nil {
		r.checkClasses(e.Variable)
	}
	if basis := r.take("basis"); basis != nil {
		n.Basis = readBasis(c, &lang.Setting{Name: &lang.Name{Text: "basis"}, Value: basis})
	}
	n.Samples, n.Functions = r.count("samples", 1, plan.MaxSamples), r.count("functions", 1, plan.MaxFunctions)
	if r.lines["parts"] != nil {
		n.Parts = r.count("parts", 1, plan.MaxFunctions)
		n.Scales = r.count("scales", 0, process.MostScales(n.Samples, n.Parts))
	}
	if hasShapes {
		n.Stretches = r.count("stretches", 1, min(process.MostStretches, n.Samples))
		n.Marks = r.numbers("marks", len(n.Signals)*len(n.Shapes())*process.Marks)
	}
	n.Mean, n.Scale = r.numbers("mean", n.Features()), r.numbers("scale", n.Features())
	outputs := e.Outputs
	if n.Points > 0 {
		outputs = r.count("strokes", 1, plan.MaxFunctions)
	}
	for j := 1; r.sound() && (j == 1 || r.lines[fmt.Sprint("centre", j)] != nil); j++ {
		if centre := r.lines[fmt.Sprint("centre", j)]; centre != nil {
			e.Lines = append(e.Lines, centre.Line())
		}
		n.Rules = append(n.Rules, r.rule(j, n.Features(), outputs))
	}
	if names := slices.Sorted(maps.Keys(r.lines)); r.sound() && len(names) > 0 {
		c.Faults.Errorf(r.lines[names[0]], "network", "%s is no part of this network", names[0]).Hintf(trainAgain)
	}
	if r.sound() {
		e.Network = n
	}
}

func (r networkReader) sound() bool { return len(r.c.Faults) == 0 }

// take returns a line's value, or nil after any fault.
func (r networkReader) take(name string) lang.Expr {
	line := r.lines[name]
	if delete(r.lines, name); !r.sound() {
		return nil
	}
	if line == nil || line.Value == nil {
		r.c.Faults.Errorf(r.block, "network", "the trained network lacks its line %s = …", name).
			Hintf("a setting is written name: value; otherwise %s", trainAgain)
		return nil
	}
	return line.Value
}

// checkClasses guards against elements that were put in another order.
func (r networkReader) checkClasses(v *plan.Variable) {
	classes, _ := r.take("classes").(*lang.List)
	if r.sound() && (classes == nil || !slices.EqualFunc(classes.Items, v.Elements, func(e lang.Expr, element string) bool { return tree.Spelling(e) == element })) {
		r.c.Faults.Errorf(v, "network", "%s does not have the classes that it was trained on, in their order", lang.Quote(v.Name)).Hintf(trainAgain)
	}
}

func (r networkReader) count(name string, least, most int) int {
	if e := r.take(name); e != nil {
		return r.c.WholeNumber(name, e, least, most)
	}
	return least
}

func (r networkReader) numbers(name string, count int) []float64 {
	if e := r.take(name); e != nil {
		return r.c.PlainNumbers(name, e, count)
	}
	return nil
}

func (r networkReader) rule(j, features, outputs int) process.Rule {
	rule := process.Rule{Centre: r.numbers(fmt.Sprint("centre", j), features)}
	if width := r.take(fmt.Sprint("width", j)); width != nil {
		if rule.Width = r.c.Constant(width); !(1e-100 <= rule.Width && rule.Width <= 1e100) {
			r.c.Faults.Errorf(width, "network", "a width is above 0")
		}
	}
	for k := 1; k <= max(1, outputs); k++ {
		rule.Then = append(rule.Then, r.numbers(fmt.Sprintf("then%d_%d", j, k), 1+features))
	}
	if outputs == 0 && r.sound() {
		r.c.Faults.Errorf(r.block, "network", "a trained network needs a range, or its classes after over").Hintf(trainAgain)
	}
	return rule
}

func readBasis(c *check.Checker, setting *lang.Setting) process.Basis {
	return process.Basis(slices.Index(plan.Bases, c.Choice(setting, setting.Value, plan.Bases...)))
}
