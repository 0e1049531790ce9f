package fuzzy

// Nodes is the centroid where the norms keep the aggregated set as smooth as its
// terms, so that one quadrature serves for all firings. The implications are
// product or Einstein's, and the aggregation is sum, algebraic or Einstein's.
type Nodes struct {
	Axis       Axis
	X, Weights []float64 // X is measured from the origin; NodeLanes divides their number
	Terms      []float64 // for each option, its degree at each node
	Slacks     []float64 // for each option, 1 if its implication is Einstein's, and otherwise 0
	// The aggregation is (a + b - Algebraic·ab) / (1 + Einstein·ab).
	Algebraic, Einstein float64
}

// NodeLanes is how many sums the nodes are dealt to in turn, so that vectors give the same bits.
const NodeLanes = 8

// NodeSums holds those of the area, and then those of the moment.
type NodeSums [2][NodeLanes]float64

// Defuzzify implements Defuzzifier.
func (d *Nodes) Defuzzify(_ *RuleBase, _ []float64, w *Work) float64 { return d.OfRules(w.Fired) }

// OfRules implements Piler.
func (d *Nodes) OfRules(fired []Firing) float64 {
	var sums NodeSums
	sumNodes(d, fired, &sums)
	a, m := &sums[0], &sums[1]
	return d.Axis.Centre(a[0]+a[1]+(a[2]+a[3])+(a[4]+a[5]+(a[6]+a[7])), m[0]+m[1]+(m[2]+m[3])+(m[4]+m[5]+(m[6]+m[7])))
}

// rescaleEvery is how many rules a fraction takes without overflow.
const rescaleEvery = 256

// sumNodesPortable holds the set as a fraction, so that it divides once for each node, and not twice for each rule there.
func sumNodesPortable(d *Nodes, fired []Firing, sums *NodeSums) {
	for i, x := range d.X {
		over, under := 0.0, 1.0
		for k, firing := range fired {
			term := d.Terms[int(firing.Option)*len(d.X)+i]
			above, below := float64(firing.Degree*term), 1+float64((1-firing.Degree)*d.Slacks[firing.Option]*(1-term))
			both := float64(over * above)
			over = float64(over*below) + float64(above*under) - float64(d.Algebraic*both)
			under = float64(under*below) + float64(d.Einstein*both)
			if k%rescaleEvery == rescaleEvery-1 {
				over, under = over/under, 1
			}
		}
		part := float64(d.Weights[i] * (over / under))
		sums[0][i%NodeLanes] += part
		sums[1][i%NodeLanes] += float64(part * x)
	}
}
