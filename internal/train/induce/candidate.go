package induce

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/train/dataset"
	"github.com/fzr-lang/fzr/internal/train/internal/parallel"
	"github.com/fzr-lang/fzr/stdlib"
)

// A candidate is a new rule, which is its parent with one more condition or for
// another head, or else a new coefficient of its parent.
type candidate struct {
	parent    *rule
	head      int
	condition *condition
	regressor *regressor

	surplus float64      // its gain minus its price: first a rough one, from the bins
	factors []*regressor // of the columns that it would add, once appraised; nil is the constant
}

type candidateKey struct {
	conditions [mostConditions + 1]*condition
	head       int
	regressor  *regressor
}

func (c *candidate) conditions() []*condition {
	if c.condition == nil {
		return c.parent.conditions
	}
	return append(slices.Clip(c.parent.conditions), c.condition)
}

// columnsOf makes the columns that a candidate adds.
func (t *table) columnsOf(c *candidate) (columns []column) {
	r := c.parent
	if c.regressor == nil {
		r = t.newRule(c.conditions(), c.head)
	}
	for _, factor := range c.factors {
		columns = append(columns, r.column(factor))
	}
	return columns
}

func (c *candidate) key() candidateKey { return keyOf(c.conditions(), c.head, c.regressor) }

func keyOf(conditions []*condition, head int, regressor *regressor) candidateKey {
	key := candidateKey{head: head, regressor: regressor}
	copy(key.conditions[:], conditions)
	slices.SortFunc(key.conditions[:len(conditions)], inColumnOrder)
	return key
}

func inColumnOrder(a, b *condition) int {
	return cmp.Or(cmp.Compare(a.feature.Given, b.feature.Given), cmp.Compare(a.form, b.form), slices.Compare(a.args, b.args))
}

func (t *table) newRule(conditions []*condition, head int) *rule {
	r := &rule{slices.SortedFunc(slices.Values(conditions), inColumnOrder), head, slices.Repeat([]float64{1}, t.rows), nil}
	for _, c := range conditions {
		floats.Mul(r.firing, c.degrees())
	}
	r.rows = make([]int32, 0, t.rows-floats.Count(func(w float64) bool { return w == 0 }, r.firing))
	for row, w := range r.firing {
		if w > 0 {
			r.rows = append(r.rows, int32(row))
		}
	}
	return r
}

// choose returns the best candidate, or nil if none earns its price. For a number
// it adds the coefficients that come close, which saves most rounds.
func (s *search) choose(price float64, stuck bool) []*candidate {
	const shortlisted = 16
	present := map[candidateKey]bool{}
	for _, h := range s.heads {
		for _, c := range h.columns {
			present[keyOf(c.conditions, c.head, c.regressor)] = true
		}
	}
	best := func(list []*candidate, n int) []*candidate {
		return leaders(list, n, func(c *candidate) float64 { return c.surplus }, func(c *candidate) bool {
			key := c.key()
			return !present[key] && !s.tried[key]
		})
	}
	shortlist := append(best(s.newRules(s.parents(stuck), present), shortlisted), best(s.newCoefficients(), shortlisted/2)...)
	s.inParallel(len(shortlist), func(i int, room *scratch) { s.appraise(shortlist[i], price, room) })
	shortlist = slices.DeleteFunc(best(shortlist, len(shortlist)), func(c *candidate) bool { return !(c.surplus > -price/2) })
	if len(shortlist) == 0 {
		return nil
	}
	chosen := shortlist[:1:1]
	for _, c := range shortlist[1:] {
		rival := func(other *candidate) bool {
			return other.parent == c.parent && len(c.parent.conditions) > 0 || other.regressor == c.regressor
		}
		if c.regressor != nil && len(c.factors) == 1 && c.surplus > max(price, chosen[0].surplus/3) && !slices.ContainsFunc(chosen, rival) {
			chosen = append(chosen, c)
		}
	}
	return chosen
}

// leaders returns the n eligible items that score highest, in order. Of equals the earlier wins.
func leaders[T any](items []T, n int, score func(T) float64, eligible func(T) bool) []T {
	top := make([]T, 0, n+1)
	for _, item := range items {
		index := len(top)
		for own := score(item); index > 0 && cmp.Less(score(top[index-1]), own); {
			index--
		}
		if index < n && eligible(item) {
			top = slices.Insert(top, index, item)
			top = top[:min(n, len(top))]
		}
	}
	return top
}

// scratch is one goroutine's room for a number by row, three times over.
type scratch [3][]float64

func (s *search) inParallel(n int, work func(i int, room *scratch)) {
	threads := max(1, min(s.jobs, n*s.rows/5000))
	for len(s.rooms) < threads {
		s.rooms = append(s.rooms, &scratch{s.byRow(), s.byRow(), s.byRow()})
	}
	parallel.Each(n, threads, func(thread, i int) { work(i, s.rooms[thread]) })
}

