//go:build unix

package main

import (
	"cmp"
	"fmt"
	"math"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/op"
)

// againstZ3 gives z3 the model's last promise, in exact real arithmetic.
func againstZ3(model *plan.Model, ours time.Duration) (took, ratio string) {
	problem, ok := encode(model)
	if !ok {
		return "cannot be stated", ""
	}
	// It gets just long enough to show the lead that we claim, in whole seconds of processor time.
	const lead = 10
	z3 := exec.Command("sh", "-c", fmt.Sprintf("ulimit -t %d; exec z3 -in", 1+int(1.5*lead*ours.Seconds())))
	z3.Stdin = strings.NewReader(problem)
	answer, err := z3.Output()
	if z3.ProcessState == nil {
		return err.Error(), ""
	}
	spent := z3.ProcessState.UserTime() + z3.ProcessState.SystemTime()
	took, ratio = fmt.Sprintf("%.0f ms", spent.Seconds()*1000), fmt.Sprintf("%.0f", spent.Seconds()/ours.Seconds())
	if word := strings.TrimSpace(string(answer)); word != "unsat" {
		return took + ", " + cmp.Or(word, "stopped"), "over " + ratio
	}
	return took, ratio
}

// A term is a number, and whether it has a value.
type term struct{ number, known string }

// An encoder writes the slots that a claim needs, as definitions over one record.
type encoder struct {
	*plan.Model
	text   *strings.Builder
	suffix string
	terms  map[plan.Slot]term
	failed bool
}

func encode(model *plan.Model) (string, bool) {
	model = model.WithPromises()
	promise := model.Promises[len(model.Promises)-1]
	claim, text := promise.Expected[0], &strings.Builder{}
	text.WriteString("(define-fun lo ((a Real) (b Real)) Real (ite (< a b) a b))\n(define-fun hi ((a Real) (b Real)) Real (ite (> a b) a b))\n")
	e := &encoder{Model: model, text: text, suffix: "a", terms: map[plan.Slot]term{}}
	for _, v := range model.Inputs {
		e.declare(v)
	}
	for _, premise := range promise.Given {
		truth := e.expr(premise.Truth)
		fmt.Fprintf(text, "(assert (and %s (= %s 1.0)))\n", truth.known, truth.number)
	}
	switch subject := e.expr(claim.Subject); claim.Kind {
	case plan.Holding:
		fmt.Fprintf(text, "(assert (not (and %s (= %s 1.0))))\n", subject.known, subject.number)
	case plan.Bounded:
		fmt.Fprintf(text, "(assert (not (and %s (<= %s %s))))\n", subject.known, subject.number, e.expr(claim.Limit).number)
	default:
		later := &encoder{Model: model, text: text, suffix: "b", terms: map[plan.Slot]term{}}
		for _, v := range model.Inputs {
			later.terms[v.Given] = e.terms[v.Given]
		}
		later.declare(claim.Along)
		other := later.expr(claim.Subject)
		fmt.Fprintf(text, "(assert (and (< %s %s) %s %s (> (- %s %s) %s)))\n", e.terms[claim.Along.Given].number, later.terms[claim.Along.Given].number,
			subject.known, other.known, subject.number, other.number, numeral(claim.Within))
	}
	return text.String() + "(check-sat)\n", !e.failed
}

// numeral has twelve digits, since long fractions would slow z3 for no gain.
func numeral(x float64) string {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', 12, 64), 64)
	if x < 0 {
		return "(- " + numeral(-x) + ")"
	}
	text := strconv.FormatFloat(math.Abs(x), 'f', -1, 64)
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return text
}

func (e *encoder) declare(v *plan.Variable) {
	t := term{fmt.Sprint("x", v.Given, e.suffix), "true"}
	fmt.Fprintf(e.text, "(declare-const %s Real)\n", t.number)
	if v.Optional {
		t.known = "has" + t.number
		fmt.Fprintf(e.text, "(declare-const %s Bool)\n", t.known)
	}
	for sense, end := range map[string]float64{">=": v.Low, "<=": v.High} {
		if !math.IsInf(end, 0) {
			fmt.Fprintf(e.text, "(assert (%s %s %s))\n", sense, t.number, numeral(end))
		}
	}
	e.terms[v.Given] = t
}

func (e *encoder) define(sort, format string, args ...any) string {
	name := fmt.Sprint("t", e.text.Len())
	fmt.Fprintf(e.text, "(define-fun %s () %s %s)\n", name, sort, fmt.Sprintf(format, args...))
	return name
}

func (e *encoder) slot(slot plan.Slot) term {
	for _, step := range e.Steps {
		if _, done := e.terms[slot]; done {
			break
		}
		plan.Writes(step, func(written plan.Slot) {
			if written != slot {
				return
			}
			switch step := step.(type) {
			case *plan.Assign:
				t := e.expr(step.Value)
				e.terms[slot] = term{e.define("Real", "%s", t.number), e.define("Bool", "%s", t.known)}
			case *plan.Admit:
				e.terms[slot] = e.slot(step.From)
			case *plan.Infer:
				e.infer(step.RuleBase)
			}
		})
	}
	return e.terms[slot]
}

