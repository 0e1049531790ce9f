package network_test

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/fzr-lang/fzr"
	"github.com/fzr-lang/fzr/examples/internal/site"
)

// recordOf is all that the monitor saw in a run.
func recordOf(run site.Run) fzr.Record {
	facts := []fzr.Fact{}
	for _, fact := range run.Facts {
		var args []any
		for _, arg := range fact[1:] {
			args = append(args, arg)
		}
		facts = append(facts, fzr.NewFact(fact[0], args...))
	}
	return fzr.Record{
		"host": run.Host, "latency": run.Latency, "facts": facts, "budget": run.Budget,
		"cpu": run.CPU, "memory": run.Memory, "iowait": run.IOWait,
		"traffic": run.Traffic, "requests": run.Requests, "errors": run.Errors,
	}
}

// gauges puts a run as numbers, which any engine can read: the host's metrics, and what
// any dashboard makes of a curve and of a list.
func gauges(run site.Run) map[string]float64 {
	sorted, quarter := slices.Sorted(slices.Values(run.Latency)), run.Latency[len(run.Latency)*3/4:]
	all := map[string]float64{
		"cpu": run.CPU, "memory": run.Memory, "iowait": run.IOWait,
		"traffic": run.Traffic, "requests": run.Requests, "errors": run.Errors,
		"log_errors": math.Log1p(run.Errors),
		"extra_cpu":  run.CPU - run.Requests, "extra_traffic": run.Traffic - run.Requests/2,

		"median": sorted[len(sorted)/2], "p95": sorted[len(sorted)*95/100], "highest": sorted[len(sorted)-1],
		"lately": stat.Mean(quarter, nil), "lowest_lately": slices.Min(quarter),

		"n_alarm": 0, "n_switch": 0, "n_trunk": 0, "n_ssh": 0, "n_half_open": 0,
	}
	for _, fact := range run.Facts {
		if n, counted := all["n_"+fact[0]]; counted {
			all["n_"+fact[0]] = n + 1
		}
	}
	return all
}

// detectors adds to the gauges what Go code can work out, if it is written for these
// very faults. It does by hand the work of the process network and of the patterns.
func detectors(run site.Run) map[string]float64 {
	all := gauges(run)
	maps.Copy(all, curveDetectors(run.Latency))
	maps.Copy(all, graphDetectors(run))
	return all
}

func curveDetectors(latency []float64) map[string]float64 {
	const jump, high = 0.7, 0.6
	var roughness, rises, falls, peaks, raised float64
	for t := 1; t < len(latency); t++ {
		change := latency[t] - latency[t-1]
		roughness += math.Abs(change)
		rises += truth(change > jump)
		falls += truth(change < -jump)
		peaks += truth(change < -jump && t > 1 && latency[t-1]-latency[t-2] > jump)
		raised += truth(latency[t] > high)
	}
	return map[string]float64{
		"roughness": roughness, "rises": rises, "falls": falls, "net_falls": falls - rises, "peaks": peaks, "raised": raised,
	}
}

func graphDetectors(run site.Run) map[string]float64 {
	of := map[string][][]string{}
	for _, fact := range run.Facts {
		of[fact[0]] = append(of[fact[0]], fact[1:])
	}
	has := func(relation string, args ...string) bool {
		return slices.ContainsFunc(of[relation], func(row []string) bool { return slices.Equal(row, args) })
	}
	var switchAlarms, nearAlarms, knocks, logins float64
	for _, alarm := range of["alarm"] {
		switchAlarms += truth(has("switch", alarm[0]))
		nearAlarms += truth(has("depends", run.Host, alarm[0]))
	}
	for _, connection := range of["half_open"] {
		knocks += truth(connection[1] == run.Host)
	}
	entered := map[string]bool{}
	for _, connection := range of["ssh"] {
		if connection[0] != "bastion" {
			logins++
			entered[connection[1]] = true
		}
	}
	return map[string]float64{
		"switch_alarms": switchAlarms, "near_alarms": nearAlarms,
		"spare_trunks": float64(len(of["trunk"]) - len(of["switch"]) + 1),
		"knocks":       knocks, "logins": logins, "entered": float64(len(entered)),
	}
}

// A sample is a run with its record, and the numbers that lone engines get too.
type sample struct {
	site.Run
	record  fzr.Record
	numbers map[string]float64
}

func samplesOf(runs []site.Run, numbers func(site.Run) map[string]float64) (samples []sample) {
	for _, run := range runs {
		samples = append(samples, sample{run, recordOf(run), numbers(run)})
	}
	return samples
}

func truth(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
