package fll

import (
	"strings"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser/internal/fuzzylite"
	"github.com/fzr-lang/fzr/parser/internal/system"
)

// resolution is the number of samples that fuzzylite is told to integrate with.
const resolution = 1000

// Write spells a model for fuzzylite 6, with warnings about what changes beside
// its outputs. Its error is a lang.Diagnostics of what the format cannot express.
func Write(model *plan.Model) ([]byte, lang.Diagnostics, error) {
	w := writer{Writer: &system.Writer{System: system.Flatten(model), Mark: "#"}}
	if len(w.Faults) > 0 {
		return w.Result()
	}
	w.Respell(system.Identifier)
	fuzzylite.Adapt(w.System)
	w.terms = fuzzylite.NewTermWriter(w.System)

	w.Comments("", w.Doc)
	w.Linef("Engine: %s", w.ModelName())
	for _, v := range w.Inputs() {
		w.variable("InputVariable", v)
	}
	for _, v := range w.Outputs() {
		w.variable("OutputVariable", v)
	}
	for _, block := range w.Blocks {
		w.block(block)
	}
	w.Comments("", w.Footer)
	return w.Result()
}

type writer struct {
	*system.Writer
	terms fuzzylite.TermWriter
}

// description takes a comment of one line from what it describes, if a description
// can hold it.
func description(notes *lang.Notes) (text string) {
	if lines := system.Words(notes.Doc); len(lines) == 1 && !strings.Contains(lines[0], "#") {
		text, notes.Doc = lines[0], nil
	}
	return text
}

func (w writer) heading(key, name, description string) {
	w.Linef("%s", strings.TrimSpace(key+": "+name))
	if description != "" {
		w.Linef("  description: %s", description)
	}
	w.Linef("  enabled: true")
}

func (w writer) variable(key string, v *system.Variable) {
	described := description(&v.Notes)
	w.Comments("", v.Doc)
	w.MarkOutside(v)
	w.heading(key, v.Name.Text, described)
	w.Linef("  range: %s", system.List(v.Low, v.High))
	w.Linef("  lock-range: %t", v.Outside == system.Saturate || v.Outside == "clamp" && v.IsInput())
	if !v.IsInput() {
		w.Linef("  aggregation: %s", w.Spell(v, sNorms, v.Aggregate))
		if name := w.Spell(v, defuzzifiers, v.Defuzzify); v.Weighted() {
			w.Linef("  defuzzifier: %s Automatic", name)
		} else {
			w.Linef("  defuzzifier: %s %d", name, resolution)
		}
		w.Linef("  default: %s", v.DefaultText())
		w.Linef("  lock-previous: %t", v.Previous)
	}
	for _, term := range v.Terms {
		if w.Full() {
			return
		}
		w.Comments("  ", term.Doc)
		w.Linef("  term: %s %s", term.Name.Text, w.terms.Text(v, term))
	}
}

func (w writer) block(b *system.Block) {
	described, name := description(&b.Notes), ""
	if b.Name != nil {
		name = system.Identifier(b.Name.Text)
	}
	w.Comments("", b.Doc)
	w.heading("RuleBlock", name, described)
	w.Linef("  conjunction: %s", w.Spell(b, tNorms, b.And))
	w.Linef("  disjunction: %s", w.Spell(b, sNorms, b.Or))
	w.Linef("  implication: %s", w.Spell(b, tNorms, b.Then))
	w.Linef("  activation: %s", w.activation(b.Activation))
	for _, rule := range b.Rules {
		w.Comments("  ", rule.Doc)
		w.Linef("  rule: %s", fuzzylite.Style.RuleText(rule))
	}
}

func (w writer) activation(call *lang.Call) string {
	if call == nil {
		return "General"
	}
	args, _ := system.Values(call.Args)
	if comparison, ok := comparisons.Foreign(call.Func.Text); ok {
		return "Threshold " + comparison + " " + system.List(args...)
	}
	return strings.TrimSpace(w.Spell(call, activations, call.Func.Text) + " " + system.List(args...))
}
