package network_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr"
	"github.com/fzr-lang/fzr/examples/internal/site"
)

var classes = append([]string{site.None}, site.Faults()...)

// A diagnoser names the fault of a run.
type diagnoser func(sample) string

// Each rival trains a model that has only one engine.
var rivals = []struct {
	name  string
	train func(*testing.T, []sample) diagnoser
}{
	{"fuzzy rules", rulesAlone}, {"process", processAlone}, {"resonance", resonanceAlone},
	{"patterns", patternsAlone}, {"clauses", clausesAlone}, {"Hopfield", hopfieldAlone},
}

// inputsOf lists the numbers that the samples have.
func inputsOf(samples []sample) string { return strings.Join(namesOf(samples[0].numbers), ", ") }

func rulesAlone(t *testing.T, history []sample) diagnoser {
	var records []fzr.Record
	for _, s := range history {
		in := fzr.Record{"fault": s.Fault}
		for name, x := range s.numbers {
			in[name] = x
		}
		records = append(records, in)
	}
	induced, err := fzr.Induce(t.Context(), records, "fault", fzr.Learning{Rules: 60})
	require.NoError(t, err)
	return newJudge(t, induced.Model).fault
}

func processAlone(t *testing.T, history []sample) diagnoser {
	source := fmt.Sprintf(`
input signal latency
input %[1]s
output fault = process(latency, %[1]s) { rules: 16, functions: 8, texture: on }`, inputsOf(history))
	return newJudge(t, parse(t, source).train(history).Model).fault
}

// resonanceAlone gives each category the commonest fault of the runs that fall in it.
// It weighs all its inputs alike, so it does better with a choice of them.
func resonanceAlone(t *testing.T, history []sample) diagnoser {
	const inputs = "extra_cpu, extra_traffic, log_errors, iowait, median, p95, lately, lowest_lately, n_alarm"
	source := fmt.Sprintf("input %[1]s\noutput state = resonance(%[1]s) { clusters: 200 }", inputs)
	model, members := newJudge(t, parse(t, source).train(history).Model), map[any][]example{}
	for _, s := range history {
		state := model.eval(s)["state"]
		members[state] = append(members[state], example{class: slices.Index(classes, s.Fault)})
	}
	return func(s sample) string { return classes[greatest(tally(members[model.eval(s)["state"]]))] }
}

// The engines that read facts get the graph too, and say in their own terms what the
// whole model looks for in it.
const graph = `
input host: name
input relation depends(device, on), switch(device), standby(host), alarm(device), ssh(from, to), half_open(from, to)
input relation trunk(a, b) symmetric
`

// examplesOf adds the outputs of some source to each run's numbers.
func examplesOf(t *testing.T, source string, history []sample) (examples []example) {
	model := parse(t, source)
	for _, s := range history {
		e := example{maps.Clone(s.numbers), slices.Index(classes, s.Fault)}
		for name, x := range model.eval(s) {
			e.numbers[name] = x.(float64)
		}
		examples = append(examples, e)
	}
	return examples
}

func patternsAlone(t *testing.T, history []sample) diagnoser {
	source := "input " + inputsOf(history) + graph + `
var shape = patterns {
  ring :- trunk(A, B), trunk(B, C), trunk(C, A)
  ring :- trunk(A, B), trunk(B, C), trunk(C, D), trunk(D, A)
  ring :- trunk(A, B), trunk(B, C), trunk(C, D), trunk(D, E), trunk(E, A)
  hops :- ssh(A, B), ssh(B, C), A != bastion
  fans :- ssh(A, _), ssh(A, _), A != bastion
  strays :- ssh(A, _), ssh(B, _), A != bastion, B != bastion, not ssh(bastion, A), not ssh(bastion, B)
  swarm :- half_open(_, host), half_open(_, host), half_open(_, host), half_open(_, host)
  server :- depends(host, A), alarm(A), not switch(A)
  server :- depends(host, B), depends(B, A), alarm(A), not switch(A)
  uplink :- depends(host, A), alarm(A), switch(A)
  uplink :- depends(host, B), depends(B, A), alarm(A), switch(A)
  uplink :- depends(host, C), depends(C, B), depends(B, A), alarm(A), switch(A)
  always :- switch(_)
}
output has_ring = shape is ring
output has_hops = shape is hops
output has_fans = shape is fans
output has_strays = shape is strays
output has_swarm = shape is swarm
output sick_server = shape is server
output sick_switch = shape is uplink
`
	leaves := growTree(examplesOf(t, source, history), nil)
	source += "output fault = patterns {\n"
	for _, leaf := range leaves {
		source += fmt.Sprintf("%s :- switch(_), %s\n", classes[leaf.class], strings.Join(leaf.path, ", "))
	}
	return parse(t, source+"}").fault
}

// Aggregates serve both clauses and a Hopfield block.
const shapes = `
output has_ring = count { trunk(A, B), trunk(B, C), trunk(C, A) } +
  count { trunk(A, B), trunk(B, C), trunk(C, D), trunk(D, A), A != C, B != D } +
  count { trunk(A, B), trunk(B, C), trunk(C, D), trunk(D, E), trunk(E, A) } > 0
output has_hops = count { ssh(A, B), ssh(B, C), A != bastion, A != C } > 0
output has_fans = count { ssh(A, B), ssh(A, C), A != bastion, B != C } > 0
output break_ins = count { To : ssh(From, To), From != bastion, not ssh(bastion, From) }
output swarm = count { half_open(_, host) }
`

func clausesAlone(t *testing.T, history []sample) diagnoser {
	source := "input " + inputsOf(history) + graph + shapes + `
needs(A, B) :- depends(A, B)
needs(A, C) :- needs(A, B), depends(B, C)
explained(D) :- needs(D, Below), alarm(Below)
origin(D) :- needs(host, D), alarm(D), not explained(D)
output sick_switch = count { origin(D), switch(D) }
output sick_server = count { origin(D), not switch(D) }
`
	for _, leaf := range growTree(examplesOf(t, source, history), nil) {
		source += fmt.Sprintf("fault(%s) :- %s\n", classes[leaf.class], strings.Join(leaf.path, ", "))
	}
	return parse(t, source+"output relation fault(kind)").fault
}

// hopfieldAlone chooses the one fault that costs least, given the evidence.
func hopfieldAlone(t *testing.T, history []sample) diagnoser {
	source := "input " + inputsOf(history) + graph + shapes + `
output sick_switch = count { depends(host, A), alarm(A), switch(A) } + count { depends(host, B), depends(B, A), alarm(A), switch(A) }
output sick_server = count { depends(host, A), alarm(A), not switch(A) }
`
	scores := fitScores(examplesOf(t, source, history))
	source += "output fault = hopfield {\nexactly 1 { blame(_) }\n"
	for class, score := range scores {
		source += fmt.Sprintf("choose blame(%[1]s)\n:- blame(%[1]s) cost 1000 - (%s)\n", classes[class], score)
	}
	return parse(t, source+"}").fault
}
