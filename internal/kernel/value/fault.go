package value

import (
	"fmt"
	"math"
)

// Fault says why a record could not be evaluated.
type Fault struct {
	Variable string
	Cause    string
}

func (f *Fault) Error() string { return f.Variable + " " + f.Cause }

// Range is what a variable does with the numbers that it is given.
type Range struct {
	Name      string
	Low, High float64
	Slack     float64 // how far outside a number may lie
	Optional  bool    // no value is no fault
	Category  bool    // the number is an element's index
}

// Admit returns the number that terms see for x.
func (r *Range) Admit(x float64) (float64, error) {
	switch {
	case math.IsNaN(x) && r.Optional:
		return x, nil
	case math.IsNaN(x):
		return x, &Fault{r.Name, "is missing"}
	case r.Category && (x != math.Floor(x) || x < r.Low || x > r.High):
		return x, &Fault{r.Name, "is none of its elements"}
	case math.IsInf(x, 0):
		return x, &Fault{r.Name, "is not finite"}
	case x < r.Low-r.Slack || x > r.High+r.Slack:
		return x, &Fault{r.Name, fmt.Sprintf("is %v, outside its range %v..%v", x, end(r.Low), end(r.High))}
	}
	return Clamp(x, r.Low, r.High), nil
}

// end spells an end of a range, where the largest number stands for no end.
func end(x float64) string {
	switch {
	case x >= math.MaxFloat64:
		return "inf"
	case x <= -math.MaxFloat64:
		return "-inf"
	}
	return fmt.Sprint(x)
}
