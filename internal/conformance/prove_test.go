package conformance_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/interval"
	"github.com/fzr-lang/fzr/internal/prove"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser"
)

func planOf(t *testing.T, source string) *plan.Model {
	t.Helper()
	file, err := parser.Parse(lang.NewSource("random.fzr", source))
	require.NoError(t, err, source)
	model, err := compiler.Compile(file)
	require.NoError(t, err, source)
	return model
}

// provable is a random model of rules, of a grid of rules, or of formulas.
func provable(seed uint64) string {
	switch seed % 3 {
	case 0:
		return newRandomModel(seed / 3).source()
	case 1:
		return newGridModel(seed / 3).source()
	}
	return randomFormulas(rand.New(rand.NewPCG(seed, 5)))
}

func randomFormulas(r *rand.Rand) string {
	source := "input x0 -3..3 { low, high }\ninput x1 0..10 optional\ninput kind over (a, b, c)\n"
	names := []string{"x0", "x1", "x0"}
	var number func(depth int) string
	condition := func(depth int) string {
		compared := number(depth) + oneOf(r, " < ", " <= ", " > ", " >= ", " != ") + oneOf(r, "1", "0", number(0))
		return oneOf(r, compared, compared, compared+" and kind = b", compared+" or x0 is very low", "not ("+compared+")", "x1 is missing")
	}
	number = func(depth int) string {
		if depth == 0 {
			return oneOf(r, names...)
		}
		x, y := number(depth-1), oneOf(r, number(depth-1), fmt.Sprint(1+r.IntN(3)))
		function := oneOf(r, strings.Fields("sqrt log log1p exp abs sign round floor ceil sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh")...)
		return oneOf(r,
			"("+x+oneOf(r, " + ", " - ", " * ")+y+")", "("+x+oneOf(r, " + ", " * ", " / ", " % ", " ^ ")+y+")", function+"("+x+")",
			oneOf(r, "min", "max", "atan2", "div")+"("+x+", "+y+")", "clamp("+x+", -1, 2)", "round("+x+", 1)", "when("+condition(depth-1)+", "+x+", "+y+")")
	}
	source += "var v " + oneOf(r, "", "-4..4") + " = " + number(1+r.IntN(2)) + "\n"
	names = append(names, "v")
	if r.IntN(2) == 0 {
		return source + "output y = " + number(1+r.IntN(2)) + "\n"
	}
	source += "output y { default: 1 }\n"
	for range 3 {
		source += oneOf(r, "", "", "override ") + "if " + condition(0) + " then y = " + number(r.IntN(2)) + "\n"
	}
	return source
}

// randomBox has sides of any size, which often end where their ranges do.
func randomBox(r *rand.Rand, g *prove.Graph) prove.Box {
	box, size := g.Domain(), math.Pow10(-r.IntN(4))
	for i, d := range g.Dims {
		side := box[i]
		width := (side.Hi - side.Lo) * size * r.Float64()
		from := min(max(side.Lo+(side.Hi-side.Lo)*(1.2*r.Float64()-0.1), side.Lo), side.Hi-width)
		if box[i] = interval.Of(from, min(from+width, side.Hi)); d.Whole {
			box[i] = box[i].Map(math.Round)
		}
		if side.NaN {
			box[i] = oneOf(r, box[i], box[i], box[i].OrNaN(true), interval.Absent)
		}
	}
	return box
}

func randomPoint(r *rand.Rand, g *prove.Graph, box prove.Box) (point prove.Point) {
	for i, side := range box {
		x := oneOf(r, side.Lo, side.Hi, min(side.Hi, side.Lo+(side.Hi-side.Lo)*r.Float64()), min(side.Hi, side.Lo+(side.Hi-side.Lo)*r.Float64()))
		if g.Dims[i].Whole {
			x = math.Round(x)
		}
		if !side.HasNumbers() || side.NaN && r.IntN(4) == 0 {
			x = math.NaN()
		}
		point = append(point, x)
	}
	return point
}

