package tune

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/optimize"

	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/train/internal/parallel"
	"github.com/fzr-lang/fzr/lang"
)

// A Guard is something that a model must keep to, such as a test.
type Guard struct {
	Name  string
	Holds func(*plan.Model) bool
	Slow  bool // so only a candidate that would be the best is held to it
}

// The search goes by ranks alone, so candidates that have no loss get one from these bands.
const (
	worstLoss = 1e297
	unguarded = 1e298
	faulty    = 1e300
	illegible = 1e302
)

// An exploration lowers a loss without its gradient, by rounds of CMA-ES about the best point
// so far. What it knows changes only between generations, so threads make no difference.
type exploration struct {
	*tuner
	*space
	loss    func(*plan.Model) float64
	onEpoch func() // may be nil

	best     []float64
	least    float64
	binding  []bool // by guard: it has refused a candidate, so all are held to it
	rounds   uint64
	basis    *basis
	trees    []*space // a copy for each thread
	free     chan *space
	mutex    sync.Mutex
	arrivals []candidate // of this generation
}

type candidate struct {
	values []float64
	loss   float64
	guard  int // that refused it, or -1
}

// newExploration starts at a model, which it leaves as it is. Prepare may be nil.
func (t *tuner) newExploration(model *plan.Model, loss func(*plan.Model) float64, prepare func(*plan.Model, *space)) *exploration {
	e := &exploration{tuner: t, loss: loss, binding: make([]bool, len(t.Guards)), trees: make([]*space, 1+min(max(1, t.Jobs), mostPopulation))}
	parallel.Each(len(e.trees), t.Jobs, func(_, i int) {
		own := recompiled(lang.Clone(model.File))
		if e.trees[i] = t.newSpace(own); prepare != nil {
			prepare(own, e.trees[i])
		}
	})
	e.space, e.free = e.trees[0], make(chan *space, len(e.trees))
	for _, tree := range e.trees[1:] {
		e.free <- tree
	}
	e.best, e.least = e.values(), math.Inf(1)
	e.least = e.rate(e.space, e.best, 0).loss
	return e
}

const leastPopulation, mostPopulation = 6, 32

// population is how many candidates a generation has, in so many directions. A wide search must also find its valley.
func population(n int, radius float64) int {
	if radius >= far {
		return min(mostPopulation, 2*leastPopulation+n)
	}
	return min(mostPopulation, leastPopulation+2*n/3)
}

// rate tries some values, which lie at a distance from where the round began. Of those that have no loss, the nearer is the better.
func (e *exploration) rate(tree *space, values []float64, distance float64) candidate {
	tree.set(values)
	c, away := candidate{values: tree.values(), guard: -1}, 2-1/(1+distance)
	if _, legible := tree.offenders(); !legible {
		c.loss = illegible * away
		return c
	}
	model, err := compiler.Compile(tree.file)
	if err != nil {
		c.loss = illegible * away
		return c
	}
	c.loss = e.loss(model)
	for i, guard := range e.Guards {
		if c.loss <= worstLoss && (c.loss < e.least || e.binding[i] && !guard.Slow) && !guard.Holds(model) {
			c.loss, c.guard = unguarded*away, i
		}
	}
	return c
}

// moved gives short numbers, so that what was tried is what is written.
func (e *exploration) moved(from, moves []float64) []float64 {
	const digits = 4
	values := e.basis.moved(e.space, from, moves)
	for i, p := range e.parameters {
		if links := e.basis.links[i]; links != nil && p.role == param {
			values[i] = p.slid(from[i], moves[links[0].direction])
		}
		if values[i] != from[i] {
			values[i] = p.rounded(values[i], digits)
		}
	}
	return values
}