// appraise finds a candidate's factors, and its gain beside all that the fit has.
// A rule for a number may bring a slope in its new condition's variable along.
func (s *search) appraise(c *candidate, price float64, room *scratch) {
	h, firing, sloped, curved := s.heads[c.head], c.parent.firing, room[1], room[2]
	if c.regressor != nil {
		floats.MulTo(sloped, firing, c.regressor.values)
		if h.indexesOf(c.parent) == nil {
			c.factors, c.surplus = []*regressor{nil, c.regressor}, s.gain(h, curved, firing, sloped)[1]-price*(2+rulePrice(c.parent.conditions))
		} else {
			c.factors, c.surplus = []*regressor{c.regressor}, s.gain(h, curved, sloped)[0]-price
		}
		return
	}
	if c.condition != nil {
		firing = floats.MulTo(room[0], firing, c.condition.degrees())
	}
	conditions := c.conditions()
	if !s.supports(firing, len(conditions), 1) {
		c.surplus = math.Inf(-1)
		return
	}
	c.factors = []*regressor{nil}
	columns := [][]float64{firing}
	if s.isNumber() && c.condition != nil && c.condition.shape != nil && s.supports(firing, len(conditions), 2) {
		if i := slices.IndexFunc(s.regressors, func(r *regressor) bool { return r.feature == c.condition.feature }); i >= 0 {
			c.factors, columns = append(c.factors, s.regressors[i]), append(columns, floats.MulTo(sloped, firing, s.regressors[i].values))
		}
	}
	gains := s.gain(h, curved, columns...)
	if len(gains) == 2 && gains[1]-gains[0] < price {
		gains, c.factors = gains[:1], c.factors[:1]
	}
	c.surplus = gains[len(gains)-1] - price*(float64(len(gains))+rulePrice(conditions))
}

// supports reports whether a rule fires on enough rows for so many conditions and coefficients.
func (s *search) supports(firing []float64, conditions, coefficients int) bool {
	const forClass, forConstant, forSlope = 2, 4, 12
	if !s.isNumber() {
		return floats.Dot(firing, s.weights) >= forClass
	}
	return floats.Dot(firing, s.weights) >= float64(forConstant*conditions+forSlope*(coefficients-1))
}

// newCoefficients lists the slopes that a number's rules could take, or new rules could start with.
func (s *search) newCoefficients() []*candidate {
	if !s.isNumber() {
		return nil
	}
	h, rules := s.heads[0], s.parents(true)
	found := make([][]*candidate, len(rules))
	s.inParallel(len(rules), func(i int, room *scratch) {
		r := rules[i]
		if n := len(h.indexesOf(r)); len(r.conditions) > 0 && (n > mostFactors || !s.supports(r.firing, len(r.conditions), max(n, 1)+1)) {
			return
		}
		pulls, bends := floats.MulTo(room[0], r.firing, h.pull), floats.MulTo(room[1], r.firing, h.curve)
		floats.Mul(bends, r.firing)
		own := floats.Sum(bends)
		for _, regressor := range s.regressors {
			if regressor.feature.sum != nil && !slices.ContainsFunc(r.conditions, func(c *condition) bool { return c.feature == regressor.feature }) {
				continue
			}
			pull, curve, overlap := floats.Dot(pulls, regressor.values), floats.Dot(bends, regressor.squares), floats.Dot(bends, regressor.values)
			found[i] = append(found[i], &candidate{parent: r, regressor: regressor, surplus: s.roughGain(pull, curve, overlap, own)})
		}
	})
	return slices.Concat(found...)
}

// roughGain is a column's gain beside its parent alone. That has the curvature own,
// which is 0 if the head lacks it.
func (s *search) roughGain(pull, curve, overlap, own float64) float64 {
	if own > 0 {
		curve -= overlap * overlap / own
	}
	return pull * pull / (math.Abs(curve) + s.stiffness() + 1e-9*own)
}

// parents lists what a new rule may grow from: no condition, each rule, and each rule
// without one of its conditions. The rules for a class grow from its own. A search
// that is stuck also tries halves of each feature, since two may matter only together.
func (s *search) parents(stuck bool) (parents []*rule) {
	const mostHalves = 100
	seen := map[candidateKey]bool{}
	add := func(conditions []*condition, head int, known *rule) {
		if key := keyOf(conditions, head, nil); !seen[key] {
			if seen[key] = true; known == nil {
				known = s.spare[key]
			}
			if known == nil {
				known = s.newRule(conditions, head)
			}
			s.spare[key] = known
			parents = append(parents, known)
		}
	}
	for _, r := range s.rules() {
		add(r.conditions, r.head, r)
	}
	for head := range s.heads {
		add(nil, head, nil)
	}
	for _, r := range s.rules() {
		for i := range r.conditions {
			add(slices.Delete(slices.Clone(r.conditions), i, i+1), r.head, nil)
		}
	}
	if !stuck || len(s.features)*len(s.heads) > mostHalves {
		return parents
	}
	terms := termsIn(s.rules())
	for _, f := range s.features {
		for _, half := range f.halves {
			for head := 0; head < len(s.heads) && admits(&rule{}, half, terms); head++ {
				add([]*condition{half}, head, nil)
			}
		}
	}
	return parents
}

