// Package dimacs reads the .cnf files of SAT and the .wcnf files of MaxSAT. Each
// becomes a model whose one output, state, is a hopfield block.
package dimacs

import (
	"math"
	"strconv"
	"strings"

	"github.com/fzr-lang/fzr/lang"
)

// Limits of a DIMACS file.
const (
	MaxSize  = 1 << 30 // bytes
	MaxAtoms = 20_000_000
)

// ParseCNF reads clauses that are all hard, unless the header is that of WCNF.
func ParseCNF(source *lang.Source) (*lang.File, error) { return parse(source, false) }

// ParseWCNF reads weighted clauses: under a header with a top weight, under one
// without, or with no header and `h` before the hard ones.
func ParseWCNF(source *lang.Source) (*lang.File, error) { return parse(source, true) }

func parse(source *lang.Source, maxSAT bool) (*lang.File, error) {
	r := &reader{scanner: scanner{source: source}, weighted: maxSAT, declared: -1, top: lang.HardWeight}
	if fault := r.file(maxSAT); fault != nil {
		return nil, lang.Diagnostics{fault}
	}
	at := source.At(0, 0)
	r.clauses.Pos = at
	block := &lang.Engine{Pos: at, Name: &lang.Name{Pos: at, Text: "hopfield"}, Body: &lang.Block{Statements: []lang.Statement{&r.clauses}}}
	state := &lang.Variable{Notes: lang.Notes{Pos: at}, Role: lang.Output, Names: []*lang.Name{{Pos: at, Text: "state"}}, Value: block}
	return &lang.File{Source: source, Statements: []lang.Statement{state}}, nil
}

type reader struct {
	scanner
	clauses   lang.Numbered
	weighted  bool // each clause starts with its weight
	header    lang.Pos
	declared  int // clauses, or -1 without a header
	top       uint64
	softTotal uint64
}

func (r *reader) file(maxSAT bool) *lang.Diagnostic {
	if r.next(); r.word == "p" {
		if fault := r.readHeader(); fault != nil {
			return fault
		}
	} else if !maxSAT && strings.TrimSpace(r.source.Text) == "" { // WCNF needs no header, so its empty problem is an empty file
		return lang.Errorf(r, "syntax", "the file has neither a header nor a clause")
	}
	text := r.source.Text
	lines := strings.Count(text, "\n") + 1
	r.clauses.Literals = make([]int32, 0, min(lines+strings.Count(text, " "), len(text)/2))
	r.clauses.Starts = make([]int32, 0, min(lines, max(r.declared, 0)))
	if maxSAT || r.weighted {
		r.clauses.Weights = make([]uint64, 0, cap(r.clauses.Starts))
	}
	for r.word != "" && len(r.clauses.Starts) != r.declared {
		if fault := r.clause(); fault != nil {
			return fault
		}
	}
	if r.word == "0" { // what is left of SATLIB's last two lines, where the % has been removed
		r.next()
	}
	switch found := len(r.clauses.Starts); {
	case found < r.declared:
		return lang.Errorf(r.header, "syntax", "the header declares %d clauses, but the file has %d", r.declared, found).Hintf("is the file cut off?")
	case r.word != "":
		return lang.Errorf(r, "syntax", "the file goes on after the %d clauses that its header declares", r.declared)
	}
	return nil
}

