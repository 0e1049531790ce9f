package fuzzy

// Nodes is the centroid where the norms keep the aggregated set as smooth as its
// terms, so that one quadrature serves for all firings. The implications are
// product or Einstein's, and the aggregation is sum, algebraic or Einstein's.
type Nodes struct {
	Axis       Axis
	X, Weights []float64   // X is measured from the origin
	Terms      [][]float64 // each option's degree at each node
}

// Defuzzify implements Defuzzifier. It holds the set as a fraction, so that it
// divides once for each node, and not twice for each rule there.
func (d *Nodes) Defuzzify(p *RuleBase, _ []float64, w *Work) float64 {
	n := len(d.X)
	scratch := w.floats(2 * n)
	overs, unders := scratch[:n], scratch[n:][:n]
	for i := range overs {
		overs[i], unders[i] = 0, 1
	}
	// Each of the sums is (a + b - algebraic·ab) / (1 + einstein·ab).
	algebraic, einstein := float64(count(p.Aggregate == ByAlgebraicSum)), float64(count(p.Aggregate == ByEinsteinSum))
	for k, firing := range w.Fired {
		slack := 0.0
		if p.Options[firing.Option].Imply == ByEinsteinProduct {
			slack = 1 - firing.Degree
		}
		for i, term := range d.Terms[firing.Option][:n] {
			over, under := float64(firing.Degree*term), 1+float64(slack*(1-term))
			both := float64(overs[i] * over)
			overs[i] = float64(overs[i]*under) + float64(over*unders[i]) - float64(algebraic*both)
			unders[i] = float64(unders[i]*under) + float64(einstein*both)
		}
		for i := 0; k%256 == 255 && i < n; i++ { // before the fractions overflow
			overs[i], unders[i] = overs[i]/unders[i], 1
		}
	}
	var area, moment float64
	for i, x := range d.X {
		part := float64(d.Weights[i] * (overs[i] / unders[i]))
		area, moment = area+part, moment+float64(part*x)
	}
	return d.Axis.Centre(area, moment)
}
