package shaping

import (
	"fmt"
	"math"
	"strconv"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/sourcefile"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// Param returns the number that sets a variable, or nil if it is no param or follows another.
func Param(v *plan.Variable) *lang.Number {
	if number, ok := v.Syntax.Value.(*lang.Number); ok && v.Syntax.Param {
		return number
	}
	return nil
}

// Set gives a param a number, as it is typed.
func Set(v *plan.Variable, text string) ([]sourcefile.Edit, error) {
	x, err := strconv.ParseFloat(text, 64)
	switch number := Param(v); {
	case number == nil:
		return nil, ErrNoSuchPart
	case err != nil || math.IsNaN(x):
		return nil, fmt.Errorf("%s takes a number as a model spells it, such as 0.5", lang.Quote(v.Name))
	case x == number.Value:
		return nil, nil
	default:
		return []sourcefile.Edit{{Pos: number.Pos, Text: lang.FormatNumber(x)}}, nil
	}
}
