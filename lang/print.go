package lang

import (
	"strconv"
	"strings"

	"github.com/rivo/uniseg"
)

const indentUnit = "  "

// Format prints a file in the canonical layout. Like gofmt it keeps comments,
// blank lines and the places where the author broke a line.
func Format(file *File) []byte {
	var p printer
	p.statements(file.Statements)
	return []byte(p.out.String())
}

// Text prints an expression or a statement on one line, without comments or
// braces, for messages and explanations.
func Text(node Node) string {
	p := printer{flat: true}
	switch node := node.(type) {
	case Expr:
		p.expr(node, 0)
	case Statement:
		p.heading(node)
	}
	return p.out.String()
}

type printer struct {
	out    strings.Builder
	indent string
	flat   bool      // ignore the source's line breaks
	inner  []Comment // of the current statement, not yet printed
	last   Pos       // the operand printed last
	widths []int     // of the columns that the current statement lines up with
}

func (p *printer) write(texts ...string) {
	for _, text := range texts {
		p.out.WriteString(text)
	}
}

func (p *printer) statements(list []Statement) {
	if len(list) == 1 {
		if many, ok := list[0].(*Numbered); ok {
			list = many.expand()
		}
	}
	widths := tableWidths(list)
	for start := 0; start < len(list); {
		end := start + 1
		for end < len(list) && !list[end].Layout().Spaced {
			end++
		}
		if start > 0 {
			p.write("\n")
		}
		p.paragraph(list[start:end], widths)
		start = end
	}
}

// paragraph prints statements that no blank line parts, and lines up the `=` of
// their terms and the comments that end neighbouring lines.
func (p *printer) paragraph(list []Statement, widths []int) {
	if widths == nil {
		widths = []int{termWidth(list)}
	}
	texts, trailing := make([]string, len(list)), make([]string, len(list))
	for i, statement := range list {
		one := printer{indent: p.indent, widths: widths}
		trailing[i] = one.statement(statement)
		texts[i] = one.out.String()
	}
	commentColumn := 0
	for i, statement := range list {
		notes := statement.Layout()
		for _, comment := range notes.Doc {
			p.write(p.indent, comment, "\n")
		}
		if _, isRemark := statement.(*Remark); isRemark {
			continue
		}
		p.write(p.indent, texts[i])
		if trailing[i] == "" || strings.Contains(texts[i], "\n") {
			commentColumn = 0
		} else if commentColumn == 0 {
			for j := i; j < len(list) && trailing[j] != "" && !strings.Contains(texts[j], "\n"); j++ {
				commentColumn = max(commentColumn, uniseg.StringWidth(texts[j]))
			}
		}
		if trailing[i] != "" {
			p.write(padding(texts[i], commentColumn), " ", trailing[i])
		}
		p.write("\n")
	}
}

func padding(text string, width int) string {
	return strings.Repeat(" ", max(0, width-uniseg.StringWidth(text)))
}

func termWidth(list []Statement) (width int) {
	for _, statement := range list {
		if term, ok := statement.(*Term); ok && term.Value != nil {
			width = max(width, uniseg.StringWidth(term.Name.spelling()))
		}
	}
	return width
}

// statement returns the comments that must end its line. They include those that found
// no place within it, since that is how they will be read back.
func (p *printer) statement(statement Statement) (trailing string) {
	p.inner = statement.Layout().Inner
	body := p.heading(statement)
	var left strings.Builder
	for _, comment := range p.inner {
		left.WriteString(" " + blockComment(comment.Text))
	}
	p.inner = nil
	if body != nil {
		p.write(left.String())
		p.block(body)
		left.Reset()
	}
	return strings.Trim(left.String()+" "+statement.Layout().Trailing, " ")
}

// blockComment rewrites a comment so that code can follow it on the same line.
func blockComment(text string) string {
	if words, ok := strings.CutPrefix(text, "//"); ok {
		return "/*" + strings.ReplaceAll(words, "*/", "* /") + " */"
	}
	if strings.Contains(text, "\n") {
		return strings.Join(strings.Fields(text), " ")
	}
	return text
}

func (p *printer) block(b *Block) {
	if len(b.Statements) == 0 && b.Opening == "" {
		p.write(" {}")
		return
	}
	if fitsInline(b) {
		p.write(" { ")
		for i, statement := range b.Statements {
			if i > 0 {
				p.write(", ")
			}
			one := printer{flat: true}
			one.heading(statement)
			p.write(one.out.String())
		}
		p.write(" }")
		return
	}
	p.write(strings.TrimRight(" { "+b.Opening, " "), "\n")
	inside := printer{indent: p.indent + indentUnit}
	inside.statements(b.Statements)
	p.write(inside.out.String(), p.indent, "}")
}

