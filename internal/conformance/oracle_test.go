package conformance_test

import (
	"cmp"
	"math"
	"slices"
)

// The oracle evaluates a random model from the textbook definitions, by brute
// force. It shares no code with the compiler or the kernels.

// tooThin is the value of a needle, or a set below 1e-300, which brute force cannot weigh.
var tooThin = math.Inf(1)

type curve = func(x float64) float64

func between(x, from, to float64) float64  { return min(1, max(0, (x-from)/(to-from))) }
func logistic(x, c, slope float64) float64 { return 1 / (1 + math.Exp(-slope*(x-c))) }
func normal(x, c, width float64) float64   { return math.Exp(-(x - c) * (x - c) / (2 * width * width)) }

func sCurve(x, from, to float64) float64 {
	if u := between(x, from, to); u > 0.5 {
		return 1 - 2*(1-u)*(1-u)
	}
	return 2 * math.Pow(between(x, from, to), 2)
}

func truth(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

var oracleShapes = map[string]func(x float64, p []float64) float64{
	"triangle":  func(x float64, p []float64) float64 { return min(between(x, p[0], p[1]), between(x, p[2], p[1])) },
	"trapezoid": func(x float64, p []float64) float64 { return min(between(x, p[0], p[1]), between(x, p[3], p[2])) },
	"rectangle": func(x float64, p []float64) float64 { return truth(p[0] <= x && x <= p[1]) },
	"ramp":      func(x float64, p []float64) float64 { return between(x, p[0], p[1]) },
	"points": func(x float64, p []float64) float64 {
		y := p[1]
		for i := 2; i < len(p) && x > p[i-2]; i += 2 {
			y = p[i-1] + (p[i+1]-p[i-1])*between(x, p[i-2], p[i])
		}
		return y
	},
	"gauss": func(x float64, p []float64) float64 { return normal(x, p[0], p[1]) },
	"gauss2": func(x float64, p []float64) float64 {
		return normal(min(x, p[0]), p[0], p[1]) * normal(max(x, p[2]), p[2], p[3])
	},
	"bell":    func(x float64, p []float64) float64 { return 1 / (1 + math.Pow(math.Abs((x-p[0])/p[1]), 2*p[2])) },
	"sigmoid": func(x float64, p []float64) float64 { return logistic(x, p[0], p[1]) },
	"sigmoid_difference": func(x float64, p []float64) float64 {
		return math.Abs(logistic(x, p[0], p[1])*logistic(x, p[2], -p[3]) - logistic(x, p[0], -p[1])*logistic(x, p[2], p[3]))
	},
	"sigmoid_product": func(x float64, p []float64) float64 { return logistic(x, p[0], p[1]) * logistic(x, p[2], p[3]) },
	"s_shape":         func(x float64, p []float64) float64 { return sCurve(x, p[0], p[1]) },
	"z_shape":         func(x float64, p []float64) float64 { return sCurve(x, p[1], p[0]) },
	"pi_shape":        func(x float64, p []float64) float64 { return sCurve(x, p[0], p[1]) * sCurve(x, p[3], p[2]) },
	"concave": func(x float64, p []float64) float64 {
		if (x-p[1])*(p[1]-p[0]) >= 0 {
			return 1
		}
		return (p[1] - p[0]) / (2*p[1] - p[0] - x)
	},
	"cosine": func(x float64, p []float64) float64 {
		return truth(math.Abs(x-p[0]) < p[1]/2) * (1 + math.Cos(2*math.Pi*(x-p[0])/p[1])) / 2
	},
	"spike": func(x float64, p []float64) float64 { return math.Exp(-math.Abs(10 / p[1] * (x - p[0]))) },
}

var oracleNorms = map[string]func(a, b float64) float64{
	"min":     math.Min,
	"product": func(a, b float64) float64 { return a * b },
	"bounded_difference": func(a, b float64) float64 {
		return truth(min(a, b) > (1-max(a, b))*(1+1e-12)) * (max(a, b) - 1 + min(a, b))
	},
	"drastic_product":  func(a, b float64) float64 { return truth(max(a, b) == 1) * min(a, b) },
	"einstein_product": func(a, b float64) float64 { return a * b / (2 - (a + b - a*b)) },
	"hamacher_product": func(a, b float64) float64 { return 1 / (1/a + 1/b - 1) },
	"nilpotent_min":    func(a, b float64) float64 { return truth(min(a, b) > (1-max(a, b))*(1+1e-12)) * min(a, b) },
	"max":              math.Max,
	"sum":              func(a, b float64) float64 { return a + b },
	"algebraic_sum":    func(a, b float64) float64 { return max(a, b) + min(a, b)*(1-max(a, b)) },
	"bounded_sum":      func(a, b float64) float64 { return min(1, a+b) },
	"normalized_sum":   func(a, b float64) float64 { return (a + b) / max(1, a+b) },
	"drastic_sum":      func(a, b float64) float64 { return max(a, b, truth(min(a, b) > 0)) },
	"einstein_sum":     func(a, b float64) float64 { return (a + b) / (1 + a*b) },
	"hamacher_sum":     func(a, b float64) float64 { return 1 / (1 + 1/(a/(1-a)+b/(1-b))) },
	"nilpotent_max":    func(a, b float64) float64 { return max(a, b, truth(a+b >= 1-1e-12)) },
}

var oracleHedges = map[string]curve{
	"":          func(x float64) float64 { return x },
	"not":       func(x float64) float64 { return 1 - x },
	"very":      func(x float64) float64 { return x * x },
	"somewhat":  math.Sqrt,
	"extremely": func(x float64) float64 { return sCurve(x, 0, 1) },
	"seldom": func(x float64) float64 {
		if x <= 0.5 {
			return math.Sqrt(x / 2)
		}
		return 1 - math.Sqrt((1-x)/2)
	},
}

func (t *randomTerm) at(x float64) float64 { return t.height * oracleShapes[t.shape](x, t.params) }

// A reading is a variable's value and the degree of each term. NaN is no value.
type reading struct {
	cells   []float64
	degrees []float64
}

type firedRule struct {
	*randomRule
	degree float64
}

// oracle returns the output cells for a record.
func (m *randomModel) oracle(record []float64) (cells []float64) {
	known := map[*randomVariable]reading{}
	for _, v := range m.variables {
		if v.role == "input" {
			size := max(1, v.elements*int(truth(len(v.terms) > 0)))
			known[v], record = v.read(record[:size]), record[size:]
		} else {
			known[v] = v.conclude(v.fire(known), known[m.variables[0]].cells[0])
			cells = append(cells, known[v].cells...)
		}
	}
	return cells
}

// read gives the degrees of a value. A set is composed with each term by max-min.
func (v *randomVariable) read(cells []float64) reading {
	result := reading{cells: cells}
	for i := range v.termCount() {
		degree := 0.0
		switch {
		case math.IsNaN(cells[0]):
			degree = math.NaN()
		case v.elements == 0:
			degree = v.terms[i].at(min(max(cells[0], v.low), v.high))
			if v.terms[i].shape == "rectangle" {
				degree = v.terms[i].at(cells[0])
			}
		case v.terms == nil:
			degree = truth(cells[0] == float64(i))
		default:
			for e, membership := range v.terms[i].params {
				degree = max(degree, min(membership, cells[e]))
			}
		}
		result.degrees = append(result.degrees, degree)
	}
	return result
}

func (c *randomCondition) degree(g *randomGroup, known map[*randomVariable]reading, negated bool) float64 {
	if c.variable != nil {
		return oracleHedges[c.hedge](known[c.variable].degrees[c.term])
	}
	x := c.parts[0].degree(g, known, negated || c.op == "not")
	if c.op == "not" {
		return 1 - x
	}
	switch y := c.parts[1].degree(g, known, negated); {
	case c.op == "or" && math.IsNaN(x) && (y >= 1 || y > 0 && !negated):
		return y
	case c.op == "or" && math.IsNaN(y) && (x >= 1 || x > 0 && !negated):
		return x
	case c.op == "and" && (x == 0 || y == 0):
		return 0
	case math.IsNaN(x + y):
		return math.NaN()
	case c.op == "or":
		return oracleNorms[g.or](x, y)
	default:
		return oracleNorms[g.and](x, y)
	}
}

func (v *randomVariable) fire(known map[*randomVariable]reading) (fired []firedRule) {
	for _, g := range v.groups {
		var own []firedRule
		for _, rule := range g.rules {
			degree := rule.condition.degree(g, known, false)
			if rule.override && degree > 0.5+1e-12 {
				return []firedRule{{rule, degree * rule.weight}}
			}
			if !rule.override && degree > 0 {
				own = append(own, firedRule{rule, degree * rule.weight})
			}
		}
		switch g.activation {
		case "highest(2)":
			slices.SortStableFunc(own, func(a, b firedRule) int { return cmp.Compare(b.degree, a.degree) })
			own = own[:min(2, len(own))]
		case "last(2, 0.11)":
			own = slices.DeleteFunc(own, func(r firedRule) bool { return r.degree < 0.11 })
			own = own[max(0, len(own)-2):]
		case "above(0.21)":
			own = slices.DeleteFunc(own, func(r firedRule) bool { return r.degree <= 0.21 })
		case "proportional":
			total := 0.0
			for _, r := range own {
				total += r.degree
			}
			for i := range own {
				own[i].degree /= total
			}
		}
		fired = append(fired, own...)
	}
	return fired
}

func (v *randomVariable) conclude(fired []firedRule, firstInput float64) reading {
	join := oracleNorms[v.aggregate]
	set := func(membership func(term int) float64) (y float64) {
		for _, r := range fired {
			y = join(y, oracleNorms[r.group.then](r.degree, oracleHedges[r.hedge](membership(r.term))))
		}
		return y
	}
	cells, degrees := []float64{math.NaN()}, make([]float64, v.termCount())
	for _, r := range fired {
		if r.hedge != "not" {
			degrees[r.term] = join(degrees[r.term], r.degree)
		}
	}
	switch {
	case v.elements > 0 && v.terms == nil:
		for e := range degrees {
			degrees[e] = set(func(term int) float64 { return truth(term == e) })
		}
		if top := slices.Max(degrees); top > 0 {
			cells[0] = float64(slices.IndexFunc(degrees, func(d float64) bool { return d >= top*(1-1e-12) }))
		}
	case v.elements > 0:
		cells = make([]float64, v.elements)
		for e := range cells {
			cells[e] = set(func(term int) float64 { return v.terms[term].params[e] })
		}
		if slices.Max(cells) == 0 {
			cells = slices.Repeat([]float64{math.NaN()}, v.elements)
		}
	case len(fired) == 0:
	case v.defuzzify == "weighted_average" || v.defuzzify == "weighted_sum":
		cells[0] = v.weigh(fired, firstInput)
	default:
		cells[0] = v.integrate(func(x float64) float64 { return set(func(term int) float64 { return v.terms[term].at(x) }) })
	}
	if math.IsNaN(cells[0]) && v.hasDefault {
		return v.read([]float64{v.low})
	}
	if math.IsNaN(cells[0]) || v.elements > 0 && v.terms != nil {
		return v.read(cells)
	}
	return reading{cells, degrees}
}

func (v *randomVariable) weigh(fired []firedRule, x float64) float64 {
	var sum, weight float64
	for _, r := range fired {
		t := v.terms[r.term]
		z := t.params[0]*x + t.params[1]
		if t.shape != "linear" { // Tsukamoto: bisect for where the term has the firing degree
			from, to := t.params[0], t.params[1]
			if t.shape == "z_shape" {
				from, to = to, from
			}
			for range 60 {
				if z = (from + to) / 2; t.at(z) < r.degree {
					from = z
				} else {
					to = z
				}
			}
		}
		sum, weight = sum+r.degree*z, weight+r.degree
	}
	if v.defuzzify == "weighted_sum" {
		return sum
	}
	return sum / weight
}

// integrate cuts the range into trapezoids until each is straight to within a hair.
func (v *randomVariable) integrate(f curve) float64 {
	const start = 1024
	type strip struct{ from, to, first, last float64 }
	var strips []strip
	xs := make([]float64, start+1)
	for i := range xs {
		xs[i] = v.low + (v.high-v.low)*float64(i)/start
	}
	for _, t := range v.terms {
		xs = append(xs, slices.DeleteFunc(slices.Clone(t.params), func(x float64) bool { return x <= v.low || x >= v.high })...)
	}
	slices.Sort(xs)
	top := 0.0
	for _, x := range xs {
		top = max(top, f(x))
	}
	var cut func(s strip)
	cut = func(s strip) {
		x, share := (s.from+s.to)/2, (s.to-s.from)/(v.high-v.low)
		y := f(x)
		bent := math.Abs(2*y-s.first-s.last)*share > 1e-11*top
		if share > 1e-11 && (bent || v.defuzzify != "centroid" && (s.first >= top) != (s.last >= top)) {
			cut(strip{s.from, x, s.first, y})
			cut(strip{x, s.to, y, s.last})
		} else {
			strips = append(strips, strip{s.from, x, s.first, y}, strip{x, s.to, y, s.last})
		}
	}
	for i := 1; i < len(xs); i++ {
		cut(strip{xs[i-1], xs[i], f(xs[i-1]), f(xs[i])})
	}

	var area, moment, plateau, plateauMoment float64
	var peaks []float64
	for _, s := range strips {
		top = max(top, s.first, s.last)
	}
	for _, s := range strips {
		width, middle := s.to-s.from, (s.from+s.to)/2
		area += width * (s.first + s.last) / 2
		moment += width*(s.first+s.last)/2*middle + (s.last-s.first)*width*width/12
		if min(s.first, s.last) >= top*(1-1e-12) {
			plateau, plateauMoment, peaks = plateau+width, plateauMoment+width*middle, append(peaks, s.from, s.to)
		}
	}
	reach := func(share float64) float64 {
		left := area * share
		for _, s := range strips {
			part := (s.to - s.from) * (s.first + s.last) / 2
			if left <= part {
				slope := (s.last - s.first) / (s.to - s.from) / top
				first := s.first / top
				return s.from + 2*left/top/(first+math.Sqrt(first*first+2*slope*left/top))
			}
			left -= part
		}
		return v.high
	}
	switch {
	case top == 0:
		return math.NaN()
	case area <= 1e-6*top*(v.high-v.low) || top < 1e-300:
		return tooThin
	case v.defuzzify == "centroid":
		return moment / area
	case v.defuzzify == "bisector":
		return (reach(0.5-1e-11) + reach(0.5+1e-11)) / 2
	case v.defuzzify == "mean_of_max":
		return plateauMoment / plateau
	case v.defuzzify == "smallest_of_max":
		return slices.Min(peaks)
	}
	return slices.Max(peaks)
}
