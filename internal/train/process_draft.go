package train

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/fzr-lang/fzr/internal/train/dataset"
	"github.com/fzr-lang/fzr/lang"
)

// mostElements is the most values that a column of text may have to become an input.
const mostElements = 32

func isList(c *dataset.Column) bool { return c.Lists > 0 && c.Lists == c.Texts && c.Numbers == 0 }

func isClock(c *dataset.Column) bool {
	return slices.Contains([]string{"t", "time", "timestamp"}, strings.ToLower(c.Name))
}

// isLongForm reports rows that come in runs of one id.
func isLongForm(s *dataset.Survey) bool { return s.HasID && s.Runs < s.Rows }

// holdsSignals reports lists of numbers, or runs of timed rows with one target each.
func holdsSignals(s *dataset.Survey) bool {
	return s.Target != nil && (slices.ContainsFunc(s.Columns, isList) || isLongForm(s) && !s.Target.Varies && slices.ContainsFunc(s.Columns, isClock))
}

// holdsAmounts tells numbers from the codes of classes, each of which has several
// records. Many codes count up from 0 or 1, without a gap.
func holdsAmounts(target *dataset.Column, records int) bool {
	n := len(target.Values)
	areCodes := n <= dataset.FewValues || !slices.ContainsFunc(target.Values, func(text string) bool {
		code, _ := strconv.ParseFloat(text, 64) // a gap counts as 0
		return code < 0 || code > float64(n)
	})
	return target.IsNumeric() && (target.Fractions > 0 || n > max(2, records/3) || !areCodes)
}

// draftProcess takes the columns that change within a record as signals, and
// those that do not as plain inputs.
func draftProcess(s *dataset.Survey, options Options) (*lang.File, error) {
	if s.Target == nil {
		return nil, errors.New("a process network learns a target; name it with --target")
	}
	engine := &lang.Engine{Name: &lang.Name{Text: "process"}, Body: &lang.Block{}}
	set := func(name string, value lang.Expr) {
		engine.Body.Statements = append(engine.Body.Statements, newSetting(name, value))
	}
	long := isLongForm(s) && !slices.ContainsFunc(s.Columns, isList)
	signals := &lang.Variable{Role: lang.Input, Signal: true}
	file, timed := &lang.File{Statements: []lang.Statement{signals}}, false
	var unused []string
	for _, column := range s.Columns {
		names := []*lang.Name{{Text: column.Name}}
		input, numeric := &lang.Variable{Role: lang.Input, Names: names}, column.Numbers > column.Texts
		switch {
		case isClock(column) && !timed && (long || isList(column)):
			timed, input.Signal, input.Optional = true, true, true
			file.Statements = append(file.Statements, input)
			set("time", names[0])
			continue
		case isList(column), long && numeric && column.Varies:
			signals.Names = append(signals.Names, names[0])
		case column.Numbers+column.Texts < s.Rows, long && column.Varies, len(column.Values) < 2:
			unused = append(unused, lang.Quote(column.Name))
			continue
		case numeric:
			file.Statements = append(file.Statements, input)
		case len(column.Values) <= min(mostElements, s.Runs/4):
			for _, element := range column.Values {
				input.Over = append(input.Over, &lang.Name{Text: element})
			}
			file.Statements = append(file.Statements, input)
		default:
			unused = append(unused, lang.Quote(column.Name))
			continue
		}
		engine.Args = append(engine.Args, names[0])
	}
	if signals.Names == nil {
		return nil, errors.New("no column is a signal: a list of numbers, or numbers that change over the rows of one id")
	}
	if unused != nil {
		signals.Doc = []string{"// Left out, as constant, incomplete or free text: " + lang.Printable(strings.Join(unused, ", "))}
	}
	output := &lang.Variable{Notes: lang.Notes{Spaced: true}, Role: lang.Output, Names: []*lang.Name{{Text: s.Target.Name}}, Value: engine}
	switch {
	case isList(s.Target), long && s.Target.Varies:
		output.Signal = true
	case options.TargetAs == AsNumbers, options.TargetAs == "" && holdsAmounts(s.Target, s.Runs):
		output.Range = &lang.Range{Low: &lang.Number{Value: math.Inf(-1)}, High: &lang.Number{Value: math.Inf(1)}}
	}
	if options.Rules > 0 {
		set("rules", &lang.Number{Value: float64(options.Rules)})
	}
	file.Statements = append(file.Statements, output)
	return file, nil
}
