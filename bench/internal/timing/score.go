package timing

import (
	"strconv"
	"strings"
)

// Measure finds a figure in what fzr score --format csv prints.
func Measure(rows, name string) (float64, error) {
	_, rest, _ := strings.Cut(rows, ","+name+",")
	figure, _, _ := strings.Cut(rest, "\n")
	return strconv.ParseFloat(figure, 64)
}