// fitsInline reports whether b was written on one line and can stay there.
func fitsInline(b *Block) bool {
	for _, statement := range b.Statements {
		notes := statement.Layout()
		if len(notes.Doc)+len(notes.Inner)+len(notes.Trailing) > 0 {
			return false
		}
		switch statement.(type) {
		case *Term, *Setting:
		default:
			return false
		}
	}
	return b.Inline && b.Opening == ""
}

// heading prints a statement up to its braces, and returns what they hold.
func (p *printer) heading(statement Statement) *Block {
	switch s := statement.(type) {
	case *Variable:
		p.variable(s)
		return s.Braces()
	case *Relations:
		p.relations(s)
	case *Clause:
		p.clause(s)
	case *Choose:
		if s.Keep {
			p.write("keep")
		} else {
			p.write("choose")
		}
		commaList(p, " ", s.Atoms)
		p.tail(" :-", s.Tail)
	case *Bound:
		p.write(string(s.Sense), " ")
		p.expr(s.Limit, 0)
		p.write(" ")
		p.expr(s.Counted, 0)
		p.tail(" :-", s.Tail)
	case *Term:
		p.expr(s.Name, 0)
		if s.Value != nil {
			if p.widths != nil {
				p.write(padding(s.Name.spelling(), p.widths[0]))
			}
			p.write(" =")
			p.operand(" ", s.Value)
		}
	case *Setting:
		p.write(s.Name.Text, ":")
		p.operand(" ", s.Value)
	case *Rule:
		p.rule(s)
	case *RuleGroup:
		p.write("rules")
		if s.Name != nil {
			p.operand(" ", s.Name)
		}
		return s.Body
	case *Table:
		if s.Policy != "" {
			p.decisionHeading(s)
			return s.Body
		}
		p.write("table ", s.Down.spelling(), ", ", s.Across.spelling(), " -> ", s.Target.spelling())
		return s.Body
	case *TableRow:
		p.tableRow(s)
	case *Use:
		p.write("use ", strconv.Quote(s.Path.Value), " as ", s.Alias.spelling())
		return s.Body
	case *Test:
		p.write(s.Keyword(), " ", strconv.Quote(s.Name))
		return s.Body
	case *Given:
		p.write("given")
		if commaList(p, " ", s.Values); s.Steps != nil {
			p.gap(" ", s.Steps)
			p.write("for ")
			p.expr(s.Steps, 0)
			if p.write(" step"); s.Steps.Value != 1 {
				p.write("s")
			}
		}
	case *Expect:
		p.expect(s)
	}
	return nil
}

func (p *printer) variable(v *Variable) {
	p.write(v.Keyword())
	if v.Signal {
		p.write(" signal")
	}
	commaList(p, " ", v.Names)
	if v.Type != nil {
		p.write(": ", v.Type.spelling())
	}
	if v.Range != nil {
		p.write(" ", Text(v.Range.Low), "..", Text(v.Range.High))
	}
	if v.Over != nil {
		p.write(" over (")
		elements := make([]Expr, len(v.Over))
		for i, element := range v.Over {
			elements[i] = label(element)
		}
		commaList(p, "", elements)
		p.write(")")
	}
	if v.Fuzzy {
		p.write(" fuzzy")
	}
	if v.Optional {
		p.write(" optional")
	}
	if v.Value != nil {
		p.write(" =")
		if v.Body != nil && endsInAggregate(v.Value) { // the braces would become its own
			p.operand(" ", &Paren{Pos: v.Value.Position(), X: v.Value})
		} else {
			p.operand(" ", v.Value)
		}
	}
}

// endsInAggregate reports whether an expression's last word is a name such as sum.
func endsInAggregate(e Expr) bool {
	switch e := e.(type) {
	case *Binary:
		return endsInAggregate(e.Y)
	case *Unary:
		return endsInAggregate(e.X)
	case *Is:
		return e.Owner == nil && e.Power == nil && endsInAggregate(e.Term)
	case *Name:
		return IsAggregate(e.Text)
	}
	return false
}

