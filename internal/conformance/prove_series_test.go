package conformance_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/kernel/clock"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/prove"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser"
	"github.com/fzr-lang/fzr/runtime"
)

// randomDecisions is a model of tables, branches, texts, times, memories and every kind of rule, each of which may read those before it.
func randomDecisions(r *rand.Rand) string {
	source := "input x 0..10 { low, high, near = between(0.7 * triangle(2, 5, 8), triangle(0, 5, 10)) }\ninput w 0..10 optional { low, high }\n" +
		"input d 0..10 { default: " + oneOf(r, "3", "previous", "previous or 7") + " }\n" +
		"input kind over (a, b, c) " + oneOf(r, "", "optional") + "\ninput tag: name " + oneOf(r, "", "optional") + "\ninput at: time\n"
	numbers := []string{"x", "x", "w", "d", "(x - w)", "(x / (1 + d))", "previous(x, 2)", "previous(w, x)"}
	conditions := []string{
		"kind = b", "kind != a", "kind in (a, c)", "w is missing", `tag = "p"`, `tag != "q"`, `tag in ("p", "Q")`, `lower(tag) = "q"`,
		`starts_with(tag, "p")`, "day(at) > 20", "hour(at) < 9", `weekday(at, "Asia/Tokyo") in (6, 7)`, "month(at) = 2", `at >= "2027-02-10"`,
	}
	number := func() string { return oneOf(r, oneOf(r, numbers...), fmt.Sprint(r.IntN(10))) }
	crisp := func() string {
		return oneOf(r, oneOf(r, conditions...), oneOf(r, numbers...)+oneOf(r, " < ", " <= ", " > ", " >= ", " = ")+number())
	}
	condition := func() string {
		graded := oneOf(r, "x", "w") + " is " + oneOf(r, "low", "high", "not low")
		return oneOf(r, crisp(), graded, graded, graded+oneOf(r, " and ", " or ")+crisp(), "not ("+crisp()+oneOf(r, " and ", " or ")+crisp()+")")
	}
	for i := range 2 + r.IntN(3) {
		y, fallback := fmt.Sprint("y", i), oneOf(r, "", "", "default: 4", "default: previous", "default: previous or 1")
		rules := func(condition, conclusion func() string) (text string) {
			for range 2 + r.IntN(3) {
				text += oneOf(r, "", "", "", "", "override ") + "if " + condition() + " then " + y + conclusion() + "\n"
			}
			return text
		}
		term := func() string { return oneOf(r, " is p", " is q", " is s") }
		switch r.IntN(9) {
		case 0:
			source += fmt.Sprintf("output %s { %s }\ntable %s %s, kind, tag -> %[1]s {\n", y, fallback, oneOf(r, "first", "unique"), oneOf(r, numbers...))
			for range 2 + r.IntN(3) {
				source += fmt.Sprintf("  %s | %s | %s -> %s\n", oneOf(r, "-", "< 3", ">= 3", "2..6", "1, 5", "!= 5", "> w"),
					oneOf(r, "-", "a", "b, c", "!= b"), oneOf(r, "-", "-", `"p"`, `!= "q"`), oneOf(r, "1", "8", "-", number()))
			}
			source += "}\n"
		case 1:
			source += fmt.Sprintf("output %s { %s }\nif %s then %[1]s = %[4]s\nelse if %s then %[1]s = %[6]s\n", y, fallback, condition(), number(), condition(), number()) +
				oneOf(r, "", "else "+y+" = "+number()+"\n")
		case 2:
			source += "output " + y + " = " + oneOf(r, "clamp(previous("+y+", 0) + x - 4, 0, 20)", "previous("+y+", 1) / 2 + d", "max(previous("+y+", 0), w)",
				"when(x > 5, w, 1 / x)", "sum_within(240h, at, w)", "count_within(240h, at)", "day(at)", `hour(at, "Europe/Paris")`, "month(at) + weekday(at)", "when("+crisp()+", "+number()+", "+number()+")") + "\n"
		case 3:
			source += fmt.Sprintf("output %s over (p, q, s) { %s }\n", y, oneOf(r, "", "default: q", "default: previous")) + rules(condition, term)
			conditions = append(conditions, y+" = q", y+" != p", "previous("+y+", p) = s")
			continue
		case 4:
			source += "output " + y + ": name = when(" + crisp() + ", " + oneOf(r, `"p"`, "tag") + ", " + oneOf(r, `"z"`, "upper(tag)") + ")\n"
			conditions = append(conditions, y+` = "p"`, y+" = tag")
			continue
		case 5:
			source += "output " + y + " 0..10 { p = between(0.6 * triangle(1, 3, 5), triangle(0, 3, 6)), q = triangle(4, 7, 10), s = gauss(5, 1), " + fallback + " }\n" +
				rules(func() string { return oneOf(r, "x is near", "x is not near", condition()) }, term)
		case 6:
			source += "output " + y + " { " + fallback + " }\n" + rules(condition, func() string { return " = " + oneOf(r, number(), number(), "between(1, 3)") })
		default:
			terms := oneOf(r, "p = 1, q = 9, s = 4", "p, q, s", "p = gauss(2, 1), q = bell(8, 1, 2), s = trapezoid(3, 4, 6, 7)")
			source += fmt.Sprintf("output %s 0..10 { %s, defuzzify: %s, aggregate: %s, %s }\n", y, terms,
				oneOf(r, "centroid", "bisector", "mean_of_max", "smallest_of_max", "largest_of_max"), oneOf(r, "max", "max", "sum", "algebraic_sum"), fallback) + rules(condition, term)
		}
		numbers = append(numbers, y, "previous("+y+", 0)")
	}
	return source
}

