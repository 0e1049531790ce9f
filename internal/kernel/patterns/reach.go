package patterns

// A reach is scratch space for a walk outwards from a fragment.
type reach struct {
	seen  []bool // by variable or node
	items []bool // by literal or fact
	queue []int32
}

func (r *reach) start(ends, items int) {
	r.seen, r.items, r.queue = zeroed(r.seen, ends), zeroed(r.items, items), r.queue[:0]
}

func (r *reach) add(end int32) {
	if end >= 0 && !r.seen[end] {
		r.seen[end], r.queue = true, append(r.queue, end)
	}
}

// cutOff gives up the literals and facts that a connected fragment can no longer
// reach, and reports whether it is still promising.
func (s *Search) cutOff() bool {
	const factsWorthWalking = 8 // for each literal
	if !s.goal.Connected || len(s.bound) == 0 {
		return true
	}
	s.cutOffLiterals()
	if s.promising() && len(s.object.web.facts) <= factsWorthWalking*len(s.free) {
		s.cutOffFacts()
	}
	return s.promising()
}

func (s *Search) cutOffLiterals() {
	r, p := &s.reach, s.pattern
	r.start(p.Variables, len(p.Literals))
	for _, v := range s.bound {
		r.add(v)
	}
	for i := 0; i < len(r.queue); i++ {
		for _, u := range p.uses[r.queue[i]] {
			if !r.items[u.item] && s.isOpen(u.item) {
				r.items[u.item] = true
				for _, arg := range p.Literals[u.item].Args {
					r.add(arg)
				}
			}
		}
	}
	for l, in := range s.binOf[literalSide] {
		if in >= firstBin && !r.items[l] && s.free[l] == p.variables[l] {
			s.move(literalSide, int32(l), lostBin)
		}
	}
}

func (s *Search) cutOffFacts() {
	r, w, bins := &s.reach, &s.object.web, s.binOf[factSide]
	if s.pattern.loose > 0 { // such a literal may lead on through any fact
		return
	}
	r.start(len(s.object.Cells), len(w.facts))
	for _, v := range s.bound {
		r.add(int32(s.At[v]))
	}
	for i := 0; i < len(r.queue); i++ {
		for _, u := range w.usesOf(Node(r.queue[i])) {
			if !r.items[u.item] && s.bins[bins[u.item]].sizes[literalSide] > 0 {
				r.items[u.item] = true
				for _, node := range s.object.rowOf(u.item) {
					r.add(int32(node))
				}
			}
		}
	}
	for f, in := range bins {
		if in != idleBin && !r.items[f] {
			s.move(factSide, int32(f), idleBin)
		}
	}
}
