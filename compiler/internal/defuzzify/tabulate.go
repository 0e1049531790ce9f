package defuzzify

import (
	"cmp"
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
)

// Past this many, a table of regions costs more than it saves.
const maxRegions = 4096

// tabulate plans a centroid under max, or returns nil if regions cannot serve.
func tabulate(tracks []*track, axis fuzzy.Axis) (fuzzy.Defuzzifier, int) {
	isStraight, clipped := straight(tracks), implyBy(tracks, fuzzy.ByMin)
	if !isStraight && len(tracks) > fuzzy.MaxCurves {
		return nil, 0
	}
	overlap := 0
	for _, z := range zones(tracks, knots(tracks)) {
		overlap = max(overlap, len(z.flanks))
	}
	if overlap <= 1 && (isStraight || implyBy(tracks, fuzzy.ByProduct)) {
		return wholeTerms(tracks, axis), 0
	}
	if overlap == 2 && isStraight && implyBy(tracks, fuzzy.ByProduct) {
		return wedges(tracks, axis), 0
	}
	if !clipped || overlap*overlap > maxRegions {
		return nil, 0
	}
	stacked := stackedZones(tracks)
	if !isStraight {
		if table := exposures(tracks, stacked, axis); table != nil {
			return table, len(tracks)
		}
	}
	pairwise := isStraight && overlap == 2
	regions := cutRegions(tracks, stacked, pairwise)
	if len(regions) > maxRegions {
		return nil, 0
	}
	if !isStraight {
		return curves(regions, len(tracks), axis), 2*len(tracks) + len(regions)
	}
	var polygons []fuzzy.Polygon
	for _, r := range regions {
		polygons = append(polygons, r.polygon(axis.Origin))
	}
	if pairwise {
		return bands(polygons, axis), 0
	}
	return &fuzzy.Polygons{Axis: axis, Options: len(tracks), Regions: polygons}, len(regions)
}

// wholeTerms is the centroid of terms that hide nothing of each other.
func wholeTerms(tracks []*track, axis fuzzy.Axis) *fuzzy.Bands {
	var polygons []fuzzy.Polygon
	for _, t := range tracks {
		polygons = append(polygons, t.polygon())
	}
	return bands(polygons, axis)
}

func wedges(tracks []*track, axis fuzzy.Axis) *fuzzy.Wedges {
	table := &fuzzy.Wedges{Axis: axis, Full: make([][2]float64, len(tracks))}
	for _, z := range zones(tracks, knots(tracks)) {
		b, width, middle := z.flanks[0], z.to-z.from, z.middle()-axis.Origin
		first, last := b.At(z.from), b.At(z.to)
		area := (first + last) / 2 * width
		table.Full[b.option][0] += area
		table.Full[b.option][1] += area*middle + (last-first)*width*width/12
		for _, a := range z.flanks[1:] {
			table.Wedges = append(table.Wedges, fuzzy.Wedge{
				A: a.option, B: b.option, FirstA: a.At(z.from), LastA: a.At(z.to), FirstB: first, LastB: last, Width: width, Middle: middle,
			})
		}
	}
	return table
}

func bands(polygons []fuzzy.Polygon, axis fuzzy.Axis) *fuzzy.Bands {
	table := &fuzzy.Bands{Axis: axis}
	for _, polygon := range polygons {
		table.Bands = append(table.Bands, polygon.Bands...)
	}
	return table
}

// curves puts the large regions first, each after the one that its level comes
// from, so that the kernel can leave out the far tails.
func curves(regions []*region, options int, axis fuzzy.Axis) *fuzzy.Curves {
	fitted, order := make([]fuzzy.Curved, len(regions)), make([]int, len(regions))
	for i, r := range regions {
		fitted[i], order[i] = r.curved(axis), i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(fitted[j].Area, fitted[i].Area) })
	table := &fuzzy.Curves{Axis: axis, Options: options}
	placed := map[int]int32{}
	var place func(i int) int32
	place = func(i int) int32 {
		if _, done := placed[i]; !done {
			if source := int(fitted[i].A) - options; source >= 0 {
				fitted[i].A = place(source)
			}
			placed[i] = int32(options + len(table.Regions))
			table.Regions = append(table.Regions, fitted[i])
		}
		return placed[i]
	}
	for _, i := range order {
		place(i)
	}
	rest := 0.0
	for i := range slices.Backward(table.Regions) {
		rest += math.Abs(table.Regions[i].Area)
		table.Regions[i].Rest = rest
	}
	return table
}

func stack(tracks []*track, axis fuzzy.Axis) *fuzzy.Stack {
	table := &fuzzy.Stack{Axis: axis, Polygons: make([]fuzzy.Polygon, len(tracks)), Curved: make([]fuzzy.Curved, len(tracks))}
	for i, t := range tracks {
		if t.Straight || t.Imply == fuzzy.ByProduct {
			table.Polygons[i] = t.polygon()
		} else {
			table.Curved[i] = t.region().curved(axis)
		}
	}
	return table
}

