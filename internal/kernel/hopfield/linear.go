package hopfield

import (
	"math"
	"slices"
)

// A linear relaxation lets each atom be true in part, and puts a price on each constraint.
// Any prices give a bound on the cost, or show that the hard constraints ask for more than
// there is, and that is checked with room for rounding. So the method that finds them need
// not be exact: it is Chambolle and Pock's, with the restarts and the balance of PDLP.
type linear struct {
	*wiring
	priced bool // or else only the hard constraints count
	rows   []row
	atoms  []int32
	slopes []float64 // of each row along its atoms
	costs  []float64 // of each atom, by the soft constraints that hold no other
	steps  []float64 // of each atom
	fixed  []float64 // the prices of those soft constraints

	x, y          iterate
	pull, ahead   []float64
	balance       float64 // of the prices' steps against the atoms'
	taken, period int
	converged     bool

	goal       float64   // a bound above this less 1 is enough
	bound      float64   // on the cost, in units
	prices     []float64 // of a unit of each constraint, which give that bound
	leans      []float64 // what each atom saves at those prices by being true
	refutation []int     // hard constraints that cannot all hold
}

// A row is a constraint in grains: its slopes times its atoms come to the need.
type row struct {
	constraint, end  int32
	need, most, step float64 // most is its greatest price
}

// An iterate is a vector, with its sum since the last restart and its value there.
type iterate struct{ now, sum, last []float64 }

func newIterate(size int) iterate {
	return iterate{make([]float64, size), make([]float64, size), make([]float64, size)}
}

// restart moves to the mean, and returns the squared distance from the last restart.
func (v *iterate) restart(taken int, step func(int) float64) (distance float64) {
	for i, sum := range v.sum {
		v.now[i], v.sum[i] = sum/float64(taken), 0
		change := v.now[i] - v.last[i]
		distance += change * change / step(i)
	}
	return distance
}

func newLinear(w *wiring, priced bool) *linear {
	const firstPeriod = 16
	l := &linear{wiring: w, priced: priced, period: firstPeriod, balance: 1, x: newIterate(w.Atoms), fixed: make([]float64, len(w.Constraints))}
	l.costs, l.steps, l.pull, l.ahead = make([]float64, w.Atoms), make([]float64, w.Atoms), make([]float64, w.Atoms), make([]float64, w.Atoms)
	total := 0.0
	for c, constraint := range w.Constraints {
		start, end := w.span(c)
		grain := w.grain(int32(c))
		r := row{constraint: int32(c), need: float64(constraint.Need) / grain, most: math.Inf(1)}
		if constraint.Weight != Hard && !priced {
			continue
		} else if constraint.Weight != Hard {
			r.most = float64(w.strength(int32(c)) * grain)
			if total += r.most; end-start <= 1 {
				l.fixed[c] = w.strength(int32(c))
				for i := start; i < end; i++ {
					l.costs[w.Literals[i].Atom()] -= float64(l.fixed[c] * float64(w.sizeAt(i)) * spin(w.Literals[i].Positive()))
				}
				continue
			}
		}
		for i := start; i < end; i++ {
			literal, size := w.Literals[i], float64(w.sizeAt(i))/grain
			l.atoms, l.slopes = append(l.atoms, int32(literal.Atom())), append(l.slopes, size*spin(literal.Positive()))
			if r.step, l.steps[literal.Atom()] = r.step+size, l.steps[literal.Atom()]+size; !literal.Positive() {
				r.need -= size
			}
		}
		r.end, r.step = int32(len(l.atoms)), 1/max(r.step, 1)
		l.rows = append(l.rows, r)
	}
	for atom, sum := range l.steps {
		l.steps[atom] = 1 / max(sum, 1e-3)
	}
	if l.y = newIterate(len(l.rows)); priced {
		l.balance = total / float64(w.softCount)
	}
	return l
}

// advance works for about so many ticks, unless it is done, and returns how many it took.
func (l *linear) advance(ticks int64, halted func() bool) (spent int64) {
	each := int64(4 + (len(l.atoms)+2*len(l.rows)+2*l.Atoms)/4)
	for ; spent < ticks && !l.converged && !halted(); spent += each {
		if l.step(); l.taken >= l.period {
			l.restart()
			spent += 6 * each
		}
	}
	return spent
}

func (l *linear) step() {
	x, ahead, pull, rate := l.x.now, l.ahead, l.pull, 1/l.balance
	for atom, before := range x {
		after := before + float64(l.steps[atom]*rate*(pull[atom]-l.costs[atom]))
		if after < 0 {
			after = 0
		} else if after > 1 {
			after = 1
		}
		x[atom], ahead[atom], pull[atom] = after, after+after-before, 0
		l.x.sum[atom] += after
	}
	start := int32(0)
	for i := range l.rows {
		r := &l.rows[i]
		atoms, slopes, short := l.atoms[start:r.end], l.slopes[start:r.end], r.need
		for j, atom := range atoms {
			short -= float64(slopes[j] * ahead[atom])
		}
		price := l.y.now[i] + float64(r.step*l.balance*short)
		if l.y.now[i], start = 0, r.end; price <= 0 {
			continue
		}
		price = min(price, r.most)
		l.y.now[i], l.y.sum[i] = price, l.y.sum[i]+price
		for j, atom := range atoms {
			pull[atom] += float64(slopes[j] * price)
		}
	}
	l.taken++
}

