// Package batch is the kernel that spreads independent records over the cores.
package batch

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// Errors holds the first error and the first lack of a value among some records.
type Errors struct {
	fault, lack       error
	faultRow, lackRow int
}

// Note takes the error of a record that follows those already noted. It is a lack
// if it matches noValue.
func (e *Errors) Note(row int, err, noValue error) {
	switch {
	case e.fault != nil:
	case !errors.Is(err, noValue):
		e.fault, e.faultRow = err, row
	case e.lack == nil:
		e.lack, e.lackRow = err, row
	}
}

// Merge takes the errors of any other records.
func (e *Errors) Merge(other Errors) {
	if other.fault != nil && (e.fault == nil || other.faultRow < e.faultRow) {
		e.fault, e.faultRow = other.fault, other.faultRow
	}
	if other.lack != nil && (e.lack == nil || other.lackRow < e.lackRow) {
		e.lack, e.lackRow = other.lack, other.lackRow
	}
}

// Lacks reports whether some record lacks a value.
func (e *Errors) Lacks() bool { return e.lack != nil }

// Err returns the error if there is one, and otherwise the lack or nil.
func (e *Errors) Err() error {
	if e.fault != nil {
		return e.namedFault()
	}
	return e.lack
}

func (e *Errors) namedFault() error { return fmt.Errorf("record %d: %w", e.faultRow, e.fault) }

// Job evaluates some of a batch's records, on any goroutine.
type Job interface{ Run(from, to int) Errors }

const (
	worthSharing = 100 * time.Microsecond // it takes about half as long to wake a core
	turn         = 20 * time.Microsecond  // the work that a goroutine takes at a time
)

// Run evaluates every record. It times the first grain of them, and starts
// goroutines only if the rest will take long enough to gain by that.
func Run[J Job](job J, rows, grain int) error {
	if rows <= 2*grain {
		errs := job.Run(0, rows)
		return errs.Err()
	}
	start := time.Now()
	errs := job.Run(0, grain)
	perGrain := max(time.Since(start), 1)
	grains := time.Duration((rows - 1) / grain)
	if grains <= worthSharing/perGrain && rows < tooManyForOne*grain || runtime.GOMAXPROCS(0) == 1 {
		errs.Merge(job.Run(grain, rows))
	} else {
		errs.Merge(share(job, grain, rows, grain*int(min(1+turn/perGrain, longestTurn))))
	}
	return errs.Err()
}

// These count grains, and serve where the clock is too coarse to time one.
const tooManyForOne, longestTurn = 256, 32

func share(job Job, from, to, step int) (errs Errors) {
	var taken atomic.Int64
	var lock sync.Mutex
	var working sync.WaitGroup
	work := func() {
		defer working.Done()
		var own Errors
		for {
			first := from + (int(taken.Add(1))-1)*step
			if first >= to {
				break
			}
			own.Merge(job.Run(first, min(first+step, to)))
		}
		lock.Lock()
		defer lock.Unlock()
		errs.Merge(own)
	}
	workers := min(runtime.GOMAXPROCS(0), (to-from+step-1)/step)
	working.Add(workers)
	for i := 0; i < workers; i++ {
		go work()
	}
	working.Wait()
	return errs
}
