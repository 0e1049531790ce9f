package fuzzy

// Stack is the centroid where conclusions add up, so that each rule brings its
// own area. An option is a Polygon if that has bands, and otherwise Curved.
type Stack struct {
	Axis     Axis
	Polygons []Polygon
	Curved   []Curved
}

// Defuzzify implements Defuzzifier.
func (d *Stack) Defuzzify(_ *RuleBase, _ []float64, w *Work) float64 {
	var area, moment float64
	for _, firing := range w.Fired {
		if polygon, r := &d.Polygons[firing.Option], &d.Curved[firing.Option]; polygon.Bands != nil {
			area, moment = polygon.addTo(area, moment, firing.Degree)
		} else if firing.Degree < r.Top {
			a, m := r.filledTo(firing.Degree, Depth(firing.Degree))
			area, moment = area+a, moment+m
		} else {
			area, moment = area+r.Area, moment+r.Moment
		}
	}
	return d.Axis.Centre(area, moment)
}
