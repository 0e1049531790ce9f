// Package contrast says what a change does: to a model, for the records of some data, and to a record, for a goal.
package contrast

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/prove"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/runtime"
)

// Changes is what a new version of a model does to some records.
type Changes struct {
	Records, Changed int
	// Refused counts the records that only one version refuses, or both, by "old", "new" and "both".
	Refused map[string]int
	Outputs []*Change // those that both versions have
}

// Change is what happens to one output.
type Change struct {
	Output  string  `json:"output"`
	Changed int     `json:"changed"`           // records
	Example string  `json:"example,omitempty"` // the place of the first, or of the largest change of a number
	Largest float64 `json:"largest,omitempty"`
	Mean    float64 `json:"mean,omitempty"`    // of new less old, in the records in which a number moves
	Moves   []Count `json:"moves,omitempty"`   // such as "review → approve"; the most frequent first
	Through []Count `json:"through,omitempty"` // the rules that fire otherwise in those records, or else the variables that differ

	old, now       *plan.Variable
	moved          int
	moves, through map[string]int
}

// Count is the number of Records of which a Text is true.
type Count struct {
	Text    string `json:"text"`
	Records int    `json:"records"`
}

// A Version runs a model on the record at hand.
type Version struct {
	*data.Evaluator
	With func(run func(runtime.State) error) error // binds the record, and calls run with its state
}

// NewChanges starts a count.
func NewChanges(old, now *plan.Model) *Changes {
	c := &Changes{Refused: map[string]int{}}
	for _, v := range old.Outputs {
		if other := prove.Namesake(now.Outputs, v); other != nil {
			c.Outputs = append(c.Outputs, &Change{Output: v.Name, old: v, now: other, moves: map[string]int{}, through: map[string]int{}})
		}
	}
	return c
}

// Add takes one record through both versions. It returns a refusal, which it has counted.
func (c *Changes) Add(place string, old, now Version) error {
	run := func(tracing bool) (errs [2]error) {
		for i, v := range []Version{old, now} {
			if tracing {
				errs[i] = v.With(v.RunTraced)
			} else {
				errs[i] = v.With(v.Run)
			}
		}
		return errs
	}
	c.Records++
	traced := old.Model.Stateful() || now.Model.Stateful() // so a record cannot run twice
	switch errs := run(traced); {
	case errs[0] != nil && errs[1] != nil:
		c.Refused["both"]++
		return errs[1]
	case errs[0] != nil || errs[1] != nil:
		c.Changed++
		c.Refused[map[bool]string{true: "old", false: "new"}[errs[0] != nil]]++
		return cmp.Or(errs[0], errs[1])
	}
	var reasons []runtime.Explanation // nil until an output changes
	for _, output := range c.Outputs {
		gap := prove.Gap(old.Machine, now.Machine, output.old, output.now)
		if gap == 0 {
			continue
		}
		if reasons == nil {
			if !traced {
				run(true)
			}
			c.Changed, reasons = c.Changed+1, []runtime.Explanation{old.Explanation(), now.Explanation()}
		}
		output.add(place, gap, old.Cells(output.old)[0], now.Cells(output.now)[0])
		for _, cause := range causes(reasons[0].Why(output.Output), reasons[1].Why(output.Output)) {
			output.through[cause]++
		}
	}
	return nil
}

func (c *Change) add(place string, gap, from, to float64) {
	c.Changed++
	c.Example = cmp.Or(c.Example, strings.Clone(place))
	if c.old.Kind == plan.Number && c.now.Kind == plan.Number && !math.IsInf(gap, 1) {
		c.moved++
		c.Mean += (to - from - c.Mean) / float64(c.moved)
		if c.moves[map[bool]string{true: "up", false: "down"}[to > from]]++; gap > c.Largest {
			c.Largest, c.Example = gap, strings.Clone(place)
		}
		return
	}
	spell := func(v *plan.Variable, x float64) string {
		if math.IsNaN(x) {
			return "no value"
		} else if v.Kind == plan.Category {
			return lang.Quote(v.Elements[int(x)])
		}
		return "a value"
	}
	if before, after := spell(c.old, from), spell(c.now, to); before != after {
		c.moves[before+" → "+after]++
	}
}

// causes lists the rules that fire otherwise in two explanations or, if there are none, the variables that differ.
func causes(old, now runtime.Explanation) (list []string) {
	degrees, summaries := map[string][2]float64{}, map[string][2]string{}
	for i, explanation := range []runtime.Explanation{old, now} {
		for _, finding := range explanation {
			summary := summaries[finding.Variable]
			summary[i] = finding.Summary
			summaries[finding.Variable] = summary
			for _, reason := range finding.Reasons {
				if both := degrees[reason.Rule]; reason.Unmet == "" {
					both[i] = max(both[i], reason.Degree)
					degrees[reason.Rule] = both
				}
			}
		}
	}
	for rule, both := range degrees {
		switch {
		case math.Abs(both[0]-both[1]) <= 1e-9:
		case both[0] == 0:
			list = append(list, "starts to fire: "+rule)
		case both[1] == 0:
			list = append(list, "stops firing: "+rule)
		default:
			list = append(list, "fires to another degree: "+rule)
		}
	}
	if list != nil {
		return list
	}
	for name, both := range summaries {
		if both[0] != both[1] {
			list = append(list, "is computed otherwise: "+lang.Quote(name))
		}
	}
	return list
}

// Finish fills each output's Moves and Through.
func (c *Changes) Finish() {
	ranked := func(counts map[string]int) (list []Count) {
		for text, n := range counts {
			list = append(list, Count{text, n})
		}
		slices.SortFunc(list, func(a, b Count) int { return cmp.Or(b.Records-a.Records, strings.Compare(b.Text, a.Text)) })
		return list
	}
	for _, output := range c.Outputs {
		output.Moves, output.Through = ranked(output.moves), ranked(output.through)
	}
}
