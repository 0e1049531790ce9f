package data_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser"
)

func awkwardFacts(random *rand.Rand, r *plan.Relation) (list []plan.Fact) {
	pieces := []string{
		"'", "'", "@", "=", "-", "+", "＝", `"`, `\`, ",", ";", "|", "\t", " ", "\n", "\r", "\r\n", "\x00", "\u00a0", "\ufeff", "\ufffd", "\u2028",
		"a", "B", "é", "😀", "1", "007", "1.234", "NA", "null", "```", "//", "#", "sep=", "[", "{", "from", "to", "degree", "e", ".",
	}
	numbers := []float64{0, 1.234, -2.125, 1234, 1e-9, 1e15, math.Pi, 1.5e300}
	text := func() (v facts.Value) {
		for range random.IntN(4) {
			v.Text += pieces[random.IntN(len(pieces))]
		}
		return v
	}
	for len(list) < 12 {
		args := []facts.Value{text(), text(), {Number: numbers[random.IntN(len(numbers))], IsNumber: true}}
		if !slices.ContainsFunc(list, func(f plan.Fact) bool { return slices.Equal(f.Args, args) }) {
			list = append(list, plan.Fact{Relation: r, Args: args, Degree: []float64{1, 0.125, 1.0 / 3}[random.IntN(3)]})
		}
	}
	return list
}

func TestWhatIsWrittenReadsBackTheSame(t *testing.T) {
	file, err := parser.Parse(lang.NewSource("m.fzr", "input relation e(from, to, x: number)\noutput some = e(_, _, _)"))
	require.NoError(t, err)
	model, err := compiler.Compile(file)
	require.NoError(t, err)
	write := func(path string, format data.Format, columns []string, fill func(*data.Rows)) {
		var out bytes.Buffer
		w, err := data.NewWriter(&out, data.Layout{Format: format, Columns: columns})
		require.NoError(t, err)
		rows := w.NewRows()
		fill(rows)
		require.NoError(t, w.Write(rows))
		require.NoError(t, w.Close())
		require.NoError(t, os.WriteFile(path, out.Bytes(), 0o666))
	}
	binder := data.NewBinder(model)
	for ending, format := range map[string]data.Format{".csv": data.CSV, ".tsv": data.TSV, ".jsonl": data.JSONLines} {
		dir := t.TempDir()
		path := filepath.Join(dir, "e"+ending)
		random := rand.New(rand.NewPCG(1, uint64(format)))
		for round := range 100 {
			want := awkwardFacts(random, model.Relation("e"))
			same := func(got []plan.Fact, err error) {
				t.Helper()
				require.NoError(t, err, ending)
				require.Equal(t, data.FactsOf(slices.Values(want)), data.FactsOf(slices.Values(got)), fmt.Sprint(ending, round))
			}
			same(binder.ParseFacts(data.FactsText(want)))

			write(path, format, []string{"from", "to", "x", "degree"}, func(rows *data.Rows) { // as fzr query does
				for _, fact := range want {
					for _, arg := range fact.Args {
						rows.Argument(arg)
					}
					rows.Number(fact.Degree)
					rows.End()
				}
			})
			folder, err := data.ReadFolder(t.Context(), dir, model, data.Options{})
			require.NoError(t, err, ending)
			same(folder.Facts(model), nil)

			write(path, format, []string{[]string{"e", "facts"}[round%2]}, func(rows *data.Rows) { // as fzr run does
				rows.Facts(slices.Values(want))
				rows.End()
			})
			reader, err := data.Open(t.Context(), path, data.Options{Columns: binder.Columns()})
			require.NoError(t, err)
			var got []plan.Fact
			for row, err := range reader.All() {
				require.NoError(t, err)
				record := model.NewRecord()
				require.NoError(t, binder.Row(&record, row))
				got = append(got, record.Facts...)
			}
			same(got, nil)
			reader.Close()
		}
	}
}
