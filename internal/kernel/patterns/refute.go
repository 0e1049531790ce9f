package patterns

// Refutation is why a literal cannot hold: the index of a Never in its library,
// or one of these.
type Refutation int

// The refutations that no never clause gives.
const (
	Unrefuted Refutation = -1 - iota // the fact is only absent
	ByFact                           // it negates a fact
	ByDenial                         // the record gives it as false
)

// refutation looks at a fully bound literal that does not hold.
func (s *Search) refutation(l *Literal) Refutation {
	switch {
	case l.Relation < 0:
		return Unrefuted
	case l.Not:
		return ByFact
	case s.object.denied[l.Relation].count == 0 && len(s.network.refuters[l.Relation]) == 0:
		return Unrefuted
	}
	row := s.ground(l)
	if s.object.denied[l.Relation].has(row) {
		return ByDenial
	}
	for i := range s.network.refuters[l.Relation] {
		r := &s.network.refuters[l.Relation][i]
		allowed := s.remaining()
		s.prover.context = s.context
		s.prover.grant(allowed)
		refuted := s.prover.refutes(r, row) || s.network.Relations[l.Relation].Symmetric && s.prover.refutes(r, []Node{row[1], row[0]})
		if s.spend(int(allowed - s.prover.remaining())); refuted { // or too costly to clear
			return Refutation(r.never)
		}
	}
	return Unrefuted
}

// Judge says how a literal fares under a fragment's bindings.
func (s *Search) Judge(l *Literal, o *Object, at []Node) (holds bool, why Refutation) {
	s.object, s.At = o, append(s.At[:0], at...)
	s.prover.object, s.prover.db, s.prover.frame = o, s.db, s.frame
	s.grant(ExactNodes)
	for _, arg := range l.Args {
		if arg >= 0 && at[arg] == 0 {
			return false, Unrefuted
		}
	}
	if s.holds(l) {
		return true, Unrefuted
	}
	return false, s.refutation(l)
}
