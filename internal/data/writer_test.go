package data

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func written(t *testing.T, layout Layout, text string) string {
	var out strings.Builder
	layout.Columns = []string{"x"}
	w, err := NewWriter(&out, layout)
	require.NoError(t, err)
	rows := w.NewRows()
	rows.Text(text)
	rows.End()
	require.NoError(t, w.Write(rows))
	return strings.TrimSuffix(strings.TrimPrefix(out.String(), "x\n"), "\n")
}

func TestTextStaysTextInCSV(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1": "'=1+1", "@SUM(A1)": "'@SUM(A1)", "-2+3": "'-2+3", "+cmd": "'+cmd", "\t=A1": "\"'\t=A1\"", "-inf": "'-inf",
		"-5": "-5", "+1.5e3": "+1.5e3", "-1,5": `"-1,5"`, "-": "-", "a-b": "a-b", "007": "007",
		"a;=A1": `"a;=A1"`, `say "hi"`: `"say ""hi"""`, " a": `" a"`, "": `""`,
	} {
		assert.Equal(t, want, written(t, Layout{}, text))
	}
}

func TestControlCharactersCannotDriveATerminal(t *testing.T) {
	const text = "a\x1b[2J\u009b\u202e\nb"
	assert.Equal(t, "a [2J   b", written(t, Layout{Format: Table}, text))
	assert.Equal(t, "a [2J   b", written(t, Layout{Terminal: true}, text))
	assert.Contains(t, written(t, Layout{Format: JSONLines}, text), `"a\u001b[2J\u009b\u202e\nb"`)
}