// halvesOf picks the conditions that hold for the lower and the upper values, or for one of the first elements.
func halvesOf(conditions []*condition) (halves []*condition) {
	for _, form := range []form{falling, rising, element} {
		own := slices.DeleteFunc(slices.Clone(conditions), func(c *condition) bool { return c.form != form })
		if form == element {
			halves = append(halves, own[:min(len(own), dataset.FewValues)]...)
		} else if len(own) > 0 {
			halves = append(halves, slices.MinFunc(own, func(a, b *condition) int { return cmp.Compare(a.lopsided, b.lopsided) }))
		}
	}
	return halves
}

// termsIn lists the shapes that some rules use.
func termsIn(rules []*rule) map[*feature][]*condition {
	terms := map[*feature][]*condition{}
	for _, r := range rules {
		for _, c := range r.conditions {
			if c.shape != nil && !slices.Contains(terms[c.feature], c) {
				terms[c.feature] = append(terms[c.feature], c)
			}
		}
	}
	return terms
}

// admits reports whether a rule would stay readable with one more condition.
func admits(parent *rule, c *condition, terms map[*feature][]*condition) bool {
	clashes := func(other *condition) bool {
		bounds := min(other.form, c.form) == falling && max(other.form, c.form) == rising
		return other == c || other.feature == c.feature && c.form != otherElement && !bounds
	}
	known := terms[c.feature]
	return !slices.ContainsFunc(parent.conditions, clashes) && (c.shape == nil || slices.Contains(known, c) ||
		len(known) < mostTerms && !slices.ContainsFunc(known, func(other *condition) bool { return other.term == c.term }))
}

// A form is a kind of condition.
type form uint8

const (
	falling form = iota
	peaked
	rising
	element
	otherElement
	missing
	forms
)

// A condition is one thing that a rule may ask of a feature.
type condition struct {
	feature  *feature
	form     form
	term     string    // its name
	kind     string    // of shape
	args     []float64 // of that shape, or an element's index
	shape    fuzzy.Shape
	lopsided float64          // how far a shape is from parting the values in halves, across their middle
	firstBin int              // where it is first above 0
	byBin    []float64        // its degree in the middle of each from there, up to the last above 0
	degrees  func() []float64 // by row; computed once, when first needed
}

func (c *condition) at(x float64) float64 {
	switch {
	case math.IsNaN(x) != (c.form == missing):
		return 0
	case c.shape != nil:
		return c.shape.At(x)
	case c.form == missing || (x == c.args[0]) == (c.form == element):
		return 1
	}
	return 0
}

// termName says where a term lies among the data. The rank is the share of the values
// below its peak, or below the middle of its flank.
func termName(f form, rank float64) string {
	band := func(edges ...float64) int { return sort.SearchFloat64s(edges, rank) }
	switch f {
	case falling:
		return []string{"very_low", "low", "rather_low", "not_high", "not_very_high"}[band(0.12, 0.52, 0.68, 0.88)]
	case rising:
		return []string{"not_very_low", "not_low", "rather_high", "high", "very_high"}[band(0.12, 0.32, 0.48, 0.88)]
	default:
		return []string{"lower_medium", "medium", "upper_medium"}[band(0.35, 0.65)]
	}
}

// shapesOn lists the terms with corners at the knots. A number gets smooth ones.
func shapesOn(knots []float64, smooth bool, rank func(float64) float64) (conditions []*condition) {
	add := func(form form, kind string, args ...float64) {
		quantile := rank((args[0] + args[1]) / 2)
		if form == peaked {
			quantile = rank(args[1])
		}
		if len(knots) == 2 {
			quantile = 0.5
		}
		if set, err := stdlib.Shapes.Find(kind).New(args); err == nil && (form != peaked || math.Abs(quantile-0.5) < 0.33) {
			conditions = append(conditions, &condition{
				form: form, term: termName(form, quantile), kind: kind, args: args, shape: set.Shape,
				lopsided: math.Abs(rank(min(args[0], args[1]))-0.35) + math.Abs(rank(max(args[0], args[1]))-0.65),
			})
		}
	}
	for _, reach := range []int{1, 2, 3, 5, 8, 12} {
		for i := 0; i+reach < len(knots); i++ {
			a, b := knots[i], knots[i+reach]
			switch {
			case smooth:
				add(rising, "s_shape", a, b)
				add(falling, "z_shape", a, b)
			default:
				add(rising, "ramp", a, b)
				add(falling, "ramp", b, a)
			}
			switch {
			case reach == 1 || i < reach:
			case smooth:
				add(peaked, "pi_shape", knots[i-reach], a, a, b)
			default:
				add(peaked, "triangle", knots[i-reach], a, b)
			}
		}
	}
	return conditions
}
