package resonance

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"sync"
	"sync/atomic"
)

// The paper's constants. Its a and b cancel out of the input field.
const (
	paperC = 0.1
	paperD = 0.9
)

// A network is the categories as they compete and learn.
type network struct {
	*Settings
	vigilances []float64 // by level
	top        field
	categories int
	clock      int64 // rises with each reading or stored node
}

// A field is the neurons that compete with one another.
type field struct {
	bank    Bank
	neurons []neuron
}

type neuron struct {
	count    int64
	born     int64 // by the clock
	category int   // of a leaf; batch learning leaves it unset
	below    *field
}

func newNetwork(s *Settings, vigilance float64, nodes []Node) *network {
	n := &network{Settings: s}
	for level := 1; level < s.depth(); level++ {
		n.vigilances = append(n.vigilances, min(LevelVigilance(level), vigilance))
	}
	n.vigilances = append(n.vigilances, vigilance)
	fields, levels := []*field{&n.top}, []int{0}
	for _, node := range nodes {
		f, level := fields[node.Parent], levels[node.Parent]
		added := n.add(f, level, node.Weights, node.Count, n.clock)
		if n.clock++; added.below == nil {
			added.category = n.categories
			n.categories++
		}
		fields, levels = append(fields, added.below), append(levels, level+1)
	}
	return n
}

func (n *network) add(f *field, level int, z []float64, count, born int64) *neuron {
	f.bank.Add(z, n.least(level, dot(z, z)))
	f.neurons = append(f.neurons, neuron{count: count, born: born})
	added := &f.neurons[len(f.neurons)-1]
	if level+1 < len(n.vigilances) {
		added.below = &field{}
	}
	return added
}

// least is the z·u from which a prototype passes the vigilance test, given its z·z.
//
// With k = d²‖z‖² and P = ‖u + dz‖, the paper's ‖r‖² is
// (1 + c - ck + c(1+c)P²) / (1 + cP)², which rises with P. So the test is a
// quadratic in P, to solve when z changes and not at each comparison.
func (n *network) least(level int, zz float64) float64 {
	const c, d = paperC, paperD
	if n.Mode == Cosine {
		return 0 // the nearest is wanted even if it fails
	}
	rho2, k := float64(n.vigilances[level]*n.vigilances[level]), float64(d*d*zz)
	square, half, constant := c*(1+c)-float64(c*c*rho2), float64(c*rho2), 1+c-float64(c*k)-rho2
	discriminant := float64(half*half) - float64(square*constant)
	if discriminant < 0 {
		return 0
	}
	p := (half + math.Sqrt(discriminant)) * (1 / square)
	return (float64(p*p) - 1 - k) * (1 / (2 * d))
}

// resonates reports whether what Best found passes the vigilance test.
func (n *network) resonates(j int, score float64) bool {
	return j >= 0 && (n.Mode != Cosine || score >= n.vigilances[0])
}

// create starts a category from u.
func (n *network) create(f *field, level int, u []float64, born int64) int {
	var scratch room
	z := scratch.take(len(u))
	if copy(z, u); n.Mode != Cosine {
		for i := range z {
			z[i] *= paperD
		}
	}
	n.add(f, level, z, 1, born)
	return len(f.neurons) - 1
}

// adapt moves neuron j towards u.
func (n *network) adapt(f *field, level, j int, u []float64) {
	f.neurons[j].count++
	if n.Mode != Cosine {
		f.bank.setLeast(j, n.least(level, f.bank.blend(j, 1-paperD*(1-paperD), paperD, u)))
		return
	}
	rate := max(n.Rate, 1/float64(f.neurons[j].count))
	f.bank.blend(j, 1/math.Sqrt(f.bank.blend(j, 1-rate, rate, u)), 0, u)
}

// nearest finds the neuron of the largest cosine, whether or not it passes.
func (f *field) nearest(u []float64) (index int) {
	highest := -1.0
	for j := range f.neurons {
		if cosine := f.cosine(j, u); cosine > highest {
			index, highest = j, cosine
		}
	}
	return index
}

