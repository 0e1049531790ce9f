package lint

import (
	"fmt"
	"math"
	"strings"

	"github.com/fzr-lang/fzr/internal/kernel/spell"
	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/prove"
	"github.com/fzr-lang/fzr/lang"
)

func (l *linter) findRefuted() {
	l.survey.Renew()
	for _, result := range l.survey.Refuted() {
		var records []string
		for _, trial := range result.Trials {
			records = append(records, l.spell(trial))
		}
		var at lang.Node = result.Promise
		if result.Claim != nil {
			at = result.Claim.Fact
		}
		l.warnf(at, "refuted", "promise %q is refuted: %s", result.Promise.Name, lang.Printable(result.Reason)).
			Hintf("for %s", strings.Join(records, ", and then for "))
	}
}

func (l *linter) findGaps() {
	l.survey.Renew()
	for _, output := range l.model.Outputs {
		if output.Default != nil || output.Ring == 0 {
			continue
		}
		if trial := l.survey.Gap(output); trial != nil {
			l.warnf(output, "gap", "no rule gives %s a value for %s", lang.Quote(output.Name), l.spell(*trial)).
				Hintf("add a rule for this case, or give %s a default", lang.Quote(output.Name))
		}
	}
}

// findClashes finds the records on which a variable's rules are at odds.
func (l *linter) findClashes() {
	l.survey.Renew()
	for _, v := range l.model.Variables {
		if v.Infer == nil || l.contradicted[v] || !l.isOwn(v) {
			continue
		}
		if trial, fault := l.survey.Disagreement(v); trial != nil {
			cause, cure, hasCure := strings.Cut(fault.Cause, "; make their")
			if cure = "make their" + cure; !hasCure {
				cure = "make their conditions exclusive"
			}
			l.warnf(v, "contradiction", "%s %s, for %s", fault.Variable, cause, l.spell(*trial)).Hintf("that record is refused; %s", cure)
		} else if v.Kind != plan.Number && setting(v.Syntax.Body, "ties") == "" {
			l.findTie(v)
		} else if v.Kind == plan.Number && v.Default != nil { // without one it is a gap
			l.findLeap(v)
		}
	}
}

func (l *linter) findTie(v *plan.Variable) {
	if trial, winner, loser := l.survey.Tie(v); trial != nil {
		l.warnf(v, "tie", "%s beats %s only by coming first, for %s", l.model.Label(winner.Conclusion), l.model.Label(loser.Conclusion), l.spell(*trial)).
			Hintf("make one rule an override, or write ties: first in the braces of %s if the order is meant", lang.Quote(v.Name)).See(loser.Conclusion)
	}
}

func (l *linter) findLeap(v *plan.Variable) {
	leap := l.survey.Leap(v)
	if leap == nil {
		return
	}
	unit := math.Pow10(int(math.Floor(math.Log10(math.Abs(leap.To-leap.From)))) - 3)
	rounded := func(x float64) string { return spell.Value(math.Round(x/unit)*unit + 0) }
	l.warnf(v, "jump", "%s leaps from %s to %s at %s", lang.Quote(v.Name), rounded(leap.From), rounded(leap.To), l.spell(leap.Trial)).
		Hintf("as %s rises, one rule fades out just where another fades in; let their terms overlap", lang.Quote(leap.Along.Name))
}

// findOverlaps finds the unique tables of which two rows can hold.
func (l *linter) findOverlaps() {
	l.survey.Renew()
	fuzzy := map[string]*lang.Table{} // by the name that its fault gives it
	for _, statement := range l.model.Statements {
		if table, ok := statement.(*lang.Table); ok && table.Policy == lang.Unique {
			fuzzy[plan.TableName(table)] = table
		}
	}
	for _, step := range l.model.Steps {
		var table *lang.Table
		var trial *prove.Trial
		var fault *value.Fault
		switch step := step.(type) {
		case *plan.Decide:
			if table = step.Syntax; l.isOwn(table) {
				trial, fault = l.survey.Overlap(step)
			}
		case *plan.Check:
			if table = fuzzy[step.Fault.Variable]; table != nil && l.isOwn(table) {
				trial, fault = l.survey.Failure(step)
			}
		}
		if trial != nil {
			l.warnf(table, "overlap", "%s %s, for %s", fault.Variable, fault.Cause, l.spell(*trial)).
				Hintf("that record is refused; make the rows exclusive, or make it a first table")
		}
	}
}

// findUnreached finds the rows of tables and the branches of an else that no record comes to.
func (l *linter) findUnreached() {
	l.survey.Renew()
	warn := func(written lang.Statement, isLater bool) {
		noun, cause := "branch", "no record meets its conditions"
		if _, isRow := written.(*lang.TableRow); isRow {
			noun = "row"
		}
		if isLater {
			cause = "those above take all of its records, or it has none"
		}
		if !l.dead[written] {
			l.dead[written] = true
			l.warnf(written, "unreachable", "this %s can never be reached: %s", noun, cause)
		}
	}
	for _, table := range plan.StepsOf[*plan.Decide](l.model) {
		if !l.isOwn(table.Syntax) {
			continue
		}
		for _, row := range l.survey.Unreached(table) {
			warn(table.Rows[row].Syntax, !table.Unique && row > 0)
		}
	}
	for _, v := range l.model.Variables {
		if v.Infer == nil || !l.isOwn(v) {
			continue
		}
		for _, rule := range l.survey.Idle(v.Infer) {
			warn(rule.Written, true)
		}
	}
}

// spell writes a trial as the arguments of `fzr run`.
func (l *linter) spell(trial prove.Trial) string {
	words := prove.Arguments(l.model, trial.Record)
	for _, input := range l.model.Inputs {
		if math.IsNaN(trial.Record.Cells[input.Given]) {
			words = append(words, input.Name+"=")
		}
	}
	if words == nil {
		return "any record"
	}
	for i, word := range words {
		words[i] = prove.ShellWord(word)
	}
	text := lang.Printable(strings.Join(words, " "))
	if n := len(trial.Earlier); n > 0 { // they are all the same
		text += fmt.Sprintf(", after %d × %s", n, l.spell(prove.Trial{Record: trial.Earlier[0]}))
	}
	return text
}
