package prove

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/fzr-lang/fzr/internal/kernel/clock"
	"github.com/fzr-lang/fzr/internal/kernel/spell"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// Verdict is what the prover says of a promise.
type Verdict string

// The verdicts.
const (
	Proved    Verdict = "proved"
	Refuted   Verdict = "refuted"
	Undecided Verdict = "undecided"
)

// Result is a verdict with its grounds.
type Result struct {
	Promise *plan.Promise
	Part    Part // whose promise it is, and whose records the Trials are; only All sets it
	Verdict Verdict
	Reason  string      // the domain of a proof, what a witness shows, or the bracket and what stood in the way
	Claim   *lang.Claim // the one that is refuted or undecided, or nil
	Within  float64     // the largest tolerance of its claims
	Trials  []Trial     // that refute it: one, or two to compare
	Boxes   int

	// Of a claim about a number that is not proved: its worst breach is at least Reached, and at most Bound.
	Reached, Bound float64
}

func (p *Prover) describeProof(result *Result, free map[string]bool) string {
	var ranges []string
	for _, v := range p.Model.Inputs {
		text := "any " + lang.Quote(v.Name)
		if v.Kind.IsNumeric() && v.Syntax.Range != nil {
			text = fmt.Sprintf("%s in %s..%s", lang.Quote(v.Name), lang.FormatNumber(v.Low), lang.FormatNumber(v.High))
		}
		if v.Optional {
			text += " or missing"
		}
		ranges = append(ranges, text)
	}
	const mostRanges = 8
	text := "for " + strings.Join(ranges, ", ")
	if len(ranges) == 0 || len(ranges) > mostRanges {
		text = "for all inputs within their ranges"
	}
	for i, premise := range result.Promise.Given {
		text += map[bool]string{true: "; given ", false: ", "}[i == 0] + lang.Text(premise.Syntax)
	}
	if len(p.Model.Memories) > 0 {
		text += "; after any such records"
	}
	maps.DeleteFunc(free, func(name string, isFree bool) bool { return !isFree || name == "" })
	if len(free) > 0 {
		text += "; for any answer of " + listed(slices.Sorted(maps.Keys(free)))
	}
	var refusing []string
	for _, step := range plan.StepsOf[*plan.Operate](p.Model) {
		if step.Op.MayFail() && step.Subject != "" && !slices.Contains(refusing, step.Subject) {
			refusing = append(refusing, step.Subject)
		}
	}
	if refusing != nil {
		text += "; if " + listed(refusing) + " can be read"
	}
	if result.Within > 0 {
		text += "; within " + lang.FormatNumber(result.Within)
	}
	return text
}

func listed(names []string) string {
	const most = 6
	if len(names) > most {
		names = append(names[:most:most], fmt.Sprint(len(names)-most, " more"))
	}
	if len(names) < 2 {
		return strings.Join(names, "")
	}
	return strings.Join(names[:len(names)-1], ", ") + " and " + names[len(names)-1]
}

// subject spells the number that a claim is about.
func (a *attempt) subject() string {
	switch fact := lang.Unparen(a.claim.Syntax.Fact).(type) {
	case *lang.Binary:
		if a.claim.Kind == plan.Bounded {
			return lang.Text(fact.X)
		}
	case *lang.Is:
		if a.claim.Kind == plan.Continuous {
			return lang.Text(fact.Subject)
		}
	}
	return lang.Text(a.claim.Syntax.Fact)
}

// apart spells two numbers with enough digits to tell them apart.
func apart(x, y float64) (string, string) {
	if spell.Value(x) == spell.Value(y) {
		return lang.FormatNumber(x), lang.FormatNumber(y)
	}
	return spell.Value(x), spell.Value(y)
}

func (a *attempt) refute(result *Result, answer Answer) {
	a.Replay(answer.Witness)
	result.Verdict, result.Trials, result.Claim = Refuted, a.shown, nil
	result.Reached, result.Bound = answer.Found, answer.Bound
	if a.claim == nil {
		result.Reason = "the model refuses this record: " + a.refusal.Error()
		return
	}
	result.Claim = a.claim.Syntax
	if len(a.shown) == 2 && !math.IsNaN(answer.Found) {
		from, to := apart(a.values[0], a.values[1])
		move := map[float64]string{1: "falls", -1: "rises"}[a.claim.Sign]
		if a.claim.Kind == plan.Continuous {
			move = "jumps"
		}
		result.Reason = fmt.Sprintf("%s %s by %s, from %s to %s", a.subject(), move, spell.Degree(math.Abs(a.values[0]-a.values[1])), from, to)
		return
	}
	if len(a.shown) == 2 { // one of them has no value
		result.Trials = a.shown[slices.IndexFunc(a.values, math.IsNaN):][:1]
	}
	a.accepts(result.Trials[0])
	var parts []string
	for _, v := range a.Model.Mentioned(a.claim.Syntax.Fact) {
		parts = append(parts, a.machine.Describe(v))
	}
	if a.claim.Kind == plan.Bounded && spell.Value(a.values[0]) == spell.Value(a.values[1]) && a.values[0] != a.values[1] {
		parts = []string{a.subject() + " is " + lang.FormatNumber(a.values[0])}
	} else if parts == nil {
		parts = []string{"it does not hold"}
	}
	result.Reason = fmt.Sprintf("expected %s, but %s", lang.Text(a.claim.Syntax.Fact), strings.Join(parts, " and "))
}