func (f *field) cosine(j int, u []float64) float64 {
	var scratch room
	z := f.bank.get(j, scratch.take(len(u)))
	return dot(z, u) / math.Sqrt(dot(z, z))
}

// compete returns the neuron that resonates with u, or else the nearest.
func (n *network) compete(f *field, u []float64) (j int, resonates bool) {
	j, score := f.bank.Best(u)
	if j < 0 {
		return f.nearest(u), false
	}
	return j, n.resonates(j, score)
}

// descend follows the winners to a category, without learning.
func (n *network) descend(u []float64) (category int, match float64, resonates bool) {
	resonates = true
	for f := &n.top; ; {
		j, passes := n.compete(f, u)
		if resonates = resonates && passes; f.neurons[j].below == nil {
			return f.neurons[j].category, f.cosine(j, u), resonates
		}
		f = f.neurons[j].below
	}
}

// learn takes one reading. At the limit the nearest category has to learn it.
func (n *network) learn(u []float64) {
	for f, level := &n.top, 0; f != nil; level++ {
		j, resonates := n.compete(f, u)
		if resonates || n.categories >= n.Limit {
			n.adapt(f, level, j, u)
		} else if j = n.create(f, level, u, n.clock); f.neurons[j].below == nil {
			f.neurons[j].category = n.categories
			n.categories++
		}
		f = f.neurons[j].below
	}
	n.clock++
}

// nodes lists the neurons in the order of their birth.
func (n *network) nodes() []Node {
	type entry struct {
		born          int64
		found, parent int // in breadth-first order, from 1
		in            *field
		j             int
	}
	var entries []entry
	visit := func(f *field, parent int) {
		for j := range f.neurons {
			entries = append(entries, entry{f.neurons[j].born, len(entries) + 1, parent, f, j})
		}
	}
	visit(&n.top, 0)
	for i := 0; i < len(entries); i++ {
		if below := entries[i].in.neurons[entries[i].j].below; below != nil {
			visit(below, i+1)
		}
	}
	slices.SortFunc(entries, func(a, b entry) int {
		if a.born != b.born {
			return cmp.Compare(a.born, b.born)
		}
		return a.found - b.found
	})
	nodes, places := make([]Node, len(entries)), make([]int, len(entries)+1)
	weights := newMatrix(len(entries), n.width())
	for i, e := range entries {
		places[e.found] = i + 1
		nodes[i] = Node{places[e.parent], e.in.neurons[e.j].count, e.in.bank.get(e.j, weights.row(i))}
	}
	return nodes
}

// leaves lists the categories among nodes, with prototypes of length 1.
func leaves(nodes []Node) (categories []Node) {
	isParent := make([]bool, len(nodes)+1)
	for _, node := range nodes {
		isParent[node.Parent] = true
	}
	for i, node := range nodes {
		if !isParent[i+1] {
			categories = append(categories, Node{node.Parent, node.Count, normalise(slices.Clone(node.Weights))})
		}
	}
	return categories
}

// A matrix is rows of one width.
type matrix struct {
	width int
	cells []float64
}

func newMatrix(rows, width int) matrix { return matrix{width, make([]float64, rows*width)} }
func (m matrix) rows() int             { return len(m.cells) / m.width }
func (m matrix) row(i int) []float64   { return m.cells[i*m.width : (i+1)*m.width : (i+1)*m.width] }

// ErrLimit says that the readings need more categories than the limit allows.
var ErrLimit = errors.New("too many categories")

// A batch learns many coded readings on several threads, with the result of
// learning them one by one.
//
// A field depends only on the readings that reach it, in their order. So it takes
// all of them at once, and then the fields below it learn side by side. In a large
// field the threads score a run of readings against the prototypes as they stand,
// and only the few that change meanwhile are scored again.
type batch struct {
	*network
	ctx         context.Context
	coded       matrix
	jobs, limit int
	spare       chan struct{} // holds a token for each extra thread at work
	wait        sync.WaitGroup
	created     atomic.Int64
}

