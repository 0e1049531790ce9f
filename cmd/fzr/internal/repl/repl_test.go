package repl

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "rewrite the transcripts' answers")

// A transcript is the comment of a txtar, whose files are in the current folder.
// Its lines after "> " are typed, and the others are the answers.
func TestTranscripts(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txtar")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			path, err := filepath.Abs(path)
			require.NoError(t, err)
			archive, err := txtar.ParseFile(path)
			require.NoError(t, err)
			t.Chdir(t.TempDir())
			require.NoError(t, txtar.Write(archive, "."))

			var got strings.Builder
			keys := &keyboard{screen: &got}
			for line := range strings.Lines(string(archive.Comment)) {
				if strings.HasPrefix(line, ">") {
					keys.lines = append(keys.lines, line)
				}
			}
			s := New(&got, &got, nil)
			require.NoError(t, s.enterLines(keys, func(entry string, _ int) { s.enter(entry, "") }))
			if *update {
				archive.Comment = []byte(got.String())
				require.NoError(t, os.WriteFile(path, txtar.Format(archive), 0o666))
			}
			assert.Equal(t, string(archive.Comment), got.String())
			assert.NotContains(t, got.String(), "a bug in fzr")
		})
	}
}

// A keyboard gives a line at a time, and echoes it.
type keyboard struct {
	lines  []string
	screen *strings.Builder
}

func (k *keyboard) Read(p []byte) (int, error) {
	line := ""
	if len(k.lines) > 0 {
		line, k.lines = k.lines[0], k.lines[1:]
	}
	k.screen.WriteString(line)
	return strings.NewReader(strings.TrimPrefix(strings.TrimPrefix(line, ">"), " ")).Read(p)
}

func TestSaveKeepsWhatChangedOnDisk(t *testing.T) {
	path := filepath.Join(t.TempDir(), "model.fzr")
	require.NoError(t, os.WriteFile(path, []byte("input x\n"), 0o666))
	var out strings.Builder
	s := New(&out, &out, nil)
	require.NoError(t, s.Open(path))
	require.True(t, s.enter("output y = x", ""))

	const edited = "input x // edited elsewhere\n"
	require.NoError(t, os.WriteFile(path, []byte(edited), 0o666))
	assert.False(t, s.enter("save", ""))
	assert.Contains(t, out.String(), "has changed on disk")

	// To take back a reload does not make the other edit this session's own.
	require.True(t, s.enter("reload", ""))
	require.True(t, s.enter("undo", ""))
	assert.False(t, s.enter("save", ""))
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, edited, string(content))
}

func TestCompletion(t *testing.T) {
	var out strings.Builder
	s := New(&out, &out, nil)
	require.True(t, s.enter("input speed 0..9 { slow, swift }\ninput `fuel kind` over (petrol, diesel)", ""))
	for text, want := range map[string][]string{
		"expl":                    {"explain"},
		":un":                     {"undo", "unset"},
		"if spe":                  {"speed"},
		"if speed is s":           {"seldom", "slow", "somewhat", "swift"},
		"if speed is not very sw": {"swift"},
		"speed.":                  {"slow", "swift"},
		"speed = 1, `fuel k":      {"`fuel kind`"},
		"`fuel kind` = ":          {"diesel", "petrol"},
		"if speed is slow th":     {"then"},
		"explain sp":              {"speed"},
		"rules { and: pr":         {"product"},
		"help hed":                {"hedges"},
	} {
		_, got := s.complete(text)
		assert.Equal(t, want, got, text)
	}
}
