package tabular

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/internal/data"
)

func textOf(t *testing.T, path, sheet string) (string, error) {
	t.Helper()
	file, err := os.Open(path)
	require.NoError(t, err)
	defer file.Close()
	format, text := data.Parquet, &strings.Builder{}
	if filepath.Ext(path) == ".xlsx" {
		format = data.Workbook
	}
	err = Converter(sheet)(format, file, text)
	return text.String(), err
}

func TestFilesOfOtherTools(t *testing.T) {
	const sheet = `"share","at","day","ok","zip","note"
0.123456789012345,2027-01-04T10:00:00,2027-01-04,true,"00501","date:1"

1.2340,14:30:00,,false,,
`
	for name, want := range map[string]string{
		"flat.parquet": `"name","x","single","id","small","price","ok","day","local","utc"
"say ""hi"", twice",1.2340,0.1,18446744073709551615,4294967295,-12.50,true,2027-01-04,2027-01-04T10:00:00,2027-01-04T10:00:00Z
,,,0,0,,false,1969-12-31,,
"'=1+1",-2.5e-09,3,7,7,0.05,,,2027-01-04T10:00:00,1969-12-31T23:59:59.5Z
`,
		"spark.parquet": "\"at\"\n2027-01-04T10:00:00Z\n",
		"nested.parquet": `{"edge":[{"from":"a","to":"b"},{"from":"b","to":null}],"grid":[[1.5,2],[],[3]],"user":{"age":30,"tags":["a","b"]}}
{"edge":[],"grid":[null],"user":null}
{"edge":null,"grid":[[null]],"user":{"age":null,"tags":[]}}
`,
		"gaps.parquet":      "\"x\",\"raw\"\n1,\"ff00\"\n\"\",\"\"\n3,\"a\"\n",
		"empty.parquet":     "\"x\",\"raw\"\n",
		"indexed.parquet":   "\"x\",\"raw\",\"\"\n3,\"a\",2\n1,\"ff00\",0\n1,\"ff00\",0\n",
		"merged.xlsx":       "\"site\",\"day\",\"x\"\n\"a\",1,1.1\n\"a\",2,2\n\"b\",1,3\n",
		"merged.xlsx:cells": "\"two fonts\",3,\"#DIV/0!\",1.5,2,,1900-02-28,\"a\rb\"\n",
		"plain.xlsx":        sheet,
		"mac.xlsx:Sheet":    sheet,
	} {
		name, sheet, _ := strings.Cut(name, ":")
		got, err := textOf(t, filepath.Join("testdata", name), sheet)
		require.NoError(t, err, name)
		assert.Equal(t, want, got, name)
	}
}

func TestASheetIsNeverGuessed(t *testing.T) {
	_, err := textOf(t, "testdata/mac.xlsx", "")
	require.ErrorContains(t, err, `["Sheet" "Notes"] all hold something; choose one with --sheet`)
	_, err = textOf(t, "testdata/mac.xlsx", "Note")
	require.ErrorContains(t, err, `there is no sheet "Note"`)
}

func TestAFormulaNeedsItsResult(t *testing.T) {
	_, err := textOf(t, "testdata/merged.xlsx", "Unsaved")
	require.ErrorContains(t, err, "the cell B2 has a formula but no result")
}

func TestARowOfNullsIsARecord(t *testing.T) {
	reader, err := data.Open(t.Context(), "testdata/gaps.parquet", data.Options{Convert: Converter("")})
	require.NoError(t, err)
	defer reader.Close()
	var lines []int
	for row, err := range reader.All() {
		require.NoError(t, err)
		lines = append(lines, row.Line)
	}
	assert.Equal(t, []int{2, 3, 4}, lines)
}

func TestAFileCutShortIsRefused(t *testing.T) {
	for _, name := range []string{"flat.parquet", "plain.xlsx"} {
		content, err := os.ReadFile(filepath.Join("testdata", name))
		require.NoError(t, err)
		path := filepath.Join(t.TempDir(), name)
		require.NoError(t, os.WriteFile(path, content[:len(content)*9/10], 0o600))
		_, err = textOf(t, path, "")
		require.Error(t, err, name)
	}
}

func TestTheReaderTakesThem(t *testing.T) {
	reader, err := data.Open(t.Context(), "testdata/plain.xlsx", data.Options{Convert: Converter(""), Decimal: ','})
	require.NoError(t, err)
	defer reader.Close()
	shares := map[int]float64{}
	for row, err := range reader.All() {
		require.NoError(t, err)
		shares[row.Line], err = row.Fields[0].Number()
		require.NoError(t, err)
	}
	assert.Equal(t, map[int]float64{2: 0.123456789012345, 4: 1.234}, shares)

	_, err = data.Open(t.Context(), "testdata/flat.parquet", data.Options{})
	require.ErrorContains(t, err, "this is a Parquet file")
}
