package main

import (
	"encoding/binary"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/fzr-lang/fzr"
	"github.com/fzr-lang/fzr/bench/internal/timing"
)

// rowCount is more rows than a branch predictor can learn.
const rowCount = 20_000

// raceLibraries times one evaluation, on one thread unless a column says otherwise.
func (w *workshop) raceLibraries(paths []string) error {
	if len(paths) == 0 {
		fmt.Println("No models.")
		return nil
	}
	driver, err := w.buildDriver(paths)
	if err != nil {
		return err
	}
	cores := runtime.NumCPU()
	onAll := fmt.Sprintf("on %d cores", cores)
	headings := []string{
		"generated `Eval`", "generated `EvalBatch`", onAll, "loaded `EvalBatch`", onAll, "`EvalFloats`", "`EvalInto`", "`Eval`, result read", "`Eval`, result kept",
	}
	clock := "time"
	if *quick {
		headings, clock = headings[:2], "cpu"
	}
	fmt.Printf("| model | fuzzylite, ns | %s | answers that agree |\n|---%s|\n", strings.Join(headings, " | "), strings.Repeat("|--:", len(headings)+2))
	columns := make([][]float64, len(headings))
	for i, path := range paths {
		model, err := fzr.Load(path)
		if err != nil {
			return err
		}
		rows := randomRows(model, rowCount)
		encoded, _ := binary.Append(nil, binary.LittleEndian, rows) // floats always encode
		if err := w.Write("rows.bin", string(encoded)); err != nil {
			return err
		}
		agreement, err := w.agreement(path, model, rows)
		if err != nil {
			return err
		}
		generated := func(cores int) timing.Contender {
			return w.selfTimed(driver, fmt.Sprint(i), "rows.bin", fmt.Sprint(cores), clock)
		}
		records := recordsOf(model, rows)
		contenders := []timing.Contender{
			w.selfTimed(w.peer, path, "rows.bin", "100", clock, fmt.Sprint(rowCount)),
			generated(0), generated(1), generated(cores), byBatch(model, rows, 1), byBatch(model, rows, cores),
			byFloats(model, rows), byNameInto(model, records), byNameRead(model, records), byNameKept(model, records),
		}
		times, ratios, err := timing.Race(*rounds, contenders[:1+len(headings)]...)
		if err != nil {
			return err
		}
		fmt.Printf("| %s | %.0f |", nameOf(path), times[0])
		for j := range columns {
			fmt.Printf(" %.1f ns, %.1f× |", times[j+1], ratios[j+1])
			columns[j] = append(columns[j], ratios[j+1])
		}
		fmt.Printf(" %.0f%% |\n", 100*agreement)
	}
	fmt.Print("| **geometric mean (least)** | |")
	for _, ratios := range columns {
		fmt.Printf(" **%.0f× (%.1f×)** |", timing.GeometricMean(ratios), slices.Min(ratios))
	}
	fmt.Println(" |")
	return nil
}

// agreement is the share of outputs within 1e-3 of the range of the peer's, when
// the peer samples finely.
func (w *workshop) agreement(path string, model *fzr.Model, rows []float64) (float64, error) {
	const count = 50
	printed, err := timing.Run(w.Dir, w.peer, path, "rows.bin", "10000", "answer", fmt.Sprint(count))
	if err != nil {
		return 0, err
	}
	answers, outputs, width := strings.Fields(string(printed)), model.Outputs(), len(model.Inputs())
	out, agreeing := make([]float64, len(outputs)), 0
	for row := range count {
		_ = model.EvalFloats(rows[row*width:][:width], out) // any error leaves NaN, as in the peer
		for i, output := range outputs {
			answer, err := strconv.ParseFloat(answers[row*len(out)+i], 64)
			if peerHasNone := err != nil || math.IsNaN(answer); peerHasNone && math.IsNaN(out[i]) ||
				!peerHasNone && math.Abs(answer-out[i]) <= 1e-3*(output.High-output.Low) {
				agreeing++
			}
		}
	}
	return float64(agreeing) / float64(len(answers)), nil
}

// selfTimed is a program that prints its nanoseconds per evaluation.
func (w *workshop) selfTimed(program string, args ...string) timing.Contender {
	return func() (float64, error) {
		printed, err := timing.Run(w.Dir, program, args...)
		if err != nil {
			return 0, err
		}
		return strconv.ParseFloat(strings.TrimSpace(string(printed)), 64)
	}
}

func perRow(pass func()) timing.Contender {
	return func() (float64, error) {
		start, done := time.Now(), 0
		for ; time.Since(start) < 20*time.Millisecond; done += rowCount {
			pass()
		}
		return float64(time.Since(start).Nanoseconds()) / float64(done), nil
	}
}

func byBatch(model *fzr.Model, rows []float64, cores int) timing.Contender {
	out := make([]float64, rowCount*len(model.Outputs()))
	return func() (float64, error) {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
		return perRow(func() { _ = model.EvalBatch(rows, out) })()
	}
}

func byFloats(model *fzr.Model, rows []float64) timing.Contender {
	out, width := make([]float64, len(model.Outputs())), len(model.Inputs())
	return perRow(func() {
		for i := 0; i < len(rows); i += width {
			_ = model.EvalFloats(rows[i:i+width], out)
		}
	})
}

func recordsOf(model *fzr.Model, rows []float64) (records []fzr.Record) {
	inputs := model.Inputs()
	for row := range slices.Chunk(rows, len(inputs)) {
		record := fzr.Record{}
		for i, input := range inputs {
			record[input.Name] = row[i]
		}
		records = append(records, record)
	}
	return records
}

// byNameInto is a caller who reuses one result.
func byNameInto(model *fzr.Model, records []fzr.Record) timing.Contender {
	out := fzr.Record{}
	return perRow(func() {
		for _, record := range records {
			_ = model.EvalInto(record, out)
		}
	})
}

// byNameRead is a caller who takes a number from the result, which then stays on the stack.
func byNameRead(model *fzr.Model, records []fzr.Record) timing.Contender {
	numbers, name := make([]float64, len(records)), model.Outputs()[0].Name
	return perRow(func() {
		for i, record := range records {
			out, _ := model.Eval(record)
			numbers[i], _ = out[name].(float64)
		}
	})
}

// byNameKept is one who holds the result for a while, and so pays for a map on the heap.
func byNameKept(model *fzr.Model, records []fzr.Record) timing.Contender {
	recent := make([]fzr.Record, 64)
	return perRow(func() {
		for i, record := range records {
			recent[i%len(recent)], _ = model.Eval(record)
		}
	})
}
