package induce

import (
	"fmt"
	"slices"

	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// Wishes are what a user asks of an induced model. Its heading records them, so that it
// can be induced again in the same way.
type Wishes struct {
	Rules           int      // the most; 0 for as many as pay
	Ignore          []string // columns that are no inputs
	Weight          string   // the column that says how much each row counts, or ""
	Rising, Falling []string // columns with which the answer must never fall, or never rise
}

func inputNamed(inputs []*plan.Variable, column string) *plan.Variable {
	if i := slices.IndexFunc(inputs, func(v *plan.Variable) bool { return column != "" && data.SameName(v.Name, column) }); i >= 0 {
		return inputs[i]
	}
	return nil
}

// Among reports whether a list names a column.
func Among(list []string, column string) bool {
	return slices.ContainsFunc(list, func(name string) bool { return data.SameName(name, column) })
}

func (w Wishes) direction(input *plan.Variable) float64 {
	return float64(count(Among(w.Rising, input.Name)) - count(Among(w.Falling, input.Name)))
}

// Check finds the wishes that a draft cannot meet.
func (w Wishes) Check(draft *plan.Model) error {
	for _, column := range slices.Concat(w.Rising, w.Falling, []string{w.Weight}[:count(w.Weight != "")]) {
		switch input := inputNamed(draft.Inputs, column); {
		case input == nil || input.Kind != plan.Number || input.Time != nil:
			return fmt.Errorf("%s is no input column of numbers, so it cannot weigh the rows, rise or fall", lang.Quote(column))
		case Among(w.Rising, column) && Among(w.Falling, column):
			return fmt.Errorf("%s cannot both rise and fall", lang.Quote(column))
		case data.SameName(column, w.Weight) && w.direction(input) != 0:
			return fmt.Errorf("the weight %s is no input, so it cannot rise or fall", lang.Quote(column))
		case w.direction(input) != 0 && len(draft.Outputs[0].Elements) > 2:
			return fmt.Errorf("only a number or the second of two classes can rise or fall with %s", lang.Quote(column))
		}
	}
	return nil
}

const (
	origin        = "Induced from %d records."
	limitedOrigin = "Induced from %d records, with at most %d rules."
	withFlag      = "With --%s %q."
)

func (w Wishes) heading(records int) []string {
	lines := []string{fmt.Sprintf(origin, records)}
	if w.Rules > 0 {
		lines[0] = fmt.Sprintf(limitedOrigin, records, w.Rules)
	}
	add := func(flag string, columns ...string) {
		for _, column := range columns {
			lines = append(lines, fmt.Sprintf(withFlag, flag, column))
		}
	}
	add("ignore", w.Ignore...)
	add("weight", []string{w.Weight}[:count(w.Weight != "")]...)
	add("rising", w.Rising...)
	add("falling", w.Falling...)
	return lines
}

// Origin reads the heading of an induced model, and reports whether it has one.
func Origin(file *lang.File) (records int, w Wishes, ok bool) {
	for _, statement := range file.Statements {
		remark, isRemark := statement.(*lang.Remark)
		if !isRemark {
			continue
		}
		for _, line := range remark.Doc {
			var flag, column string
			line = lang.CommentText(line)
			if n, _ := fmt.Sscanf(line, limitedOrigin, &records, &w.Rules); n > 0 {
				ok = true
			}
			switch _, _ = fmt.Sscanf(line, withFlag, &flag, &column); flag {
			case "ignore":
				w.Ignore = append(w.Ignore, column)
			case "weight":
				w.Weight = column
			case "rising":
				w.Rising = append(w.Rising, column)
			case "falling":
				w.Falling = append(w.Falling, column)
			}
		}
		break
	}
	return records, w, ok
}
