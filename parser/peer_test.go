package parser_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/internal/conformance/gentest"
	"github.com/fzr-lang/fzr/internal/plan"
)

// peerModels are random ones, and some of each tool's own where the data is at hand.
func peerModels(t *testing.T, program string, tries int) []*plan.Model {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		t.Skip(program, " is not installed")
	}
	models := randomModels(tries)
	if os.Getenv("FZR_DATA") != "" {
		for _, r := range references(t) {
			if !strings.HasPrefix(r.name, "fuzzylite/fcl/") { // they repeat the .fll files
				models = append(models, r.model)
			}
		}
	}
	return models
}

func run(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
	return string(out)
}

func numbers(t *testing.T, text string) (list []float64) {
	t.Helper()
	for word := range strings.FieldsSeq(text) {
		number, err := strconv.ParseFloat(strings.Replace(word, "-nan", "nan", 1), 64)
		require.NoError(t, err, text)
		list = append(list, number)
	}
	return list
}

func table(records [][]float64) string {
	return strings.NewReplacer("] [", "\n", "[", "", "]", "").Replace(fmt.Sprint(records))
}

// requireAgreement compares a peer's outputs with ours, in the records that we accept.
func requireAgreement(t *testing.T, c gentest.Case, theirs []float64, share float64, text string) {
	t.Helper()
	rows := slices.Collect(slices.Chunk(theirs, len(c.Model.Outputs)))
	require.Len(t, rows, len(c.Records), text)
	for i, ours := range gentest.Interpreted(c) {
		if ours.Fault != "" {
			return // from here on, what is remembered may differ
		}
		if !assert.True(t, gentest.Near(c.Model, ours.Cells, rows[i], share), "on %v: we give %v, and they %v\n%s", c.Records[i], ours.Cells, rows[i], text) {
			return
		}
	}
}

// sampled matches the defuzzifiers whose answer a peer's samples can change by much.
var sampled = regexp.MustCompile(`Bisector|OfMaximum|'(bisector|.om)'`)

func TestFuzzyliteAgreesWithExports(t *testing.T) {
	dir, compared := t.TempDir(), map[string]int{}
	for _, model := range peerModels(t, "fuzzylite", 60) {
		native, err := write(t, model, ".fll")
		if err != nil || sampled.MatchString(native) || model.Name == "tsukamoto_tsukamoto" { // see peerFaults
			continue
		}
		c := gentest.Case{Records: randomRecords(model, 6, 0), Series: true}
		if c.Model = model; !slices.ContainsFunc(model.Rules, func(rule *plan.Rule) bool { return rule.Ring > 1 }) {
			// Like fuzzylite, this drops the rules that fire below 1e-6.
			c.Model = load(t, "cut.fll", strings.ReplaceAll(native, "activation: General", "activation: Threshold >= 1e-6"))
		}
		gentest.Write(t, filepath.Join(dir, "in.fld"), []byte(table(c.Records)))
		for _, extension := range foreign {
			text, err := write(t, model, extension)
			// fuzzylite reads hedges in a .fis by its own rules, and no standard .fcl.
			if err != nil || extension == ".fis" && hedged.MatchString(text) || extension == ".fcl" && !strings.Contains(text, "fuzzylite") {
				continue
			}
			gentest.Write(t, filepath.Join(dir, "m"+extension), []byte(text))
			loaded := run(t, dir, "fuzzylite", "-i", "m"+extension, "-of", "fll", "-decimals", "15")
			gentest.Write(t, filepath.Join(dir, "fine.fll"), regexp.MustCompile(`Centroid \d+`).ReplaceAll([]byte(loaded), []byte("Centroid 5000")))
			out := run(t, dir, "fuzzylite", "-i", "fine.fll", "-of", "fld", "-d", "in.fld", "-decimals", "12", "-dheader", "false", "-dinputs", "false")
			requireAgreement(t, c, numbers(t, out), 1e-3, text)
			compared[extension]++
		}
	}
	for _, extension := range foreign {
		assert.Greater(t, compared[extension], 10, extension)
	}
}

var hedged = regexp.MustCompile(`(?m)^.*(\.\d\d.*|,.*-.*) \(.*\) : \d$`)

func TestOctaveAgreesWithExports(t *testing.T) {
	models, dir := peerModels(t, "octave", 60), t.TempDir()
	if exec.Command("octave", "--eval", "pkg load fuzzy-logic-toolkit").Run() != nil {
		t.Skip("Octave's fuzzy-logic-toolkit is not installed")
	}
	// Octave lacks MATLAB's name for it.
	gentest.Write(t, filepath.Join(dir, "probor.m"), []byte("function y = probor(varargin)\n y = algebraic_sum(varargin{:});\nend\n"))
	script := "warning off\npkg load fuzzy-logic-toolkit\n"
	var cases []gentest.Case
	var texts []string
	for _, model := range models {
		text, err := write(t, model, ".fis")
		if err != nil || sampled.MatchString(text) || len(model.Rules) > 30 || strings.Contains(text, "karnikmendel") {
			continue
		}
		// Octave fails on a Sugeno record in which no rule fires.
		c := gentest.Case{Model: model, Records: slices.DeleteFunc(randomRecords(model, 4, 0), func(record []float64) bool {
			return strings.Contains(fmt.Sprint(gentest.Interpreted(gentest.Case{Model: model, Records: [][]float64{record}})), "NaN")
		})}
		if c.Records = c.Records[:min(2, len(c.Records))]; len(c.Records) > 0 {
			name := fmt.Sprint("m", len(cases), ".fis")
			gentest.Write(t, filepath.Join(dir, name), []byte(text))
			script += fmt.Sprintf("printf('%%.17g ', evalfis([%s], readfis('%s'), 401)'); printf('\\n');\n", table(c.Records), name)
			cases, texts = append(cases, c), append(texts, text)
		}
	}
	gentest.Write(t, filepath.Join(dir, "compare.m"), []byte(script))
	lines := strings.Split(run(t, dir, "octave", "--no-history", "--quiet", "compare.m"), "\n")
	require.Greater(t, len(cases), 10)
	for i, c := range cases {
		requireAgreement(t, c, numbers(t, lines[i]), 5e-3, texts[i])
	}
}
