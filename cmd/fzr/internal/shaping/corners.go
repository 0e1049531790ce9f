// Package shaping turns what a hand does to a model into edits of its source: a corner that
// is moved, a cell that is retyped, a param that is set. It leaves it to the compiler to judge them.
package shaping

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/sourcefile"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/stdlib"
)

// ErrNoSuchPart is the error for a corner, a cell or a param that the model lacks.
var ErrNoSuchPart = errors.New("the model has no such part to shape")

// A piece is a shape or a number in a term. Most terms are one.
type piece struct {
	term    *plan.Term
	ordinal int    // among the term's
	shape   string // a number is a singleton
	height  float64
	numbers []float64   // NaN for any other argument
	syntax  []lang.Expr // of those; nil in a bare term
	corners []*Corner
}

// Corner is a point of a term that can be moved along the axis.
type Corner struct {
	Term      int // its place among the variable's
	Name      string
	X, Degree float64
	Pinned    bool // it is its own mirror image

	piece *piece
	grip  grip
	twin  *Corner // its mirror image, if the variable is symmetric
}

// Corners lists those of a variable's terms. A corner keeps its place in the list as any are moved.
func Corners(v *plan.Variable) (corners []*Corner) {
	var pieces []*piece
	for i, t := range v.Terms {
		for ordinal, p := range piecesOf(t) {
			p.ordinal = ordinal
			p.findCorners(i)
			pieces, corners = append(pieces, p), append(corners, p.corners...)
		}
	}
	for i := 0; v.Symmetric && i < len(pieces); i++ {
		// Of two equal terms, each takes an image of its own.
		for j := len(pieces) - 1; j >= i; j-- {
			pair(pieces[i], pieces[j])
		}
	}
	return corners
}

func piecesOf(t *plan.Term) (pieces []*piece) {
	v := t.Variable
	if t.Syntax == nil && t.Shape != nil {
		unit := math.Pow10(int(math.Floor(math.Log10(v.High-v.Low))) - 5) // thirds are written to six digits of the range
		near := func(x float64) float64 { return tidy(v.Middle() + unit*math.Round((x-v.Middle())/unit)) }
		return []*piece{{term: t, shape: "triangle", height: 1, numbers: []float64{near(t.Corners[0]), near(t.Corners[1]), near(t.Corners[3])}}}
	}
	if _, isNumber := t.Syntax.(*lang.Number); isNumber && v.Infer != nil {
		return []*piece{newPiece(t, "singleton", 1, []lang.Expr{t.Syntax})}
	}
	heights := map[lang.Expr]float64{}
	lang.Inspect(t.Syntax, func(e lang.Expr) bool {
		if product, ok := e.(*lang.Binary); ok && product.Op == "*" {
			if height, ok := product.X.(*lang.Number); ok {
				heights[product.Y] = min(max(height.Value, 0), 1)
			}
		}
		call, isCall := e.(*lang.Call)
		if isCall && stdlib.Shapes.Find(call.Func.Text) != nil {
			pieces = append(pieces, newPiece(t, call.Func.Text, cmp.Or(heights[e], 1), call.Args))
			return false
		}
		return true
	})
	return pieces
}

func newPiece(t *plan.Term, shape string, height float64, args []lang.Expr) *piece {
	p := &piece{term: t, shape: shape, height: height, syntax: args, numbers: slices.Repeat([]float64{math.NaN()}, len(args))}
	for i, arg := range args {
		if number, ok := arg.(*lang.Number); ok {
			p.numbers[i] = number.Value
		}
	}
	return p
}

func (p *piece) findCorners(term int) {
	params := stdlib.Shapes.Find(p.shape).Params
	for i, g := range gripsOf(p.shape, p.numbers) {
		name := "point " + strconv.Itoa(i+1)
		if p.shape != "points" {
			name = strings.ReplaceAll(params[g.arg], "_", " ")
		}
		if x := g.place(p.numbers); !math.IsNaN(x+g.degree) && !math.IsInf(x, 0) {
			p.corners = append(p.corners, &Corner{Term: term, Name: name, X: x, Degree: p.height * g.degree, piece: p, grip: g})
		}
	}
}