func (r *reader) readHeader() *lang.Diagnostic {
	r.header = r.Position()
	var fields []string
	for r.next(); r.word != "" && !r.startsLine && len(fields) <= 4; r.next() {
		fields, r.header = append(fields, r.word), r.header.To(r.Position())
	}
	malformed := lang.Errorf(r.header, "syntax", "the header is `p cnf VARIABLES CLAUSES` or `p wcnf VARIABLES CLAUSES [TOP]`")
	if len(fields) < 3 || len(fields) > 4 || fields[0] != "wcnf" && (fields[0] != "cnf" || len(fields) > 3) {
		return malformed
	}
	numbers := []uint64{0, 0, lang.HardWeight}
	for i, field := range fields[1:] {
		var err error
		if numbers[i], err = strconv.ParseUint(field, 10, 64); err != nil {
			return malformed
		}
	}
	if numbers[0] > MaxAtoms || numbers[1] > MaxSize/2 {
		return lang.Errorf(r.header, "limit", "a DIMACS file is limited to %d variables and %d MB", MaxAtoms, MaxSize>>20)
	}
	r.weighted, r.clauses.Atoms, r.declared, r.top = fields[0] == "wcnf", int(numbers[0]), int(numbers[1]), numbers[2]
	return nil
}

func (r *reader) clause() *lang.Diagnostic {
	start := r.Position()
	r.clauses.Starts = append(r.clauses.Starts, start.Start)
	if r.clauses.Weights != nil {
		weight, fault := r.weight()
		if fault != nil {
			return fault
		}
		r.clauses.Weights = append(r.clauses.Weights, weight)
	}
	for ; r.word != ""; r.next() {
		literal, err := strconv.Atoi(r.word)
		switch atom := max(literal, -literal); {
		case err != nil || atom < 0 || atom > math.MaxInt32:
			return lang.Errorf(r, "syntax", "expected a variable's number, with or without a minus, or the 0 that ends a clause")
		case atom <= r.clauses.Atoms:
		case r.declared >= 0:
			return lang.Errorf(r, "syntax", "variable %d is beyond the %d that the header declares", atom, r.clauses.Atoms)
		case atom > MaxAtoms:
			return lang.Errorf(r, "limit", "a DIMACS file is limited to %d variables", MaxAtoms)
		default:
			r.clauses.Atoms = atom
		}
		if r.clauses.Literals = append(r.clauses.Literals, int32(literal)); literal == 0 {
			r.next()
			return nil
		}
	}
	return lang.Errorf(start, "syntax", "the last clause does not end in 0").Hintf("is the file cut off?")
}

func (r *reader) weight() (uint64, *lang.Diagnostic) {
	if !r.weighted { // MaxSAT under `p cnf` counts the violated clauses
		return 1, nil
	}
	defer r.next()
	weight, err := strconv.ParseUint(r.word, 10, 64)
	switch {
	case r.word == "h" || err == nil && weight >= r.top:
		return lang.HardWeight, nil
	case err != nil:
		return 0, lang.Errorf(r, "syntax", "expected h, or a weight that is a whole number from 0 up to 2^64")
	case weight >= lang.HardWeight-r.softTotal:
		return 0, lang.Errorf(r, "limit", "the soft weights must sum to less than 2^64 - 1")
	}
	r.softTotal += weight
	return weight, nil
}

// A scanner steps through the words outside comments.
type scanner struct {
	source     *lang.Source
	word       string // "" at the end
	end        int    // of the word
	startsLine bool
}

func (s *scanner) Position() lang.Pos { return s.source.At(s.end-len(s.word), s.end) }

func (s *scanner) next() {
	text, at := s.source.Text, s.end
	s.startsLine = at == 0
	for ; at < len(text); at++ {
		if isSpace(text[at]) {
			s.startsLine = s.startsLine || text[at] == '\n'
			continue
		}
		if text[at] != 'c' || s.word == "p" && !s.startsLine { // where it starts cnf
			break
		}
		comment, _, _ := strings.Cut(text[at:], "\n")
		at += len(comment) - 1
	}
	s.end = at
	const dosEnd = '\x1a'
	if at < len(text) && text[at] != '%' && text[at] != dosEnd { // % ends a SATLIB file
		for s.end < len(text) && !isSpace(text[s.end]) {
			s.end++
		}
	}
	s.word = text[at:s.end]
}

func isSpace(b byte) bool { return b == ' ' || '\t' <= b && b <= '\r' }