const (
	runLength   = 64      // readings that are scored at once
	largeField  = 1 << 15 // numbers in a bank that is worth the threads' meeting
	largeBranch = 256     // readings that are worth a thread
)

func (n *network) learnAll(ctx context.Context, coded matrix, limit, jobs int) error {
	b := &batch{network: n, ctx: ctx, coded: coded, jobs: jobs, limit: limit, spare: make(chan struct{}, max(jobs-1, 0))}
	rows := make([]int, coded.rows())
	for i := range rows {
		rows[i] = i
	}
	b.teach(&n.top, 0, rows)
	b.wait.Wait()
	if n.categories = int(b.created.Load()); n.categories > limit {
		return ErrLimit
	}
	return ctx.Err()
}

// teach has a field learn some rows, and hands each on to the field below its winner.
func (b *batch) teach(f *field, level int, rows []int) {
	winners := make([]int, len(rows))
	isLast, known := level+1 == len(b.vigilances), 0
	for start := 0; start < len(rows); start += runLength {
		end := min(start+runLength, len(rows))
		if b.jobs > 1 && b.depth() == 1 && len(f.bank.blocks) >= largeField {
			b.teachTogether(f, rows[start:end])
		} else {
			for i := start; i < end; i++ {
				j, score := f.bank.Best(b.coded.row(rows[i]))
				winners[i] = b.commit(f, level, rows[i], j, score)
			}
		}
		if isLast {
			b.created.Add(int64(len(f.neurons) - known))
			known = len(f.neurons)
		}
		if b.created.Load() > int64(b.limit) || b.ctx.Err() != nil {
			return
		}
	}
	if !isLast {
		b.handDown(f, level, rows, winners)
	}
}

// commit has a row learned by what Best found, or by a new neuron.
func (b *batch) commit(f *field, level, row, j int, score float64) (winner int) {
	if !b.resonates(j, score) {
		return b.create(f, level, b.coded.row(row), int64(row))
	}
	b.adapt(f, level, j, b.coded.row(row))
	return j
}

func (b *batch) handDown(f *field, level int, rows, winners []int) {
	shares, free := make([][]int, len(f.neurons)), make([]int, len(rows))
	for j, neuron := range f.neurons {
		shares[j], free = free[:0], free[neuron.count:]
	}
	for i, j := range winners {
		shares[j] = append(shares[j], rows[i])
	}
	for j, share := range shares {
		if len(share) < largeBranch || !b.hire() {
			b.teach(f.neurons[j].below, level+1, share)
			continue
		}
		go func(below *field, share []int) {
			b.teach(below, level+1, share)
			<-b.spare
			b.wait.Done()
		}(f.neurons[j].below, share)
	}
}

// hire claims a thread, if one is free.
func (b *batch) hire() bool {
	select {
	case b.spare <- struct{}{}:
		b.wait.Add(1)
		return true
	default:
		return false
	}
}

func (b *batch) teachTogether(f *field, rows []int) {
	var found [runLength]int
	var scores [runLength]float64
	sideBySide(len(rows), b.jobs, func(i int) { found[i], scores[i] = f.bank.Best(b.coded.row(rows[i])) })
	changed := make([]int, 0, runLength)
	for i, row := range rows {
		u, j, highest := b.coded.row(row), found[i], scores[i]
		if slices.Contains(changed, j) {
			j, highest = f.bank.Best(u)
		}
		for _, other := range changed {
			if score, passes := f.bank.score(other, u); passes && (score > highest || score == highest && other < j) {
				j, highest = other, score
			}
		}
		changed = append(changed, b.commit(f, 0, row, j, highest))
	}
}

// sideBySide calls do for each number below n, on some threads.
func sideBySide(n, jobs int, do func(i int)) {
	var next atomic.Int64
	var wait sync.WaitGroup
	work := func() {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			do(i)
		}
	}
	for helper := 1; helper < min(jobs, n); helper++ {
		wait.Add(1)
		go func() {
			defer wait.Done()
			work()
		}()
	}
	work()
	wait.Wait()
}