// pair makes twins of the corners of two pieces, if both are still single and each is the other's image.
func pair(a, b *piece) {
	if a.ordinal != b.ordinal || len(a.corners) != len(b.corners) || len(a.corners) == 0 || a.corners[0].twin != nil || b.corners[0].twin != nil {
		return
	}
	byPlace := func(p, q *Corner) int { return cmp.Compare(p.X, q.X) }
	rising, falling := slices.SortedStableFunc(slices.Values(a.corners), byPlace), slices.SortedStableFunc(slices.Values(b.corners), byPlace)
	slices.Reverse(falling)
	middle := a.term.Variable.Middle()
	tolerance := 1e-6*(math.Abs(rising[0].X-middle)+rising[len(rising)-1].X-rising[0].X) + 1e-12*math.Abs(middle)
	if !slices.EqualFunc(rising, falling, func(p, q *Corner) bool { return math.Abs(p.X+q.X-2*middle) <= tolerance && p.Degree == q.Degree }) {
		return
	}
	for i, c := range rising {
		c.twin, falling[i].twin, c.Pinned = falling[i], c, c == falling[i]
	}
}

// Move takes one of a variable's Corners towards x, within its Room, and its
// mirror image with it. Bare terms are all spelled out, since each one's place rests on the others.
func Move(v *plan.Variable, corner int, x float64) (edits []sourcefile.Edit, err error) {
	corners := Corners(v)
	if corner < 0 || corner >= len(corners) || corners[corner].Pinned {
		return nil, ErrNoSuchPart
	}
	c := corners[corner]
	low, high := c.Room()
	if x = min(max(x, low), high); x == c.X {
		return nil, nil
	}
	moved := []*Corner{c}
	c.piece.numbers[c.grip.arg] = c.grip.solve(c.piece.numbers, x)
	if twin := c.twin; twin != nil && (twin.piece != c.piece || twin.grip.arg != c.grip.arg) {
		twin.piece.numbers[twin.grip.arg], moved = twin.grip.solve(twin.piece.numbers, 2*v.Middle()-x), append(moved, twin)
	}
	spellsOut := false
	for _, c := range moved {
		if spellsOut = spellsOut || c.piece.syntax == nil; c.piece.syntax != nil {
			edits = append(edits, sourcefile.Edit{Pos: c.piece.syntax[c.grip.arg].Position(), Text: lang.FormatNumber(c.piece.numbers[c.grip.arg])})
		}
	}
	for _, c := range corners {
		if p := c.piece; spellsOut && p.syntax == nil && c == p.corners[0] {
			after := p.term.Source.At(int(p.term.End), int(p.term.End))
			edits = append(edits, sourcefile.Edit{Pos: after, Text: " = triangle(" + spelled(p.numbers) + ")"})
		}
	}
	return edits, nil
}

// Room is how far a corner can go before it meets another of its shape.
func (c *Corner) Room() (low, high float64) {
	low, high = math.Inf(-1), math.Inf(1)
	if !slices.Contains(ordered, c.piece.shape) {
		return low, high
	}
	for _, other := range c.piece.corners {
		limit := other.X
		if other == c.twin {
			limit = c.piece.term.Variable.Middle()
		}
		if other.grip.arg < c.grip.arg {
			low = max(low, limit)
		} else if other.grip.arg > c.grip.arg {
			high = min(high, limit)
		}
	}
	return low, high
}

// Position is where the corner's term is written.
func (c *Corner) Position() lang.Pos { return c.piece.term.Pos }

func spelled(numbers []float64) string {
	texts := make([]string, len(numbers))
	for i, x := range numbers {
		texts[i] = lang.FormatNumber(x)
	}
	return strings.Join(texts, ", ")
}

// tidy drops the digits that rounding has added.
func tidy(x float64) float64 { return toDigits(x, 14) }

func toDigits(x float64, digits int) float64 {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64)
	return x + 0 // and a zero's sign
}
