package train

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/fzr-lang/fzr/internal/kernel/process"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/train/dataset"
	"github.com/fzr-lang/fzr/internal/train/fpnn"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/runtime"
)

// mostStrokes is how many cosines draw a curve.
const mostStrokes = 32

// A processJob gathers the samples of one network.
type processJob struct {
	*job
	step    *plan.Process
	problem fpnn.Problem
	rows    []int    // of each sample in the data
	classes []string // nil unless it classifies
}

func trainProcess(ctx context.Context, j *job) error {
	name, step := lang.Quote(j.variable.Name), j.model.ProcessOf(j.variable)
	p := &processJob{job: j, step: step, problem: fpnn.Problem{
		ProcessSettings: step.Settings, Layout: step.Layout, Classes: j.variable.Kind == plan.Category,
		Seed: j.Seed, Jobs: j.Jobs, Epochs: j.Epochs,
		Progress: func(done, total int, current float64) { j.progress(Progress{"training " + name, done, total, current}) },
	}}
	if err := p.gather(ctx); err != nil {
		return err
	}
	if len(p.rows) < 2 {
		return fmt.Errorf("%s needs at least two records with all its inputs and a target, and %s has %d", name, j.data.Source, len(p.rows))
	}
	if err := p.target().OnlyClass(p.rows); err != nil {
		return err
	}
	p.setTargets()
	p.divide()
	fit := fpnn.Solve
	if j.Method == "descent" {
		fit = fpnn.Descend
	}
	result, err := fit(ctx, &p.problem)
	if err != nil {
		return fmt.Errorf("training %s: %w", name, err)
	}
	p.summarise(result)
	p.write(result.Network)
	return nil
}

// gather runs the steps before the network on every row, and keeps what it would read.
func (p *processJob) gather(ctx context.Context) error {
	records, faults := make([]process.Record, p.data.Len()), make([]error, p.data.Len())
	streams := map[string][][]float64{}
	err := p.data.Run(ctx, p.feeding(p.step), p.Jobs, func(row int, m *runtime.Machine, err error) {
		r := m.ProcessRecord(p.step)
		if err == nil && r.IsWhole() {
			err = p.check(r)
		}
		if faults[row] = err; err != nil {
			return
		}
		r.Signals, r.Plain = slices.Clone(r.Signals), slices.Clone(r.Plain)
		if p.step.Window > 0 {
			streams[p.id(row)] = keepWindows(streams[p.id(row)], r.Signals)
		}
		records[row] = r
	})
	if err != nil {
		return err
	}
	for row, r := range records {
		if faults[row] != nil {
			return fmt.Errorf("%s: %w", p.data.Where(row), faults[row])
		}
		if r.IsWhole() && p.target().Known(row) {
			p.rows, p.problem.Samples = append(p.rows, row), append(p.problem.Samples, fpnn.Sample{Record: r})
		}
	}
	return nil
}

// check finds the faults of a record while its place is known.
func (p *processJob) check(r process.Record) error {
	var grid process.Grid
	err := grid.SetTimes(p.step.Layout.Clock, r.Times)
	for i := 0; i < len(p.step.Signals) && err == nil; i++ {
		_, err = grid.Resample(p.step.Layout.Signals[i], r.Signals[i], len(r.Signals[i]))
	}
	return err
}

func (p *processJob) id(row int) string {
	if p.data.IDs == nil {
		return ""
	}
	return p.data.IDs[row]
}

// keepWindows moves windows out of the frame and onto the ends of their streams,
// where they share what they have in common with the windows before.
func keepWindows(streams, windows [][]float64) [][]float64 {
	if streams == nil {
		streams = make([][]float64, len(windows))
	}
	for i, window := range windows {
		stream, old := streams[i], max(0, len(window)-1)
		if len(stream) < old || !slices.Equal(stream[len(stream)-old:], window[:old]) {
			old = 0
		}
		streams[i] = append(stream, window[old:]...)
		windows[i] = streams[i][len(streams[i])-len(window):]
	}
	return streams
}

func (p *processJob) setTargets() {
	target := p.target()
	var indexes []int
	var strokes [][]float64
	switch p.variable.Kind {
	case plan.Category:
		unlisted := slices.DeleteFunc(slices.Clone(target.Classes), func(class string) bool { return slices.Contains(p.variable.Elements, class) })
		slices.SortFunc(unlisted, dataset.CompareLabels)
		p.classes = slices.Concat(p.variable.Elements, unlisted)
		for _, class := range target.Classes {
			indexes = append(indexes, slices.Index(p.classes, class))
		}
	case plan.Curve:
		strokes = process.Strokes(min(mostStrokes, p.variable.Points), p.variable.Points)
	default:
	}
	for i, row := range p.rows {
		want := target.Row(row)
		switch {
		case indexes != nil:
			class := indexes[int(want[0])]
			want = make([]float64, len(p.classes))
			want[class] = 1
		case strokes != nil:
			want = coefficientsOf(want, strokes)
		}
		p.problem.Samples[i].Target = want
	}
}

