package fpnn

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fzr-lang/fzr/internal/kernel/process"
	"github.com/fzr-lang/fzr/internal/plan"
)

// The paper's first experiment, which does not state the last rate; its second does.
const paperFunctions, paperRules, paperEpochs = 32, 4, 200

var paperRates = plan.Rates{Conclusions: 0.005, Centres: 0.07, Widths: 0.08}

// Descend fits a network by the paper's gradient descent. Once the context is done
// it returns its best so far, whose HeldOut may count nothing.
func Descend(ctx context.Context, p *Problem) (*Result, error) {
	f := form{layout: p.layout(paperFunctions), rules: cmp.Or(p.Rules, paperRules)}
	if p.Texture == plan.TextureOn {
		f.layout.Scales, f.layout.Parts = process.MostScales(f.layout.Samples, 1), 1
	}
	if err := p.checkSize(f); err != nil {
		return nil, err
	}
	network, err := p.descend(ctx, f, p.all(), p.report)
	if err != nil {
		return nil, err
	}
	kept, held := p.folds()
	networks := make([]*process.Network, len(held))
	err = each(ctx, len(held), p.Jobs, func(i int) (err error) {
		networks[i], err = p.descend(ctx, f, kept[i], func(int, int, float64) {})
		return err
	})
	result := &Result{Network: network}
	for i := 0; i < len(held) && err == nil; i++ {
		err = p.judge(&result.HeldOut, networks[i], held[i])
	}
	if errors.Is(err, ctx.Err()) {
		err = nil
	}
	return result, err
}

// folds leaves out each of a few samples in turn, or else each fifth.
func (p *Problem) folds() (kept, held [][]int) {
	const few = 20
	if len(p.Held) > 0 {
		return [][]int{p.Kept}, [][]int{p.Held}
	}
	k := len(p.Apart)
	if k > few {
		k = 5
	}
	kept, held = make([][]int, k), make([][]int, k)
	for i, row := range p.shuffled(p.Apart) { // or classes that take turns would each fill a fold
		for fold := range k {
			if i%k == fold {
				held[fold] = append(held[fold], row)
			} else {
				kept[fold] = append(kept[fold], row)
			}
		}
	}
	return kept, held
}

func (p *Problem) descend(ctx context.Context, f form, rows []int, report func(done, total int, current float64)) (*process.Network, error) {
	network, features, err := p.premises(ctx, f, rows, p.signalSpreads(rows))
	if err != nil {
		return nil, err
	}
	// The paper's rates suit a transform that does not divide by the number of functions.
	gain := math.Sqrt(float64(f.layout.Functions))
	floats.Scale(gain, network.Scale)
	for _, row := range features {
		floats.Scale(gain, row)
	}
	mean := p.meanTarget(rows)
	rules := network.Rules
	for j := range rules {
		floats.Scale(gain, rules[j].Centre)
		rules[j].Width *= gain
		for _, y := range mean {
			rules[j].Then = append(rules[j].Then, slices.Concat([]float64{y}, make([]float64, len(features[0]))))
		}
	}

	rates, epochs, targets := cmp.Or(p.Rates, paperRates), cmp.Or(p.Epochs, paperEpochs), p.targets(rows)
	slopes, loss := gradient(rules, features, targets)
	if !(loss < math.MaxFloat64) {
		return nil, errTooLarge
	}
	// A step that makes things worse is halved, where the paper's would diverge.
	pace := 1.0
	for epoch := 0; epoch < epochs && pace > 1e-30 && ctx.Err() == nil; {
		next := stepped(rules, slopes, rates, pace)
		nextSlopes, nextLoss := gradient(next, features, targets)
		if !(nextLoss < loss) {
			pace /= 2
			continue
		}
		rules, slopes, loss, pace, epoch = next, nextSlopes, nextLoss, min(1, 1.2*pace), epoch+1
		report(epoch, epochs, 2*loss/float64(len(rows)))
	}
	network.Rules = rules
	return network, nil
}

