package induce

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/internal/train/dataset"
	"github.com/fzr-lang/fzr/lang"
)

const (
	// A column of texts with more different values is taken for names or free text.
	mostElements = 200
	mostInputs   = 1000
)

// TakesAsClasses guesses whether a target is classes.
func TakesAsClasses(target *dataset.Column) bool {
	return !target.IsNumeric() || target.Fractions == 0 && len(target.Values) <= dataset.FewValues && 2*len(target.Values) < target.Numbers
}

// Draft writes a model that reads every usable column, and has no rule to speak of.
// Its remarks say which columns it leaves out.
func Draft(survey *dataset.Survey, classes bool) (*lang.File, error) {
	file := &lang.File{}
	inputs := 0
	for _, c := range survey.Columns {
		input := &lang.Variable{Role: lang.Input, Names: names(oneLine(c.Name)), Optional: c.Numbers+c.Texts < survey.Rows}
		why := ""
		switch {
		case c.Numbers+c.Texts == 0:
			why = "is empty"
		case classes && c.NumbersRows() && len(survey.Columns) > 1:
			why = "only numbers the rows"
		case c.IsNumeric():
		case c.Lists > 0:
			why = "holds lists"
		case len(c.Values) > mostElements || len(c.Values) > dataset.FewValues && 2*len(c.Values) > survey.Rows:
			why = "has too many different texts for a category"
		default:
			input.Over, input.Optional = names(elements(c.Values)...), c.Numbers+c.Texts+c.Marks < survey.Rows
		}
		if why != "" {
			file.Statements = append(file.Statements, LeftOut(c, why))
		} else {
			file.Statements, inputs = append(file.Statements, input), inputs+1
		}
	}
	switch {
	case inputs == 0:
		return nil, errors.New("there is no column of numbers or categories beside the target")
	case inputs > mostInputs:
		return nil, fmt.Errorf("induction is limited to %d columns, and there are %d", mostInputs, inputs)
	}
	output, err := draftOutput(survey.Target, classes)
	file.Statements = append(file.Statements, output)
	return file, err
}

// LeftOut is a draft's remark on a column that it does not read.
func LeftOut(c *dataset.Column, why string) *lang.Remark {
	return &lang.Remark{Notes: comment("the column %s %s, and is left out", lang.Quote(c.Name), why)}
}

func draftOutput(target *dataset.Column, classes bool) (*lang.Variable, error) {
	output := &lang.Variable{Role: lang.Output, Names: names(oneLine(target.Name)), Value: number(0)}
	switch name := lang.Quote(target.Name); {
	case target.Numbers+target.Texts == 0:
		return nil, fmt.Errorf("the target %s is empty in every record", name)
	case !classes:
		return output, nil
	case target.Fractions > 0 && target.Texts == 0:
		return nil, fmt.Errorf("the target %s holds fractions, which are no classes; take it as numbers", name)
	case len(target.Values) > dataset.MaxClasses:
		return nil, fmt.Errorf("a target is limited to %d classes, and %s has more", dataset.MaxClasses, name)
	}
	output.Over = names(elements(slices.DeleteFunc(slices.Clone(target.Values), dataset.IsGapMark))...)
	output.Value = name(output.Over[0].Text)
	return output, nil
}

// oneLine makes a name of a wrapped cell. Data files still match it, since spaces do not count there.
var oneLine = strings.NewReplacer("\r\n", " ", "\n", " ", "\r", " ").Replace

// elements sorts values, numbers by size.
func elements(values []string) []string {
	values = slices.Clone(values)
	for i := range values {
		values[i] = oneLine(values[i])
	}
	slices.SortFunc(values, dataset.CompareLabels)
	return slices.Compact(values)
}
