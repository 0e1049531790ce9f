package train_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr"
)

func drawn(n int, seed uint64, draw func(r *rand.Rand) fzr.Record) (records []fzr.Record) {
	random := rand.New(rand.NewPCG(seed, 0))
	for range n {
		records = append(records, draw(random))
	}
	return records
}

func TestTrainReadsSharedFacts(t *testing.T) {
	model, err := fzr.Parse("m.fzr", []byte(`
input relation member(who)
input guest: name
input bill
output discount { default: 0 }
if member(guest) then discount = 0*bill`))
	require.NoError(t, err)
	model, err = model.With(fzr.Options{Facts: []fzr.Fact{{Relation: "member", Args: []any{"ann"}}}})
	require.NoError(t, err)
	records := drawn(40, 1, func(r *rand.Rand) fzr.Record {
		bill := r.Float64()
		return []fzr.Record{{"guest": "ann", "bill": bill, "discount": bill / 4}, {"guest": "bob", "bill": bill, "discount": 0}}[r.IntN(2)]
	})
	trained, err := model.Train(t.Context(), records, fzr.Learning{})
	require.NoError(t, err)
	assert.Contains(t, string(trained.Source), "then discount = 0.25 * bill")
	out, err := trained.Eval(fzr.Record{"guest": "ann", "bill": 8})
	require.NoError(t, err)
	assert.InDelta(t, 2, out["discount"], 1e-9)

	_, err = model.Train(t.Context(), append(records, fzr.Record{"guest": "ann", "bil": 1}), fzr.Learning{})
	assert.ErrorContains(t, err, `record 41: there is no input "bil"`)
}

func TestInduce(t *testing.T) {
	sign := func(holds bool) string { return map[bool]string{true: "yes", false: "no"}[holds] }
	for name, task := range map[string]struct {
		target  func(a, b, c, d float64, kind string) any
		measure string
		least   float64
	}{
		"a bent surface":     {func(a, b, _, _ float64, _ string) any { return math.Sin(3*a) * b }, "r2", 0.98},
		"a bent trend":       {func(a, b, c, d float64, _ string) any { return math.Tanh(2 * (a + b - c + d)) }, "r2", 0.99},
		"a category's share": {func(a, _, _, _ float64, kind string) any { return a * float64(len(kind)) }, "r2", 0.99},
		"only together":      {func(a, b, _, _ float64, _ string) any { return sign(a*b > 0) }, "accuracy", 0.93},
		"a slanted boundary": {func(a, b, c, d float64, _ string) any { return sign(a+b > c+d) }, "accuracy", 0.96},
		"three classes":      {func(a, _, _, _ float64, kind string) any { return sign(a > 0.3) + sign(a > 0.3 && kind == "oak") }, "accuracy", 0.97},
	} {
		t.Run(name, func(t *testing.T) {
			draw := func(r *rand.Rand) fzr.Record {
				a, b, c, d := 2*r.Float64()-1, 2*r.Float64()-1, 2*r.Float64()-1, 2*r.Float64()-1
				kind := []string{"oak", "birch", "chestnut"}[r.IntN(3)]
				return fzr.Record{"a": a, "b": b, "c": c, "d": d, "kind": kind, "constant": 7, "y": task.target(a, b, c, d, kind)}
			}
			induced, err := fzr.Induce(t.Context(), drawn(400, 1, draw), "y", fzr.Learning{Rules: 12, Jobs: 1})
			require.NoError(t, err)
			again, err := fzr.Induce(t.Context(), drawn(400, 1, draw), "y", fzr.Learning{Rules: 12, Jobs: 4})
			require.NoError(t, err)
			assert.Equal(t, string(induced.Source), string(again.Source))
			assert.LessOrEqual(t, bytes.Count(induced.Source, []byte(" then ")), 12)

			written, err := fzr.Parse("m.fzr", induced.Source)
			require.NoError(t, err)
			unseen := drawn(500, 2, draw)
			for _, record := range unseen {
				maps.DeleteFunc(record, func(name string, _ any) bool {
					return name != "y" && !slices.ContainsFunc(written.Inputs(), func(v fzr.Variable) bool { return v.Name == name })
				})
			}
			scores, err := written.Score(t.Context(), unseen)
			require.NoError(t, err)
			assert.Greater(t, scores["y"][task.measure], task.least, string(induced.Source))
		})
	}
}

