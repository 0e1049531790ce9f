package parser_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/parser"
)

// An author writes models on 0..10 that are mostly classic, with now and then
// something that one format or another lacks.
type author struct {
	*rand.Rand
	odds int // against each such thing
}

func (a author) pick(choices ...string) string { return choices[a.IntN(len(choices))] }

func (a author) mostly(usual string, rare ...string) string {
	if a.IntN(a.odds) > 0 {
		return usual
	}
	return a.pick(rare...)
}

func (a author) shape() string {
	p := []int{a.IntN(13) - 1, a.IntN(11), a.IntN(11), a.IntN(13) - 1}
	slices.Sort(p)
	p[2], p[3] = max(p[2], p[0]+1), max(p[3], p[0]+1)
	form := a.mostly(
		a.pick("triangle(A, B, D)", "trapezoid(A, B, C, D)", "gauss(B, 1.5)", "ramp(A, D)", "ramp(D, A)", "bell(C, 2, 3)", "s_shape(A, D)", "sigmoid(B, -2)"),
		"0.5 * triangle(A, C, D)", "points(A, 0.2, D, 0.9)", "rectangle(A, D)", "trapezoid(-inf, -inf, A, D)", "gauss2(B, 1, C, 2)",
		"sigmoid_product(A, 2, D, -3)", "sigmoid_difference(A, 2, D, 2)", "cosine(B, 4)", "spike(C, 9)", "concave(A, D)", "z_shape(A, D)",
		"triangle(A, (A + D)/2, D)", "between(0.5 * triangle(A + 0.25, A + 0.5, D - 0.25), triangle(A, A + 0.5, D))", "abs(SELF - B)/4",
	)
	return strings.NewReplacer("A", fmt.Sprint(p[0]), "B", fmt.Sprint(p[1]), "C", fmt.Sprint(p[2]), "D", fmt.Sprint(p[3])).Replace(form)
}

func (a author) number() string {
	return a.mostly(a.pick("1", "4", "9.5", "2*a - b/4 + 1"),
		"-20", "a*b/10", "10*firing()", "clamp(a, 0, 10)", "ramp(2, 8)", "singleton(3)", "max(a, b, 2) - -1", "sqrt(abs(a)) + (b > 5)", "-a^2/pi")
}

func (a author) variable(role, name string, term func() string, settings ...string) string {
	items := []string{"low", "mid", "high"}
	if mostlyBare := a.IntN(4) == 0; !mostlyBare {
		for i := range items {
			items[i] += " = " + strings.ReplaceAll(term(), "SELF", name)
		}
	} else if a.IntN(a.odds) == 0 {
		items[1] += " = " + strings.ReplaceAll(term(), "SELF", name)
	}
	return fmt.Sprintf("%s %s 0..10 {\n%s\n}\n", role, name, strings.Join(append(items, settings...), "\n"))
}

func (a author) phrase(name string) string {
	return name + " is " + a.mostly("", "not ", "very ", "somewhat ", "not very ", "very not ", "extremely ") + a.pick("low", "mid", "high") +
		a.mostly("", "", "", "^2", "^3")
}

func (a author) rules(target string, sources ...string) string {
	var text strings.Builder
	for range 2 + a.IntN(6) {
		first, second := a.phrase(sources[0]), a.phrase(sources[1])
		condition := a.mostly(first+a.pick(" and ", " and ", " or ")+second,
			first, "not "+first, "not ("+first+" or "+second+")", "a is any", a.phrase("a")+" and ("+first+" or "+second+")")
		conclusion := a.mostly(a.phrase(target), a.phrase(target)+" and "+a.phrase(target), target+" = 5")
		fmt.Fprintf(&text, "if %s then %s%s\n", condition, conclusion, a.pick("", "", " with 0.5"))
	}
	return text.String()
}

func (a author) model() string {
	term, defuzzify := a.shape, a.mostly("", "defuzzify: bisector", "defuzzify: largest_of_max", "defuzzify: weighted_average")
	if a.IntN(3) == 0 {
		term, defuzzify = a.number, a.mostly("", "defuzzify: centroid", "defuzzify: weighted_sum")
	}
	outside := func() string {
		return a.pick("", "outside: extend", a.mostly("", "outside: saturate", "outside: error"))
	}
	output := func(name string) string {
		return a.variable("output", name, term, defuzzify, outside(), a.mostly("", "aggregate: sum", "aggregate: bounded_sum"),
			a.mostly("", "default: 3", "default: 12", "default: previous", "default: previous or 1"), a.mostly("", "pass: degree or 0", "pass: value"))
	}
	group := func(rules string) string {
		return fmt.Sprintf("rules {\n%s\n%s\n%s\n%s\n%s}\n", a.pick("", "and: product", a.mostly("", "and: einstein_product", "or: algebraic_sum")),
			a.pick("", "then: product"), a.mostly("", "hedges: firing"), a.mostly("", "activation: above(0.21)", "activation: first(2, 0.01)", "activation: proportional"), rules)
	}
	text := a.variable("input", "a", a.shape, outside()) + a.variable("input", "b", a.shape, outside()) + output("y")
	if a.IntN(3) == 0 {
		text += output("z") + group(a.rules("z", "a", a.pick("b", "y")))
	}
	return text + group(a.rules("y", "a", "b"))
}

// randomModels are those of so many tries that compile.
func randomModels(tries int) (models []*plan.Model) {
	for seed := range uint64(tries) {
		a := author{rand.New(rand.NewPCG(seed, 0)), []int{8, 25, 100}[seed%3]}
		if file, err := parser.Read(fmt.Sprint("random", seed, ".fzr"), strings.NewReader(a.model()), nil); err == nil {
			if model, err := compiler.Compile(file); err == nil {
				models = append(models, model)
			}
		}
	}
	return models
}

func TestRandomModelsConvertExactlyOrNotAtAll(t *testing.T) {
	converted := map[string]int{}
	for _, model := range randomModels(300) {
		records := randomRecords(model, 25, 0.15)
		for _, extension := range foreign {
			if other := convert(t, model, extension); other != nil {
				requireSame(t, model, other, records)
				requireSame(t, model, convert(t, other, ".fzr"), records)
				converted[extension]++
			}
		}
	}
	for _, extension := range foreign {
		assert.Greater(t, converted[extension], 50, extension)
	}
}
