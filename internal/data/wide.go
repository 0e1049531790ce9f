package data

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Numbered is a run of columns such as x1, x2, x3, x4: a signal in wide form.
type Numbered struct {
	Stem   string // "" where the headings are bare numbers
	Places []int  // among the headings, in the order of their numbers
}

// FindNumbered lists the runs of headings that count up without a gap.
func FindNumbered(headings []string) (runs []Numbered) {
	const fewest = 4
	numbers, byStem := make([]int, len(headings)), map[string]int{}
	for place, heading := range headings {
		stem := strings.TrimRight(heading, "0123456789")
		number, err := strconv.Atoi(heading[len(stem):])
		if err != nil {
			continue
		}
		stem = strings.TrimRight(stem, " _-.")
		if _, known := byStem[stem]; !known {
			byStem[stem], runs = len(runs), append(runs, Numbered{Stem: stem})
		}
		run := &runs[byStem[stem]]
		numbers[place], run.Places = number, append(run.Places, place)
	}
	return slices.DeleteFunc(runs, func(run Numbered) bool {
		slices.SortFunc(run.Places, func(a, b int) int { return cmp.Compare(numbers[a], numbers[b]) })
		for i, place := range run.Places {
			if numbers[place] != numbers[run.Places[0]]+i {
				return true
			}
		}
		return len(run.Places) < fewest
	})
}

// wide returns the places of the samples of each signal that has a run of columns, and
// no column of its own. Bare numbers serve a model with just one signal.
func (m *matcher) wide(names []string) map[int][]int {
	var signals []int
	for i, column := range m.columns {
		if column.Signal && !column.Clock {
			signals = append(signals, i)
		}
	}
	if signals == nil {
		return nil
	}
	samples := map[int][]int{}
	for _, run := range FindNumbered(names) {
		for _, i := range m.named(run.Stem) {
			if m.columns[i].Signal {
				samples[i] = run.Places
			}
		}
		if run.Stem == "" && len(signals) == 1 && samples[signals[0]] == nil {
			samples[signals[0]] = run.Places
		}
	}
	for _, name := range names {
		for _, i := range m.named(name) {
			delete(samples, i)
		}
	}
	return samples
}

// wideSamples reads a signal from its cells. Empty ones at the end make it shorter.
func (r *Record) wideSamples(places []int) ([]float64, error) {
	var samples []float64
	length := 0
	for _, place := range places {
		cell := &r.Fields[place]
		x, err := cell.sample(false)
		if err != nil {
			return nil, r.Fault(cell, fmt.Errorf("%s %w", cell.Name, err))
		}
		if samples = append(samples, x); !math.IsNaN(x) {
			length = len(samples)
		}
	}
	return samples[:length], nil
}
