package induce

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/train/tune"
	"github.com/fzr-lang/fzr/lang"
)

// ChanceName names the output that holds the probability of a class.
func ChanceName(class string) string { return "chance_of_" + class }

const lineWidth = 116

// A writer spells a fit as source.
type writer struct {
	*fit
	strings.Builder
	sums   []sum
	total  float64 // importance
	scale  float64 // of the sums, as written
	grain  float64 // a size below which their digits mean nothing
	taken  []string
	names  map[*feature]string
	titles map[*part]string
}

func (f *fit) write(sums []sum, heading []string) string {
	w := &writer{fit: f, sums: sums, scale: 1, grain: 0.01, names: map[*feature]string{}, titles: map[*part]string{}}
	if f.link == plain {
		w.scale = f.unit
	}
	if f.classes == 0 {
		w.grain = max(math.Sqrt(f.dispersion)/30, 1e-6) * w.scale
	}
	w.taken = []string{f.target.Name}
	for _, v := range f.inputs {
		w.taken = append(w.taken, v.Name)
	}
	for _, line := range heading {
		w.commentf("%s", line)
	}
	w.writeInputs()
	w.nameParts()
	w.writeOutputs()
	w.writeParts()
	return w.String()
}

func (w *writer) linef(format string, args ...any) { fmt.Fprintf(w, format+"\n", args...) }

func (w *writer) commentf(format string, args ...any) {
	w.linef("// %s", lang.Printable(fmt.Sprintf(format, args...)))
}

// fresh makes an unused plain name of some words.
func (w *writer) fresh(words ...string) string {
	wanted := strings.Join(strings.FieldsFunc(strings.Join(words, " "), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), "_")
	name := wanted
	for n := 2; slices.ContainsFunc(w.taken, func(other string) bool {
		return strings.EqualFold(name, other) || len(w.taken) < 200 && data.SameName(name, other)
	}); n++ {
		name = fmt.Sprint(wanted, "_", n)
	}
	w.taken = append(w.taken, name)
	return lang.Spell(name)
}

// value spells a number of a sum.
func (w *writer) value(x float64) string {
	return lang.FormatNumber(tune.Round(x*w.scale, w.grain, 1))
}

// wrapped joins items, and goes on in a new line where one is full.
func wrapped(start string, items []string, separator string) string {
	text, width := start, len(start)
	for i, item := range items {
		switch {
		case i == 0:
		case width+len(separator)+len(item) > lineWidth:
			text, width = text+strings.TrimRight(separator, " ")+"\n  ", 2
		default:
			text, width = text+separator, width+len(separator)
		}
		text, width = text+item, width+len(item)
	}
	return text
}

func spelled(names []string) (list []string) {
	for _, name := range names {
		list = append(list, label(name))
	}
	return list
}

// label spells an element, without backquotes if it is a whole number.
func label(text string) string {
	if n, err := strconv.Atoi(text); err == nil && n >= 0 && strconv.Itoa(n) == text {
		return text
	}
	return lang.Spell(text)
}

// ranked lists the features that some sums read, the most important first, with their shares.
func ranked(sums []sum) (features []*feature, shares map[*feature]float64) {
	shares = map[*feature]float64{}
	total := 0.0
	for _, s := range sums {
		for _, p := range s.parts {
			total += p.importance
			for _, a := range []*axis{p.a, cmp.Or(p.b, p.a)} {
				if _, seen := shares[a.feature]; !seen {
					features = append(features, a.feature)
				}
				shares[a.feature] += p.importance / 2
			}
		}
	}
	for f := range shares {
		shares[f] /= total
	}
	slices.SortStableFunc(features, func(a, b *feature) int { return cmp.Compare(shares[b], shares[a]) })
	return features, shares
}

func (w *writer) writeInputs() {
	features, _ := ranked(w.sums)
	for _, f := range w.features {
		if f.direction != 0 && !slices.Contains(features, f) { // its promise names it
			features = append(features, f)
		}
	}
	if features == nil {
		return
	}
	w.linef("\n// The inputs, most important first, with what the data had.\n")
	var derived []string
	for i, f := range features {
		name, optional := lang.Spell(f.input.Name), strings.Repeat(" optional", count(f.hasGaps))
		switch w.names[f] = name; {
		case f.part != nil:
			if !slices.ContainsFunc(features[:i], func(other *feature) bool { return other.input == f.input }) {
				if order := dateOrders[f.input.Time.Order]; order != "" {
					optional += " { dates: " + order + " }"
				}
				w.linef("input %s: time%s", name, optional)
			}
			w.names[f] = w.fresh(f.input.Name, f.part.name)
			derived = append(derived, fmt.Sprintf("var %s = "+f.part.formula, w.names[f], name))
		case f.isCategory():
			other := label(otherThan(f.elements))
			w.linef("%s)%s { otherwise: %s }", wrapped("input "+name+" over (", append(spelled(f.elements), other), ", "), optional, other)
		case f.isFlag():
			w.linef("input %s 0..1%s { outside: saturate }", name, optional)
		case len(f.fine.knots) == 1:
			w.linef("input %s optional", name)
		default:
			w.linef("input %s %s%s { outside: saturate }", name, span(f.fine.knots[0], f.fine.knots[len(f.fine.knots)-1]), optional)
		}
	}
	if derived != nil {
		w.linef("\n%s", strings.Join(derived, "\n"))
	}
}

