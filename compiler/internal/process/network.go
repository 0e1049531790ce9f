package process

import (
	"fmt"
	"maps"
	"slices"

	"github.com/fzr-lang/fzr/compiler/internal/check"
	"github.com/fzr-lang/fzr/compiler/internal/tree"
	"github.com/fzr-lang/fzr/internal/kernel/process"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

const trainAgain = "delete the lines with = from the block, and train it again"

// A networkReader takes the lines that training wrote, and stops at the first fault.
type networkReader struct {
	c     *check.Checker
	block lang.Node
	lines map[string]*lang.Term
}

func (e *block) readNetwork(c *check.Checker) {
	r := networkReader{c, e.syntax.Name, e.learned}
	if format := r.take("format"); format != nil && lang.Text(format) != fmt.Sprint(plan.NetworkFormat) {
		c.Faults.Errorf(format, "network", "this network is stored in format %s, and this fzr reads format %d", lang.Text(format), plan.NetworkFormat).Hintf(trainAgain)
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
