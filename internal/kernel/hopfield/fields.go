package hopfield

// fields keeps, through flips and changes of weight, how far flipping each atom
// would lower the energy. That gain is −2·S·h, for state S and local field h.
type fields struct {
	*wiring
	state    []bool
	penalty  Penalty
	tensions []tension
	neurons  []neuron
	downhill []int32 // every atom with a gain, among some that have lost it
	queued   []bool
	hard     []int32 // the violated constraints
	soft     []int32
	clock    int64
}

// A tension is the changing part of a constraint.
type tension struct {
	short  int32 // Need, less the literals that hold
	atoms  int32 // the exclusive or of their atoms, which names the last one of a clause
	weight int32
	place  int32 // in its list, while it is violated
	reach  int32 // of a count, the most times that it lists a literal; 0 for a clause
}

type neuron struct {
	gain    int64
	flipped int64 // when
}

func newFields(w *wiring) *fields {
	return &fields{
		wiring:   w,
		state:    make([]bool, w.Atoms),
		tensions: make([]tension, len(w.Constraints)),
		neurons:  make([]neuron, w.Atoms),
		queued:   make([]bool, w.Atoms),
	}
}

// reset takes up a new state, with every weight 0.
func (f *fields) reset() {
	f.penalty, f.clock = Penalty{}, 0
	f.downhill, f.hard, f.soft = f.downhill[:0], f.hard[:0], f.soft[:0]
	clear(f.neurons)
	clear(f.queued)
	for c, constraint := range f.Constraints {
		t := tension{short: constraint.Need}
		for literals := f.Of(c); len(literals) > 0; {
			literal, times := literals[0], repeats(literals)
			literals = literals[times:]
			if literal.holds(f.state) {
				t.short -= int32(times)
				t.atoms ^= int32(literal.Atom())
			}
			if constraint.Need > 1 {
				t.reach = max(t.reach, int32(times))
			}
		}
		f.tensions[c] = t
		f.account(int32(c), 0, t.short)
	}
}

// account records that a constraint's shortfall has changed.
func (f *fields) account(c, before, after int32) {
	weight, list := f.Constraints[c].Weight, &f.soft
	if weight == Hard {
		list = &f.hard
	}
	f.penalty.charge(weight, max(0, after)-max(0, before))
	switch {
	case before <= 0 && after > 0:
		f.tensions[c].place = int32(len(*list))
		*list = append(*list, c)
	case before > 0 && after <= 0:
		last, place := (*list)[len(*list)-1], f.tensions[c].place
		(*list)[place], f.tensions[last].place = last, place
		*list = (*list)[:len(*list)-1]
	}
}

func (f *fields) credit(atom int32, amount int64) {
	f.neurons[atom].gain += amount
	if f.neurons[atom].gain > 0 && !f.queued[atom] {
		f.queued[atom] = true
		f.downhill = append(f.downhill, atom)
	}
}

// relief is how many units a constraint would miss less, were so many more literals to hold.
func relief(short, more int32) int64 { return int64(max(0, short) - max(0, short-more)) }

// shift changes the gains of a constraint's atoms from what one shortfall and
// weight give them to what another does.
func (f *fields) shift(c int32, from, to tension) {
	for literals := f.Of(int(c)); len(literals) > 0; {
		literal, more := literals[0], int32(1)
		if to.reach > 1 {
			more = int32(repeats(literals))
		}
		literals = literals[more:]
		if literal.holds(f.state) {
			more = -more
		}
		f.credit(int32(literal.Atom()), int64(to.weight)*relief(to.short, more)-int64(from.weight)*relief(from.short, more))
	}
}

func (f *fields) reweigh(c, weight int32) {
	t := &f.tensions[c]
	before := *t
	t.weight = weight
	switch {
	case t.reach == 0 && t.short == 0:
		f.credit(t.atoms, int64(before.weight-weight))
	case t.short > -t.reach:
		f.shift(c, before, *t)
	}
}

func (f *fields) flip(atom int32) {
	gain, made := f.neurons[atom].gain, Is(int(atom), !f.state[atom])
	f.spread(atom, f.with(made), -1)
	f.spread(atom, f.with(made.Not()), 1)
	f.state[atom] = !f.state[atom]
	f.clock++
	f.neurons[atom] = neuron{flipped: f.clock}
	f.credit(atom, -gain)
}

// spread changes the shortfall of an atom's constraints. It leaves that atom's own gain wrong.
func (f *fields) spread(atom int32, constraints []int32, by int32) {
	for i := 0; i < len(constraints); i++ {
		c := constraints[i]
		t := &f.tensions[c]
		if t.reach > 0 {
			times := repeats(constraints[i:])
			f.recount(c, by*int32(times))
			i += times - 1
			continue
		}
		before, holder := t.short, t.atoms
		t.short += by
		t.atoms ^= atom
		switch max(before, t.short) {
		case 1:
			for _, literal := range f.Of(int(c)) {
				f.credit(int32(literal.Atom()), int64(by*t.weight))
			}
			f.account(c, before, t.short)
		case 0:
			if by > 0 {
				holder = t.atoms
			}
			f.credit(holder, int64(-by*t.weight))
		}
	}
}

func (f *fields) recount(c, by int32) {
	t := &f.tensions[c]
	before := *t
	t.short += by
	if max(before.short, t.short) > -t.reach && min(before.short, t.short) < t.reach {
		f.shift(c, before, *t)
	}
	f.account(c, before.short, t.short)
}

// better prefers the greater gain, and then the atom that has rested longer.
func (f *fields) better(atom, other int32) bool {
	if other < 0 {
		return true
	}
	a, b := &f.neurons[atom], &f.neurons[other]
	return a.gain > b.gain || a.gain == b.gain && a.flipped < b.flipped
}

// steepest returns the best of a sample of the atoms with a gain, or -1 in a local minimum.
func (f *fields) steepest(random *Random) int32 {
	const sample = 15
	best, many := int32(-1), len(f.downhill) > sample
	for tried := 0; tried < min(sample, len(f.downhill)); {
		i := tried
		if many {
			i = random.Below(len(f.downhill))
		}
		atom := f.downhill[i]
		if f.neurons[atom].gain <= 0 {
			last := len(f.downhill) - 1
			f.downhill[i], f.queued[atom] = f.downhill[last], false
			f.downhill = f.downhill[:last]
			continue
		}
		if tried++; f.better(atom, best) {
			best = atom
		}
	}
	return best
}

// mender returns the best atom that would help a violated constraint, or -1.
func (f *fields) mender(c int32) int32 {
	best := int32(-1)
	for _, literal := range f.Of(int(c)) {
		if atom := int32(literal.Atom()); !literal.holds(f.state) && f.better(atom, best) {
			best = atom
		}
	}
	return best
}
