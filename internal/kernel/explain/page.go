package explain

import (
	"fmt"
	"strings"

	"github.com/fzr-lang/fzr/internal/kernel/spell"
)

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
	if proof.Degree == 0 {
		text += " fails"
	} else if proof.Degree < 1 {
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
