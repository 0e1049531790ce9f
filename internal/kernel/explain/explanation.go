// Package explain says why an evaluation came out as it did.
//
// A back end runs a model's plan as ever, but with every slot in the frame, and
// leaves in a Trace what each step would otherwise forget. The Model's tables,
// which are prepared once, say what the slots and rows stand for. Each engine has
// a Cause in its own kernel, so a generated package holds only those that it needs.
package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/internal/kernel/spell"
)

// Explanation is why each variable has its value: inputs first, then ring by ring.
type Explanation []Finding

// Finding is the explanation of one variable, or of a relation's facts.
type Finding struct {
	Variable string   `json:"variable"`
	Ring     int      `json:"ring"`
	Summary  string   `json:"summary"`
	Details  []string `json:"details,omitempty"`  // lines that go on from the summary
	Reasons  []Reason `json:"reasons,omitempty"`  // strongest first
	Proofs   []Proof  `json:"proofs,omitempty"`   // of the facts that it holds or rests on
	RestsOn  []string `json:"rests_on,omitempty"` // the findings that it follows from, in this record
}

// Reason is a rule or a clause that bears on a Finding.
type Reason struct {
	Degree float64 `json:"degree"`
	Rule   string  `json:"rule"`
	File   string  `json:"file,omitempty"` // if the rule is from a model that this one uses
	Line   int     `json:"line"`
	Unmet  string  `json:"unmet,omitempty"` // why it did not fire

	Centres []Centre `json:"centres,omitempty"` // of a rule of a process network
}

// Centre is the curve that a rule of a process network compares a signal with.
type Centre struct {
	Signal string    `json:"signal"`
	Degree float64   `json:"degree"` // the signal's membership
	Curve  []float64 `json:"curve"`  // in the signal's units, at even steps
}

// Proof is why a literal holds, or why it fails. One that holds has the premises
// of its best derivation. One that fails has, for each clause that might have
// given it, the literal at which that clause came furthest.
type Proof struct {
	Literal  string  `json:"literal"`
	Degree   float64 `json:"degree"`
	Unknown  bool    `json:"unknown,omitempty"` // it is not known to hold, nor to fail
	Note     string  `json:"note,omitempty"`
	Rule     string  `json:"rule,omitempty"` // that derives it or, under a failure, that it stopped
	File     string  `json:"file,omitempty"` // if the rule is from a model that this one uses
	Line     int     `json:"line,omitempty"`
	Premises []Proof `json:"premises,omitempty"`
}

// Why keeps only what one variable rests on. It starts with that variable, and goes
// back ring by ring to the inputs. It is empty if there is no such variable.
func (e Explanation) Why(variable string) Explanation {
	places := map[string][]int{} // a relation may have a variable's name
	for i, finding := range e {
		places[finding.Variable] = append(places[finding.Variable], i)
	}
	var kept []int
	for pending := []string{variable}; len(pending) > 0; pending = pending[1:] {
		for _, i := range places[pending[0]] {
			kept, pending = append(kept, i), append(pending, e[i].RestsOn...)
		}
		delete(places, pending[0])
	}
	// Within a ring the order is reversed too, but for the inputs, which come last.
	place := func(i int) int {
		if e[i].RestsOn == nil && e[i].Proofs == nil {
			return i
		}
		return -1 - i
	}
	slices.SortFunc(kept[min(1, len(kept)):], func(a, b int) int {
		if e[a].Ring != e[b].Ring {
			return e[b].Ring - e[a].Ring
		}
		return place(a) - place(b)
	})
	var why Explanation
	for _, i := range kept {
		why = append(why, e[i])
	}
	return why
}

// SortReasons puts the strongest first.
func SortReasons(reasons []Reason) {
	slices.SortStableFunc(reasons, func(a, b Reason) int { return cmp.Compare(b.Degree, a.Degree) })
}

