package fuzzy

// Halves is the bisector of smooth terms that each have one peak, under min and max. It sums
// the panels' areas from polynomials, and then searches the panel that holds the half.
type Halves struct {
	Terms  []Summit // by option
	Panels []TieredPanel
	Lowest float64 // where the set is lower at its bisector, an error in the area would move that too far
	Faint  Profile // serves there
}

// TieredPanel is a stretch of the range on which each term is monotone, and none crosses another.
type TieredPanel struct {
	Middle, Half float64
	Tiers        []Tier // from the highest down
}

// Tier is one term on a panel.
type Tier struct {
	Option    int32
	Rises     bool
	Low, High float64
	Area      float64
	Curves    Pair // the area from the panel's start and the term itself, in the distance from the panel's middle
}

// Defuzzify implements Defuzzifier.
func (d *Halves) Defuzzify(p *RuleBase, f []float64, w *Work) float64 {
	levels, areas, total := f[p.Degrees:], w.floats(len(d.Panels)), 0.0
	for i := range areas {
		areas[i] = d.areaTo(&d.Panels[i], levels, d.Panels[i].Half)
		total += areas[i]
	}
	i, left := 0, float64(total/2)
	for ; i+1 < len(areas) && left > areas[i]; i++ {
		left -= areas[i]
	}
	panel, amount := &d.Panels[i], Min(left, areas[i])
	excess := func(u float64) float64 { return d.areaTo(panel, levels, u) - amount }
	u, height := Root(excess, -panel.Half, panel.Half, -amount, areas[i]-amount, 1e-6*panel.Half), 0.0
	for j := range panel.Tiers {
		_, term := panel.Tiers[j].Curves.At(u)
		height = Max(height, Min(term, levels[panel.Tiers[j].Option]))
	}
	if height < d.Lowest {
		return d.Faint.Defuzzify(p, f, w)
	}
	return d.Faint.Axis.limit(panel.Middle + u)
}

// areaTo sums a panel from its start. A tier adds what lies above the levels of those over it.
func (d *Halves) areaTo(p *TieredPanel, levels []float64, u float64) (area float64) {
	covered := 0.0
	for i := 0; i < len(p.Tiers) && covered < p.Tiers[i].High; i++ {
		tier := &p.Tiers[i]
		level := levels[tier.Option]
		if level <= covered {
			continue
		}
		if area += d.under(p, tier, level, u); covered > 0 {
			area -= d.under(p, tier, covered, u)
		}
		covered = level
	}
	return area
}

// under is the area of a clipped tier, from its panel's start.
func (d *Halves) under(p *TieredPanel, t *Tier, level, u float64) float64 {
	if level <= t.Low {
		return float64(level * (u + p.Half))
	}
	whole := t.Area
	if u < p.Half {
		whole, _ = t.Curves.At(u)
	}
	if level >= t.High {
		return whole
	}
	left, right := d.Terms[t.Option].stretch(level)
	x := max(-p.Half, min(u, pick(t.Rises, left, right)-p.Middle))
	before, _ := t.Curves.At(x)
	if t.Rises {
		return before + float64(level*(u-x))
	}
	return float64(level*(x+p.Half)) + whole - before
}
