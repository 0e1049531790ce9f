package lab

import (
	"context"
	"math"
	"slices"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/experiment"
	"github.com/fzr-lang/fzr/cmd/fzr/internal/picture"
)

type comparisonRequest struct {
	Parameters parameters
	Charts     frame
}

type comparison struct {
	Methods []method  `json:"methods"`
	Charts  []drawing `json:"charts,omitempty"`
}

// A method is a way to relax, with how it did.
type method struct {
	Name         string  `json:"name"`
	GlobalMinima float64 `json:"globalMinima"`
	Hamming      float64 `json:"hamming"`
	Microseconds float64 `json:"microseconds"`
}

// compare runs every trial by each method. For random programs it also draws the
// paper's three figures, over the number of clauses.
func (s *Server) compare(ctx context.Context, q comparisonRequest) (c comparison, err error) {
	e, _, err := s.experiment(ctx, q.Parameters)
	if err != nil {
		return c, err
	}
	e.Shuffled = false
	if c.Methods, err = bothMethods(ctx, e, ""); err != nil || e.Given != nil {
		return c, err
	}
	control := e // since all true satisfies a Horn program, a method that merely drifts there looks perfect
	control.Shuffled = true
	shuffled, err := bothMethods(ctx, control, ", polarities shuffled")
	if err != nil {
		return c, err
	}
	c.Methods = append(c.Methods, shuffled...)

	e.Shuffled = q.Parameters.Shuffled
	charts, err := byClauses(ctx, e)
	for _, chart := range charts {
		c.Charts = append(c.Charts, q.Charts.chart(chart))
	}
	return c, err
}

func bothMethods(ctx context.Context, e experiment.Hopfield, suffix string) (methods []method, err error) {
	for _, name := range []string{"plain", "fuzzy"} {
		e.Fuzzy = name == "fuzzy"
		outcome, err := e.Run(ctx)
		if err != nil {
			return nil, err
		}
		methods = append(methods, method{name + suffix, outcome.GlobalMinima, outcome.Hamming, float64(outcome.Time) / 1e3})
	}
	return methods, nil
}

func byClauses(ctx context.Context, e experiment.Hopfield) ([]picture.Chart, error) {
	const x = "clauses of each order"
	charts := []picture.Chart{
		{Title: "Global minima ratio", X: x, Y: "share of trials"},
		{Title: "Hamming distance", X: x, Y: "neurons"},
		{Title: "Time of a trial", X: x, Y: "microseconds"},
	}
	for i := range charts {
		charts[i].Series = make([]picture.Series, 2)
	}
	for _, ratio := range []float64{0.1, 0.3, 0.5, 0.7, 1} {
		clauses := math.Round(ratio * float64(e.Neurons))
		e.Clauses = slices.Repeat([]int{int(clauses)}, 3)
		methods, err := bothMethods(ctx, e, "")
		if err != nil {
			return nil, err
		}
		for i, m := range methods {
			for chart, y := range []float64{m.GlobalMinima, m.Hamming, m.Microseconds} {
				series := &charts[chart].Series[i]
				series.Name, series.X, series.Y = m.Name, append(series.X, clauses), append(series.Y, y)
			}
		}
	}
	return charts, nil
}