// Source is a statement as it is written, and where.
type Source struct {
	Text string
	File string // "" for the model's own
	Line int
}

// Reason cites the statement.
func (s Source) Reason(degree float64) Reason {
	return Reason{Degree: degree, Rule: s.Text, File: s.File, Line: s.Line}
}

// Cite makes the statement a proof's rule.
func (s Source) Cite(proof *Proof) { proof.Rule, proof.File, proof.Line = s.Text, s.File, s.Line }

// faint is the share of the strongest degree below which a line is left out.
const faint = 1e-3

// String lays the explanation out for reading, with the few reasons that count.
func (e Explanation) String() string {
	p := page{derived: map[derivation]bool{}}
	ring, indent := 0, ""
	for _, finding := range e {
		if finding.Ring != ring {
			ring, indent = finding.Ring, "  "
			p.line("", "ring %d", ring)
		}
		p.line(indent, "%s", finding.Summary)
		for _, detail := range finding.Details {
			p.line(indent+"  ", "%s", detail)
		}
		p.reasons(indent+"  ", finding.Reasons)
		for _, proof := range finding.Proofs {
			p.proof(indent+"  ", proof, false)
		}
	}
	return p.text.String()
}

// String lays the proof out as a tree.
func (p Proof) String() string {
	alone := page{derived: map[derivation]bool{}}
	alone.proof("", p, false)
	return alone.text.String()
}

type page struct {
	text    strings.Builder
	derived map[derivation]bool // those that it has shown
}

// A derivation is a fact with its rule, or a failure.
type derivation struct{ literal, rule string }

// derivationOf reports false for a proof that is not worth cutting short.
func derivationOf(proof Proof) (derivation, bool) {
	if proof.Degree == 0 {
		return derivation{literal: proof.Literal}, len(proof.Premises) > 0 && proof.Premises[0].Degree == 0
	}
	return derivation{proof.Literal, proof.Rule}, proof.Note == "" && proof.Rule != ""
}

func (p *page) line(indent, format string, args ...any) {
	p.text.WriteString(indent + spell.Printable(fmt.Sprintf(format, args...)) + "\n")
}

func (p *page) reasons(indent string, reasons []Reason) {
	shown := 5
	if len(reasons) > 0 && reasons[0].Centres != nil { // a process network's rules are long
		shown = 3
	}
	for i, reason := range reasons {
		if i == shown || reason.Degree < reasons[0].Degree*faint {
			p.line(indent, "and %d more, at %s or less", len(reasons)-i, spell.Degree(reason.Degree))
			break
		}
		p.line(indent, "%-6s %s  (%s)", spell.Degree(reason.Degree), reason.Rule, spell.Line(reason.File, reason.Line))
		if reason.Unmet != "" {
			p.line(indent+"       ", "%s", reason.Unmet)
		}
	}
}

func (p *page) proof(indent string, proof Proof, underFailure bool) {
	rule := proof.Rule + "  (" + spell.Line(proof.File, proof.Line) + ")"
	if underFailure && proof.Rule != "" {
		p.line(indent, "not by %s", rule)
		indent += "  "
	}
	if key, hasSteps := derivationOf(proof); hasSteps {
		if p.derived[key] {
			proof = Proof{Literal: proof.Literal, Degree: proof.Degree, Note: "as above"}
		}
		p.derived[key] = true
	}
	text := proof.Literal
	switch {
	case proof.Unknown:
		text += " is unknown"
	case proof.Degree == 0:
		text += " fails"
	case proof.Degree < 1:
		text += " with " + spell.Degree(proof.Degree)
	}
	if proof.Note != "" {
		text += ": " + proof.Note
	}
	p.line(indent, "%s", text)
	if indent += "  "; !underFailure && proof.Rule != "" {
		p.line(indent, "by %s", rule)
	}
	for _, premise := range proof.Premises {
		p.proof(indent, premise, proof.Degree == 0 && premise.Degree == 0)
	}
}
