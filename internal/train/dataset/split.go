package dataset

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/fzr-lang/fzr/internal/plan"
)

// Random returns the generator that a seed stands for. Each purpose draws its own
// numbers, so that one use does not disturb another.
func Random(seed, purpose uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, purpose)) }

// Folds deals the rows out to k folds, each in rising order. Rows of one id stay
// together, and each fold gets its share of each class, or of each stretch of a
// number's values. There are fewer folds if there are fewer ids.
func (d *Data) Folds(k int, seed uint64) [][]int {
	groups := d.groups()
	Random(seed, 0).Shuffle(len(groups), func(i, j int) { groups[i], groups[j] = groups[j], groups[i] })
	if len(d.Targets) > 0 {
		stratify(groups, d.Targets[0], k)
	}
	folds := make([][]int, min(k, len(groups)))
	for i, group := range groups {
		folds[i%k] = append(folds[i%k], group...)
	}
	for _, fold := range folds {
		slices.Sort(fold)
	}
	return folds
}

// Split holds out about one row in k, and returns the rest first.
func (d *Data) Split(k int, seed uint64) (kept, held []int) {
	folds := d.Folds(k, seed)
	if len(folds) < 2 {
		return slices.Concat(folds...), nil
	}
	return d.Without(folds[0]), folds[0]
}

// Without lists the rows that are not among some, which are in rising order.
func (d *Data) Without(some []int) []int {
	rest := make([]int, 0, d.Len()-len(some))
	for row := range d.Len() {
		if len(some) > 0 && some[0] == row {
			some = some[1:]
		} else {
			rest = append(rest, row)
		}
	}
	return rest
}

// groups lists the rows of each id. A row without one is a group by itself.
func (d *Data) groups() [][]int {
	all, groups := d.Without(nil), make([][]int, 0, d.Len())
	indexes := map[string]int{}
	for row := range all {
		if d.IDs != nil && d.IDs[row] != "" {
			if index, seen := indexes[d.IDs[row]]; seen {
				groups[index] = append(groups[index], row)
				continue
			}
			indexes[d.IDs[row]] = len(groups)
		}
		groups = append(groups, all[row:row+1:row+1])
	}
	return groups
}

// stratify sorts shuffled groups by their first row's target. Numbers are sorted
// only into bands, or the seed would not matter.
func stratify(groups [][]int, t *Target, k int) {
	type keyed struct {
		key   float64
		index int
	}
	keys := make([]keyed, len(groups))
	for i, group := range groups {
		keys[i] = keyed{t.Row(group[0])[0], i}
	}
	byKey := func(a, b keyed) int { return cmp.Or(cmp.Compare(a.key, b.key), a.index-b.index) }
	if slices.SortFunc(keys, byKey); t.Kind != plan.Category {
		for band := range slices.Chunk(keys, 4*k) {
			slices.SortFunc(band, func(a, b keyed) int { return a.index - b.index })
		}
	}
	shuffled := slices.Clone(groups)
	for i, key := range keys {
		groups[i] = shuffled[key.index]
	}
}
