package lang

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
