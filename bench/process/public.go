package main

import (
	_ "embed" // for the driver
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/fzr-lang/fzr"
	"github.com/fzr-lang/fzr/bench/internal/timing"
)

//go:embed driver.go.txt
var driver string

// A series is a row of channels for each moment.
type series struct {
	rows  [][]float64
	label string
}

func (s series) channels() [][]float64 {
	channels := make([][]float64, len(s.rows[0]))
	for _, row := range s.rows {
		for i, x := range row {
			channels[i] = append(channels[i], x)
		}
	}
	return channels
}

// readSeries reads id,t,<channels>,label.
func readSeries(path string) (names []string, list []series, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, nil, err
	}
	rows, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	if err != nil {
		return nil, nil, err
	}
	label := len(rows[0]) - 1
	for i, row := range rows[1:] {
		if row[0] != rows[i][0] {
			list = append(list, series{label: row[label]})
		}
		numbers := make([]float64, label-2)
		for j := range numbers {
			if numbers[j], err = strconv.ParseFloat(row[2+j], 64); err != nil {
				return nil, nil, err
			}
		}
		list[len(list)-1].rows = append(list[len(list)-1].rows, numbers)
	}
	return rows[0][2:label], list, nil
}

func (w workshop) public(dir string) error {
	for _, name := range []string{"GunPoint", "ItalyPowerDemand", "BasicMotions", "JapaneseVowels", "Tecator"} {
		if err := w.measure(filepath.Join(dir, "series", name), name == "Tecator"); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	for _, name := range []string{"ArrowHead", "PigCVP"} {
		err := os.Mkdir(w.Path(name), 0o755)
		for _, part := range []string{"train", "test"} {
			err = errors.Join(err, w.unpack(filepath.Join(dir, "practice", "series", name+"."+part+".jsonl.gz"), filepath.Join(name, part+".csv")))
		}
		if err == nil {
			err = w.measure(w.Path(name), false)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// unpack writes zipped JSON lines in the long form of the other sets.
func (w workshop) unpack(path, name string) error {
	lines, err := timing.Unzipped(path)
	if err != nil {
		return err
	}
	text := []byte("id,t,x,label\n")
	for id, records := 0, json.NewDecoder(strings.NewReader(lines)); records.More(); id++ {
		var record struct {
			X     []float64
			Label any
		}
		if err := records.Decode(&record); err != nil {
			return err
		}
		for t, x := range record.X {
			text = fmt.Appendf(text, "%d,%d,%v,%v\n", id, t, x, record.Label)
		}
	}
	return w.Write(name, string(text))
}

func (w workshop) measure(dir string, numbers bool) error {
	trainPath, testPath := filepath.Join(dir, "train.csv"), filepath.Join(dir, "test.csv")
	names, known, trainErr := readSeries(trainPath)
	_, asked, testErr := readSeries(testPath)
	span, measure := "", "accuracy"
	if numbers {
		span, measure = "0..100", "rmse"
	}
	source := fmt.Sprintf("input signal %s\noutput label %s = process(%[1]s)\n", strings.Join(names, ", "), span)
	if err := errors.Join(trainErr, testErr, w.Write("untrained.fzr", source)); err != nil {
		return err
	}
	var models []string
	var mean, slowest float64
	for seed := 1; seed <= *seeds; seed++ {
		model := fmt.Sprintf("m%d.fzr", seed)
		took, err := timing.Process(w.Dir, w.Command(), "train", "untrained.fzr", trainPath, "-o", model, "--seed", fmt.Sprint(seed))()
		if err != nil {
			return err
		}
		score, err := w.score(model, testPath, measure)
		if err != nil {
			return err
		}
		models, mean, slowest = append(models, model), mean+score/float64(*seeds), max(slowest, took)
	}
	fmt.Printf("%s: %s %.4f, the mean of %d seeds; fzr train takes at most %.2f s\n", filepath.Base(dir), measure, mean, *seeds, slowest)
	if *rounds == 0 {
		return nil
	}
	return w.race(models, names, known, asked)
}

func (w workshop) score(model, data, measure string) (float64, error) {
	out, err := w.Fzr("score", model, data, "--format", "csv")
	if err != nil {
		return 0, err
	}
	return timing.Measure(string(out), measure)
}

// perSeries times a job on the series in turn, for a twentieth of a second at least.
func perSeries(count int, job func(i int) error) timing.Contender {
	return func() (float64, error) {
		start, done, batch := time.Now(), 0, 0
		for ; time.Since(start) < 50*time.Millisecond; done += batch {
			batch = min(16, done+1) // one long series may take all the time
			for i := range batch {
				if err := job((done + i) % count); err != nil {
					return 0, err
				}
			}
		}
		return float64(time.Since(start).Nanoseconds()) / float64(done), nil
	}
}

// race times DTW, and then each network as generated Go and through Model.Eval.
func (w workshop) race(models, names []string, known, asked []series) error {
	if err := w.buildDriver(models, names, asked); err != nil {
		return err
	}
	records := make([]fzr.Record, len(asked))
	for i, s := range asked {
		records[i] = fzr.Record{}
		for j, channel := range s.channels() {
			records[i][names[j]] = channel
		}
	}
	contenders := []timing.Contender{perSeries(len(asked), func(i int) error {
		if nearestLabel(known, asked[i]) == "" {
			return errors.New("DTW found no neighbour")
		}
		return nil
	})}
	for i := range models {
		contenders = append(contenders, func() (float64, error) {
			out, err := timing.Run(w.Dir, w.Path("driver"), fmt.Sprint(i))
			if err != nil {
				return 0, err
			}
			return strconv.ParseFloat(string(out), 64)
		})
	}
	for _, path := range models {
		model, err := fzr.Load(w.Path(path))
		if err != nil {
			return err
		}
		contenders = append(contenders, perSeries(len(records), func(i int) error {
			_, err := model.Eval(records[i])
			return err
		}))
	}
	times, ratios, err := timing.Race(*rounds, contenders...)
	if err != nil {
		return err
	}
	fmt.Printf("  %-11s %9.2f µs a series\n", "DTW", times[0]/1e3)
	for i, name := range []string{"generated", "Model.Eval"} {
		times, ratios := times[1+i*len(models):][:len(models)], ratios[1+i*len(models):][:len(models)]
		fmt.Printf("  %-11s %9.2f µs, %.0f times faster; the slowest seed %.0f times\n", name, timing.Median(times)/1e3, timing.Median(ratios), slices.Min(ratios))
	}
	return nil
}

func (w workshop) buildDriver(models, names []string, asked []series) error {
	var imports, evals, fields strings.Builder
	for i, name := range names {
		fmt.Fprintf(&fields, "%s: s[%d], ", strings.ToUpper(name), i)
	}
	for i, model := range models {
		if _, err := w.Fzr("build", model, "-o", fmt.Sprint("m", i)); err != nil {
			return err
		}
		fmt.Fprintf(&imports, "\t\"generated/m%d\"\n", i)
		fmt.Fprintf(&evals, "\tfunc(s [][]float64) error { _, err := m%d.Eval(m%[1]d.Input{%s}); return err },\n", i, &fields)
	}
	var signals [][][]float64
	for _, s := range asked {
		signals = append(signals, s.channels())
	}
	text, err := json.Marshal(signals)
	source := strings.NewReplacer("IMPORTS", imports.String(), "EVALS", evals.String()).Replace(driver)
	if err := errors.Join(err, w.Write("series.json", string(text)), w.Write("main.go", source)); err != nil {
		return err
	}
	_, err = timing.Run(w.Dir, "go", "build", "-o", "driver", ".")
	return err
}

// nearestLabel is nearest-neighbour classification under dynamic time warping, with
// a full window and no pruning, as in the archives' published baselines.
func nearestLabel(known []series, asked series) (label string) {
	least := math.Inf(1)
	above, row := make([]float64, len(asked.rows)+1), make([]float64, len(asked.rows)+1)
	for _, s := range known {
		if distance := warp(s.rows, asked.rows, above, row); distance < least {
			least, label = distance, s.label
		}
	}
	return label
}

func warp(a, b [][]float64, above, row []float64) float64 {
	for j := range above {
		above[j] = math.Inf(1)
	}
	above[0] = 0
	for _, x := range a {
		left := math.Inf(1)
		row[0] = left
		for j, y := range b {
			cost := 0.0
			for c, value := range y[:len(x)] {
				cost += (x[c] - value) * (x[c] - value)
			}
			// Costs are not negative, so their bits compare as they do, and faster than min does.
			left = cost + math.Float64frombits(min(math.Float64bits(above[j]), math.Float64bits(above[j+1]), math.Float64bits(left)))
			row[j+1] = left
		}
		above, row = row, above
	}
	return above[len(b)]
}
