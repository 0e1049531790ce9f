package conformance_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/internal/prove"
)

// edited changes one number of a source, or leaves out one rule.
func edited(r *rand.Rand, source string) string {
	if rules := regexp.MustCompile(`(?m)^if .*\n`).FindAllStringIndex(source, -1); rules != nil && r.IntN(3) == 0 {
		at := oneOf(r, rules...)
		return source[:at[0]] + source[at[1]:]
	}
	numbers := regexp.MustCompile(`[ (](\d+(?:\.\d+)?)[,) \n]`).FindAllStringSubmatchIndex(source, -1)
	if numbers == nil {
		return source
	}
	at := oneOf(r, numbers...)
	x, _ := strconv.ParseFloat(source[at[2]:at[3]], 64)
	return source[:at[2]] + fmt.Sprintf("%.3f", x*0.9) + source[at[3]:]
}

func TestNoRecordDiffersByMoreThanTheBound(t *testing.T) {
	t.Parallel()
	verdicts := map[prove.Verdict]int{}
	for seed := range *models / 2 {
		source, r := provable(seed), rand.New(rand.NewPCG(seed, 7))
		other := edited(r, source)
		old, now := planOf(t, source), compiled(other)
		if now == nil || prove.Comparable(old, now) != nil || prove.Declarations(old, now) != nil || old.Stateful() {
			continue
		}
		p, g := prove.New(old), prove.NewGraph()
		frame, a, b := p.Lower(g), p.NewMachine(t.Context()), prove.New(now).NewMachine(t.Context())
		for _, v := range old.Inputs {
			frame.Slot(v.Given)
		}
		for _, d := range prove.Diff(t.Context(), old, now, 1e-2, 200, time.Minute) {
			if verdicts[d.Verdict]++; d.Output == "" {
				continue
			}
			gap := func(trial prove.Trial) float64 {
				_, oldErr := trial.Run(a)
				if _, err := trial.Run(b); err != nil || oldErr != nil {
					return 0
				}
				return prove.Gap(a, b, old.Named[d.Output], now.Named[d.Output])
			}
			if d.Verdict == prove.Different {
				require.Positive(t, gap(d.Trials[0]), "seed %d", seed)
			}
			for range 200 {
				for trial := range frame.Trials(randomPoint(r, g, randomBox(r, g))) {
					if found := gap(trial); d.Verdict == prove.Same || d.Bound > 0 && !math.IsInf(found, 1) {
						require.LessOrEqual(t, found, d.Bound+1e-9, "seed %d: %s %v\n%s\n%s", seed, d.Reason, trial.Record.Cells, source, other)
					}
					break
				}
			}
		}
	}
	require.Positive(t, verdicts[prove.Same], verdicts)
	require.Positive(t, verdicts[prove.Different], verdicts)
	t.Log(verdicts)
}
