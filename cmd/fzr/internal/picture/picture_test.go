package picture

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"image/png"
	"io"
	"math"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/picture/canvas"
	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser"
	"github.com/fzr-lang/fzr/runtime"
)

const root = "../../../.."

// compiled returns a machine that has run the model's first test record, if it has one.
func compiled(t testing.TB, source string) *runtime.Machine {
	t.Helper()
	file, err := parser.Parse(lang.NewSource("model.fzr", source))
	require.NoError(t, err)
	m, _ := machineOf(t, file)
	return m
}

func example(t testing.TB, name string) *runtime.Machine {
	t.Helper()
	file, err := parser.Load(filepath.Join(root, "examples", name, name+".fzr"), nil)
	require.NoError(t, err)
	m, _ := machineOf(t, file)
	return m
}

func machineOf(t testing.TB, file *lang.File) (m *runtime.Machine, hasRecord bool) {
	t.Helper()
	model, err := compiler.Compile(file)
	require.NoError(t, err)
	m = runtime.NewProgram(model).NewMachine()
	if len(model.Tests) == 0 || len(model.Tests[0].Records) == 0 {
		return m, false
	}
	m.SetRecord(model.Tests[0].Records[0].Record)
	require.NoError(t, m.Run(nil))
	m.Observe()
	return m, true
}

var withRecord = Options{Record: true}

func drawn(t testing.TB, m *runtime.Machine, view, variable string, o Options) *canvas.Canvas {
	t.Helper()
	c, err := Draw(m, Picture{view, variable}, o)
	require.NoError(t, err)
	assertLegible(t, c)
	return c
}

func rowsOf(t testing.TB, m *runtime.Machine, view, variable string, o Options) [][]any {
	t.Helper()
	table, err := Tabulate(m, Picture{view, variable}, o)
	require.NoError(t, err)
	return slices.Collect(table.Rows)
}

func textsOf(c *canvas.Canvas) []string {
	return mapped(c.Texts, func(t canvas.Text) string { return t.Text })
}

// prose joins a drawing's texts, with its notes as they were before they were wrapped.
func prose(c *canvas.Canvas) string {
	texts := slices.Clone(c.Texts)
	slices.SortStableFunc(texts, func(a, b canvas.Text) int { return int(a.At.Y - b.At.Y) })
	return strings.Join(mapped(texts, func(t canvas.Text) string { return t.Text }), " ")
}

func tipped(c *canvas.Canvas, tip string) []canvas.Shape {
	return filtered(c.Shapes, func(s canvas.Shape) bool { return s.Tip == tip })
}

// assertLegible checks that all lies on the page, and no text on another.
func assertLegible(t testing.TB, c *canvas.Canvas) {
	t.Helper()
	page, boxes := box{Right: c.Width, Bottom: c.Height}, mapped(c.Texts, canvas.Text.Box)
	for i, b := range boxes {
		if !page.Holds(b) {
			t.Errorf("%s: %q leaves the page", c.Title, c.Texts[i].Text)
		}
		if j := slices.IndexFunc(boxes[:i], b.Inset(0.01).Overlaps); j >= 0 {
			t.Errorf("%s: %q lies on %q", c.Title, c.Texts[i].Text, c.Texts[j].Text)
		}
		if strings.Contains(c.Texts[i].Text, "NaN") {
			t.Errorf("%s says %q", c.Title, c.Texts[i].Text)
		}
	}
	for _, s := range c.Shapes {
		for _, p := range append(slices.Concat(s.Paths...), s.Centre) {
			if !page.Holds(canvas.Around(p, 0, 0)) {
				t.Errorf("%s: a shape reaches %v", c.Title, p)
				return
			}
		}
	}
}

// svgText returns the character data of an SVG, which must be well formed and inert.
func svgText(t testing.TB, svg []byte) string {
	t.Helper()
	var text strings.Builder
	for decoder := xml.NewDecoder(bytes.NewReader(svg)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return text.String()
		}
		require.NoError(t, err)
		switch token := token.(type) {
		case xml.StartElement:
			require.Contains(t, []string{"svg", "path", "circle", "text", "title"}, token.Name.Local)
		case xml.CharData:
			text.Write(token)
		}
	}
}

func assertHasEveryForm(t *testing.T, m *runtime.Machine, p Picture, o Options) {
	t.Helper()
	table, err := Tabulate(m, p, o)
	require.NoError(t, err, p)
	for row := range table.Rows {
		require.Len(t, row, len(table.Columns), p)
	}
	_, err = DOT(m, p, o)
	assert.Equal(t, p.IsGraph(), err == nil, p)
}

