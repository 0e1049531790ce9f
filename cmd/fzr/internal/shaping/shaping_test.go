package shaping

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/sourcefile"
	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser"
	"github.com/fzr-lang/fzr/stdlib"
)

func compiled(t *testing.T, text string) *plan.Model {
	file, err := parser.Parse(lang.NewSource("m.fzr", text))
	require.NoError(t, err, text)
	model, err := compiler.Compile(file)
	require.NoError(t, err, text)
	return model
}

func moved(t *testing.T, text string, corner int, x float64) string {
	edits, err := Move(compiled(t, text).Named["x"], corner, x)
	require.NoError(t, err, text)
	content, err := sourcefile.Edited([]byte(text), nil, edits)
	require.NoError(t, err)
	return string(content)
}

func TestMovingACorner(t *testing.T) {
	for _, c := range []struct {
		terms  string
		corner int
		x      float64
		want   string
	}{
		{"a = triangle( -1.0,/* c */0 , 1e0)", 1, -0.25, "a = triangle( -1.0,/* c */-0.25 , 1e0)"},
		{"a = triangle(-1, 0, 0.5)", 1, 0.9, "a = triangle(-1, 0.5, 0.5)"},
		{"a = triangle(-1, 0.0, 1)", 1, 0, "a = triangle(-1, 0.0, 1)"},
		{"a = trapezoid(-inf, -inf, 0, 1/2)", 0, -0.1, "a = trapezoid(-inf, -inf, -0.1, 1/2)"},
		{"a = between(0.5 * gauss(0, 0.1), gauss(0, 0.2))", 3, -0.3, "a = between(0.5 * gauss(0, 0.1), gauss(0, 0.3))"},
		{"a, `b c` /* d */", 1, -0.5, "a = triangle(-3, -0.5, 1), `b c` = triangle(-1, 1, 3) /* d */"},
		{"a, b, c, d", 10, 0.9, "a = triangle(-1.66667, -1, -0.33333), b = triangle(-1, -0.33333, 0.33333), c = triangle(-0.33333, 0.33333, 1), d = triangle(0.33333, 0.9, 1.66667)"},
		{"n, z, p, symmetric: yes", 2, -0.2, "n = triangle(-2, -1, -0.2), z = triangle(-1, 0, 1), p = triangle(0.2, 1, 2), symmetric: yes"},
		{"z = trapezoid(-1, -0.5, 0.5, 1), symmetric: yes", 1, 0.3, "z = trapezoid(-1, 0, 0, 1), symmetric: yes"},
		{"z = gauss(0, 0.5), symmetric: yes", 0, -0.3, "z = gauss(0, 0.3), symmetric: yes"},
		{"n = trapezoid(-inf, -inf, -1, 0), p = ramp(0, 1), symmetric: yes", 3, 0.8, "n = trapezoid(-inf, -inf, -0.8, 0), p = ramp(0, 0.8), symmetric: yes"},
		{"n = sigmoid(-0.5, -8), p = sigmoid(0.5, 8), symmetric: yes", 3, 0.7, "n = sigmoid(-0.5, -10), p = sigmoid(0.5, 10), symmetric: yes"},
	} {
		got := moved(t, "input x -1..1 { "+c.terms+" }", c.corner, c.x)
		assert.Equal(t, "input x -1..1 { "+c.want+" }", got)
		compiled(t, got)
	}
}

func TestNumbersAreMirroredAboutTheMiddle(t *testing.T) {
	const model = "input a\noutput x 0..1 { low = %v, half = 0.5, high = %v, symmetric: yes }\nif a > 0 then x is low"
	assert.Equal(t, fmt.Sprintf(model, 0.3, 0.7), moved(t, fmt.Sprintf(model, 0, 1), 2, 0.7))
	_, err := Move(compiled(t, fmt.Sprintf(model, 0, 1)).Named["x"], 1, 0.6)
	assert.ErrorIs(t, err, ErrNoSuchPart)
}

func TestEveryShapeHasCornersOnItsCurve(t *testing.T) {
	special := map[string]string{"points": "1, 0.2, 3, 1", "sigmoid_difference": "2, 9, 7, 9", "sigmoid_product": "2, 9, 7, -9", "gauss2": "3, 1, 6, 2"}
	for _, shape := range stdlib.Shapes {
		args, ok := special[shape.Name]
		if !ok {
			args = strings.Join([]string{"2", "3", "5", "8"}[:len(shape.Params)], ", ")
		}
		text := fmt.Sprintf("input x 0..10 { a = %s(%s) }", shape.Name, args)
		v := compiled(t, text).Named["x"]
		require.NotEmpty(t, Corners(v), text)
		for i, c := range Corners(v) {
			assert.InDelta(t, v.Terms[0].Shape.At(c.X), c.Degree, 1e-6, "%s: %s", text, c.Name)
			assert.InDelta(t, c.X+0.1, Corners(compiled(t, moved(t, text, i, c.X+0.1)).Named["x"])[i].X, 0.002, "%s: %s", text, c.Name)
		}
	}
}

func TestCellsAreFoundInTheSource(t *testing.T) {
	const text = `input a, b 0..1 { low, high }
output y, z, w
table a, b -> y {
        low high
  low   - /* - */ -
  high  -1  -
}
table first a, b -> z, w {
  -  | > -1, 2..(3) /* - */ -> - | -(a) + min(1, b)
  very low | - -> (1) | -
}`
	var got []string
	for _, table := range compiled(t, text).Tables() {
		for row := range table.Rows() {
			for column := 0; ; column++ {
				at, err := Cell(table, row, column)
				if err != nil {
					break
				}
				assert.NotEqual(t, byte('>'), text[at.End])
				assert.False(t, strings.HasPrefix(text[at.End:], " */"))
				got = append(got, Written(at))
			}
		}
	}
	assert.Equal(t, slices.Concat([]string{"low", "high", "low", "-", "-", "high", "-1", "-"},
		[]string{"-", "> -1, 2..(3)", "-", "-(a) + min(1, b)", "very low", "-", "(1)", "-"}), got)
}
