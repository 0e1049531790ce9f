package network_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr"
)

// A judge puts samples to a model.
type judge struct {
	t      *testing.T
	model  *fzr.Model
	inputs []fzr.Variable
}

func newJudge(t *testing.T, model *fzr.Model) judge { return judge{t, model, model.Inputs()} }

func parse(t *testing.T, source string) judge {
	t.Helper()
	model, err := fzr.Parse("alone.fzr", []byte(source))
	require.NoError(t, err)
	return newJudge(t, model)
}

func load(t *testing.T, path string) judge {
	t.Helper()
	model, err := fzr.Load(path)
	require.NoError(t, err)
	return newJudge(t, model)
}

// shown is all the evidence for which the model has an input.
func (j judge) shown(s sample) fzr.Record {
	in := fzr.Record{}
	for _, input := range j.inputs {
		if x, isNumber := s.numbers[input.Name]; isNumber {
			in[input.Name] = x
		} else {
			in[input.Name] = s.record[input.Name]
		}
	}
	if in["host"] != nil {
		in["facts"] = s.record["facts"]
	}
	return in
}

func (j judge) eval(s sample) fzr.Record {
	out, err := j.model.Eval(j.shown(s))
	require.NoError(j.t, err, "run %d", s.ID)
	return out
}

// fault reads that output, which is a category or a single fact.
func (j judge) fault(s sample) string {
	fault := j.eval(s)["fault"]
	if facts, ok := fault.([]fzr.Fact); ok {
		require.Len(j.t, facts, 1)
		fault = facts[0].Args[0]
	}
	return fault.(string)
}

// train gives a label to each output that can have one.
func (j judge) train(history []sample) *fzr.Trained {
	var records []fzr.Record
	for _, s := range history {
		in, labels := j.shown(s), map[string]string{"fault": s.Fault, "curve": s.Curve}
		in["id"] = s.ID
		for _, output := range j.model.Outputs() {
			if label, has := labels[output.Name]; has {
				in[output.Name] = label
			}
		}
		records = append(records, in)
	}
	trained, err := j.model.Train(j.t.Context(), records, fzr.Learning{})
	require.NoError(j.t, err)
	return trained
}