func span(low, high float64) string { return lang.FormatNumber(low) + ".." + lang.FormatNumber(high) }

// otherThan names the element that stands for all that a list lacks.
func otherThan(elements []string) string {
	other := "other"
	for slices.ContainsFunc(elements, func(element string) bool { return data.SameName(element, other) }) {
		other = "any_" + other
	}
	return other
}

func (w *writer) nameParts() {
	for k, s := range w.sums {
		for _, p := range s.parts {
			words := []string{w.names[p.a.feature], "effect"}
			if p.isPair() {
				words = []string{w.names[p.a.feature], "with", w.names[p.b.feature]}
			}
			if w.link == softmax {
				words = append(words, "on", w.target.Classes[k])
			}
			w.titles[p], w.total = w.fresh(words...), w.total+p.importance
		}
	}
}

// added spells a sum after the start of its statement.
func (w *writer) added(start, baseline string, s sum) string {
	items := []string{baseline}
	for _, p := range s.parts {
		items = append(items, w.titles[p])
	}
	return wrapped(start, items, " + ")
}

func (w *writer) writeOutputs() {
	target, classes, first := lang.Spell(w.target.Name), spelled(w.target.Classes), w.sums[0]
	chance := func(class int) string {
		if name := ChanceName(w.target.Classes[class]); !slices.Contains(w.taken, name) {
			return lang.Spell(name)
		}
		return w.fresh(ChanceName(w.target.Classes[class]))
	}
	w.linef("")
	switch w.classes {
	case 0:
		w.writeNumber(target, first)
	case 2:
		odds, second := w.fresh("log odds"), chance(1)
		w.commentf("The log-odds that %s is %s: a baseline, and the effects below. An effect of 0.7 doubles the odds.", target, classes[1])
		w.linef("%s\n", w.added("var "+odds+" = ", w.value(first.baseline), first))
		answers := slices.Clone(classes)
		if k := slices.Index(w.target.Classes, w.target.Name); k >= 0 { // unquoted, it would mean the output itself
			answers[k] = strconv.Quote(w.target.Name)
		}
		w.linef("output %s over (%s, %s) = when(%s > 0, %s, %s)", target, classes[0], classes[1], odds, answers[1], answers[0])
		w.linef("output %s 0..1 = 1 / (1 + exp(-%s))", second, odds)
	default:
		w.commentf("Each class has a score: a baseline, and the effects below. An effect of 0.7 doubles its odds against the others.")
		var scores, odds, chances []string
		for k, s := range w.sums {
			scores = append(scores, w.fresh("score of", w.target.Classes[k]))
			w.linef("%s", w.added("var "+scores[k]+" = ", w.value(s.baseline), s))
		}
		best, total := w.fresh("best score"), w.fresh("total odds")
		for _, score := range scores {
			odds = append(odds, fmt.Sprintf("exp(%s - %s)", score, best))
		}
		w.linef("\n%s)\n%s\n", wrapped("var "+best+" = max(", scores, ", "), wrapped("var "+total+" = ", odds, " + "))
		w.linef("%s)", wrapped("output "+target+" over (", classes, ", "))
		for k := range classes {
			chances = append(chances, chance(k))
			w.linef("output %s 0..1 = %s / %s", chances[k], odds[k], total)
		}
		w.linef("\n// The likeliest class wins.")
		floor := math.Inf(-1) // a class that has no effects never beats a like one with a higher baseline
		for _, s := range w.sums {
			if len(s.parts) == 0 {
				floor = max(floor, s.baseline)
			}
		}
		for k, s := range w.sums {
			if len(s.parts) > 0 || s.baseline >= floor {
				w.linef("if %s then %s is %s", chances[k], target, classes[k])
			}
		}
	}
	for _, f := range w.features {
		if way := map[float64]string{1: "rises", -1: "falls"}[f.direction]; way != "" {
			if w.classes == 2 {
				target = chance(1)
			}
			claim := fmt.Sprintf("%s %s with %s", target, way, w.names[f])
			w.linef("\npromise %q {\n  expect %s within %s\n}", strings.ReplaceAll(claim, "`", ""), claim, lang.FormatNumber(tune.Round(w.spread/1000, w.spread/1000, 1)))
		}
	}
}

