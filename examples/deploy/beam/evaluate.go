package main

import (
	"encoding/json"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"example.com/beam/tipper"
)

func init() {
	register.Function4x1(evaluate)
	register.Emitter1[string]()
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
	var in tipper.Input
	if err := json.Unmarshal([]byte(line), &in); err != nil {
		return tip{}, err
	}
	var dinner struct{ ID string }
	if err := json.Unmarshal([]byte(line), &dinner); err != nil {
		return tip{}, err
	}
	out, err := tipper.Eval(in)
	return tip{dinner.ID, out.Tip}, err
}

func emit(output func(string), record any) error {
	text, err := json.Marshal(record)
	if err == nil {
		output(string(text))
	}
	return err
}
