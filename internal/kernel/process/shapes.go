package process

// A signal's shapes are its level and, at scales that double, some differences of it. Each
// is summed up by the shares of a stretch in which it lies above some marks, which
// do not depend on where in the stretch anything happens.

// The sizes of a network's shapes.
const (
	Marks         = 7 // of each shape: the middles of as many equal shares of training
	MostStretches = 4 // and so the fewest samples that a shape has
)

// widestLag is the lag from which a coarser scale drops every other sample instead.
const widestLag = 8

// differences make the shapes of a scale. Each takes the differences of an earlier one, so
// many lags apart. The first stands for the smoothed signal.
var differences = [...]struct {
	of, lags int
	name     string
}{
	{0, 0, "level"},
	{0, 1, "slope"}, {1, 1, "bend"}, {2, 1, "wave"}, {3, 1, "ripple"},
	{0, 3, "long slope"}, {1, 3, "long bend"}, {2, 3, "long wave"},
}

// A Shape is one kind of difference at one scale.
type Shape struct {
	kind, scale int
	lag         int // in the samples of its scale
	Length      int // how many values it has
	span        int // the samples of the signal that one value rests on
}

// ShapesOf lists the shapes of a signal of so many samples.
func ShapesOf(samples int) []Shape {
	shapes := []Shape{{Length: samples, span: 1}}
	for scale := 0; ; scale++ {
		lag, step := min(1<<scale, widestLag), 1<<scale
		if samples-4*lag < MostStretches {
			return shapes
		}
		var lags [len(differences)]int
		for kind := 1; kind < len(differences); kind++ {
			lags[kind] = lags[differences[kind].of] + differences[kind].lags
			if length := samples - lags[kind]*lag; length >= MostStretches {
				shapes = append(shapes, Shape{kind, scale, lag, length, (lags[kind] + 1) * step})
			}
		}
		if samples -= lag; lag == widestLag {
			samples = (samples + 1) / 2
		}
	}
}

// eachShape visits the values of a signal's shapes, which last until the visit ends.
func (p *Projector) eachShape(w *Work, signal []float64, visit func(shape int, values []float64)) {
	n := len(signal)
	w.scratch = sized(w.scratch, len(differences)*n)
	rows := [len(differences)][]float64{signal}
	visit(0, signal)
	for i := 1; i < len(p.shapes); i++ {
		shape, before := &p.shapes[i], &p.shapes[i-1]
		if shape.scale > before.scale {
			rows[0] = smoothed(w.scratch, rows[0], before.lag)
		}
		d := &differences[shape.kind]
		values := w.scratch[shape.kind*n:][:shape.Length]
		early, late := rows[d.of][:len(values)], rows[d.of][d.lags*shape.lag:][:len(values)]
		for s := range values {
			values[s] = late[s] - early[s]
		}
		rows[shape.kind] = values
		visit(i, values)
	}
}

// smoothed writes the next scale's signal, which may replace this one's.
func smoothed(out, signal []float64, lag int) []float64 {
	step := 1 + lag/widestLag
	out = out[:(len(signal)-lag+step-1)/step]
	for i := range out {
		out[i] = (signal[i*step] + signal[i*step+lag]) / 2
	}
	return out
}

// VisitShapes gives training the values of a record's shapes, numbered signal after signal.
func (p *Projector) VisitShapes(w *Work, record Record, visit func(shape int, values []float64)) error {
	if err := w.grid.SetTimes(p.Clock, record.Times); err != nil {
		return err
	}
	for i, signal := range record.Signals {
		even, err := w.grid.Resample(p.Signals[i], signal, p.Samples)
		if err != nil {
			return err
		}
		first := i * len(p.shapes)
		p.eachShape(w, even, func(shape int, values []float64) { visit(first+shape, values) })
	}
	return nil
}

// shares fills out, shape by shape and stretch by stretch, with the share above each mark.
func (p *Projector) shares(w *Work, out, signal, marks []float64) {
	p.eachShape(w, signal, func(shape int, values []float64) {
		for stretch, from := 0, 0; stretch < p.Stretches; stretch++ {
			to := (stretch + 1) * len(values) / p.Stretches
			var counts [Marks]int64
			countAbove(&counts, (*[Marks]float64)(marks[shape*Marks:]), values[from:to])
			each := 1 / float64(to-from)
			for k, count := range counts {
				out[k] = float64(count) * each
			}
			out, from = out[Marks:], to
		}
	})
}

func countAbovePortable(counts *[Marks]int64, marks *[Marks]float64, values []float64) {
	for k, mark := range marks {
		count := int64(0)
		for _, x := range values {
			if x > mark {
				count++
			}
		}
		counts[k] = count
	}
}
