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
	toil     int64 // literals of weighted sums that flips have visited
}

// A tension is the changing part of a constraint.
type tension struct {
	short  int64 // Need, less the sizes that hold
	reach  int64 // of a count or a sum, the greatest size; 0 for a clause
	atoms  int32 // the exclusive or of the atoms that hold it up, which names the last one of a clause
	weight int32 // for each grain
	place  int32 // in its list, while it is violated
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
		for i, end := f.span(c); i < end; i++ {
			literal, size := f.Literals[i], f.sizeAt(i)
			if literal.holds(f.state) {
				t.short -= size
				t.atoms ^= int32(literal.Atom())
			}
			if constraint.Need > 1 {
				t.reach = max(t.reach, size)
			}
		}
		f.tensions[c] = t
		f.account(int32(c), 0, t.short)
	}
}

// account records that a constraint's shortfall has changed.
func (f *fields) account(c int32, before, after int64) {
	weight, list := f.Constraints[c].Weight, &f.soft
	if weight == Hard {
		list = &f.hard
	}
	f.penalty.charge(&f.Constraints[c], before, after)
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

// relief is how many units a constraint would miss less, were so many more to hold.
func relief(short, more int64) int64 { return max(0, short) - max(0, short-more) }

// shift changes the gains of a constraint's atoms from what one shortfall and
// weight give them to what another does.
func (f *fields) shift(c int32, from, to *tension) {
	if to.reach > 1 {
		f.shiftSum(c, from, to)
		return
	}
	gain := func(more int64) int64 {
		return int64(to.weight)*relief(to.short, more) - int64(from.weight)*relief(from.short, more)
	}
	failing, holding := gain(1), gain(-1)
	for _, literal := range f.Of(int(c)) {
		if literal.holds(f.state) {
			f.credit(int32(literal.Atom()), holding)
		} else {
			f.credit(int32(literal.Atom()), failing)
		}
	}
}

// shiftSum rounds each gain by itself, so that a later shift takes back just what this one gives.
func (f *fields) shiftSum(c int32, from, to *tension) {
	const greatestGain = 1 << 44
	before, after := float64(from.weight)/f.grain(c), float64(to.weight)/f.grain(c)
	gain := func(weight float64, units int64) int64 {
		return int64(max(-greatestGain, min(weight*float64(units), greatestGain)))
	}
	start, end := f.span(int(c))
	for i := start; i < end; i++ {
		literal, more := f.Literals[i], f.Sizes[i]
		if literal.holds(f.state) {
			more = -more
		}
		f.credit(int32(literal.Atom()), gain(after, relief(to.short, more))-gain(before, relief(from.short, more)))
	}
	if f.Constraints[c].Weighted {
		f.toil += int64(end - start)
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
		f.shift(c, &before, t)
	}
}

func (f *fields) flip(atom int32) {
	gain, made := f.neurons[atom].gain, Is(int(atom), !f.state[atom])
	f.spread(made, -1)
	f.spread(made.Not(), 1)
	f.state[atom] = !f.state[atom]
	f.clock++
	f.neurons[atom] = neuron{flipped: f.clock}
	f.credit(atom, -gain)
}

// spread changes the shortfall of a literal's constraints. It leaves its atom's own gain wrong.
func (f *fields) spread(changed Literal, by int64) {
	atom := int32(changed.Atom())
	for i, c := range f.with(changed) {
		t := &f.tensions[c]
		if t.reach > 0 {
			f.recount(c, by*f.share(changed, i))
			continue
		}
		before, holder := t.short, t.atoms
		t.short += by
		t.atoms ^= atom
		switch max(before, t.short) {
		case 1:
			for _, literal := range f.Of(int(c)) {
				f.credit(int32(literal.Atom()), by*int64(t.weight))
			}
			f.account(c, before, t.short)
		case 0:
			if by > 0 {
				holder = t.atoms
			}
			f.credit(holder, -by*int64(t.weight))
		}
	}
}

func (f *fields) recount(c int32, by int64) {
	t := &f.tensions[c]
	before := *t
	t.short += by
	if max(before.short, t.short) > -t.reach && min(before.short, t.short) < t.reach {
		f.shift(c, &before, t)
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
