package fuzzy

import "math"

// Step is a stretch on which at most two clipped terms stand, each a line, and the lower never above the
// upper's lowest point. Steps give the bisector without an envelope, whose branches are hard to predict.
type Step struct {
	From, Width  float64
	Upper, Lower Incline // a lower line that is not there is 0
}

// Incline is a term on a step, against the share of the step that lies behind.
type Incline struct {
	Option            int32
	First, Last, Rise float64
	Low, High         float64
	Run               float64 // 1 / (High - Low), or 0 for a level line
}

// MaxSteps bounds the steps of Lines.
const MaxSteps = 32

// mean is the line's mean height, clipped at a level. Min and Max would keep it from being inlined.
func (l *Incline) mean(level float64) float64 {
	top := math.Float64frombits(uint64(min(int64(math.Float64bits(level)), int64(math.Float64bits(l.High)))))
	above := math.Float64frombits(uint64(max(0, int64(math.Float64bits(top-l.Low)))))
	return top - float64(above*above*l.Run*0.5)
}

// meets is the share of the step at which the line passes a level, or else an end.
func (l *Incline) meets(level float64) float64 {
	return Unit((level - l.First) * math.Copysign(l.Run, l.Rise))
}

func (l *Incline) at(share, level float64) float64 { return Min(level, l.First+float64(share*l.Rise)) }

// bisect returns NaN without steps, and where the bisector may lie in a gap or the set is faint there.
func bisect(steps []Step, levels []float64) float64 {
	const faint = 1e-3 // below it, rounding in the area would move the bisector too far
	if len(steps) == 0 {
		return math.NaN()
	}
	var before [MaxSteps + 1]float64
	total := 0.0
	for i := range steps {
		s := &steps[i]
		upper, lower := levels[s.Upper.Option], levels[s.Lower.Option]
		mean := s.Upper.mean(upper)
		if s.Lower.High > 0 { // it adds what lies above the upper level
			mean += Max(0, s.Lower.mean(lower)-s.Lower.mean(upper))
		}
		total += float64(s.Width * mean)
		before[i+1] = total
	}
	half, at, ties := total*0.5, 0, 0
	for _, area := range before[1:len(steps)] {
		at, ties = at+count(area < half), ties+count(math.Abs(area-half) < total*1e-9)
	}
	s := &steps[at]
	share, height := s.reach(levels[s.Upper.Option], levels[s.Lower.Option], (half-before[at])/s.Width)
	if ties > 1 || height < faint {
		return math.NaN()
	}
	return s.From + float64(s.Width*share)
}

// reach is the share of the step that holds an area, and the outline's height there. The outline bends
// where the lower line meets its level, and where either line meets the upper level, which only one can.
func (s *Step) reach(upper, lower, area float64) (share, height float64) {
	a, b := pick(upper > s.Upper.Low, s.Upper.meets(upper), s.Lower.meets(upper)), s.Lower.meets(lower)
	x := [4]float64{0, Min(a, b), Max(a, b), 1}
	y := [4]float64{
		Max(Min(upper, s.Upper.First), Min(lower, s.Lower.First)),
		Max(s.Upper.at(x[1], upper), s.Lower.at(x[1], lower)),
		Max(s.Upper.at(x[2], upper), s.Lower.at(x[2], lower)),
		Max(Min(upper, s.Upper.Last), Min(lower, s.Lower.Last)),
	}
	before := [3]float64{0, float64((y[0] + y[1]) * 0.5 * x[1])}
	before[2] = before[1] + float64((y[1]+y[2])*0.5*(x[2]-x[1]))
	at := count(before[1] < area) + count(before[2] < area)
	left, first, width := area-before[at], y[at], Max(x[at+1]-x[at], resolution)
	height = math.Sqrt(Max(0, float64(first*first)+2*left*(y[at+1]-first)/width))
	return x[at] + 2*left/(first+height), height
}
