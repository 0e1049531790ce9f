package main

import (
	"encoding/json"
	"math"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"example.com/beam/tipper"
)

func init() {
	register.Function4x1(evaluate)
	register.Emitter1[string]()
}

type dinner struct {
	ID      string  `json:"id"`
	Service float64 `json:"service"`
	Food    float64 `json:"food"`
}

type tip struct {
	ID  string  `json:"id"`
	Tip float64 `json:"tip"`
}

// A fault is a dead letter: a line that has no tip, kept so that it can be mended.
type fault struct {
	File   string `json:"file"`
	Line   string `json:"line"`
	Reason string `json:"reason"`
}

// evaluate sends a record to one of two outputs. Returning its fault instead would fail the
// job. Eval is pure, so the runner may repeat this, on any number of threads and machines.
func evaluate(file, line string, tips, faulty func(string)) error {
	if strings.TrimSpace(line) == "" {
		return nil
	}
	result, err := tipFor(line)
	if err != nil {
		return emit(faulty, fault{file, line, err.Error()})
	}
	return emit(tips, result)
}

func tipFor(line string) (tip, error) {
	d := dinner{Service: math.NaN(), Food: math.NaN()} // or a rating that is left out would be 0
	if err := json.Unmarshal([]byte(line), &d); err != nil {
		return tip{}, err
	}
	out, err := tipper.Eval(tipper.Input{Service: d.Service, Food: d.Food})
	return tip{d.ID, out.Tip}, err
}

func emit(output func(string), record any) error {
	text, err := json.Marshal(record)
	if err == nil {
		output(string(text))
	}
	return err
}
