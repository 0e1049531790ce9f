package plan

import (
	"slices"

	"github.com/fzr-lang/fzr/internal/plan/op"
)

// The texts. They stand only among the Args of an Operate step. As numbers they are NaN for no value.
type (
	// TextConst is a constant.
	TextConst string
	// TextSlot is the text that lies beside a slot.
	TextSlot Slot
	// TextCell is the text whose cell, in the record's database, a slot holds.
	TextCell Slot
)

// Eval implements Expr.
func (TextConst) Eval([]float64, float64) float64 { return 0 }

// Eval implements Expr.
func (e TextSlot) Eval(f []float64, _ float64) float64 { return f[e] }

// Eval implements Expr.
func (e TextCell) Eval(f []float64, _ float64) float64 { return f[e] }

// Operate applies an operation that takes or gives more than numbers. A text that it gives
// lies beside the slot To, which holds NaN if there is none, and otherwise 0 or its cell.
type Operate struct {
	To       Slot
	Op       op.Op
	Args     []Expr
	Prepared any // a last argument, which is a pointer to a kernel's table; or nil

	Needs   []Expr // those of the Args that may have no value, and then neither has the result
	Matters Expr   // where this is 0, the result is 0 or the empty text without any work; may be nil
	Subject string // names the first argument in a fault. Without one, an error is no value.
	Cell    bool   // if the model has facts, clauses may read the text
}

// Reads implements Step.
func (s *Operate) Reads(visit func(Slot)) {
	for _, arg := range s.Args {
		Reads(arg, visit)
	}
	if s.Matters != nil {
		Reads(s.Matters, visit)
	}
}

// Writes visits the slot that the step fills.
func (s *Operate) Writes(visit func(Slot)) { visit(s.To) }

// Lacks reports whether an argument may have no value.
func (s *Operate) Lacks(arg Expr) bool { return slices.Contains(s.Needs, arg) }
