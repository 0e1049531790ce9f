package ground

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/hopfield"
	"github.com/fzr-lang/fzr/internal/kernel/value"
)

// A member is a counted literal, with what it weighs.
type member struct {
	literal hopfield.Literal
	weight  float64
}

// weigh asks that the weights of the true members, times a sign, come to the limit times that sign.
//
// The network takes whole sizes, which are exact wherever the weights have a common
// measure. A hard sum without one is rounded in its own favour, so no plan is lost.
func (g *grounder) weigh(origin Origin, sign, limit, cost float64) {
	members, gains, losses := g.signed[:0], 0.0, 0.0 // each literal gains by holding
	for _, m := range g.members {
		if m.weight *= sign; m.weight < 0 {
			members, losses = append(members, member{m.literal.Not(), -m.weight}), losses-m.weight
		} else if m.weight > 0 {
			members, gains = append(members, m), gains+m.weight
		}
	}
	g.signed, limit = members, limit*sign
	if !(gains+losses <= greatestTotal) {
		g.db.Fail(fmt.Sprintf("has weights that sum beyond %v", greatestTotal))
	}
	hard := math.IsInf(cost, 1)
	measure := hopfield.Measure{Constraint: len(g.Constraints), Unit: commonMeasure(members, gains+losses, limit, hard)}
	g.terms = g.terms[:0]
	var need float64
	switch {
	case measure.Unit > 0:
		whole := func(x float64) float64 { return math.Round(x / measure.Unit) }
		for _, m := range members {
			g.terms = append(g.terms, hopfield.Term{Literal: m.literal, Size: int64(whole(m.weight))})
		}
		for _, m := range g.members {
			need += max(0, whole(-sign*m.weight))
		}
		need += math.Ceil(nearlyWhole(limit / measure.Unit))
	case hard:
		measure.Unit, need = g.roundHard(limit, gains, losses)
	default:
		need = g.roundSoft(&measure, limit+losses)
	}
	if !hard {
		if cost *= measure.Unit; cost > greatestTotal {
			cost = math.MaxFloat64 // too great, and still not hard
		}
	}
	if !g.add(origin, need, cost) {
		return
	}
	if measure.Unit != 1 || measure.Doubt > 0 {
		g.Measures, g.Rounded = append(g.Measures, measure), g.Rounded || measure.Doubt > 0
	}
}

// commonMeasure is an amount of which every weight is a whole multiple, or 0 if there is none that is coarse enough.
// A soft sum costs for any part that it misses, so there the limit must be a multiple too.
func commonMeasure(members []member, total, limit float64, hard bool) float64 {
	const mostWhole, mostParts = 1 << 52, 1 << 40
	if !hard && limit != 0 {
		members, total = append(members[:len(members):len(members)], member{weight: math.Abs(limit)}), total+math.Abs(limit)
	}
	fractional := func(m member) bool { return m.weight != math.Round(m.weight) }
	if !slices.ContainsFunc(members, fractional) && (total <= mostParts || hard && total <= mostWhole) {
		return 1
	}
	least, parts := slices.MinFunc(members, func(a, b member) int { return cmp.Compare(a.weight, b.weight) }).weight, 1.0
	for _, m := range members {
		if total/least*parts <= mostParts {
			parts *= hopfield.Denominator(m.weight / least * parts)
		}
	}
	if total/least*parts > mostParts {
		return 0
	}
	return least / parts
}

// roundHard measures from whichever is nearer, no literal holding or all of them, so a vast weight does not blur the small ones.
func (g *grounder) roundHard(limit, gains, losses float64) (unit, need float64) {
	const parts = 1 << 50
	noise := func(sum float64) float64 {
		return float64(value.Tie*math.Abs(limit)) + float64(sum*float64(len(g.signed))*0x1p-52)
	}
	need, spare := limit+losses-noise(losses), gains-limit+noise(gains)
	if need <= 0 {
		return 1, 0
	}
	vast, total := 2*min(need, spare), 0.0
	for _, m := range g.signed {
		if vast <= 0 {
			vast = m.weight
		}
		total += min(m.weight, vast)
	}
	unit = max(total/parts, math.SmallestNonzeroFloat64)
	round, sum := math.Floor, 0.0
	if need <= spare {
		round = math.Ceil
	}
	for _, m := range g.signed {
		size := round(min(m.weight, vast) / unit)
		g.terms, sum = append(g.terms, hopfield.Term{Literal: m.literal, Size: int64(size)}), sum+size
	}
	switch {
	case need <= spare:
		return unit, math.Floor(need / unit)
	case spare < 0:
		return unit, sum - math.Floor(spare/unit)
	}
	return unit, sum - math.Ceil(spare/unit)
}

// roundSoft is coarse, to leave digits for the costs. The measure keeps the true amounts.
func (g *grounder) roundSoft(measure *hopfield.Measure, need float64) float64 {
	const parts = 1 << 24
	if need <= 0 {
		return 0
	}
	measure.Need, measure.Unit = need, max(need/parts, math.SmallestNonzeroFloat64)
	measure.Doubt = measure.Unit * float64(len(g.signed)+1)
	for _, m := range g.signed {
		g.terms = append(g.terms, hopfield.Term{Literal: m.literal, Size: int64(math.Round(min(m.weight, need) / measure.Unit))})
		measure.Literals, measure.Sizes = append(measure.Literals, m.literal), append(measure.Sizes, m.weight)
	}
	for _, escape := range g.escapes {
		measure.Literals, measure.Sizes = append(measure.Literals, escape), append(measure.Sizes, need)
	}
	return math.Round(need / measure.Unit)
}

// nearlyWhole takes a bound that is whole but for rounding, such as 0.1 * 30, as whole.
func nearlyWhole(x float64) float64 {
	if whole := math.Round(x); math.Abs(x-whole) <= value.Tie*math.Abs(x) {
		return whole
	}
	return x
}
