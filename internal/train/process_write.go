package train

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/fzr-lang/fzr/internal/kernel/process"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// networkDigits keep the rounding of a stored network far below its error.
const networkDigits = 8

// A networkWriter makes the lines of a trained network.
type networkWriter struct{ lines []lang.Statement }

// write puts a network after the block's settings.
func (p *processJob) write(n *process.Network) {
	syntax := p.variable.Syntax
	engine := syntax.Value.(*lang.Engine)
	var w networkWriter
	w.count("format", plan.NetworkFormat)
	w.introduce("// What training has learned.")
	w.add("inputs", &lang.List{Items: engine.Args})
	if p.classes != nil {
		var classes []lang.Expr
		for i, class := range p.classes {
			if classes = append(classes, &lang.String{Value: class}); i >= len(syntax.Over) {
				syntax.Over = append(syntax.Over, &lang.Name{Text: class})
			}
		}
		w.add("classes", &lang.List{Items: classes})
	}
	w.add("basis", &lang.Name{Text: plan.Bases[n.Basis]})
	w.count("samples", n.Samples)
	w.count("functions", n.Functions)
	if n.Scales > 0 {
		w.count("scales", n.Scales)
		w.count("parts", n.Parts)
	}
	if p.variable.Kind == plan.Curve {
		w.count("strokes", len(n.Rules[0].Then))
	}
	w.list("mean", n.Mean, len(n.Mean))
	w.list("scale", n.Scale, 0)
	for j, rule := range n.Rules {
		w.add(fmt.Sprint("width", j+1), &lang.Number{Value: toNetworkDigits(rule.Width)})
		w.lines[len(w.lines)-1].Layout().Spaced = true
		w.list(fmt.Sprint("centre", j+1), rule.Centre, 0)
		for k, then := range rule.Then {
			w.list(fmt.Sprintf("then%d_%d", j+1, k+1), then, 1)
		}
	}

	if engine.Body == nil {
		engine.Body = &lang.Block{}
	}
	w.lines[0].Layout().Spaced = len(engine.Body.Statements) > 0
	engine.Body.Statements, engine.Body.Inline = slices.Concat(engine.Body.Statements, w.lines), false
}

// forgetNetwork leaves a block its settings.
func forgetNetwork(block *lang.Engine) {
	if block.Body != nil {
		block.Body.Statements = slices.DeleteFunc(block.Body.Statements, func(s lang.Statement) bool {
			_, isLearned := s.(*lang.Term)
			return isLearned
		})
	}
}

func (w *networkWriter) add(name string, value lang.Expr) {
	w.lines = append(w.lines, &lang.Term{Name: &lang.Name{Text: name}, Value: value})
}

func (w *networkWriter) introduce(comment string) {
	w.lines[len(w.lines)-1].Layout().Doc = []string{comment}
}

func (w *networkWriter) count(name string, n int) { w.add(name, &lang.Number{Value: float64(n)}) }

// list rounds all but the first few numbers. Those are offsets, which may be far
// larger than what varies about them.
func (w *networkWriter) list(name string, numbers []float64, exact int) {
	items := make([]lang.Expr, len(numbers))
	for i, x := range numbers {
		if i >= exact {
			x = toNetworkDigits(x)
		}
		items[i] = &lang.Number{Value: x}
	}
	w.add(name, &lang.List{Items: items})
}

func toNetworkDigits(x float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'e', networkDigits-1, 64), 64) // it reads what it wrote
	return rounded
}
