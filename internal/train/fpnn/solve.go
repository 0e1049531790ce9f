package fpnn

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/process"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/train/dataset"
)

const (
	// MostTried is how many samples the forms are compared on.
	MostTried = 500
	// mostPlaced is how many samples place the rules.
	mostPlaced = 5000

	// A form is tried only if its network and its regression are no larger than this.
	usualNumbers, usualUnknowns = 100_000, 1500
	mostNumbers, mostUnknowns   = 500_000, 8000

	// thrift is the power of a network's size that its error is multiplied by in
	// the comparison: ten times the size must take 7% off.
	thrift = 0.03

	// leastShaped is the fewest samples that give shapes a distribution.
	leastShaped = 32

	// alike is the ratio within which held-out errors tell nothing.
	alike = 1.1

	// Penalties are powers of ten.
	leastPower, firstPower, greatestPower = -8, -2, 3
)

// A form is one choice of all that the model leaves open, but for the penalty.
type form struct {
	layout process.Layout
	whiten bool
	rules  int
}

func (p *Problem) numbers(f form) int { return f.rules * (1 + p.outputs()) * (1 + f.layout.Features()) }

func (p *Problem) unknowns(f form) int { return min(len(p.Samples), f.rules*(1+f.layout.Features())) }

// forms lists those worth trying.
func (p *Problem) forms() ([]form, error) {
	var forms []form
	add := func(functions, parts int, whiten bool) {
		layout := p.layout(functions)
		if scales := process.MostScales(layout.Samples, parts); parts > 0 && scales > 0 {
			layout.Scales, layout.Parts = scales, parts
		}
		for _, rules := range []int{1, 8} {
			f := form{layout, whiten, cmp.Or(p.Rules, rules)}
			if !slices.ContainsFunc(forms, f.equals) {
				forms = append(forms, f)
			}
		}
	}
	if p.Texture != plan.TextureOn {
		add(4, 0, false)
		add(12, 0, false)
		add(32, 0, false)
		add(4, 0, true)
		add(32, 0, true)
	}
	if p.Texture != plan.TextureOff {
		add(8, 1, false)
		add(16, 8, false)
		if whole := p.layout(16); whole.Samples >= leastShaped {
			parted := whole
			whole.Stretches, parted.Stretches = 1, process.MostStretches
			parted.Parts, parted.Scales = 8, process.MostScales(parted.Samples, 8)
			forms = append(forms, form{layout: whole, rules: cmp.Or(p.Rules, 1)}, form{layout: parted, rules: cmp.Or(p.Rules, 1)})
		}
	}
	if i := slices.IndexFunc(forms, func(f form) bool { return f.layout.Stretches == 1 }); i >= 0 && p.isBlind() && p.checkSize(forms[i]) == nil {
		forms = forms[i : i+1] // it assumes least about when things happen
	}
	smallest := slices.MinFunc(forms, func(a, b form) int { return p.numbers(a) - p.numbers(b) })
	if err := p.checkSize(smallest); err != nil {
		return nil, err
	}
	if p.unknowns(smallest) > mostUnknowns {
		return nil, fmt.Errorf("training is limited to %d weights for an output, unless there are fewer records; ask for fewer rules or functions", mostUnknowns)
	}
	return slices.DeleteFunc(forms, func(f form) bool {
		return p.numbers(f) > max(usualNumbers, p.numbers(smallest)) || p.unknowns(f) > max(usualUnknowns, p.unknowns(smallest))
	}), nil
}

// isBlind reports that most samples are alone in their class, so that the others cannot judge them.
func (p *Problem) isBlind() bool {
	if !p.Classes {
		return false
	}
	alone := 0
	for _, share := range p.meanTarget(p.all()) {
		if math.Round(share*float64(len(p.Samples))) == 1 {
			alone++
		}
	}
	return 2*alone > len(p.Samples)
}

func (p *Problem) checkSize(f form) error {
	if p.numbers(f) > mostNumbers {
		return fmt.Errorf("a network is limited to %d numbers, and this one needs %d; ask for fewer rules or functions", mostNumbers, p.numbers(f))
	}
	return nil
}

