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
	"time"

	"github.com/fzr-lang/fzr/internal/kernel/process"
	"github.com/fzr-lang/fzr/internal/kernel/value"
)

// Samples reads the field as a signal, with NaN for each gap, or returns nil if it
// is empty. A clock may hold dates. The error is the rest of a sentence about it.
func (f *Field) Samples(clock bool) ([]float64, error) {
	switch {
	case f != nil && slices.ContainsFunc(f.samples, value.IsFinite):
		return f.samples, passMidnight(f.samples, clock)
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
	return samples, passMidnight(samples, clock)
}

// passMidnight moves a clock's times of day to the next day where they fall back by more than half of one.
func passMidnight(times []float64, clock bool) error {
	const day, firstMidnight = 24 * 60 * 60, -62167219200 // a time of day has the year 0
	isUndated := func(t float64) bool { return firstMidnight <= t && t < firstMidnight+day }
	if !clock || slices.IsSorted(times) || !slices.ContainsFunc(times, isUndated) {
		return nil
	}
	passed, days := slices.Clone(times), 0.0
	for i := 1; i < len(times); i++ {
		if times[i-1]-times[i] > day/2 {
			days++
		}
		passed[i] += days * day
	}
	switch {
	case slices.IsSorted(passed) && isUndated(slices.Max(times)):
		copy(times, passed)
	case slices.Max(times)-slices.Min(times) >= day/2:
		return errors.New("has times of day out of order, which may lie on both sides of midnight; sort the rows, or give each time its date")
	}
	return nil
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
	if err == nil {
		return x, nil
	}
	text := trim(f.Text)
	switch gap := text == "" || strings.EqualFold(text, "null") || text == "NA"; {
	case !clock && gap:
		return math.NaN(), nil
	case gap:
		return 0, errors.New("is empty, and every sample needs its time")
	case clock:
		return seconds(text, err)
	}
	return 0, err
}

// seconds reads a date or a time of day, or else returns the error.
func seconds(text string, notNumber error) (float64, error) {
	text = strings.Replace(text, " ", "T", 1)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly, time.TimeOnly} {
		if moment, err := time.Parse(layout, text); err == nil {
			return float64(moment.Unix()) + float64(moment.Nanosecond())/1e9, nil
		}
	}
	return 0, fmt.Errorf("%w, nor a time such as 2024-05-31 14:30:00", notNumber)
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
