//go:build !amd64 || !gc || purego

package process

func sumBand(sums *[lanes]float64, band [][lanes]float64, x []float64) {
	sumBandPortable(sums, band, x)
}

func gather(s *swings, signal []float64, lag int) { gatherPortable(s, signal, lag) }

func countAbove(counts *[Marks]int64, marks *[Marks]float64, values []float64) {
	countAbovePortable(counts, marks, values)
}