func (f form) equals(g form) bool {
	return f.whiten == g.whiten && f.rules == g.rules && f.layout.Functions == g.layout.Functions && f.layout.Parts == g.layout.Parts
}

// A trial is a form at its best penalty.
type trial struct {
	form
	network *process.Network
	power   int
	errors  Errors
	knows   bool // it predicts no better than a guess, but fits its samples
}

// Solve fits a network in closed form.
func Solve(ctx context.Context, p *Problem) (*Result, error) {
	forms, err := p.forms()
	if err != nil {
		return nil, err
	}
	tried := p.some(p.Apart, MostTried)
	spreads, trials := p.signalSpreads(tried), make([]trial, len(forms))
	p.report(0, len(p.Samples), math.NaN())
	if err := each(ctx, len(forms), p.Jobs, func(i int) (err error) {
		trials[i], err = p.try(ctx, forms[i], tried, spreads)
		return err
	}); err != nil {
		return nil, err
	}
	best := slices.MinFunc(trials, func(a, b trial) int { return cmp.Compare(p.cost(a), p.cost(b)) })
	if len(tried) == len(p.Samples) && len(p.Held) == 0 {
		if p.isBlind() {
			best.errors = Errors{}
		}
		return &Result{best.network, best.errors}, nil
	}
	return p.refit(ctx, best)
}

// cost weighs a trial's error against its size. For classes it adds half a wrong
// answer, since among forms that make none, a more confident one is hardly better.
func (p *Problem) cost(t trial) float64 {
	squares := t.errors.squares
	if p.Classes {
		squares++
	}
	if t.knows {
		squares /= alike
	}
	if p.isSlow(t.layout) {
		squares *= 1.5
	} else if t.layout.Stretches > 0 { // on few samples, the best of the many other forms is often so by luck
		squares *= max(0.7, 1-15/float64(t.errors.Count))
	}
	return squares * math.Pow(float64(p.numbers(t.form)), thrift)
}

// isSlow reports that shapes take over a hundredth of the steps of warping a record
// onto every sample. They must then be much the best.
func (p *Problem) isSlow(l process.Layout) bool {
	steps := 0.0
	for _, shape := range l.Shapes() {
		steps += float64(len(l.Signals) * shape.Length)
	}
	return 100*steps > float64(len(p.Samples))*float64(l.Samples*l.Samples)
}

// some draws at most n of the rows.
func (p *Problem) some(rows []int, n int) []int {
	if len(rows) <= n {
		return rows
	}
	return p.shuffled(rows)[:n]
}

func (p *Problem) shuffled(rows []int) []int {
	rows = slices.Clone(rows)
	dataset.Random(p.Seed, drawing).Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	return rows
}

// The purposes of random numbers.
const (
	drawing = 500 + iota
	placing
)

// premises makes a network without conclusions, and returns the rows' scaled features.
func (p *Problem) premises(ctx context.Context, f form, rows []int, spreads []float64) (*process.Network, [][]float64, error) {
	network := &process.Network{Layout: f.layout}
	if f.layout.Stretches > 0 {
		var err error
		if network.Marks, err = p.marks(f.layout, rows, spreads); err != nil {
			return nil, nil, err
		}
	}
	features, err := p.project(ctx, process.NewProjector(network.Layout), rows, 1)
	var wanders []float64
	if err == nil && f.layout.Stretches == 1 {
		wanders, err = p.wanders(ctx, network.Layout, rows)
	}
	if err == nil {
		err = standardise(network, features, spreads, wanders, f.whiten)
	}
	if err != nil {
		return nil, nil, err
	}
	network.Rules = placeRules(features, f.rules, dataset.Random(p.Seed, placing))
	return network, features, nil
}

func (p *Problem) targets(rows []int) (targets [][]float64) {
	for _, row := range rows {
		targets = append(targets, p.Samples[row].Target)
	}
	return targets
}

