package trie_test

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/fzr-lang/fzr/lang"
)

// This file decides patterns by trying every mapping.

// A literal is an atom, or the comparison "<" of two numbers.
type literal struct {
	name string
	args []string
	not  bool
}

func (l literal) atom() string {
	args := l.args
	if l.name == "<" {
		return args[0] + " < " + args[1]
	}
	if l.name == "s" {
		args = slices.Sorted(slices.Values(args))
	}
	if len(args) == 0 {
		return l.name
	}
	return l.name + "(" + strings.Join(args, ", ") + ")"
}

func (l literal) String() string {
	if l.not {
		return "not " + l.atom()
	}
	return l.atom()
}

func (l literal) binds() bool { return !l.not && l.name != "<" }

type mapping map[string]string

// under returns the literal with its bound variables replaced, and whether those are all.
func (l literal) under(m mapping) (result literal, ground bool) {
	l.args, ground = slices.Clone(l.args), true
	for i, arg := range l.args {
		if value, bound := m[arg]; bound {
			l.args[i] = value
		} else if lang.IsLogicVariable(arg) {
			ground = false
		}
	}
	return l, ground
}

type conjunction []literal

func (c conjunction) String() string {
	texts := make([]string, len(c))
	for i, l := range c {
		texts[i] = l.String()
	}
	return strings.Join(texts, ", ")
}

func (c conjunction) distinct() (result conjunction) {
	for _, l := range c {
		if !slices.ContainsFunc(result, func(earlier literal) bool { return earlier.String() == l.String() }) {
			result = append(result, l)
		}
	}
	return result
}

func (c conjunction) variables() (names []string) {
	for _, l := range c {
		for _, arg := range l.args {
			if lang.IsLogicVariable(arg) && !slices.Contains(names, arg) {
				names = append(names, arg)
			}
		}
	}
	return names
}

func isNumeric(arg string) bool { return strings.ContainsAny(arg[:1], "MN0123456789") }

// A world is an object, with what its model says of all objects.
type world struct {
	facts, denied     map[string]bool
	elements, numbers []string
	strict            []string
	nevers            []conjunction
}

func (w *world) holds(l literal, m mapping) bool {
	l, ground := l.under(m)
	if ground && l.name == "<" {
		x, _ := strconv.Atoi(l.args[0])
		y, _ := strconv.Atoi(l.args[1])
		return x < y
	}
	return ground && w.facts[l.atom()] != l.not
}

// each visits every mapping of some variables that extends m, or every partial one.
func (w *world) each(variables []string, partial bool, m mapping, visit func(mapping)) {
	if len(variables) == 0 {
		visit(m)
		return
	}
	v, values := variables[0], w.elements
	if _, pinned := m[v]; pinned || partial {
		if w.each(variables[1:], partial, m, visit); pinned {
			return
		}
	}
	if isNumeric(v) {
		values = w.numbers
	}
	for _, value := range values {
		if isNumeric(v) || !slices.Contains(slices.Collect(maps.Values(m)), value) {
			m[v] = value
			w.each(variables[1:], partial, m, visit)
			delete(m, v)
		}
	}
}

func (w *world) embeddings(c conjunction) (list []mapping) {
	w.each(c.variables(), false, mapping{}, func(m mapping) {
		if !slices.ContainsFunc(c, func(l literal) bool { return !w.holds(l, m) }) {
			list = append(list, maps.Clone(m))
		}
	})
	return list
}

func (w *world) usesAll(c conjunction, m mapping) bool {
	return !slices.ContainsFunc(w.elements, func(element string) bool {
		return !slices.ContainsFunc(c, func(l literal) bool {
			l, _ = l.under(m)
			return l.binds() && slices.Contains(l.args, element)
		})
	})
}

// refuted looks at a ground literal that does not hold.
func (w *world) refuted(l literal) bool {
	if l.not || w.denied[l.atom()] {
		return true
	}
	supposed := *w
	supposed.facts = maps.Clone(w.facts)
	supposed.facts[l.atom()] = true
	for _, arg := range l.args {
		if !isNumeric(arg) && !slices.Contains(w.elements, arg) {
			supposed.elements = append(slices.Clone(w.elements), arg)
		}
	}
	for _, never := range w.nevers {
		for _, m := range supposed.embeddings(never) {
			if slices.ContainsFunc(never, func(part literal) bool { part, _ = part.under(m); return part.String() == l.String() }) {
				return true
			}
		}
	}
	return false
}

// judge returns how many literals a partial mapping matches, or −1 if it is no
// fragment or a contradictory one.
func (w *world) judge(c conjunction, m mapping, refuted map[string]bool) (matched int) {
	supported := map[string]bool{}
	for _, l := range c {
		bound, ground := l.under(m)
		switch {
		case w.holds(l, m):
			for _, arg := range l.args {
				supported[arg] = supported[arg] || l.binds()
			}
			matched++
		case slices.Contains(w.strict, l.name) && !slices.Equal(bound.args, l.args):
			return -1
		case ground && l.name != "<":
			if _, known := refuted[bound.String()]; !known {
				refuted[bound.String()] = w.refuted(bound)
			}
			if refuted[bound.String()] {
				return -1
			}
		}
	}
	for v := range m {
		if !supported[v] {
			return -1
		}
	}
	return matched
}

// best returns the most literals that a fragment with some pins matches, and all that do.
func (w *world) best(c conjunction, pins mapping) (most int, all []mapping) {
	refuted := map[string]bool{}
	w.each(c.variables(), true, maps.Clone(pins), func(m mapping) {
		matched := w.judge(c, m, refuted)
		if matched > most {
			most, all = matched, nil
		}
		if matched == most && most > 0 {
			all = append(all, maps.Clone(m))
		}
	})
	return most, all
}

func (m mapping) String() string { return fmt.Sprint(map[string]string(m)) }