// narrow searches among the wanted parameters, from one radius in to another. A round that gains little shrinks it fast.
func (e *exploration) narrow(wanted func(*parameter) bool, radius, finest float64) {
	const slight, mostRounds = 0.01, 24
	e.set(e.best)
	e.basis = e.newBasis(e.space, true, wanted)
	first := e.least
	for round := 0; round < mostRounds && radius > finest && len(e.basis.directions) > 0 && !e.spent() && e.ctx.Err() == nil; round++ {
		before := e.least
		if e.round(radius); first > worstLoss {
			first = e.least
		}
		if e.least > worstLoss && round < mostRounds/4 { // nothing works yet, so there is nothing to close in on
			continue
		}
		if gain := before - e.least; gain <= slight*min(math.Abs(e.least), first-e.least) {
			radius /= 3
		} else {
			radius /= 1.5
		}
	}
	e.shorten()
}

// shorten takes rounder numbers where they are better, and leaves the tree at the best point.
func (e *exploration) shorten() {
	for digits := 3; digits > 0 && e.least <= worstLoss && e.ctx.Err() == nil; digits-- {
		e.space.round(e.best, digits)
		if c := e.rate(e.space, e.values(), 0); c.loss < e.least {
			e.best, e.least = c.values, c.loss
		}
	}
	e.set(e.best)
}

// round is a few generations about the best point.
func (e *exploration) round(radius float64) {
	n, from := len(e.basis.directions), e.best
	var spread mat.Cholesky
	spread.Factorize(mat.NewDiagDense(n, slices.Repeat([]float64{radius * radius}, n)))
	e.rounds++
	method := &optimize.CmaEsChol{InitStepSize: 1, InitCholesky: &spread, Population: population(n, radius), StopLogDet: math.NaN(), Src: rand.NewPCG(e.Seed, e.rounds)}
	problem := optimize.Problem{Func: func(moves []float64) float64 {
		tree := <-e.free
		c := e.rate(tree, e.moved(from, moves), floats.Norm(moves, 2))
		e.free <- tree
		e.mutex.Lock()
		defer e.mutex.Unlock()
		e.arrivals = append(e.arrivals, c)
		return c.loss
	}}
	settings := &optimize.Settings{Concurrent: len(e.trees) - 1, Converger: &generations{e, 6 + n/2}}
	_, _ = optimize.Minimize(problem, make([]float64, n), settings, method) // a round that fails has only gained nothing
	e.arrivals = nil
}

// generations counts down those of a round. The optimiser calls it between them.
type generations struct {
	*exploration
	left int
}

// Init implements optimize.Converger.
func (*generations) Init(int) {}

// Converged takes in a generation.
func (g *generations) Converged(*optimize.Location) optimize.Status {
	if g.ctx.Err() != nil { // and then a trial may have been cut short
		return optimize.RuntimeLimit
	}
	slices.SortFunc(g.arrivals, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(a.loss, b.loss), slices.Compare(a.values, b.values))
	})
	if len(g.arrivals) > 0 && g.arrivals[0].loss < g.least {
		g.best, g.least = g.arrivals[0].values, g.arrivals[0].loss
	}
	for _, c := range g.arrivals {
		if c.guard >= 0 {
			g.binding[c.guard] = true
		}
	}
	if g.arrivals = nil; g.onEpoch != nil {
		g.onEpoch()
	}
	if g.left--; g.left == 0 || g.spent() {
		return optimize.IterationLimit
	}
	return optimize.NotTerminated
}

// The radii of a search: a param's whole range, where terms may go, and the least that is worth a round.
const far, near, fine = 0.3, 0.06, 0.008

// exploreParams looks all over the params' ranges, for what no gradient leads to: a threshold, or a better valley.
func (t *tuner) exploreParams(model *plan.Model) bool {
	const mostRows = 2000
	if !slices.ContainsFunc(t.newSpace(model).parameters, isParam) {
		return false
	}
	rows := thinned(t.fit, mostRows)
	if t.data.InSeries(model) { // which would run all the rows between
		rows = t.fit[:len(rows)]
	}
	e := t.newExploration(model, func(m *plan.Model) float64 {
		if loss := t.measure(m, rows).loss; loss < worstLoss {
			return loss
		}
		return faulty
	}, nil)
	start := e.least
	e.narrow(isParam, far, fine)
	*model.File = *e.file
	return e.least < start
}