// randomSeries is some records for randomDecisions, which often stand on the constants of its conditions.
func randomSeries(r *rand.Rand, model *plan.Model) (trial prove.Trial) {
	at := time.Date(2027, 1, 20+r.IntN(40), 0, 0, 0, 0, time.UTC)
	for range oneOf(r, 1, 2, 6) {
		record := model.NewRecord()
		for _, v := range model.Inputs {
			switch cell := &record.Cells[v.Given]; {
			case v.Optional && r.IntN(4) == 0:
			case v.Kind == plan.Name:
				record.SetName(v, oneOf(r, "p", "q", "Q", "z", "pq"))
			case v.Kind == plan.Category:
				*cell = float64(r.IntN(len(v.Elements)))
			case v.Time != nil:
				at = at.Add(time.Duration(r.IntN(100)) * time.Hour)
				*cell = float64(at.Unix())
			default:
				*cell = oneOf(r, float64(r.IntN(11)), 10*r.Float64())
			}
		}
		trial.Earlier = append(trial.Earlier, record)
	}
	last := len(trial.Earlier) - 1
	return prove.Trial{Earlier: trial.Earlier[:last], Record: trial.Earlier[last]}
}

// around lists conditions that a record meets, and few others.
func around(r *rand.Rand, model *plan.Model, record plan.Record, but *plan.Variable) string {
	list := []string{"1 = 1"}
	for _, v := range model.Inputs {
		switch x := record.Cells[v.Given]; {
		case v == but || r.IntN(8) == 0:
		case math.IsNaN(x) && v.Default == nil:
			list = append(list, v.Name+" is missing")
		case math.IsNaN(x):
		case v.Kind == plan.Name:
			list = append(list, fmt.Sprintf("%s = %q", v.Name, record.Name(v)))
		case v.Kind == plan.Category:
			list = append(list, v.Name+" = "+v.Elements[int(x)])
		case v.Time != nil:
			width := 86400 * oneOf(r, 0, 0.5, 29.5)
			from := x - math.Floor(width*r.Float64())
			list = append(list, fmt.Sprintf("at >= %q, at <= %q", clock.Format(from), clock.Format(from+width)))
		default:
			list = append(list, fmt.Sprintf("%s >= %v, %[1]s <= %[3]v", v.Name, x-oneOf(r, 0, 0.01, 2), x+oneOf(r, 0, 0.01, 2)))
		}
	}
	return strings.Join(list, ", ")
}

// compiled is nil for a source that is no model.
func compiled(source string) *plan.Model {
	file, err := parser.Parse(lang.NewSource("random.fzr", source))
	if err != nil {
		return nil
	}
	model, _ := compiler.Compile(file)
	return model
}

// brokenPromises lists the bodies of promises that a trial breaks.
func brokenPromises(r *rand.Rand, model *plan.Model, machine *runtime.Machine, trial prove.Trial) (list []string) {
	ran, refusal := trial.Run(machine)
	given := "given " + around(r, model, trial.Record, nil)
	if !ran {
		return nil
	} else if refusal != nil {
		return []string{given + " expect 1 = 1"}
	}
	first := slices.Clone(machine.Frame())
	for _, y := range model.Outputs {
		switch value := first[y.Value]; {
		case math.IsNaN(value):
			list = append(list, fmt.Sprintf("%s expect not (%s is missing)", given, y.Name))
		case y.Kind == plan.Name:
			list = append(list, fmt.Sprintf("%s, not (%s is missing) expect %[2]s != %q", given, y.Name, machine.Text(y)))
		case y.Kind == plan.Category:
			list = append(list, fmt.Sprintf("%s, not (%s is missing) expect %[2]s != %s", given, y.Name, y.Elements[int(value)]))
		case math.IsInf(value, 1):
			list = append(list, fmt.Sprintf("%s, not (%s is missing) expect %[2]s <= %v", given, y.Name, math.MaxFloat64))
		default:
			list = append(list, fmt.Sprintf("%s, not (%s is missing) expect %[2]s %s %v", given, y.Name, oneOf(r, "<", ">"), value))
		}
	}
	along, moved := model.Inputs[r.IntN(3)], prove.Trial{Earlier: trial.Earlier, Record: trial.Record.Clone()}
	moved.Record.Cells[along.Given] = min(10, trial.Record.Cells[along.Given]+oneOf(r, 0.01, 1, 5))
	if _, refusal := moved.Run(machine); refusal != nil {
		return list
	}
	for _, y := range model.Outputs {
		if change := machine.Frame()[y.Value] - first[y.Value]; y.Kind == plan.Number && math.Abs(change) > 1e-6 && !math.IsInf(change, 0) {
			list = append(list, fmt.Sprintf("given %s expect %s %s with %s within %v", around(r, model, trial.Record, along),
				y.Name, map[bool]string{true: "falls", false: "rises"}[change > 0], along.Name, 0.999*math.Abs(change)))
		}
	}
	return list
}

