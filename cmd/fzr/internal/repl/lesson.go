package repl

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/fzr-lang/fzr/internal/plan"
)

// A Lesson is what the train command asks for. All but the path may be empty.
type Lesson struct {
	Path, Column       string
	Minimise, Maximise string
	Steps              int
}

// lessonOf reads `FILE [for COLUMN | to minimise VARIABLE] [for N steps]`.
func lessonOf(argument string) (lesson Lesson, err error) {
	argument, lesson.Steps, err = cutSteps(argument)
	argument = strings.NewReplacer(" to minimize ", " to minimise ", " to maximize ", " to maximise ").Replace(argument)
	argument, lesson.Minimise, _ = strings.Cut(argument, " to minimise ")
	argument, lesson.Maximise, _ = strings.Cut(argument, " to maximise ")
	path, column, _ := strings.Cut(argument, " for ")
	lesson.Path, lesson.Column, lesson.Minimise, lesson.Maximise = unquoted(path), unquoted(column), strings.Trim(lesson.Minimise, "` "), strings.Trim(lesson.Maximise, "` ")
	return lesson, err
}

// cutSteps takes `for N steps` off the end of an argument. Without it the steps are 0.
func cutSteps(argument string) (rest string, steps int, err error) {
	words := strings.Fields(argument)
	n := len(words)
	if n < 3 || words[n-3] != "for" || strings.TrimSuffix(words[n-1], "s") != "step" {
		return argument, 0, nil
	}
	if steps, err = strconv.Atoi(words[n-2]); err != nil || steps < 1 || steps > plan.MostSteps {
		return "", 0, fmt.Errorf("a count of steps is a whole number from 1 to %d", plan.MostSteps)
	}
	return strings.TrimSpace(argument[:strings.LastIndex(argument, "for")]), steps, nil
}