func (w *writer) writeNumber(target string, s sum) {
	const exact = 1e-6 // a dispersion below which the sum is a law, and holds in corners that the data lacked
	inward := func(x, way float64) string {
		rounded := tune.Round(x, max(w.high-w.low, finest), 7)
		if len(lang.FormatNumber(x)) < 12 {
			rounded = x
		}
		if (rounded-x)*way < 0 {
			rounded = tune.Round(x+way*(w.high-w.low)*1e-6, w.high-w.low, 7)
		}
		return lang.FormatNumber(rounded)
	}
	low, high := inward(w.low, 1), inward(w.high, -1)
	switch baseline := w.value(s.baseline + w.origin/w.unit); {
	case len(s.parts) == 0:
		mean, _, _ := w.answer(s.baseline, 0)
		w.commentf("No column tells anything about %s, so this is its mean.", target)
		w.linef("output %s = %s", target, lang.FormatNumber(tune.Round(w.origin+w.unit*mean, cmp.Or(w.high-w.low, max(math.Abs(w.low), finest)*1e-9), 4)))
	case w.link == plain && w.dispersion < exact:
		w.commentf("A baseline, and the effects below.")
		w.linef("%s", w.added("output "+target+" = ", baseline, s))
	case w.link == plain:
		estimate := w.fresh("estimate")
		w.commentf("A baseline, and the effects below. The answer stays within what the data had.")
		w.linef("%s", w.added("var "+estimate+" = ", baseline, s))
		w.linef("output %s = clamp(%s, %s, %s)", target, estimate, low, high)
	case w.link == growth:
		level, usual := w.fresh("log factor"), w.unit*math.Exp(s.baseline)
		w.commentf("The effects below multiply the usual value of %s: 0.1 adds about 10%%, and 0.7 doubles it.", target)
		w.linef("%s", w.added("var "+level+" = ", w.titles[s.parts[0]], sum{parts: s.parts[1:]}))
		w.linef("output %s = clamp(%s * exp(%s), %s, %s)", target, lang.FormatNumber(tune.Round(usual, usual*w.grain, 1)), level, low, high)
	default:
		level := w.fresh("level")
		w.commentf("A baseline and the effects below place %s between %s and %s.", target, low, high)
		w.commentf("A level of 0 is halfway, one of 1 is 73%% of the way, and one of 2 is 88%%.")
		w.linef("%s", w.added("var "+level+" = ", w.value(s.baseline), s))
		w.linef("output %s = clamp(%s + %s / (1 + exp(-%s)), %[2]s, %[5]s)", target, low, lang.FormatNumber(tune.Round(w.unit, w.unit, 7)), level, high)
	}
}

func (w *writer) share(p *part) string {
	return fmt.Sprintf("// importance %s%%", lang.FormatNumber(tune.Round(100*p.importance/w.total, 100*p.importance/w.total, 2)))
}

func (w *writer) writeParts() {
	var tables []*part
	introduced, apart := false, true
	for _, s := range w.sums {
		for _, p := range s.parts {
			if p.isPair() {
				tables = append(tables, p)
				continue
			}
			if !introduced {
				w.linef("\n// Each effect is 0 on average. A curve joins its points [input, effect] by lines, and is level beyond them.")
				w.linef("// A default is the effect where the input is missing, or no rule names it.")
			}
			spell := w.curve
			if p.a.isCategory() {
				spell = w.groups
			}
			text := spell(p)
			long := strings.Contains(text, "\n")
			w.linef("%s%s", strings.Repeat("\n", count(apart || long)), text)
			introduced, apart = true, long
		}
		apart = true
	}
	if tables == nil {
		return
	}
	w.linef("\n// What two inputs add together, beyond their own effects. A number between two headings takes from both.")
	for _, p := range tables {
		w.linef("var %s { default: 0 } %s", w.titles[p], w.share(p))
	}
	w.linef("\nrules {\nand: product")
	for _, p := range tables {
		w.linef("")
		w.table(p)
	}
	w.linef("}")
}

// along spells the values of a number's knots as an expression.
func (w *writer) along(start string, f *feature, knots, values []float64) string {
	if len(knots) == 1 {
		return fmt.Sprintf("%swhen(%s is any, %s, 0)", start, w.names[f], w.value(values[0]))
	} else if f.isFlag() {
		return fmt.Sprintf("%swhen(%s, %s, %s)", start, w.names[f], w.value(values[1]), w.value(values[0]))
	}
	points := []string{w.names[f]}
	for i, x := range knots {
		points = append(points, fmt.Sprintf("[%s, %s]", lang.FormatNumber(x), w.value(values[i])))
	}
	return wrapped(start+"curve(", points, ", ") + ")"
}