func lines(tracks []*track, axis fuzzy.Axis, reduce fuzzy.Reduction) *fuzzy.Lines {
	table := &fuzzy.Lines{Axis: axis, Reduce: reduce}
	for _, t := range tracks {
		term := fuzzy.Broken{Option: t.option, Clips: t.Imply == fuzzy.ByMin, Peak: 2 * t.level}
		for i, f := range t.flanks {
			if i > 0 && t.flanks[i-1].to < f.from {
				term.Lines = append(term.Lines, fuzzy.Flank{From: t.flanks[i-1].to, To: f.from})
			}
			slope := (f.last - f.first) / (f.to - f.from)
			term.Lines = append(term.Lines, fuzzy.Flank{From: f.from, To: f.to, First: f.first, Last: f.last, Slope: slope})
		}
		if term.Lines != nil {
			table.Terms = append(table.Terms, term)
		}
	}
	slices.SortStableFunc(table.Terms, func(a, b fuzzy.Broken) int { return cmp.Compare(a.Lines[0].From, b.Lines[0].From) })
	if reduce == fuzzy.Bisector && implyBy(tracks, fuzzy.ByMin) {
		table.Steps = steps(stackedZones(tracks))
	}
	return table
}

// steps returns nil if the zones are too many, or if one is no fuzzy.Step.
func steps(stacked []zone) (list []fuzzy.Step) {
	for i, z := range stacked {
		if i > 0 && stacked[i-1].to < z.from { // a gap is a step with no area
			list = append(list, fuzzy.Step{From: stacked[i-1].to, Width: z.from - stacked[i-1].to})
		}
		if len(z.flanks) > 2 || len(list) >= fuzzy.MaxSteps {
			return nil
		}
		var lines [2]fuzzy.Incline
		for j, f := range z.flanks {
			first, last := f.At(z.from), f.At(z.to)
			lines[j] = fuzzy.Incline{Option: f.option, First: first, Last: last, Rise: last - first, Low: min(first, last), High: max(first, last)}
			if rise := math.Abs(last - first); rise > 1e-300 {
				lines[j].Run = 1 / rise
			}
		}
		if lines[1].High > lines[0].Low+1e-14 {
			return nil
		}
		list = append(list, fuzzy.Step{From: z.from, Width: z.to - z.from, Upper: lines[0], Lower: lines[1]})
	}
	return list
}

// fitPair approximates two functions around a middle, by Chebyshev interpolation.
// The coefficients that it drops measure each one's error.
func fitPair(f func(x float64) (first, second float64), middle, half float64) (pair fuzzy.Pair, doubts [2]float64) {
	const samples = 12
	var series [2][samples]float64
	for i := range samples {
		x := math.Cos(math.Pi * (float64(i) + 0.5) / samples)
		first, second := f(middle + half*x)
		for k, t, before := 0, 1.0, x; k < samples; k, t, before = k+1, 2*x*t-before, t {
			series[0][k] += first * t * 2 / samples
			series[1][k] += second * t * 2 / samples
		}
	}
	for i := range pair {
		pair[i] = monomials(series[i][:], half)
		for _, dropped := range series[i][len(pair[i]):] {
			doubts[i] += math.Abs(dropped)
		}
	}
	return pair, doubts
}

// monomials rewrites a Chebyshev series in u/half as a polynomial in u.
func monomials(series []float64, half float64) (polynomial [8]float64) {
	before, current := [8]float64{1}, [8]float64{1: 1 / half}
	polynomial[0] = series[0] / 2
	for k := 1; k < len(polynomial); k++ {
		var next [8]float64
		for i := range polynomial {
			polynomial[i] += series[k] * current[i]
			if next[i] = -before[i]; i > 0 {
				next[i] += 2 / half * current[i-1]
			}
		}
		before, current = current, next
	}
	return polynomial
}

// A layering covers levels with polynomials in their depth.
type layering struct {
	at       func(level float64) (first, second float64)
	suffices func(doubts [2]float64, high float64) bool
	layers   []fuzzy.Layer
	coarse   bool // some layer does not suffice
}

// cover fits each band between the levels, which are in rising order.
func (l *layering) cover(levels []float64) fuzzy.Layers {
	for i := len(levels) - 1; i > 0; i-- {
		l.fit(max(levels[i-1], faintest), levels[i])
	}
	if len(l.layers) == 0 {
		l.layers = append(l.layers, fuzzy.Layer{})
	}
	l.layers[len(l.layers)-1].From = 0
	return guided(l.layers)
}

func guided(list []fuzzy.Layer) fuzzy.Layers {
	layers := fuzzy.Layers{List: list}
	for step := range layers.Guide {
		highest := math.Exp(-fuzzy.Very(float64(step)/fuzzy.GuideSteps)) * (1 + 1e-9)
		layers.Guide[step] = uint8(min(slices.IndexFunc(list, func(layer fuzzy.Layer) bool { return highest >= layer.From }), math.MaxUint8))
	}
	return layers
}

func (l *layering) fit(low, high float64) {
	const thinnest, mostLayers = 1e-6, 1000
	shallow, deep := math.Sqrt(max(0, -math.Log(high))), math.Sqrt(max(0, -math.Log(low)))
	middle, half := (shallow+deep)/2, max((deep-shallow)/2, 1e-15)
	pair, doubts := fitPair(func(depth float64) (float64, float64) { return l.at(math.Exp(-depth * depth)) }, middle, half)
	if half <= thinnest { // rounding could carry a depth far outside it
		clear(pair[0][2:])
		clear(pair[1][2:])
	} else if !l.suffices(doubts, high) && len(l.layers) < mostLayers {
		split := math.Sqrt((shallow+1)*(deep+1)) - 1
		l.fit(math.Exp(-split*split), high)
		l.fit(low, math.Exp(-split*split))
		return
	}
	l.coarse = l.coarse || !l.suffices(doubts, high)
	l.layers = append(l.layers, fuzzy.Layer{From: low, Middle: middle, Pair: pair})
}
