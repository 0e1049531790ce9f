package data

import (
	"context"
	"errors"
	"io"
	"runtime"
)

// Process works on a reader's batches with up to jobs goroutines, each of which
// gets its function from newWorker. It delivers the results in order, each as soon
// as it is ready, on the caller's goroutine. One job sees the batches in order too.
func Process[Result any](ctx context.Context, r *Reader, jobs int, newWorker func() func(Batch) Result, deliver func(Result) error) error {
	type task struct {
		batch  Batch
		result chan Result
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	jobs = min(jobs, runtime.GOMAXPROCS(0))
	queued, ordered := make(chan task, 2*jobs), make(chan task, 2*jobs)
	var ending error // set before ordered is closed
	go func() {
		defer close(queued)
		defer close(ordered)
		for {
			next := task{result: make(chan Result, 1)}
			if next.batch, ending = r.Next(); ending != nil {
				return
			}
			select {
			case ordered <- next:
				queued <- next
			case <-ctx.Done():
				ending = ctx.Err()
				return
			}
		}
	}()
	for range jobs {
		work := newWorker()
		go func() {
			for task := range queued {
				task.result <- work(task.batch)
			}
		}()
	}
	// With next to nothing live, the collector would run every few batches. A file of
	// one batch is spared the collection that the ballast itself sets off.
	var ballast []byte
	defer func() { runtime.KeepAlive(ballast) }()
	batches := 0
	for task := range ordered {
		if batches++; batches == 2 {
			ballast = make([]byte, 12<<20)
		}
		select {
		case result := <-task.result:
			if err := ctx.Err(); err != nil {
				return err // the work may have been cut short
			}
			if err := deliver(result); err != nil {
				return err
			}
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	if errors.Is(ending, io.EOF) {
		return nil
	}
	return ending
}
