// Package automaton compiles a regular expression, with a deterministic automaton for ASCII
// text. It is the subset construction on the program that package regexp itself runs.
package automaton

import (
	"encoding/binary"
	"regexp"
	"regexp/syntax"
	"slices"
	"unicode/utf8"

	"github.com/fzr-lang/fzr/internal/kernel/text"
)

// Past these sizes a pattern goes without an automaton.
const maxInstructions, maxEntries = 1000, 1 << 13

// Compile returns the pattern, or the error of package regexp.
func Compile(source string) (*text.Pattern, error) {
	compiled, err := regexp.Compile(source)
	if err != nil {
		return nil, err
	}
	tree, _ := syntax.Parse(source, syntax.Perl) // regexp has just done both
	program, _ := syntax.Compile(tree.Simplify())
	pattern := &text.Pattern{Regexp: compiled}
	if len(program.Inst) <= maxInstructions {
		classes, members := classify(program)
		if pattern.Next = transitions(program, members); pattern.Next != nil {
			pattern.Classes = string(classes)
		}
	}
	return pattern, nil
}

// kindOf stands for all the runes that ^, $ and \b cannot tell from r.
func kindOf(r rune) rune {
	switch {
	case r == '\n':
		return r
	case syntax.IsWordChar(r):
		return 'a'
	}
	return ' '
}

// classify groups the bytes that the program treats alike, and returns a member of each class. The first is the text's end.
func classify(program *syntax.Prog) (classes []byte, members []rune) {
	known, members := map[string]byte{}, []rune{-1}
	for r := range rune(utf8.RuneSelf) {
		key := []byte{byte(kindOf(r))}
		for i := range program.Inst {
			if inst := &program.Inst[i]; inst.Op >= syntax.InstRune && inst.MatchRune(r) {
				key = binary.AppendUvarint(key, uint64(i))
			}
		}
		if known[string(key)] == 0 {
			known[string(key)], members = byte(len(members)), append(members, r)
		}
		classes = append(classes, known[string(key)])
	}
	return classes, members
}

// A state is the instructions that wait after some rune.
type state struct {
	after   rune
	waiting []uint32
}

// transitions returns nil if there would be too many.
func transitions(program *syntax.Prog, members []rune) []uint16 {
	next, rows := make([]uint16, text.Start), map[string]uint16{}
	anchored := program.StartCond()&syntax.EmptyBeginText != 0
	for states, i := []state{{after: -1}}, 0; i < len(states); i++ {
		for _, r := range members {
			waiting, matched := step(program, states[i], r)
			if matched {
				next = append(next, text.Matched)
				continue
			} else if r < 0 || anchored && waiting == nil {
				next = append(next, text.Failed)
				continue
			}
			key := []byte{byte(kindOf(r))}
			for _, pc := range waiting {
				key = binary.AppendUvarint(key, uint64(pc))
			}
			if rows[string(key)] == 0 {
				if len(states)*len(members) > maxEntries {
					return nil
				}
				rows[string(key)] = uint16(text.Start + len(states)*len(members))
				states = append(states, state{kindOf(r), waiting})
			}
			next = append(next, rows[string(key)])
		}
	}
	return next
}

// step takes a state over one rune. A match may start at any place.
func step(program *syntax.Prog, from state, r rune) (waiting []uint32, matched bool) {
	context, seen := syntax.EmptyOpContext(from.after, r), make([]bool, len(program.Inst))
	for open := append([]uint32{uint32(program.Start)}, from.waiting...); len(open) > 0; open = open[1:] {
		if seen[open[0]] {
			continue
		}
		seen[open[0]] = true
		switch inst := &program.Inst[open[0]]; inst.Op {
		case syntax.InstMatch:
			return nil, true
		case syntax.InstFail:
		case syntax.InstAlt, syntax.InstAltMatch:
			open = append(open, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstNop:
			open = append(open, inst.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^context == 0 {
				open = append(open, inst.Out)
			}
		default:
			if r >= 0 && inst.MatchRune(r) {
				waiting = append(waiting, inst.Out)
			}
		}
	}
	slices.Sort(waiting)
	return slices.Compact(waiting), false
}