const hostile = "input `<script>x</script>` 0..1 { `a\"b'&amp;c`, `温度\\N` }\n" +
	"input `é]]>` 0..1 { lo, hi }\n" +
	"output `</title><g>` 0..1 { lo, hi }\n" +
	"if `<script>x</script>` is `a\"b'&amp;c` and `é]]>` is lo then `</title><g>` is lo\n" +
	"if `<script>x</script>` is `温度\\N` then `</title><g>` is hi\n" +
	"test \"t\" {\n given `<script>x</script>` = 0.3, `é]]>` = 0.2\n expect `</title><g>` = 0.5 within 1\n}\n"

func TestNamesStayText(t *testing.T) {
	t.Parallel()
	m, all := compiled(t, hostile), ""
	for _, p := range List(m.Model) {
		all += svgText(t, drawn(t, m, p.View, p.Variable, withRecord).SVG())
	}
	names := []string{"<script>x</script>", `a"b'&amp;c`, `温度\N`, "é]]>", "</title><g>"}
	for _, name := range names {
		assert.Contains(t, all, name)
	}

	if _, err := exec.LookPath("dot"); err != nil {
		t.Skip("Graphviz is not installed")
	}
	dot, err := DOT(m, Picture{View: "rings"}, withRecord)
	require.NoError(t, err)
	graphviz := exec.CommandContext(t.Context(), "dot", "-Tsvg")
	graphviz.Stdin = strings.NewReader(dot)
	svg, err := graphviz.Output()
	require.NoError(t, err)
	var laidOut struct {
		Texts []string `xml:"g>g>text"`
	}
	require.NoError(t, xml.Unmarshal(svg, &laidOut))
	for _, name := range names {
		assert.Contains(t, strings.Join(laidOut.Texts, "\n"), name)
	}
}

func TestPNGIsTheSameDrawing(t *testing.T) {
	t.Parallel()
	c := drawn(t, compiled(t, hostile), "terms", "<script>x</script>", Options{Record: true, Dark: true, Width: MinSize})
	var file bytes.Buffer
	require.NoError(t, c.WritePNG(&file))
	picture, err := png.Decode(&file)
	require.NoError(t, err)
	assert.Equal(t, []int{2 * int(c.Width), 2 * int(c.Height)}, []int{picture.Bounds().Dx(), picture.Bounds().Dy()})
	colourAt := func(p point) string { return fmt.Sprint(picture.At(int(2*p.X), int(2*p.Y)).RGBA()) }
	assert.Equal(t, fmt.Sprint(dark.paper.RGBA()), colourAt(point{}))
	assert.Equal(t, fmt.Sprint(dark.hue(0).RGBA()), colourAt(tipped(c, `a"b'&amp;c 0.7`)[0].Centre))
	letter, _ := c.LacksLetter()
	assert.Equal(t, '温', letter)
}

func TestChart(t *testing.T) {
	t.Parallel()
	chart := Chart{Title: "Learning", X: "epoch", Y: "error", Series: []Series{{"held out", []float64{1, 2, 3, 4}, []float64{1, 0.1, math.NaN(), 0.001}}}}
	c := chart.Draw(Options{})
	assertLegible(t, c)
	assert.Subset(t, textsOf(c), []string{"held out: 0.001", "1", "0.1", "0.01", "0.001", "4"}, "a logarithmic scale")
	assert.NotContains(t, textsOf(c), "1.5", "epochs are whole")
	assert.Len(t, tipped(c, "held out")[0].Paths, 2, "a gap breaks the line")

	for _, ys := range [][]float64{nil, {0}, {5, 5}, {-1e308, 1e308}, {1e-300, 1}, {math.Inf(1), math.NaN()}} {
		assertLegible(t, Chart{Series: []Series{{X: []float64{1, 2}[:len(ys)], Y: ys}}}.Draw(Options{}))
	}
}

func TestWrongOptions(t *testing.T) {
	t.Parallel()
	m := example(t, "tipper")
	for message, try := range map[string]struct {
		Picture
		Options
	}{
		"no view":               {Picture{"levels", "tip"}, withRecord},
		`"rings" of "nothing"`:  {Picture{"rings", "nothing"}, withRecord},
		"needs a record":        {Picture{"output", "tip"}, Options{}},
		"which has service, fo": {Picture{"surface", "tip"}, Options{X: "wine"}},
		"from 1 to 3":           {Picture{View: "rings"}, Options{Step: 4}},
	} {
		_, err := Draw(m, try.Picture, try.Options)
		require.ErrorIs(t, err, ErrOption)
		assert.ErrorContains(t, err, message)
	}
}
