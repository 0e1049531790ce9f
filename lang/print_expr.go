package lang

import (
	"math"
	"strconv"
	"strings"

	"github.com/fzr-lang/fzr/internal/kernel/spell"
)

// expr prints e, in parentheses if it binds more loosely than level.
func (p *printer) expr(e Expr, level int) {
	if levelOf(e) < level {
		p.write("(")
		defer p.write(")")
	}
	switch e := e.(type) {
	case *Name:
		p.write(e.spelling())
	case *Number:
		if p.write(e.Text); e.Text == "" {
			p.write(FormatNumber(e.Value))
		}
	case *String:
		p.write(strconv.Quote(e.Value))
	case *List:
		p.bracketed("[", e.Pos, e.Items, "]")
	case *Paren:
		p.bracketed("(", e.Pos, []Expr{e.X}, ")")
	case *Call:
		p.write(e.Func.spelling())
		p.bracketed("(", e.Pos, e.Args, ")")
	case *Attribute:
		p.write(e.Of.spelling(), ".", e.Name.spelling())
	case *Unary:
		if p.write(e.Op); e.Op == "not" {
			p.write(" ")
		}
		p.expr(e.X, levelOf(e))
	case *Binary:
		p.binary(e, " ")
	case *Is:
		p.is(e)
	case *In:
		if p.expr(e.X, SumLevel); e.Not {
			p.write(" not")
		}
		p.bracketed(" in (", Pos{Source: e.Source, Start: e.X.Position().End}, e.Items, ")")
	case *Aggregate:
		p.aggregate(e)
	case *With:
		p.expr(e.Fact, 0)
		p.tail("", Tail{Weight: e.Degree})
	case *Engine:
		if p.write(e.Name.Text); e.Args != nil {
			p.bracketed("(", e.Pos, e.Args, ")")
		}
	}
	p.last = e.Position()
}

func levelOf(e Expr) int {
	switch e := e.(type) {
	case *Binary:
		return Precedence(e.Op)
	case *Is, *In:
		return CompareLevel
	case *Unary:
		if e.Op == "not" {
			return NotLevel
		}
		return SignLevel
	case *Number:
		if math.Signbit(e.Value) {
			return SignLevel
		}
	}
	return OperandLevel
}

func (p *printer) binary(e *Binary, space string) {
	level := Precedence(e.Op)
	left, right := level, level+1
	switch level {
	case CompareLevel:
		left = right
	case PowerLevel:
		left, right, space = OperandLevel, SignLevel, ""
	}
	// As in gofmt, products inside a sum close up: 2*x + 1.
	tight := level == SumLevel || level == ProductLevel && space == ""
	side := func(operand Expr, level int) {
		if inner, ok := operand.(*Binary); ok && tight && levelOf(inner) == ProductLevel && level <= ProductLevel {
			p.binary(inner, "")
		} else {
			p.expr(operand, level)
		}
	}
	side(e.X, left)
	if level <= AndLevel {
		p.gap(" ", e.Y)
		p.write(e.Op, " ")
	} else {
		p.write(space, e.Op)
		p.gap(space, e.Y)
	}
	side(e.Y, right)
}

func (p *printer) is(e *Is) {
	p.expr(e.Subject, SumLevel)
	p.write(" is ")
	for _, hedge := range e.Hedges {
		p.write(hedge.Text, " ")
	}
	switch {
	case e.Owner != nil:
		p.write(e.Owner.spelling(), ".", e.Term.spelling())
	case len(e.Hedges) > 0 && (e.Term.Text == "within" || e.Term.Text == "cost"): // these would end the phrase
		p.write("`", e.Term.Text, "`")
	default:
		p.expr(label(e.Term), 0)
	}
	if e.Power != nil {
		p.write("^")
		p.expr(e.Power, 0)
	}
}