func (e *encoder) expr(x plan.Expr) term {
	line := func(of string, foot, slope float64) string {
		return fmt.Sprintf("(* (- %s %s) %s)", of, numeral(foot), numeral(slope))
	}
	switch x := x.(type) {
	case plan.Const:
		if math.IsNaN(float64(x)) {
			return term{"0.0", "false"}
		}
		return term{numeral(float64(x)), "true"}
	case plan.Slot:
		return e.slot(x)
	case *plan.Linear:
		sum := "(+ 0.0 " + numeral(x.Constant)
		for _, part := range x.Terms {
			sum += fmt.Sprintf(" (* %s %s)", numeral(part.Factor), e.slot(part.Slot).number)
		}
		return term{sum + ")", "true"}
	case *plan.Member:
		of := e.expr(x.X)
		switch s := x.Shape.(type) {
		case fuzzy.Ramp:
			return term{"(hi 0.0 (lo 1.0 " + line(of.number, s.Foot, s.Slope) + "))", of.known}
		case fuzzy.Trapezoid:
			return term{"(hi 0.0 (lo 1.0 (lo " + line(of.number, s.Left, s.Rise) + " " + line(of.number, s.Right, -s.Fall) + ")))", of.known}
		}
	case *plan.Call:
		return e.call(x)
	}
	e.failed = true
	return term{"0.0", "true"}
}

func (e *encoder) call(call *plan.Call) term {
	var args [3]term
	for i, arg := range call.Args {
		args[i] = e.expr(arg)
	}
	x, y, z := args[0], args[1], args[2]
	both := "(and " + x.known + " " + y.known + ")"
	switch name := call.Op.Row().Name; {
	case call.Op == op.Missing:
		return term{"(ite " + x.known + " 0.0 1.0)", "true"}
	case call.Op == op.Otherwise:
		return term{fmt.Sprintf("(ite %s %s %s)", x.known, x.number, y.number), "(or " + x.known + " " + y.known + ")"}
	case call.Op == op.When:
		holds := "(> " + x.number + " 0.5)"
		return term{fmt.Sprintf("(ite %s %s %s)", holds, y.number, z.number), fmt.Sprintf("(and %s (ite %s %s %s))", x.known, holds, y.known, z.known)}
	case call.Op == op.Not:
		return term{"(- 1.0 " + x.number + ")", x.known}
	case call.Op == op.AtMost || call.Op == op.AtLeast:
		return term{fmt.Sprintf("(ite (%s %s %s) 1.0 0.0)", name, x.number, y.number), both}
	case op.Add <= call.Op && call.Op <= op.Divide:
		return term{fmt.Sprintf("(%s %s %s)", name, x.number, y.number), both}
	}
	norm, isNorm := norms[call.Op]
	e.failed = e.failed || !isNorm
	return term{fmt.Sprintf("(%s %s %s)", norm, x.number, y.number), both}
}

var norms = map[op.Op]string{op.Min: "lo", op.Max: "hi", op.Product: "*"}

// infer states a centroid by the compiler's own polynomials, which is the best encoding that we know.
func (e *encoder) infer(base *fuzzy.RuleBase) {
	levels, area, moment := slices.Repeat([]string{"0.0"}, len(base.Options)), "0.0", "0.0"
	var fired []string
	for _, table := range base.Rules {
		for row := range slices.Chunk(table.Rows, table.Width) {
			degree := e.slot(plan.Slot(row[1])).number
			for _, slot := range row[2:] {
				degree = e.define("Real", "(%s %s %s)", norms[op.Norm(table.And)], degree, e.slot(plan.Slot(slot)).number)
			}
			levels[row[0]], fired = e.define("Real", "(hi %s %s)", levels[row[0]], degree), append(fired, "(> "+degree+" 0.0)")
			if number, ok := base.Options[row[0]].Number.(plan.Expr); ok {
				area, moment = area+" "+degree, moment+" (* "+degree+" "+e.expr(number).number+")"
			}
		}
		e.failed = e.failed || table.Weights != nil || table.Select != nil
	}
	fill := func(b fuzzy.Band, level string) {
		u := e.define("Real", "(- (hi %[1]s (lo %[2]s %[3]s)) %[1]s)", numeral(b.From), numeral(b.Top), level)
		area += fmt.Sprintf(" (* %[1]s (+ %[2]s (* %[1]s %[3]s)))", u, numeral(b.Area[0]), numeral(b.Area[1]))
		moment += fmt.Sprintf(" (* %[1]s (+ %[2]s (* %[1]s (+ %[3]s (* %[1]s %[4]s)))))", u, numeral(b.Moment[0]), numeral(b.Moment[1]), numeral(b.Moment[2]))
	}
	origin := 0.0
	switch d := base.Defuzzifier.(type) {
	case *fuzzy.Bands:
		origin = d.Axis.Origin
		for _, b := range d.Bands {
			fill(b, "(lo "+levels[b.A]+" "+levels[b.B]+")")
		}
	case *fuzzy.Polygons:
		origin = d.Axis.Origin
		for _, region := range d.Regions {
			levels = append(levels, e.define("Real", "(hi %s %s)", levels[region.A], levels[region.B]))
			for _, b := range region.Bands {
				fill(b, levels[len(levels)-1])
			}
		}
	case *fuzzy.Weighted:
	default:
		e.failed = true
	}
	known := e.define("Bool", "(or false %s)", strings.Join(fired, " "))
	e.terms[plan.Slot(base.Value)] = term{e.define("Real", "(+ %s (/ (+ %s) (+ %s)))", numeral(origin), moment, area), known}
}
