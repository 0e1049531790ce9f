package parser

import (
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/fzr-lang/fzr/lang"
)

type decisionSyntax struct {
	Policy  string      `parser:"'table' @('first' | 'unique')"`
	Inputs  []lang.Expr `parser:"@@ (',' @@)* '->'"`
	Outputs []name      `parser:"@@ (',' @@)*"`
}

func (s decisionSyntax) build(*reader) parsed {
	table := &lang.Table{Policy: s.Policy, Inputs: s.Inputs, Outputs: each[*lang.Name](s.Outputs)}
	return parsed{statement: table, body: &table.Body, scope: decisionBody, needsBody: true}
}

// hasPolicy tells `table first a -> b` from the grid of a variable named first.
func hasPolicy(tokens []lexer.Token) bool {
	return (tokens[1].Value == lang.First || tokens[1].Value == lang.Unique) && tokens[2].Value != "," && tokens[2].Value != "."
}

// decisionRow is a leaf: a *lang.TableRow.
type decisionRow lang.Statement

type decisionRowSyntax struct {
	Row decisionRow `parser:"@@"`
}

func (s decisionRowSyntax) build(*reader) parsed { return parsed{statement: s.Row} }

func (r *reader) decisionRow() decisionRow {
	row := &lang.TableRow{}
	for more := true; more; more = r.skip("|") {
		cell := lang.Cell{Pos: r.at(*r.Peek())}
		for more := !r.dash(); more; more = r.skip(",") {
			cell.Tests = append(cell.Tests, r.cellTest())
			cell.Pos = cell.To(r.at(r.Range(r.RawCursor()-1, r.RawCursor())[0]))
		}
		row.Conditions = append(row.Conditions, cell)
	}
	if !r.skip("->") {
		panic(r.expected(`"|" or "->"`, *r.Peek()))
	}
	for more := true; more; more = r.skip("|") {
		var result lang.Expr
		if !r.dash() {
			result = r.expression()
		}
		row.Cells = append(row.Cells, result)
	}
	return row
}

func (r *reader) skip(sign string) bool {
	found := r.Peek().Value == sign
	if found {
		r.Next()
	}
	return found
}

// dash skips a minus that is a whole cell.
func (r *reader) dash() bool {
	if r.Peek().Value != "-" {
		return false
	}
	next := r.second()
	return (next.EOF() || next.Value == "|" || next.Value == "->") && r.skip("-")
}

func (r *reader) cellTest() (test lang.CellTest) {
	if sign := *r.Peek(); sign.Type == symbolToken && lang.Precedence(sign.Value) == lang.CompareLevel {
		test.Op = r.Next().Value
	}
	for test.Op == "" && r.Peek().Type == nameToken && r.second().Type == nameToken && len(test.Hedges) < lang.MaxNesting {
		test.Hedges = append(test.Hedges, r.name())
	}
	if token := *r.Peek(); token.Value == "not" {
		panic(lang.Errorf(r.at(token), "syntax", "not stands only before a term").Hintf("write != before a value"))
	}
	test.Value = r.climb(lang.SumLevel)
	if _, isName := test.Value.(*lang.Name); test.Hedges != nil && !isName {
		panic(lang.Errorf(test.Value, "syntax", "expected a term after %s", test.Hedges[0].Text))
	}
	if test.Op == "" && test.Hedges == nil && r.skip("..") {
		test.High = r.climb(lang.SumLevel)
	}
	return test
}
