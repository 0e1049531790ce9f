package lint_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr"
	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/lint"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser"
)

func check(t testing.TB, text string) lang.Diagnostics {
	t.Helper()
	file, err := parser.Parse(lang.NewSource("model.fzr", text))
	require.NoError(t, err)
	model, err := compiler.Compile(file)
	require.NoError(t, err)
	return lint.Check(model)
}

var expectation = regexp.MustCompile(`// want (\w+): (.*)`)

// Each line of testdata that earns a warning ends in `// want CODE: part of the message`.
func TestFindings(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.fzr")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			text, err := os.ReadFile(path)
			require.NoError(t, err)
			wanted := map[int][]string{}
			for i, line := range strings.Split(string(text), "\n") {
				if match := expectation.FindStringSubmatch(line); match != nil {
					wanted[i+1] = match
				}
			}
			for _, d := range check(t, string(text)) {
				want := wanted[d.Pos.Line()]
				if assert.NotNil(t, want, "surplus: %v", d) {
					assert.Equal(t, want[1], d.Code, d.String())
					assert.Contains(t, d.Message, want[2])
				}
				delete(wanted, d.Pos.Line())
			}
			assert.Empty(t, wanted, "missing")
		})
	}
}

// grid writes a rule for every cell but one, which is -1 for none.
func grid(inputs, terms, missing int) string {
	var text strings.Builder
	names, cells := make([]string, terms), 1
	for i := range names {
		names[i] = fmt.Sprint("t", i)
	}
	for i := range inputs {
		fmt.Fprintf(&text, "input x%d 0..7 { %s }\n", i, strings.Join(names, ", "))
		cells *= terms
	}
	text.WriteString("output y 0..1 { t0, t1, t2 }\n")
	for cell := range cells {
		var conditions []string
		for i, rest := 0, cell; i < inputs; i, rest = i+1, rest/terms {
			conditions = append(conditions, fmt.Sprintf("x%d is t%d", i, rest%terms))
		}
		if cell != missing {
			fmt.Fprintf(&text, "if %s then y is t%d\n", strings.Join(conditions, " and "), cell%3)
		}
	}
	return text.String()
}

func TestOneMissingCellIsFound(t *testing.T) {
	for _, text := range []string{
		grid(6, 5, 15_000),
		grid(2, 123, 15_000),
		grid(9, 2, 511),
	} {
		findings := check(t, text)
		require.Len(t, findings, 1)
		_, arguments, _ := strings.Cut(findings[0].Message, " for ")
		record := fzr.Record{}
		for argument := range strings.FieldsSeq(arguments) {
			name, number, _ := strings.Cut(argument, "=")
			x, err := strconv.ParseFloat(number, 64)
			require.NoError(t, err)
			record[name] = x
		}
		model, err := fzr.Parse("grid.fzr", []byte(text))
		require.NoError(t, err)
		_, err = model.Eval(record)
		require.ErrorIs(t, err, fzr.ErrNoValue)
	}
}

func TestFullGridIsClean(t *testing.T) {
	assert.Empty(t, check(t, grid(4, 5, -1)))
}
