package dataset

// Core returns the ends of some sorted numbers without their strays. Those are the
// few, one in a hundred at either end, that lie far beyond all the rest, as does a
// slip of the unit or a 9999 that stands for no reading.
func Core(sorted []float64) (low, high float64) {
	const leastNumbers, oneIn, far = 20, 100, 5 // far is in widths of the rest
	last := len(sorted) - 1
	from := max(1, len(sorted)/oneIn)
	to := last - from
	if len(sorted) < leastNumbers || sorted[from] == sorted[to] {
		return sorted[0], sorted[last]
	}
	for {
		switch reach := far * (sorted[to] - sorted[from]); {
		case to < last && sorted[to+1]-sorted[to] <= reach:
			to++
		case from > 0 && sorted[from]-sorted[from-1] <= reach:
			from--
		default:
			return sorted[from], sorted[to]
		}
	}
}
