package plan

import (
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/kernel/join"
)

// Split says how a nest may run on all cores. It is nil unless the nest starts with a loop
// over many rows, and only reads the database.
func (n *Nest) Split() *facts.Split {
	head := n.Clause.Head.Relation
	first := slices.IndexFunc(n.Moves, func(m Move) bool { return m.Op == Scan || m.Op == Fork || m.Op == Enumerate })
	if first < 0 || n.Moves[first].Op != Scan || n.Moves[first].IsGrouped() || head.Keeps() != facts.KeepsAll || n.Moves[len(n.Moves)-1].Op != Derive {
		return nil
	}
	outer := &n.Moves[first]
	split := &facts.Split{Head: head.Number, Outer: outer.Literal.Relation.Number, Fresh: outer.Rows == join.FreshRows, Reads: []facts.Reading{{Relation: head.Number}}}
	read := func(m *Move, indexed bool) {
		i := slices.IndexFunc(split.Reads, func(r facts.Reading) bool { return r.Relation == m.Literal.Relation.Number })
		if i < 0 {
			i, split.Reads = len(split.Reads), append(split.Reads, facts.Reading{Relation: m.Literal.Relation.Number})
		}
		if r := &split.Reads[i]; indexed && !slices.Contains(r.Indexes, m.KeyBits()) {
			r.Indexes = append(r.Indexes, m.KeyBits())
		}
	}
	onlyReads := true
	WalkMoves(n.Moves, func(m *Move) {
		switch m.Op {
		case Scan:
			read(m, m.IsGrouped() || m.Rows == join.DistinctRows)
		case Probe:
			indexed := len(m.Key) > 0 && len(m.Key) < len(m.Literal.Args)
			read(m, indexed)
			if m.Literal.Relation == head && !indexed {
				split.Probes, onlyReads = true, onlyReads && len(m.Key) > 0
			}
		case Fork:
			read(&m.Rivals[0], true)
			read(&m.Rivals[1], true)
		case Intern, Lookup:
			onlyReads = onlyReads && !m.Register.IsNumber
		case Lacks, Compare, Copy, Load, Compute, Enumerate, InRange, Filter, Require, Weigh, Derive:
		default:
			onlyReads = false
		}
	})
	if !onlyReads {
		return nil
	}
	return split
}
