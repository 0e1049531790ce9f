//go:build amd64 && gc && !purego

package process

// These give the bits that their portable twins give, two numbers at a time. They
// need only SSE2, which every amd64 processor has.

//go:noescape
func sumBand(sums *[lanes]float64, band [][lanes]float64, x []float64)

//go:noescape
func gather(s *swings, signal []float64, lag int)

//go:noescape
func countAbove(counts *[Marks]int64, marks *[Marks]float64, values []float64)
