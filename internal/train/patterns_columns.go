package train

import (
	"fmt"
	"math"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/fzr-lang/fzr/internal/kernel/patterns"
	"github.com/fzr-lang/fzr/internal/plan/trie"
	"github.com/fzr-lang/fzr/internal/train/cells"
	"github.com/fzr-lang/fzr/internal/train/dataset"
	"github.com/fzr-lang/fzr/lang"
)

// This file finds the columns of facts that describe elements, with labels or with measurements.

type factColumn struct {
	relation int32
	index    int
}

// A view is a relation with some columns held at one label each, as atom(A, carbon) is.
type view struct {
	relation int32
	labels   map[int]string // by column
}

// labelColumns finds those that hold a few words again and again, of which no other fact says anything.
// Names that end in a digit, such as p1 and p2, are taken for elements.
func (d *description) labelColumns(examples []*described) map[factColumn]bool {
	const mostLabels, fewestUses = 200, 5
	words, uses, isElement := map[factColumn]map[string]bool{}, map[factColumn]int{}, map[factColumn]bool{}
	for _, example := range examples {
		isSubject := make([]bool, len(example.texts))
		for _, l := range example.literals {
			if len(l.Args) > 0 && l.Args[0] >= 0 {
				isSubject[l.Args[0]] = true
			}
		}
		for _, l := range example.literals {
			for i := 1; i < len(l.Args) && !d.entries[l.Relation].Symmetric; i++ {
				c, v := factColumn{l.Relation, i}, l.Args[i]
				if v < 0 || isElement[c] {
					continue
				} else if words[c] == nil {
					words[c] = map[string]bool{}
				}
				words[c][example.texts[v]], uses[c] = true, uses[c]+1
				isElement[c] = isSubject[v] || len(words[c]) > mostLabels
			}
		}
	}
	labels := map[factColumn]bool{}
	for c := range words {
		numbered := 0
		for word := range words[c] {
			if last, _ := utf8.DecodeLastRuneInString(word); unicode.IsDigit(last) {
				numbered++
			}
			isElement[c] = isElement[c] || checkSpellable(word) != nil
		}
		labels[c] = !isElement[c] && 2*numbered <= len(words[c]) && uses[c] >= fewestUses*len(words[c])
	}
	return labels
}

// viewObjects makes a relation of each view. One of a single element may be a type.
func (w *weighing) viewObjects(examples []*described) {
	isLabel, numbers := w.labelColumns(examples), map[string]int32{}
	for _, example := range examples {
		object, elements := make([]patterns.Literal, 0, len(example.literals)), make([]patterns.Arg, len(example.texts))
		count := patterns.Arg(0)
		for _, l := range example.literals {
			key, args, entry := []byte{byte(l.Relation), byte(l.Relation >> 8), byte(l.Relation >> 16)}, make([]patterns.Arg, 0, len(l.Args)), w.entries[l.Relation]
			var labels map[int]string
			entry.Numbers = 0
			for i, arg := range l.Args {
				switch {
				case arg < 0:
					entry.Numbers, args = entry.Numbers|1<<len(args), append(args, arg)
				case i > 0 && isLabel[factColumn{l.Relation, i}]:
					if labels == nil {
						labels = map[int]string{}
					}
					labels[i], key, entry.Strict = example.texts[arg], fmt.Appendf(key, "%q", example.texts[arg]), true
				default:
					if elements[arg] == 0 {
						count++
						elements[arg] = count
					}
					args = append(args, elements[arg]-1)
				}
			}
			number, known := numbers[string(key)]
			if entry.Arity = len(args); !known {
				number = int32(len(w.views))
				numbers[string(key)], w.views, w.Relations = number, append(w.views, view{l.Relation, labels}), append(w.Relations, entry)
			}
			object = append(object, patterns.Literal{Relation: number, Args: args})
		}
		w.Objects = append(w.Objects, object)
	}
}

func (w *weighing) viewedAtom(l patterns.Literal) lang.Expr {
	v := w.views[l.Relation]
	args := make([]lang.Expr, w.entries[v.relation].Arity)
	for i := range args {
		if label, isLabel := v.labels[i]; isLabel {
			args[i] = &lang.String{Value: label}
		} else {
			args[i], l.Args = variableName(l.Args[0]), l.Args[1:]
		}
	}
	return w.atom(w.relations[v.relation].Name, args)
}

// stretchMeasurements puts the constant of a range in place of each number of the examples that are to
// be stored. A column of a few whole numbers holds codes or counts, which stay as they are.
func (d *description) stretchMeasurements(examples []*described) {
	numbers := map[factColumn][]float64{}
	eachNumber := func(visit func(factColumn, *patterns.Arg)) {
		for _, example := range examples {
			for _, l := range example.literals {
				for i := range l.Args {
					if l.Args[i] < 0 {
						visit(factColumn{l.Relation, i}, &l.Args[i])
					}
				}
			}
		}
	}
	eachNumber(func(c factColumn, arg *patterns.Arg) { numbers[c] = append(numbers[c], d.numbers[^*arg]) })
	ends := map[factColumn][]float64{}
	for c, list := range numbers {
		slices.Sort(list)
		if len(slices.Compact(slices.Clone(list))) > dataset.FewValues || slices.ContainsFunc(list, func(x float64) bool { return x != math.Floor(x) }) {
			ends[c] = slices.Concat([]float64{math.Inf(-1)}, cells.NaturalCuts(list), []float64{math.Inf(1)})
		}
	}
	// The old clauses' constants come first, and the examples' are numbered anew.
	read, constants := d.numbers, map[[2]float64]patterns.Arg{}
	d.numbers, d.ranges = slices.Clone(read[:d.oldNumbers]), map[patterns.Arg][2]float64{}
	for x, arg := range d.numberOf {
		if int(^arg) >= d.oldNumbers {
			delete(d.numberOf, x)
		}
	}
	eachNumber(func(c factColumn, arg *patterns.Arg) {
		x := read[^*arg]
		if ends[c] == nil {
			*arg = d.constant(x)
			return
		}
		above := slices.IndexFunc(ends[c], func(end float64) bool { return end > x })
		stretch := [2]float64{ends[c][above-1], ends[c][above]}
		if constants[stretch] == 0 {
			constants[stretch], d.numbers = ^patterns.Arg(len(d.numbers)), append(d.numbers, math.NaN())
			d.ranges[constants[stretch]] = stretch
		}
		*arg = constants[stretch]
	})
	for i := 0; i < len(examples) && len(d.ranges) > 0; i++ {
		examples[i].literals = distinctLiterals(examples[i].literals, d.entries)
	}
}

func distinctLiterals(literals []patterns.Literal, relations []patterns.Relation) []patterns.Literal {
	seen := map[string]bool{}
	return slices.DeleteFunc(literals, func(l patterns.Literal) bool {
		key := trie.Key(trie.Normal(l, relations))
		isOld := seen[key]
		seen[key] = true
		return isOld
	})
}