func TestNoPromiseThatASeriesBreaksIsProved(t *testing.T) {
	t.Parallel()
	verdicts := map[prove.Verdict]int{}
	for seed := range *models / 9 {
		r := rand.New(rand.NewPCG(seed, 8))
		source := randomDecisions(r)
		model := compiled(source)
		if model == nil {
			verdicts["no model"]++
			continue
		}
		machine := runtime.NewProgram(model).NewMachine()
		for range 3 {
			trial := randomSeries(r, model)
			for _, body := range brokenPromises(r, model, machine, trial) {
				promised := planOf(t, source+`promise "p" { `+body+" }\n")
				result := prove.New(promised).Prove(t.Context(), promised.Promises[0], 200)
				verdicts[result.Verdict]++
				if result.Verdict == prove.Proved || strings.Contains(result.Reason, "no record within") {
					t.Errorf("seed %d: %s\n%s\nis broken by %v\n%s", seed, result.Reason, body, trial, source)
				}
			}
		}
	}
	require.Greater(t, verdicts[prove.Refuted], verdicts[prove.Undecided]+verdicts["no model"], verdicts)
	t.Log(verdicts)
}

func TestNoSeriesDiffersWhereVersionsAreTheSame(t *testing.T) {
	t.Parallel()
	verdicts := map[prove.Verdict]int{}
	swaps := strings.NewReplacer(" <= ", " < ", "mean_of", "largest_of", "smallest_of", "mean_of", "0.6 *", "0.5 *", "0.7 *", "0.5 *", "first", "unique",
		"override ", "", "Tokyo", "Dubai", "lower(", "trim(", "or 7", "or 6", `"z"`, `"q"`, "else if", "if", " is q", " is s", "(1, 3)", "(0, 3)")
	for seed := range *models / 9 {
		r := rand.New(rand.NewPCG(seed, 9))
		source := randomDecisions(r)
		lines := strings.Split(source, "\n")
		for tries := 0; tries < 9 && strings.Join(lines, "\n") == source; tries++ {
			i := r.IntN(len(lines))
			lines[i] = swaps.Replace(lines[i])
		}
		other := oneOf(r, edited(r, source), strings.Join(lines, "\n"))
		old, now := compiled(source), compiled(other)
		if old == nil || now == nil || prove.Declarations(old, now) != nil {
			continue
		}
		list := prove.Diff(t.Context(), old, now, 1e-2, 60, time.Minute)
		refusesAlike := list[len(list)-1].Output != ""
		a, b := runtime.NewProgram(old).NewMachine(), runtime.NewProgram(now).NewMachine()
		for i := range uint64(100) {
			trial := randomSeries(rand.New(rand.NewPCG(seed, i)), old)
			oldRan, oldErr := trial.Run(a)
			ran, err := randomSeries(rand.New(rand.NewPCG(seed, i)), now).Run(b)
			require.False(t, refusesAlike && (oldRan != ran || (oldErr == nil) != (err == nil)), "seed %d: %v\n%s\n%s", seed, trial, source, other)
			for _, d := range list {
				if verdicts[d.Verdict]++; d.Output == "" || !oldRan || !ran || oldErr != nil || err != nil {
					continue
				}
				if gap := prove.Gap(a, b, old.Named[d.Output], now.Named[d.Output]); d.Verdict == prove.Same || d.Bound > 0 && !math.IsInf(gap, 1) {
					require.LessOrEqual(t, gap, d.Bound+1e-9, "seed %d: %s: %s %v\n%s\n%s", seed, d.Output, d.Reason, trial, source, other)
				}
			}
		}
	}
	require.Positive(t, verdicts[prove.Same], verdicts)
	require.Positive(t, verdicts[prove.Different], verdicts)
	t.Log(verdicts)
}