// The same records give the same model from Go's values as from a file.
func TestRecordsAndFilesAgree(t *testing.T) {
	text := "a,b,kind,label,y\n"
	records := drawn(200, 1, func(r *rand.Rand) fzr.Record {
		a, b, kind, label := r.Float64(), any(r.Float64()), []string{"oak", "Oak", "birch"}[r.IntN(3)], "no"
		if a > 0.5 {
			label = []string{"yes", "Yes"}[r.IntN(2)]
		}
		if r.IntN(10) == 0 {
			b = "NA"
		}
		y := a * float64(len(kind))
		text += fmt.Sprintf("%v,%v,%s,%s,%v\n", a, b, kind, label, y)
		return fzr.Record{"a": a, "b": b, "kind": kind, "label": label, "y": y}
	})
	path := filepath.Join(t.TempDir(), "data.csv")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))

	for target, classes := range map[string]int{"label": 2, "y": 0} {
		fromRecords, err := fzr.Induce(t.Context(), records, target, fzr.Learning{Rules: 4})
		require.NoError(t, err)
		fromFile, err := fzr.InduceFile(t.Context(), path, target, fzr.Learning{Rules: 4})
		require.NoError(t, err)
		assert.Equal(t, string(fromFile.Source), string(fromRecords.Source))
		assert.Len(t, fromRecords.Outputs()[0].Elements, classes)
	}

	model, err := fzr.Parse("m.fzr", []byte("input a\ninput b optional\ninput kind over (oak, birch)\noutput label over (no, yes) = no\n"+
		"output y\nif kind is oak then y = 0*a\nif kind is birch then y = 0*a"))
	require.NoError(t, err)
	fromRecords, err := model.Train(t.Context(), records, fzr.Learning{})
	require.NoError(t, err)
	fromFile, err := model.TrainFile(t.Context(), path, fzr.Learning{})
	require.NoError(t, err)
	assert.Contains(t, string(fromFile.Source), "y = 5 * a")
	assert.Equal(t, string(fromFile.Source), string(fromRecords.Source))
	onRecords, err := fromFile.Score(t.Context(), records)
	require.NoError(t, err)
	onFile, err := fromFile.ScoreFile(t.Context(), path)
	require.NoError(t, err)
	assert.Equal(t, onFile, onRecords)

	require.NoError(t, os.WriteFile(path, []byte(text+"much,1,oak,no,1\n"), 0o600))
	_, err = model.TrainFile(t.Context(), path, fzr.Learning{})
	require.ErrorContains(t, err, `data.csv:202:1: a is "much", which is not a number`)
	_, err = model.Train(t.Context(), append(records, fzr.Record{"a": "much", "kind": "oak"}), fzr.Learning{})
	assert.ErrorContains(t, err, `record 201: a is "much", which is not a number`)
}

func mackeyGlass(t *testing.T, part string) (records []fzr.Record) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(os.Getenv("FZR_DATA"), "tables", "mackey-glass-"+part+".csv"))
	if err != nil {
		t.Skip("FZR_DATA does not name a folder with the series")
	}
	rows, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
	require.NoError(t, err)
	for _, row := range rows[1:] {
		record := fzr.Record{}
		for i, cell := range row {
			record[rows[0][i]], err = strconv.ParseFloat(cell, 64)
			require.NoError(t, err)
		}
		records = append(records, record)
	}
	return records
}

func TestTrainMackeyGlass(t *testing.T) {
	model, err := fzr.Load("../../examples/mackey_glass/mackey_glass.fzr")
	require.NoError(t, err)
	trained, err := model.Train(t.Context(), mackeyGlass(t, "train"), fzr.Learning{})
	require.NoError(t, err)
	scores, err := trained.Score(t.Context(), mackeyGlass(t, "test"))
	require.NoError(t, err)
	assert.LessOrEqual(t, scores["next"]["rmse"], 0.0015)
}