// gradient returns the derivatives of half the sum of squared errors, in the shape
// of rules, and that loss.
func gradient(rules []process.Rule, features, targets [][]float64) (slopes []process.Rule, loss float64) {
	slopes = make([]process.Rule, len(rules))
	for j, rule := range rules {
		slopes[j].Centre = make([]float64, len(rule.Centre))
		for _, then := range rule.Then {
			slopes[j].Then = append(slopes[j].Then, make([]float64, len(then)))
		}
	}
	concluded, pulls := make([]float64, len(rules)), make([]float64, len(rules))
	for i, a := range features {
		firings, distances := fire(rules, a)
		clear(pulls)
		for k, target := range targets[i] {
			for j, rule := range rules {
				concluded[j] = rule.Then[k][0] + floats.Dot(rule.Then[k][1:], a)
			}
			y := floats.Dot(firings, concluded)
			e := y - target
			loss += e * e / 2
			for j, firing := range firings {
				slopes[j].Then[k][0] += e * firing
				floats.AddScaled(slopes[j].Then[k][1:], e*firing, a)
				pulls[j] += e * firing * (concluded[j] - y)
			}
		}
		for j, rule := range rules {
			pull := 2 * pulls[j] / (rule.Width * rule.Width)
			floats.AddScaled(slopes[j].Centre, pull, a)
			floats.AddScaled(slopes[j].Centre, -pull, rule.Centre)
			slopes[j].Width += pull * distances[j] * rule.Width
		}
	}
	return slopes, loss
}

func stepped(rules, slopes []process.Rule, rates plan.Rates, pace float64) []process.Rule {
	down := func(from, slope []float64, rate float64) []float64 {
		return floats.AddScaledTo(make([]float64, len(from)), from, -pace*rate, slope)
	}
	next := make([]process.Rule, len(rules))
	for j, rule := range rules {
		next[j].Centre = down(rule.Centre, slopes[j].Centre, rates.Centres)
		next[j].Width = math.Abs(rule.Width - pace*rates.Widths*slopes[j].Width)
		for k, then := range rule.Then {
			next[j].Then = append(next[j].Then, down(then, slopes[j].Then[k], rates.Conclusions))
		}
	}
	return next
}

const meansRounds = 15

// placeRules centres up to so many rules by k-means++, and gives them all the RMS
// distance to the nearest centre as their width.
func placeRules(features [][]float64, most int, random *rand.Rand) []process.Rule {
	centres := seedCentres(features, most, random)
	owners, total := make([]int, len(features)), 0.0
	for round := 0; ; round++ {
		moved := round == 0
		total = 0
		for i, row := range features {
			owner, distance := nearest(centres, row)
			moved, owners[i], total = moved || owner != owners[i], owner, total+distance
		}
		if !moved || round == meansRounds {
			break
		}
		recentre(centres, features, owners)
	}
	// Where every sample is a centre, a share of the features' unit length serves.
	width := max(math.Sqrt(total/float64(len(features))), 0.05)
	rules := make([]process.Rule, len(centres))
	for j, centre := range centres {
		rules[j] = process.Rule{Centre: centre, Width: width}
	}
	return rules
}

func seedCentres(features [][]float64, most int, random *rand.Rand) [][]float64 {
	centres := [][]float64{slices.Clone(features[random.IntN(len(features))])}
	distances, sums := slices.Repeat([]float64{math.Inf(1)}, len(features)), make([]float64, len(features))
	for len(centres) < most {
		for i, row := range features {
			distances[i] = min(distances[i], squaredDistance(centres[len(centres)-1], row))
		}
		total := floats.CumSum(sums, distances)[len(sums)-1]
		if total == 0 {
			break
		}
		next, _ := slices.BinarySearch(sums, total*(1-random.Float64()))
		centres = append(centres, slices.Clone(features[next]))
	}
	return centres
}

func recentre(centres, features [][]float64, owners []int) {
	counts := make([]float64, len(centres))
	for i, owner := range owners {
		if counts[owner]++; counts[owner] == 1 {
			clear(centres[owner])
		}
		floats.Add(centres[owner], features[i])
	}
	for j, count := range counts {
		floats.Scale(1/max(count, 1), centres[j])
	}
}

func nearest(centres [][]float64, row []float64) (index int, distance float64) {
	distance = math.Inf(1)
	for j, centre := range centres {
		if d := squaredDistance(centre, row); d < distance {
			index, distance = j, d
		}
	}
	return index, distance
}

func squaredDistance(a, b []float64) (sum float64) {
	for i, x := range b[:len(a)] {
		sum += (a[i] - x) * (a[i] - x)
	}
	return sum
}

// fire returns each rule's normalised firing, and its distance in widths, squared.
func fire(rules []process.Rule, row []float64) (firings, distances []float64) {
	firings, distances = make([]float64, len(rules)), make([]float64, len(rules))
	for j, rule := range rules {
		distances[j] = squaredDistance(rule.Centre, row) / (rule.Width * rule.Width)
	}
	process.Normalise(firings, distances)
	return firings, distances
}
