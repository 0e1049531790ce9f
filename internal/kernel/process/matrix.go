package process

// lanes is how many rows are multiplied side by side.
const lanes = 8

// A matrix keeps its rows in bands, each stored column by column, so that a
// product is many short sums that do not wait for one another.
type matrix struct {
	rows  int
	cells [][lanes]float64
}

func newMatrix(rows [][]float64) matrix {
	m := matrix{rows: len(rows)}
	for i, row := range rows {
		if i%lanes == 0 {
			m.cells = append(m.cells, make([][lanes]float64, len(row))...)
		}
		band := m.cells[len(m.cells)-len(row):]
		for j, x := range row {
			band[j][i%lanes] = x
		}
	}
	return m
}

// multiply fills out with each row's dot product with x, which is not empty.
func (m *matrix) multiply(out, x []float64) {
	var sums [lanes]float64
	out = out[:m.rows]
	for cells := m.cells; len(out) > 0; cells = cells[len(x):] {
		sumBand(&sums, cells[:len(x)], x)
		out = out[copy(out, sums[:]):]
	}
}

func sumBandPortable(sums *[lanes]float64, band [][lanes]float64, x []float64) {
	var s0, s1, s2, s3, s4, s5, s6, s7 float64
	for j, factor := range x[:len(band)] {
		column := &band[j]
		s0 += float64(column[0] * factor)
		s1 += float64(column[1] * factor)
		s2 += float64(column[2] * factor)
		s3 += float64(column[3] * factor)
		s4 += float64(column[4] * factor)
		s5 += float64(column[5] * factor)
		s6 += float64(column[6] * factor)
		s7 += float64(column[7] * factor)
	}
	*sums = [lanes]float64{s0, s1, s2, s3, s4, s5, s6, s7}
}