func coefficientsOf(curve []float64, strokes [][]float64) []float64 {
	coefficients := make([]float64, len(strokes[0]))
	for s, y := range curve {
		for l, stroke := range strokes[s] {
			coefficients[l] += y * stroke / float64(len(curve))
		}
	}
	return coefficients
}

// divide chooses the samples that judge. Leaving one out would flatter a network
// where others overlap it or share its id, and is too slow for many.
func (p *processJob) divide() {
	const share, mostHeld = 5, 2000
	if p.step.Window > 0 {
		p.divideStream()
		return
	}
	ids := map[string]int{}
	for i, row := range p.rows {
		p.problem.Apart = append(p.problem.Apart, i)
		if id := p.id(row); id != "" {
			ids[id]++
		}
	}
	repeats := slices.ContainsFunc(p.rows, func(row int) bool { return ids[p.id(row)] > 1 })
	if repeats || len(p.rows) > fpnn.MostTried {
		p.problem.Kept, p.problem.Held = p.data.Pick(p.rows).Split(max(share, len(p.rows)/mostHeld), p.Seed)
	}
}

// divideStream holds out one stretch in eight, with an unused one on either side.
func (p *processJob) divideStream() {
	order := make([]int, len(p.rows))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(p.id(p.rows[a]), p.id(p.rows[b])) })
	window := p.step.Window
	for index, i := range order {
		if index%window == 0 || index == len(order)-1 && len(p.problem.Apart) < 2 {
			p.problem.Apart = append(p.problem.Apart, i)
		}
		if stretch := index / window % 8; stretch < 5 {
			p.problem.Kept = append(p.problem.Kept, i)
		} else if stretch == 6 {
			p.problem.Held = append(p.problem.Held, i)
		}
	}
}

func (p *processJob) summarise(result *fpnn.Result) {
	name, n := lang.Quote(p.variable.Name), result.Network
	target := map[plan.Kind]string{
		plan.Category: fmt.Sprintf("classes (%d)", len(p.classes)), plan.Number: "numbers", plan.Curve: fmt.Sprintf("curves of %d points", p.variable.Points),
	}[p.variable.Kind]
	texture := ""
	if n.Scales > 0 {
		texture = fmt.Sprintf(", scales of texture: %d", n.Scales)
	}
	if n.Stretches > 0 {
		texture += fmt.Sprintf(", shapes: %d, stretches: %d", len(n.Shapes()), n.Stretches)
	}
	p.notef("%s: took the target as %s, from %d of %d records", name, target, len(p.rows), p.data.Len())
	p.notef("%s: rules: %d, %s functions: %d%s", name, len(n.Rules), plan.Bases[n.Basis], n.Functions, texture)
	records := fmt.Sprintf("%d records", result.HeldOut.Count)
	if len(p.problem.Held) == 0 {
		records += " taken out in turn"
	}
	switch e := result.HeldOut; {
	case e.Count == 0 && p.classes != nil:
		p.notef("%s: no held-out accuracy, since its classes have too few records", name)
	case e.Count == 0:
	case p.classes != nil:
		p.notef("%s: held-out accuracy %.1f%% on %s", name, 100*float64(e.Right)/float64(e.Count), records)
	default:
		p.notef("%s: held-out RMSE %.4g on %s, where their mean would give %.4g", name, math.Sqrt(e.MeanSquare()), records, p.targetSpread())
	}
	if v := p.variable; v.Kind == plan.Number && slices.ContainsFunc(p.problem.Samples, func(s fpnn.Sample) bool { return s.Target[0] < v.Low || s.Target[0] > v.High }) {
		p.notef("%s: some targets lie outside its range, which its answers never leave; widen the range", name)
	}
}

func (p *processJob) targetSpread() float64 {
	samples, squares := p.problem.Samples, 0.0
	for k := range samples[0].Target {
		mean := 0.0
		for _, sample := range samples {
			mean += sample.Target[k] / float64(len(samples))
		}
		for _, sample := range samples {
			squares += (sample.Target[k] - mean) * (sample.Target[k] - mean)
		}
	}
	return math.Sqrt(squares / float64(len(samples)))
}

// networkDigits keep the rounding of a stored network far below its error.
const networkDigits = 8

// A networkWriter makes the lines of a trained network.
type networkWriter struct{ lines []lang.Statement }

// write puts a network after the block's settings.
func (p *processJob) write(n *process.Network) {
	syntax := p.variable.Syntax
	engine := syntax.Value.(*lang.Engine)
	var w networkWriter
	format := 1
	if n.Stretches > 0 {
		format = plan.NetworkFormat
	}
	w.count("format", format)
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
	if n.Stretches > 0 {
		w.count("stretches", n.Stretches)
		w.list("marks", n.Marks, len(n.Marks))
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
