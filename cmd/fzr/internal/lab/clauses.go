package lab

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/internal/kernel/hopfield"
)

const mostClauses = 90

// A clause is a constraint of the simulator's network.
type clause struct {
	Text     string  `json:"text"`
	Cost     float64 `json:"cost,omitempty"` // of each unit that it misses; 0 for a hard one
	Violated bool    `json:"violated"`
}

// listClauses lists the broken hard clauses first, and then the violated soft ones.
func (m *simulator) listClauses(now *moment) {
	network, state := m.Network(), m.State()
	now.Size, now.Strained, now.Clauses = len(network.Constraints), make([]bool, network.Atoms), []clause{}
	var hard, soft, met []int
	for c, constraint := range network.Constraints {
		switch {
		case network.Missed(c, state) == 0:
			met = append(met, c)
			continue
		case constraint.Weight == hopfield.Hard:
			hard = append(hard, c)
		default:
			soft = append(soft, c)
		}
		for _, literal := range network.Of(c) {
			now.Strained[literal.Atom()] = true
		}
	}
	slices.SortStableFunc(soft, func(a, b int) int { return cmp.Compare(network.CostOf(b), network.CostOf(a)) })
	now.Violated, now.Broken = len(hard)+len(soft), len(hard)
	for i, c := range slices.Concat(hard, soft, met)[:min(now.Size, mostClauses)] {
		next := clause{Text: m.spell(c), Violated: i < now.Violated}
		if network.Constraints[c].Weight != hopfield.Hard {
			next.Cost = network.CostOf(c)
		}
		now.Clauses = append(now.Clauses, next)
	}
}

func (m *simulator) spell(c int) string {
	network, first := m.Network(), 0
	if c > 0 {
		first = int(network.Constraints[c-1].End)
	}
	need, spare, unit := network.Constraints[c].Need, network.Spare(c), network.UnitOf(c)
	isSum := unit != 1 || spare != int64(len(network.Of(c)))-need
	var heads, body, all []string
	for i, literal := range network.Of(c) {
		size, name := "", m.names[literal.Atom()]
		if isSum && network.Sizes != nil {
			size = fmt.Sprintf("%.6g: ", float64(network.Sizes[first+i])*unit)
		} else if isSum {
			size = fmt.Sprintf("%.6g: ", unit)
		}
		if literal.Positive() {
			heads, all = append(heads, name), append(all, size+name)
		} else {
			body, all = append(body, size+name), append(all, size+"not "+name)
		}
	}
	switch isCount := isSum || need > 1; {
	case isCount && heads == nil:
		return fmt.Sprintf("at most %.6g { %s }", float64(spare)*unit, joinFew(body, ", "))
	case isCount:
		return fmt.Sprintf("at least %.6g { %s }", float64(need)*unit, joinFew(all, ", "))
	case body == nil && heads != nil:
		return joinFew(heads, " or ")
	}
	return strings.TrimSpace(joinFew(heads, " or ") + " :- " + joinFew(body, ", "))
}

func joinFew(texts []string, between string) string {
	const few = 4
	if len(texts) > few {
		texts = append(texts[:few:few], "…")
	}
	return strings.Join(texts, between)
}
