package resonance

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
)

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