func (w *writer) curve(p *part) string {
	text := w.along("var "+w.titles[p]+" = ", p.a.feature, p.knots, p.values)
	if p.a.hasGaps {
		text += fmt.Sprintf(" { default: %s }", w.value(p.values[len(p.knots)]))
	}
	return text + " " + w.share(p)
}

// headings spells the levels of an axis.
func (w *writer) headings(a *axis) (list []string) {
	list = spelled(a.elements)
	for _, x := range a.knots {
		list = append(list, lang.FormatNumber(x))
	}
	if a.hasRare {
		list = append(list, label(otherThan(a.elements)))
	}
	if a.hasGaps {
		list = append(list, "missing")
	}
	return list
}

// among spells the condition that a category has one of some elements.
func among(start, name string, elements []string) string {
	if len(elements) == 1 {
		return start + name + " is " + elements[0]
	}
	return wrapped(start+name+" in (", elements, ", ") + ")"
}

// groups writes a rule for each value of a category's effect. The default is for gaps if
// there are any, and else for the elements that the data lacked.
func (w *writer) groups(p *part) string {
	levels, values, fallback := w.headings(p.a), p.values, 0.0
	known := len(levels) - count(p.a.hasGaps)
	if p.a.hasGaps || p.a.hasRare {
		fallback = values[len(values)-1]
	} else if w.Rules > 0 { // which saves a rule
		fallback = slices.MinFunc(values, func(a, b float64) int { return cmp.Compare(math.Abs(a), math.Abs(b)) })
	}
	lines := []string{fmt.Sprintf("var %s { default: %s } %s", w.titles[p], w.value(fallback), w.share(p))}
	if p.a.hasGaps && !p.a.hasRare && w.Rules == 0 {
		levels, values, known = append(levels[:known], label(otherThan(p.a.elements))), append(slices.Clone(values[:known]), 0), known+1
	}
	for _, value := range slices.Backward(slices.Compact(slices.Sorted(slices.Values(values[:known])))) {
		var members []string
		for level, x := range values[:known] {
			if x == value {
				members = append(members, levels[level])
			}
		}
		if value != fallback || len(values) == 1 {
			lines = append(lines, fmt.Sprintf("%s then %s = %s", among("if ", w.names[p.a.feature], members), w.titles[p], w.value(value)))
		}
	}
	if len(lines) == 1 {
		return fmt.Sprintf("var %s = %s", w.titles[p], w.value(fallback))
	}
	return strings.Join(lines, "\n")
}

// table has the fewer levels down its side, unless that makes it too wide. Under a limit, each row is a rule.
func (w *writer) table(p *part) {
	const mostColumns = 17
	down, across, stride, step := p.a, p.b, p.b.size, 1
	if tall := w.Rules == 0 && max(down.size, across.size) > mostColumns; down.size > across.size != tall {
		down, across, stride, step = across, down, step, stride
	}
	columns := w.headings(across)
	if w.Rules == 0 {
		w.linef("table %s, %s -> %s {\n%s", w.names[down.feature], w.names[across.feature], w.titles[p], strings.Join(columns, " "))
	}
	for i, heading := range w.headings(down) {
		var values []float64
		var cells []string
		for j := range columns {
			values, cells = append(values, p.values[i*stride+j*step]), append(cells, w.value(p.values[i*stride+j*step]))
		}
		if w.Rules == 0 {
			w.linef("%s %s", heading, strings.Join(cells, " "))
			continue
		}
		if i < len(down.knots) && !down.isFlag() {
			w.commentf("Where %s is near %s:", w.names[down.feature], heading)
		}
		start := fmt.Sprintf("if %s then %s = ", w.holds(down, i), w.titles[p])
		if !across.isCategory() && !across.hasGaps {
			w.linef("%s", w.along(start, across.feature, across.knots, values))
			continue
		}
		text := "0" // for an element that the data lacked
		if !across.isCategory() {
			text = w.along("", across.feature, across.knots, values)
		}
		for j := len(across.knots); j < len(cells); j++ {
			text = fmt.Sprintf("when(%s, %s, %s)", w.holds(across, j), cells[j], text)
		}
		w.linef("%s%s", start, text)
	}
	if w.Rules == 0 {
		w.linef("}")
	}
}

// holds spells the degree of one level.
func (w *writer) holds(a *axis, level int) string {
	name := w.names[a.feature]
	switch {
	case level >= len(a.knots):
		return name + " is " + w.headings(a)[level]
	case a.isFlag():
		return strings.Repeat("not ", 1-level) + name
	}
	points := []string{name}
	for k := max(0, level-1); k < min(level+2, len(a.knots)); k++ {
		points = append(points, fmt.Sprintf("[%s, %d]", lang.FormatNumber(a.knots[k]), count(k == level)))
	}
	return "curve(" + strings.Join(points, ", ") + ")"
}
