package fis

import (
	"fmt"
	"math"
	"strings"

	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser/internal/system"
)

// A row is a rule that names each variable at most once.
type row struct {
	doc        []string
	cells      map[*system.Variable]string
	weight     float64
	connective int
}

// rows makes a row of each rule, or several where it concludes a variable twice.
func (w *writer) rows() (rows []row) {
	numbers := map[*lang.Term]int{}
	for _, v := range w.Variables {
		for i, term := range v.Terms {
			numbers[term] = i + 1
		}
	}
	var doc []string
	for _, block := range w.Blocks {
		if block.Activation != nil {
			w.Unsupported(block.Activation, "in this format, every rule counts").Hintf("convert to .fll")
		}
		doc = append(doc, block.Doc...)
		for _, rule := range block.Rules {
			rows, doc = append(rows, w.conditionRow(rule, numbers)), append(doc, rule.Doc...)
			rows[len(rows)-1].doc, doc = doc, nil
			for _, conclusion := range rule.Conclusions {
				is := conclusion.(*lang.Is)
				if rows[len(rows)-1].cells[w.Subject(is)] != "" {
					rows = append(rows, w.conditionRow(rule, numbers))
				}
				if system.Hedged(is) && block.HedgesFiring && w.ConcludesSet(is) {
					w.Unsupported(is, "in this format a conclusion's hedge changes the set, and here it changes the firing degree")
				}
				rows[len(rows)-1].cells[w.Subject(is)] = w.cell(is, numbers)
			}
		}
	}
	return rows
}

func (w *writer) conditionRow(rule *lang.Rule, numbers map[*lang.Term]int) row {
	r := row{cells: map[*system.Variable]string{}, weight: 1, connective: 1}
	if rule.Weight != nil {
		r.weight = rule.Weight.Value
	}
	parts := lang.Operands(rule.Condition, "and")
	if len(parts) == 1 {
		if parts = lang.Operands(rule.Condition, "or"); len(parts) > 1 {
			r.connective = 2
		}
	}
	for _, part := range parts {
		switch is, ok := part.(*lang.Is); {
		case !ok:
			w.Unsupported(part, "in this format, a rule joins its terms only by and, or only by or").Hintf("convert to .fll or .fcl")
		case is.Term.Text == "any" && !system.Hedged(is) && r.connective == 1:
		case r.cells[w.Subject(is)] != "" || is.Term.Text == "any":
			w.Unsupported(part, "in this format, a rule names one term of each input").Hintf("convert to .fll or .fcl")
		default:
			r.cells[w.Subject(is)] = w.cell(is, numbers)
		}
	}
	if len(r.cells) == 0 && len(w.Faults) == 0 {
		w.Unsupported(rule, "in this format, a rule needs a condition")
	}
	return r
}

// cell spells a phrase as its term's number, with a minus for not and Octave's
// hundredths for a power.
func (w *writer) cell(is *lang.Is, numbers map[*lang.Term]int) string {
	v, sign, power := w.Subject(is), "", 1.0
	if is.Power != nil {
		power = is.Power.Value
	}
	for i, hedge := range is.Hedges {
		switch {
		case hedge.Text == "not" && i == 0:
			sign = "-"
		case hedge.Text == "very":
			power *= 2
		case hedge.Text == "somewhat":
			power /= 2
		default:
			w.Unsupported(hedge, "this format's only hedges are powers, and a not before them")
		}
	}
	if v.Weighted() {
		power = 1 / power
	}
	number, hundredths := numbers[v.Term(is.Term.Text)], math.Round(10*power)
	if power == 1 {
		return fmt.Sprint(sign, number)
	}
	if hundredths < 1 || hundredths > 99 || math.Abs(hundredths-10*power) > 1e-13 {
		w.Unsupported(is, "this format cannot hold this power")
	}
	return fmt.Sprintf("%s%d.%02.0f", sign, number, hundredths)
}

func (w *writer) row(r row) {
	cells := func(variables []*system.Variable) string {
		texts := make([]string, len(variables))
		for i, v := range variables {
			if texts[i] = r.cells[v]; texts[i] == "" {
				texts[i] = "0"
			}
		}
		return strings.Join(texts, " ")
	}
	w.Comments("", r.doc)
	w.Linef("%s, %s (%s) : %d", cells(w.inputs), cells(w.outputs), system.List(r.weight), r.connective)
}