func (p *printer) rule(r *Rule) {
	if r.Override {
		p.write("override ")
	}
	joint := "then "
	if r.Condition == nil {
		p.write("else")
		joint = ""
	} else {
		if r.Else {
			p.write("else ")
		}
		p.write("if")
		p.operand(" ", r.Condition)
	}
	for _, conclusion := range r.Conclusions {
		p.gap(" ", conclusion)
		p.write(joint)
		p.expr(conclusion, 0)
		joint = "and "
	}
	if r.Weight != nil {
		p.gap(" ", r.Weight)
		p.write("with ")
		p.expr(r.Weight, 0)
	}
}

func (p *printer) expect(e *Expect) {
	p.write("expect")
	for i, claim := range e.Claims {
		if i > 0 {
			p.write(",")
		}
		p.operand(" ", claim.Fact)
		if claim.Along != nil {
			p.write(" ", claim.Trend, " with ")
			p.expr(claim.Along, 0)
		}
		if claim.Within != nil {
			p.write(" within ")
			p.expr(claim.Within, 0)
		}
	}
}

func (p *printer) relations(r *Relations) {
	p.write(string(r.Role), " relation")
	for i, signature := range r.Signatures {
		if i > 0 {
			p.write(",")
		}
		p.operand(" ", signature.Name)
		p.columns(signature.Columns)
	}
	if r.Symmetric {
		p.write(" symmetric")
	}
	if r.Strict {
		p.write(" strict")
	}
	if r.Repeats {
		p.write(" repeats")
	}
	if r.Distinct {
		p.write(" distinct")
	}
}

func (p *printer) columns(columns []Column) {
	if len(columns) == 0 {
		return
	}
	joint, space := "(", ""
	for _, column := range columns {
		p.write(joint)
		p.operand(space, column.Name)
		if column.Type != nil {
			p.write(": ", column.Type.spelling())
		}
		joint, space = ",", " "
	}
	p.write(")")
}

func (p *printer) clause(c *Clause) {
	if c.Query {
		p.write("query ")
	}
	for i, head := range c.Heads {
		if i > 0 {
			p.gap(" ", head)
			p.write("or ")
		}
		p.expr(head, AndLevel)
	}
	switch {
	case c.Never:
		p.tail("never", c.Tail)
	case len(c.Heads) == 0:
		p.tail(":-", c.Tail)
	default:
		p.tail(" :-", c.Tail)
	}
}

func (p *printer) tail(neck string, t Tail) {
	if len(t.Body) > 0 {
		p.write(neck)
		commaList(p, " ", t.Body)
	}
	if t.Weight != nil {
		p.gap(" ", t.Weight)
		p.write("with ")
		p.expr(t.Weight, 0)
	}
	if t.Cost != nil {
		p.write(" cost ")
		p.expr(t.Cost, 0)
	}
}

// Rows returns the lines of the grid, heading first.
func (t *Table) Rows() []*TableRow { return tableRows(t.Body.Items()) }

func tableRows(list []Statement) (rows []*TableRow) {
	for _, statement := range list {
		switch statement := statement.(type) {
		case *TableRow:
			rows = append(rows, statement)
		case *Remark:
		default:
			return nil
		}
	}
	return rows
}

// tableWidths measures the columns of a table's body, and is nil for any other
// list. Rows are set against the right edge, which indents the heading.
func tableWidths(list []Statement) []int {
	rows := tableRows(list)
	if len(rows) > 0 && rows[0].Conditions != nil {
		return decisionWidths(rows)
	}
	var widths []int
	for _, row := range rows {
		if len(row.Cells) > len(widths) {
			widths = make([]int, len(row.Cells))
		}
	}
	for _, row := range rows {
		columns := widths[len(widths)-len(row.Cells):]
		for i, cell := range row.Cells {
			columns[i] = max(columns[i], uniseg.StringWidth(cellText(cell)))
		}
	}
	return widths
}

func (p *printer) tableRow(row *TableRow) {
	if row.Conditions != nil {
		p.decisionRow(row)
		return
	}
	texts := make([]string, max(0, len(p.widths)-len(row.Cells)))
	for _, cell := range row.Cells {
		texts = append(texts, cellText(cell))
	}
	for i, width := range p.widths {
		texts[i] += padding(texts[i], width)
	}
	p.write(strings.TrimRight(strings.Join(texts, "  "), " "))
}

func cellText(cell Expr) string {
	if cell == nil {
		return "-"
	}
	return Text(cell)
}