func (p *Problem) try(ctx context.Context, f form, rows []int, spreads []float64) (trial, error) {
	network, features, err := p.premises(ctx, f, rows, spreads)
	if err != nil {
		return trial{}, err
	}
	regression, err := newCrossRidge(ctx, network.Rules, p.meanTarget(rows), features, p.targets(rows))
	if err != nil {
		return trial{}, err
	}
	judge := func(penalty float64) (e Errors, err error) {
		if answers := regression.leaveOneOut(penalty); answers != nil {
			for i, row := range rows {
				p.count(&e, answers.RawRowView(i), p.Samples[row].Target)
			}
		}
		return e, nil
	}
	power, errors, err := climb(ctx, firstPower, judge)
	// Where no penalty beats a guess, the samples say nothing of one another. Then one that
	// forgets them gains nothing, and the network may as well know them.
	knows := false
	if guess, _ := judge(math.Pow10(greatestPower)); p.isBlind() {
		power = firstPower
	} else if err == nil && guess.squares <= alike*errors.squares {
		if exact, _ := judge(math.Pow10(leastPower)); exact.Count > 0 && exact.squares <= alike*errors.squares {
			power, errors, knows = leastPower, exact, true
		}
	}
	network.Rules = regression.conclude(math.Pow10(power))
	return trial{f, network, power, errors, knows}, err
}

// climb moves the penalty's power from a start for as long as the error falls. A
// judge counts no answers where it has no solution.
func climb(ctx context.Context, start int, judge func(penalty float64) (Errors, error)) (power int, least Errors, err error) {
	power = start
	if least, err = judge(math.Pow10(start)); err != nil {
		return 0, least, err
	}
	for _, step := range []int{1, -1} {
		for leastPower <= power+step && power+step <= greatestPower {
			next, err := judge(math.Pow10(power + step))
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return 0, least, err
			}
			if least.Count > 0 && (next.Count == 0 || next.squares >= least.squares) {
				break
			}
			power, least = power+step, next
		}
		if power != start {
			break
		}
	}
	if least.Count == 0 || !(least.squares < math.MaxFloat64) {
		return 0, least, errTooLarge
	}
	return power, least, nil
}

// refit trains the form of a trial on every sample, a block at a time.
func (p *Problem) refit(ctx context.Context, best trial) (*Result, error) {
	const block = 256
	kept := p.Kept
	if len(p.Held) == 0 {
		kept = p.all()
	}
	placed := p.some(kept, mostPlaced)
	network, _, err := p.premises(ctx, best.form, placed, p.signalSpreads(placed))
	if err != nil {
		return nil, err
	}
	regression, projector := newRidge(network.Rules, p.meanTarget(kept), len(p.Samples)), process.NewProjector(network.Layout)
	learned, done := make([]bool, len(p.Samples)), 0
	learn := func(rows []int) error {
		for rows := range slices.Chunk(rows, block) {
			features, err := p.project(ctx, projector, rows, p.Jobs)
			if err != nil {
				return err
			}
			rescale(network, features)
			if err := regression.add(ctx, features, p.targets(rows), p.Jobs); err != nil {
				return err
			}
			for _, row := range rows {
				learned[row] = true
			}
			done += len(rows)
			p.report(done, len(p.Samples), math.NaN())
		}
		return nil
	}
	if err := learn(kept); err != nil {
		return nil, err
	}
	if len(p.Held) > 0 {
		if best.power, best.errors, err = climb(ctx, best.power, func(penalty float64) (e Errors, err error) {
			if network.Rules = regression.conclude(penalty); network.Rules != nil {
				err = p.judge(&e, network, p.Held)
			}
			return e, err
		}); err != nil {
			return nil, err
		}
	}
	if err := learn(slices.DeleteFunc(p.all(), func(row int) bool { return learned[row] })); err != nil {
		return nil, err
	}
	for power := best.power; power <= greatestPower; power++ {
		if network.Rules = regression.conclude(math.Pow10(power)); network.Rules != nil {
			return &Result{network, best.errors}, nil
		}
	}
	return nil, errTooLarge
}
