package parser

import (
	"slices"
	"strconv"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/fzr-lang/fzr/lang"
)

const ruleUsage = "a rule reads: if x is low and y is high then z is small"

func (p *parser) rule(tokens []lexer.Token) form {
	return p.sentence(tokens, ruleUsage, func(s *stream) lang.Statement {
		after := func(keyword, capitals string) lang.Expr {
			if !s.accept(keyword, capitals) {
				panic(p.expected(strconv.Quote(keyword), *s.Peek()))
			}
			return p.part(s)
		}
		rule := &lang.Rule{Override: s.accept("override"), Condition: after("if", "IF"), Conclusions: lang.Operands(after("then", "THEN"), "and")}
		if s.accept("with", "WITH") {
			if next := *s.Peek(); next.Type != numberToken && !slices.Contains([]string{"-", "+", "inf"}, next.Value) {
				panic(p.expected("a number", next))
			}
			rule.Weight = p.number(s)
		}
		return rule
	})
}

type groupSyntax struct {
	Name name `parser:"'rules' @@?"`
}

func (p *parser) ruleGroup(tokens []lexer.Token) form {
	parsed := parse[groupSyntax](p, tokens, "a group reads: rules name { … }")
	if parsed == nil {
		return form{}
	}
	group := &lang.RuleGroup{Name: optional[*lang.Name](parsed.Name)}
	return form{statement: group, body: &group.Body, scope: groupBody, needsBody: true}
}

func (p *parser) groupStatement(tokens []lexer.Token) form {
	switch first := tokens[0].Value; {
	case isSetting(tokens):
		return p.setting(tokens)
	case first == "if" || first == "IF" || first == "override":
		return p.rule(tokens)
	case first == "table":
		return p.table(tokens)
	}
	return p.unknownStatement(tokens[0], "if", "override", "table")
}

func startsRule(last, next lexer.Token) bool {
	return next.Value == "if" && last.Value != "override"
}

type tableSyntax struct {
	Down   reference `parser:"'table' @@ ','"`
	Across reference `parser:"@@ '->'"`
	Target name      `parser:"@@"`
}

func (p *parser) table(tokens []lexer.Token) form {
	parsed := parse[tableSyntax](p, tokens, "a table reads: table a, b -> c { … }")
	if parsed == nil {
		return form{}
	}
	table := &lang.Table{
		Down: parsed.Down.(*lang.Name), Across: parsed.Across.(*lang.Name), Target: parsed.Target.(*lang.Name),
	}
	return form{statement: table, body: &table.Body, scope: tableBody, needsBody: true}
}

type rowSyntax struct {
	Cells []struct {
		Empty  bool   `parser:"  @'empty cell'"`
		Number number `parser:"| @@"`
		Name   name   `parser:"| @@"`
	} `parser:"@@+"`
}

func (p *parser) tableRow(tokens []lexer.Token) form {
	for i, token := range tokens {
		// A dash is a sign only where it touches a number.
		if token.Value == "-" && (tokens[i+1].Type != numberToken || tokens[i+1].Pos.Offset > token.Pos.Offset+1) {
			tokens[i].Value = "empty cell"
		}
	}
	parsed := parse[rowSyntax](p, tokens, "a row holds terms, numbers and -, parted by spaces")
	if parsed == nil {
		return form{}
	}
	row := &lang.TableRow{Cells: make([]lang.Expr, len(parsed.Cells))}
	for i, cell := range parsed.Cells {
		if cell.Number != nil {
			row.Cells[i] = cell.Number
		} else if cell.Name != nil {
			row.Cells[i] = cell.Name
		}
	}
	return form{statement: row}
}
