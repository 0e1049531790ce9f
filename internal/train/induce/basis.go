package induce

// A basis is the levels of one axis, or the cells of a table of two. An effect has a value
// for each. These are the only loops over rows that grow with the model.
type basis struct{ a, b *axis }

func (s basis) isPair() bool { return s.b != nil }

func (s basis) size() int {
	if s.isPair() {
		return s.a.size * s.b.size
	}
	return s.a.size
}

// add adds an effect's value in each row.
func (s basis) add(to, values []float64) {
	spots := s.a.spots[:len(to)]
	if !s.isPair() {
		for row, p := range spots {
			to[row] += float64(p.low)*values[p.at] + float64(p.high)*values[p.at+1]
		}
		return
	}
	others, across := s.b.spots[:len(to)], s.b.size
	for row, p := range spots {
		q := others[row]
		v, low, high := values[int(p.at)*across+int(q.at):], float64(q.low), float64(q.high)
		to[row] += float64(p.low)*(low*v[0]+high*v[1]) + float64(p.high)*(low*v[across]+high*v[across+1])
	}
}

// gather shares a number of each of some rows out to its cells.
func (s basis) gather(rows []int32, of []float64) []float64 {
	sums, spots := make([]float64, s.size()), s.a.spots
	if !s.isPair() {
		for _, row := range rows {
			p, x := spots[row], of[row]
			sums[p.at] += float64(p.low) * x
			sums[p.at+1] += float64(p.high) * x
		}
		return sums
	}
	others, across := s.b.spots, s.b.size
	for _, row := range rows {
		p, q := spots[row], others[row]
		v, low, high := sums[int(p.at)*across+int(q.at):], float64(q.low)*of[row], float64(q.high)*of[row]
		v[0] += float64(p.low) * low
		v[1] += float64(p.low) * high
		v[across] += float64(p.high) * low
		v[across+1] += float64(p.high) * high
	}
	return sums
}

// gram is the weighted sum, over some rows, of the products of their shares.
func (s basis) gram(rows []int32, weights []float64) band {
	if !s.isPair() {
		gram := newBand(s.size(), 2)
		for _, row := range rows {
			p := s.a.spots[row]
			v, low, high := gram.cells[3*p.at:][:5], float64(p.low), float64(p.high)
			v[0] += weights[row] * low * low
			v[3] += weights[row] * high * high
			v[4] += weights[row] * low * high
		}
		return gram
	}
	across := s.b.size
	moments := make([][3][3]float64, s.size())
	for _, row := range rows {
		p, q, w := s.a.spots[row], s.b.spots[row], weights[row]
		m := &moments[int(p.at)*across+int(q.at)]
		q0, q1, q2 := w*float64(q.low)*float64(q.low), w*float64(q.low)*float64(q.high), w*float64(q.high)*float64(q.high)
		p0, p1, p2 := float64(p.low)*float64(p.low), float64(p.low)*float64(p.high), float64(p.high)*float64(p.high)
		m[0][0], m[0][1], m[0][2] = m[0][0]+p0*q0, m[0][1]+p0*q1, m[0][2]+p0*q2
		m[1][0], m[1][1], m[1][2] = m[1][0]+p1*q0, m[1][1]+p1*q1, m[1][2]+p1*q2
		m[2][0], m[2][1], m[2][2] = m[2][0]+p2*q0, m[2][1]+p2*q1, m[2][2]+p2*q2
	}
	gram := newBand(s.size(), across+1)
	for cell := range moments {
		if cell/across == s.a.size-1 || cell%across == across-1 {
			continue
		}
		for i := range 4 { // the corners of the cell
			for j := range i + 1 {
				from, to := i/2*across+i%2, j/2*across+j%2
				gram.row(cell + from)[from-to] += moments[cell][i/2+j/2][i%2+j%2]
			}
		}
	}
	return gram
}