func (l *linear) restart() {
	const longestPeriod, least = 1024, 1e-18
	moved := l.x.restart(l.taken, func(atom int) float64 { return l.steps[atom] })
	repriced := l.y.restart(l.taken, func(i int) float64 { return l.rows[i].step })
	if moved > least && repriced > least {
		l.balance = math.Sqrt(l.balance * max(l.balance/16, min(math.Sqrt(repriced/moved), l.balance*16)))
	}
	l.taken, l.period = 0, min(l.period+l.period/8, longestPeriod)

	clear(l.pull)
	worst, gap, start := 0.0, 0.0, int32(0) // the gap is between the atoms' cost and the prices' bound
	for i, r := range l.rows {
		short := r.need
		for ; start < r.end; start++ {
			short -= float64(l.slopes[start] * l.x.now[l.atoms[start]])
			l.pull[l.atoms[start]] += float64(l.slopes[start] * l.y.now[i])
		}
		if short > 0 && math.IsInf(r.most, 1) {
			worst = max(worst, short)
		} else if short > 0 {
			gap += float64(short * (r.most - l.y.now[i]))
			continue
		}
		gap += math.Abs(float64(short * l.y.now[i]))
	}
	for atom, x := range l.x.now {
		lean := l.pull[atom] - l.costs[atom]
		gap += max(0, lean) - float64(lean*x)
	}
	if l.priced {
		l.assess()
		l.converged = worst < 1e-4 && gap < 0.01+float64(1e-7*l.bound) || l.bound > l.goal-1
	} else {
		l.refute()
		l.converged = worst < 1e-6 || l.refutation != nil
	}
	copy(l.x.last, l.x.now)
	copy(l.y.last, l.y.now)
}

// assess keeps the prices if they give the best bound so far.
func (l *linear) assess() {
	prices := slices.Clone(l.fixed)
	for i, r := range l.rows {
		if prices[r.constraint] = l.y.now[i] / l.grain(r.constraint); !math.IsInf(r.most, 1) {
			prices[r.constraint] = min(prices[r.constraint], l.strength(r.constraint))
		}
	}
	if bound, leans := l.appraise(prices); bound > l.bound || l.prices == nil {
		l.bound, l.prices, l.leans = bound, prices, leans
	}
}

// refute looks at the way that the prices run off, where there is no solution. It keeps as few of them as will do.
func (l *linear) refute() {
	prices := make([]float64, len(l.Constraints))
	rise := func(i int) float64 { return l.y.now[i] - l.y.last[i] }
	greatest := 0.0
	for i := range l.rows {
		greatest = max(greatest, rise(i))
	}
	for _, share := range []float64{0, 1e-3, 0.03, 0.3, 0.9} {
		var support []int
		for i, r := range l.rows {
			if prices[r.constraint] = 0; rise(i) > share*greatest {
				prices[r.constraint], support = rise(i)/l.grain(r.constraint), append(support, int(r.constraint))
			}
		}
		if bound, _ := l.appraise(prices); bound > 0 {
			l.refutation = support
		} else if l.refutation == nil && share > 0 {
			return
		}
	}
}

// appraise returns the least, over all states, of the constraints' shortfalls times
// their prices, less all that rounding can have added. A state's sum exceeds that by
// the lean of each atom that it sets against its lean.
func (w *wiring) appraise(prices []float64) (bound float64, leans []float64) {
	leans = make([]float64, w.Atoms)
	magnitude := 0.0
	for c, price := range prices {
		if price == 0 {
			continue
		}
		short := w.Constraints[c].Need // with every atom false
		for i, end := w.span(c); i < end; i++ {
			literal, worth := w.Literals[i], float64(price*float64(w.sizeAt(i)))
			if magnitude += worth; literal.Positive() {
				leans[literal.Atom()] += worth
			} else {
				leans[literal.Atom()], short = leans[literal.Atom()]-worth, short-w.sizeAt(i)
			}
		}
		owed := float64(price * float64(short))
		bound, magnitude = bound+owed, magnitude+math.Abs(owed)
	}
	for _, lean := range leans {
		bound -= max(0, lean)
	}
	const rounding = 0x1p-51
	return bound - float64(magnitude*rounding*float64(len(prices)+w.Atoms+8)), leans
}

// whole lists the literals that are all but true at the last restart.
func (l *linear) whole() (literals []Literal) {
	const doubt = 0.01
	for atom, x := range l.x.last {
		if l.connected(atom) && (x < doubt || x > 1-doubt) {
			literals = append(literals, Is(atom, x > doubt))
		}
	}
	return literals
}