func TestNoRecordEscapesItsBounds(t *testing.T) {
	t.Parallel()
	checked := 0
	for seed := range *models {
		source, r := provable(seed), rand.New(rand.NewPCG(seed, 6))
		p, g := prove.New(planOf(t, source)), prove.NewGraph()
		frame, machine := p.Lower(g), p.NewMachine(t.Context())
		var slots []plan.Slot
		var nodes []prove.Node
		for _, v := range p.Model.Variables {
			for cell := range plan.Slot(v.Cells()) {
				slots, nodes = append(slots, v.Value+cell), append(nodes, frame.Slot(v.Value+cell))
			}
		}
		run := func(point prove.Point) []float64 {
			for trial := range frame.Trials(point) {
				isWhole := !slices.ContainsFunc(p.Model.Inputs, func(v *plan.Variable) bool { // a set is absent as a whole
					return v.Kind == plan.Set && math.IsNaN(trial.Record.Cells[v.Given])
				})
				if _, err := trial.Run(machine); err == nil && isWhole {
					return slices.Clone(machine.Frame())
				}
			}
			return nil
		}
		for range 12 {
			box := randomBox(r, g)
			bounds := g.Bounds(box, nodes...)
			for range 4 {
				point, along := randomPoint(r, g, box), g.Dims[r.IntN(len(g.Dims))]
				moved := slices.Clone(point)
				moved[along.Index()] = randomPoint(r, g, box)[along.Index()]
				here, there := run(point), run(moved)
				for i, slot := range slots {
					if here == nil || there == nil {
						break
					}
					if checked++; !bounds[i].Has(here[slot]) {
						t.Fatalf("seed %d: %s is %v at %v, outside %v in %v\n%s", seed, p.Model.Slots[slot], here[slot], point, bounds[i], box, source)
					}
					slope, noise := g.Slope(box, nodes[i], along)
					change, step := there[slot]-here[slot], moved[along.Index()]-point[along.Index()]
					if allowed := slope.Scale(step).Outward().Pad(noise + 1e-9*math.Abs(change)); !math.IsNaN(change+step) && !allowed.Has(change) {
						t.Fatalf("seed %d: %s moves by %v from %v to %v, outside %v in %v\n%s", seed, p.Model.Slots[slot], change, point, moved, allowed, box, source)
					}
				}
			}
		}
	}
	require.Greater(t, checked, 50*int(*models))
}

// A claim that sampled records just break is never proved, and each witness breaks it in a fresh interpreter.
func TestNoFalsePromiseIsProved(t *testing.T) {
	t.Parallel()
	verdicts := map[prove.Verdict]int{}
	for seed := range *models / 3 {
		source, r := provable(seed), rand.New(rand.NewPCG(seed, 7))
		p, g := prove.New(planOf(t, source)), prove.NewGraph()
		frame, machine := p.Lower(g), p.NewMachine(t.Context())
		y, x := p.Model.Outputs[len(p.Model.Outputs)-1], p.Model.Inputs[0]
		if y.Kind != plan.Number {
			continue
		}
		frame.Slot(x.Given)
		frame.Slot(y.Value)
		at := func(record plan.Record) float64 {
			if _, err := (prove.Trial{Record: record}).Run(machine); err != nil {
				return math.NaN()
			}
			return machine.Frame()[y.Value]
		}
		seen, dip := interval.Empty, 0.0
		for range 30 {
			point, peak := randomPoint(r, g, g.Domain()), math.Inf(-1)
			for trial := range frame.Trials(point) {
				for step := range 21 {
					trial.Record.Cells[x.Given] = min(x.High, x.Low+(x.High-x.Low)*float64(step)/20)
					if value := at(trial.Record); !math.IsNaN(value) {
						seen, peak = seen.Hull(interval.Point(value)), max(peak, value)
						dip = max(dip, peak-value)
					}
				}
			}
		}
		if !seen.HasNumbers() || seen.Size() > 1e9 {
			continue
		}
		inside := 3e-9 + 1e-12*seen.Size()
		claims := []string{fmt.Sprintf("%s <= %v", y.Name, seen.Hi-inside), fmt.Sprintf("%s >= %v", y.Name, seen.Lo+inside)}
		if dip > 2*inside {
			claims = append(claims, fmt.Sprintf("%s rises with %s within %v", y.Name, x.Name, dip-inside))
		}
		for _, claim := range claims {
			promised := fmt.Sprintf("%spromise \"p\" {\n  given not (%s is missing)\n  expect %s\n}\n", source, y.Name, claim)
			model := planOf(t, promised)
			result := prove.New(model).Prove(t.Context(), model.Promises[0], 300)
			verdicts[result.Verdict]++
			require.NotEqual(t, prove.Proved, result.Verdict, "seed %d\n%s", seed, promised)
			if result.Verdict == prove.Refuted {
				values, limit := []float64{at(result.Trials[0].Record), at(result.Trials[len(result.Trials)-1].Record)}, result.Within
				broken := map[string]bool{"<=": values[0] > seen.Hi-inside, ">=": values[0] < seen.Lo+inside, "rises": values[0]-values[1] > limit}
				require.True(t, broken[strings.Fields(claim)[1]] || result.Claim == nil && math.IsNaN(values[0]), "seed %d: %s\n%s", seed, result.Reason, promised)
			}
		}
	}
	require.Greater(t, verdicts[prove.Refuted], 2*verdicts[prove.Undecided], verdicts)
	t.Log(verdicts)
}
