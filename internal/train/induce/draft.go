package induce

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/kernel/clock"
	"github.com/fzr-lang/fzr/internal/train/dataset"
	"github.com/fzr-lang/fzr/lang"
)

const mostInputs = 1000

// identifies matches headings such as PassengerId and order_id.
var identifies = regexp.MustCompile(`[a-z]I[dD]$|[ _.-](?i:id)$`)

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
		switch orders := c.DateOrders(); {
		case c.Numbers+c.Texts == 0:
			why = "is empty"
		case classes && c.NumbersRows() && len(survey.Columns) > 1:
			why = "only numbers the rows"
		case c.IsNumeric() && c.Fractions == 0 && c.Repeats == 0 && identifies.MatchString(c.Name):
			why = "only names the rows"
		case c.IsNumeric():
		case len(orders) > 1 && orders[0] != clock.Unstated:
			why = "has dates that could have the day or the month first (write them as 2027-01-04)"
		case len(orders) > 0:
			if input.Type = name("time"); orders[0] != clock.Unstated {
				input.Body = withSetting("dates", dateOrders[orders[0]])
			}
		case c.Lists > 0:
			why = "holds lists"
		case len(c.Values) > dataset.FewValues && 2*len(c.Values) > survey.Rows, len(c.Values) > dataset.MaxClasses && 10*c.Repeats < c.Texts+c.Numbers:
			why = "has too many different texts for a category"
		default:
			list := elements(data.Distinct(c.Values))
			if len(c.Values) > dataset.MaxClasses { // the survey has listed only those that came first
				list = append(list, otherThan(list))
				input.Body = withSetting("otherwise", list[len(list)-1])
			}
			input.Over, input.Optional = names(list...), c.Numbers+c.Texts+c.Marks < survey.Rows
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
	return &lang.Remark{Notes: lang.Notes{Spaced: true, Doc: []string{lang.Printable(fmt.Sprintf("// the column %s %s, and is left out", lang.Quote(c.Name), why))}}}
}

func draftOutput(target *dataset.Column, classes bool) (*lang.Variable, error) {
	output := &lang.Variable{Role: lang.Output, Names: names(oneLine(target.Name)), Value: &lang.Number{}}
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
	output.Over = names(elements(target.Values)...)
	output.Value = &lang.String{Value: output.Over[0].Text} // quoted, since a class may be named like the target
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

// Remarks lists the comments that stand by themselves.
func Remarks(file *lang.File) (texts []string) {
	for _, statement := range file.Statements {
		if remark, ok := statement.(*lang.Remark); ok {
			texts = append(texts, lang.CommentText(strings.Join(remark.Doc, "")))
		}
	}
	return texts
}

func name(text string) *lang.Name { return &lang.Name{Text: text} }

func withSetting(key, word string) *lang.Block {
	return &lang.Block{Statements: []lang.Statement{&lang.Setting{Name: name(key), Value: name(word)}}}
}

func names(texts ...string) (list []*lang.Name) {
	for _, text := range texts {
		list = append(list, name(text))
	}
	return list
}
