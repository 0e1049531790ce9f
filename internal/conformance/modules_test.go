package conformance_test

import (
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr"
)

func TestAssignFindsTheCheapestLargestPlan(t *testing.T) {
	t.Parallel()
	model, err := fzr.Parse("m.fzr", []byte(`use "std/assign" as a
		input relation offer(worker, job, cost: number)
		output jobs = count { a.assigned(_, _) }
		output cost = a.total_cost`))
	require.NoError(t, err)
	random := rand.New(rand.NewPCG(1, 1))
	for _, size := range [][2]int{{3, 5}, {5, 3}, {4, 4}, {6, 9}, {14, 14}, {15, 14}} {
		var offers []fzr.Fact
		costs := make([]map[int]float64, size[0])
		for worker := range costs {
			costs[worker] = map[int]float64{}
			for range (size[1] + 1) / 2 {
				job := random.IntN(size[1])
				if _, offered := costs[worker][job]; !offered {
					costs[worker][job] = float64(random.IntN(100))
					offers = append(offers, fzr.NewFact("offer", fmt.Sprint("w", worker), fmt.Sprint("j", job), costs[worker][job]))
				}
			}
		}
		out, err := model.Eval(fzr.Record{"facts": offers})
		require.NoError(t, err)
		jobs, cost := bestPlan(costs, size[1])
		assert.InDelta(t, jobs, out["jobs"], 0, size)
		assert.InDelta(t, cost, out["cost"], 0, size)
	}
}

// bestPlan finds the least cost of every set of jobs, adding one worker at a time.
func bestPlan(costs []map[int]float64, jobs int) (most int, cheapest float64) {
	least := make([]float64, 1<<jobs)
	for set := 1; set < len(least); set++ {
		least[set] = math.Inf(1)
	}
	for _, offers := range costs {
		for set := len(least) - 1; set > 0; set-- {
			for job, cost := range offers {
				if set>>job&1 == 1 {
					least[set] = min(least[set], least[set&^(1<<job)]+cost)
				}
			}
		}
	}
	for set, cost := range least {
		if done := bits.OnesCount(uint(set)); !math.IsInf(cost, 1) && (done > most || done == most && cost < cheapest) {
			most, cheapest = done, cost
		}
	}
	return most, cheapest
}