func (a *attempt) leaveOpen(ctx context.Context, result *Result, answer Answer) {
	result.Verdict, result.Reached, result.Bound = Undecided, answer.Found, answer.Bound
	bracket := "the model may refuse a record"
	if a.claim != nil {
		result.Claim, bracket = a.claim.Syntax, a.bracket(answer)
	}
	var free, others []string
	for _, d := range answer.Live {
		name, _, _ := strings.Cut(d.Name, "\x00")
		switch {
		case name == "":
		case d.Kind == Free, d.Kind == Previous:
			free = append(free, name)
		case d.Kind == Input && !slices.Contains(others, name):
			others = append(others, name)
		}
	}
	if free == nil && answer.Stuck {
		for _, d := range a.Graph.DimsOf(a.Excess) {
			if name, _, _ := strings.Cut(d.Name, "\x00"); name != "" && (d.Kind == Free || d.Kind == Previous) {
				free = append(free, name)
			}
		}
	}
	slices.Sort(free)
	cause := fmt.Sprintf("the search ended after %d boxes", answer.Boxes)
	switch {
	case answer.Stuck && free != nil:
		cause = "it depends on " + listed(slices.Compact(free))
		if a.claim == nil || a.claim.Kind != plan.Holding { // or else the bracket has said so
			cause += ", and no records were found that make it fail"
		}
	case answer.Stuck:
		cause = "the bounds cannot be made closer"
	case ctx.Err() != nil:
		cause = fmt.Sprintf("the search was stopped after %d boxes", answer.Boxes)
		fallthrough
	default:
		if names := slices.Concat(others, slices.Compact(free)); len(names) > 0 {
			cause += " over " + listed(names)
		}
	}
	result.Reason = bracket + "; " + cause
}

// bracket says how far a claim is known to hold.
func (a *attempt) bracket(answer Answer) string {
	seen := func(x float64) string {
		if math.IsInf(answer.Found, -1) {
			return ""
		}
		return ", and " + spell.Value(x) + " was seen"
	}
	bound, isBounded := answer.Bound, !math.IsInf(answer.Bound, 1)
	switch limit, isFixed := a.claim.Limit.(plan.Const); {
	case a.claim.Kind == plan.Holding:
		return "no record was found in which " + a.subject() + " fails"
	case !isBounded:
		return a.subject() + " has no bound yet, or may have no value" + seen(float64(limit)+a.claim.Sign*answer.Found)
	case a.claim.Kind == plan.Trending:
		return fmt.Sprintf("%s goes the other way by at most %s%s", a.subject(), outward(bound, 1), seen(max(0, answer.Found)))
	case a.claim.Kind == plan.Continuous:
		return fmt.Sprintf("%s jumps by at most %s", a.subject(), outward(bound, 1))
	case isFixed:
		side := map[float64]string{1: "most", -1: "least"}[a.claim.Sign]
		return fmt.Sprintf("%s is at %s %s%s", a.subject(), side, outward(float64(limit)+a.claim.Sign*bound, a.claim.Sign), seen(float64(limit)+a.claim.Sign*answer.Found))
	}
	return fmt.Sprintf("%s fails by at most %s%s", lang.Text(a.claim.Syntax.Fact), outward(bound, 1), seen(answer.Found))
}

// outward spells a bound in six digits, and no tighter than it is.
func outward(x, side float64) string {
	if shown, _ := strconv.ParseFloat(spell.Value(x), 64); (x-shown)*side > 0 {
		x = shown + side*math.Pow10(int(math.Floor(math.Log10(math.Abs(x))))-5)
	}
	return spell.Value(x)
}

// Arguments spells a record's inputs as the commands take them: name=value, unquoted.
func Arguments(model *plan.Model, record plan.Record) (list []string) {
	for _, v := range model.Inputs {
		cells, text := record.CellsOf(v), ""
		switch {
		case math.IsNaN(cells[0]):
			continue
		case v.Time != nil:
			text = clock.Format(cells[0])
		case v.Kind == plan.Category:
			text = v.Elements[int(cells[0])]
		case v.Kind == plan.Name:
			text = record.Name(v)
		case v.Kind == plan.Signal:
			text = spell.List(record.Signals[v], lang.FormatNumber)
		case v.Kind.IsList():
			text = spell.List(cells, lang.FormatNumber)
		default:
			text = lang.FormatNumber(cells[0])
		}
		list = append(list, v.Name+"="+text)
	}
	return list
}

// ShellArguments is Arguments as a line for a shell.
func ShellArguments(model *plan.Model, record plan.Record) string {
	words := Arguments(model, record)
	for i, word := range words {
		words[i] = ShellWord(word)
	}
	return strings.Join(words, " ")
}

// ShellWord quotes what a shell would not take as it is.
func ShellWord(word string) string {
	if word != "" && !strings.ContainsFunc(word, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !strings.ContainsRune("_=.,:/@+-", r)
	}) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// Records lists the records of a refutation. So many of the first only lead up to the one or two that follow.
func (r Result) Records() (records []plan.Record, earlier int) {
	for i, trial := range r.Trials {
		if i == 0 {
			records, earlier = slices.Clone(trial.Earlier), len(trial.Earlier)
		}
		records = append(records, trial.Record)
	}
	return records, earlier
}
