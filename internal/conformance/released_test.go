package conformance_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// TestReleasedFilesAnswerTheSame opens what a release wrote, from data that we
// generated. NAME.fzr is a model, NAME.state any state that it goes on from, and
// NAME.answers.jsonl what that release answered to NAME.jsonl. Never write these
// files again: a new format gets new files, and the old ones a migration.
//
//	rules, patterns, resonance  trained source
//	process, window             process network format 1; window has a state too
//	shapes                      process network format 2
//	groups                      resonance categories that have parts
//	memory                      a side file in `fzr resonance memory 1`
//	stream, warmup              `fzr resonance stream 1`, after and during the warm-up
//	state                       `fzr state 1`, with numbers and categories by id
//	named                       `fzr state 2`, likewise
func TestReleasedFilesAnswerTheSame(t *testing.T) {
	t.Parallel()
	paths, err := filepath.Glob("testdata/released/*.fzr")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), ".fzr")
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/released")))
			args := []string{"run", name + ".fzr", name + ".jsonl"}
			if _, err := os.Stat(filepath.Join(dir, name+".state")); err == nil {
				args = append(args, "--state", name+".state")
			}
			stdout, stderr, ok := execute(t, dir, "", args...)
			require.True(t, ok, stderr)
			answers, err := os.ReadFile(filepath.Join(dir, name+".answers.jsonl"))
			require.NoError(t, err)
			want, got := lines(string(answers)), lines(stdout)
			require.Len(t, got, len(want))
			for i := range want {
				var then, now map[string]any
				require.NoError(t, json.Unmarshal([]byte(want[i]), &then))
				require.NoError(t, json.Unmarshal([]byte(got[i]), &now))
				assert.True(t, alike(then, now), "record %d was %s, and is %s", i+1, want[i], got[i])
			}
		})
	}
}