// label lets an element that is named by digits go without backquotes.
func label(name *Name) Expr {
	if digits := strings.TrimPrefix(name.Text, "-"); digits != "" && strings.Trim(digits, "0123456789") == "" {
		return &Number{Pos: name.Pos, Text: name.Text}
	}
	return name
}

func (p *printer) bracketed(open string, at Pos, items []Expr, shut string) {
	p.write(open)
	at.End = at.Start
	p.last = at
	commaList(p, "", items)
	p.write(shut)
}

func commaList[E Expr](p *printer, space string, items []E) {
	for i, item := range items {
		if i > 0 {
			p.write(",")
			space = " "
		}
		p.operand(space, item)
	}
}

func (p *printer) operand(space string, e Expr) {
	p.gap(space, e)
	p.expr(e, 0)
}

// gap prints what comes before next, at a place where a line may break: the
// comments that stood there, then the author's line break or else the space.
func (p *printer) gap(space string, next Node) {
	at := next.Position()
	broken := !p.flat && p.last.Source != nil && at.Source == p.last.Source && at.Line() > p.last.EndLine()
	lineEnded := false
	for len(p.inner) > 0 && p.inner[0].Start < at.Start {
		comment := p.inner[0]
		p.inner = p.inner[1:]
		switch {
		case !broken:
			p.write(" ", blockComment(comment.Text))
			space = " "
		case lineEnded || comment.Line() > p.last.EndLine():
			p.write("\n", p.indent, indentUnit, comment.Text)
		default:
			p.write(" ", comment.Text)
			lineEnded = strings.HasPrefix(comment.Text, "//") || strings.Contains(comment.Text, "\n")
		}
	}
	if broken {
		space = "\n" + p.indent + indentUnit
		p.last = Pos{}
	}
	p.write(space)
}

func (p *printer) aggregate(a *Aggregate) {
	if a.Func != nil {
		p.write(a.Func.Text, " ")
	}
	p.write("{")
	p.last = Pos{Source: a.Source, Start: a.Start, End: a.Start}
	if len(a.Values) > 0 {
		commaList(p, " ", a.Values)
		p.write(" :")
	}
	commaList(p, " ", a.Body)
	p.write(" }")
}

// The rules of spelling lie in a kernel, the one package of ours that lang imports.
// Generated code needs them too, to explain the names and numbers that records bring,
// and it can carry only kernels.

// Keyword returns the word of a rule that text spells, in small or capital
// letters, or "" if it spells none.
func Keyword(text string) string { return spell.Keyword(text) }

// IsNameRune reports whether r may stand in an unquoted name.
func IsNameRune(r rune, first bool) bool { return spell.IsNameRune(r, first) }

// Quote spells a name for a message, in backquotes if it needs them. Plain names
// joined by dots stand as they are, since a used model's members are named so.
func Quote(name string) string {
	for part := range strings.SplitSeq(name, ".") {
		if !spell.IsPlain(part) {
			return Spell(name)
		}
	}
	return name
}

// Spell spells one name as source text.
func Spell(name string) string {
	if spell.IsPlain(name) {
		return name
	}
	return "`" + strings.ReplaceAll(name, "`", "``") + "`"
}

// FormatNumber spells x in the fewest digits that read back exactly.
func FormatNumber(x float64) string { return spell.Number(x) }

// IsAlias reports whether a used model can go by this name.
func IsAlias(name string) bool { return spell.IsPlain(name) && name[0] != '_' }

// spelling is the name as source text.
func (n *Name) spelling() string {
	if n.Dot == 0 {
		return Spell(n.Text)
	}
	return n.Module() + "." + Spell(n.Member())
}

// IsLogicVariable reports whether a name, as an atom's argument, is a variable:
// it is capitalised, or starts with `_`, and has no dot.
func IsLogicVariable(name string) bool { return spell.IsLogicVariable(name) }

// Printable blanks control characters, so that a user's text cannot break a
// line or drive a terminal.
func Printable(text string) string { return spell.Printable(text) }
