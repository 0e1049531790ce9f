package data

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/fzr-lang/fzr/internal/kernel/process"
	notation "github.com/fzr-lang/fzr/internal/kernel/record"
	"github.com/fzr-lang/fzr/internal/kernel/value"
)

// Samples reads the field as a signal, with NaN for each gap, or returns nil if it
// is empty. A clock may hold dates. The error is the rest of a sentence about it.
func (f *Field) Samples(clock bool) ([]float64, error) {
	switch {
	case f != nil && slices.ContainsFunc(f.samples, value.IsFinite):
		return f.samples, notation.PassMidnight(f.samples, clock)
	case f == nil || f.Empty() || f.samples != nil:
		return nil, nil
	}
	text := trim(f.Text)
	list, opens := strings.CutPrefix(text, "[")
	list, closes := strings.CutSuffix(list, "]")
	if !opens || !closes {
		return nil, fmt.Errorf("is a signal, which is a list such as [1, 2.5], and not %s", shown(text))
	}
	if trim(list) == "" {
		return nil, nil
	}
	samples := make([]float64, 0, 1+strings.Count(list, ","))
	item := Field{decimal: decimal{mark: '.'}}
	for text := range strings.SplitSeq(list, ",") {
		item.Text = strings.Trim(trim(text), `"`)
		x, err := item.sample(clock)
		if err != nil {
			return nil, fmt.Errorf("has a sample that %w", err)
		}
		samples = append(samples, x)
	}
	return samples, notation.PassMidnight(samples, clock)
}

// asList spells the samples of long form as JSON.
func (f *Field) asList() *Field {
	text := []byte{'['}
	for i, x := range f.samples {
		if i > 0 {
			text = append(text, ',')
		}
		if math.IsNaN(x) {
			text = append(text, "null"...)
		} else {
			text = strconv.AppendFloat(text, x, 'f', -1, 64)
		}
	}
	list := string(append(text, ']'))
	return &Field{Name: f.Name, Text: list, JSON: list}
}

// sample reads one number, or NaN for a gap.
func (f *Field) sample(clock bool) (float64, error) {
	x, err := f.Number()
	if err == nil || errors.Is(err, notation.ErrRounded) {
		return x, nil
	}
	return notation.Sample(f.Text, clock, err)
}

// Curve reads the field as a signal, and puts that on the cells' even steps. The
// times are its own if there are as many. An empty field gives NaN.
func (f *Field) Curve(cells, times []float64) error {
	samples, err := f.Samples(false)
	if err != nil {
		return err
	}
	if samples == nil {
		samples = []float64{math.NaN()}
	}
	var grid process.Grid
	if len(times) == len(samples) {
		_ = grid.SetTimes("", times) // the network reports faulty ones
	}
	even, err := grid.Resample("", samples, len(cells))
	for i := range cells {
		if cells[i] = math.NaN(); err == nil { // or it has only gaps
			cells[i] = even[i]
		}
	}
	return nil
}

// Process works on a reader's batches with up to jobs goroutines, each of which
// gets its function from newWorker. It delivers the results in order, each as soon
// as it is ready, on the caller's goroutine. One job sees the batches in order too.
func Process[Result any](ctx context.Context, r *Reader, jobs int, newWorker func() func(Batch) Result, deliver func(Result) error) error {
	type task struct {
		batch  Batch
		result chan Result
		turn   chan struct{} // closed once all earlier results are delivered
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
			next := task{result: make(chan Result, 1), turn: make(chan struct{})}
			if next.batch, ending = r.Next(); ending != nil {
				return
			}
			next.batch.Turn = func() error {
				select {
				case <-next.turn:
				case <-ctx.Done():
				}
				return ctx.Err()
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
		close(task.turn)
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
