package lang

// Expr is a number, a category or a condition.
type Expr interface {
	Node
	isExpr()
}

type (
	// Name is an identifier, without any backquotes.
	Name struct {
		Pos
		Text string
		Dot  int // in a used model's member, such as g.path, the place of the last dot; otherwise 0

		Builtin bool // it is a used model's call of a function, which no relation of its user hides
	}

	// Number is a literal, with its sign. Text is its spelling, if it was typed.
	Number struct {
		Pos
		Value float64
		Text  string
	}

	// String is a literal in double quotes.
	String struct {
		Pos
		Value string
	}

	// List is `[a, b, c]`.
	List struct {
		Pos
		Items []Expr
	}

	// Paren is `(X)`. The printer adds those that precedence needs.
	Paren struct {
		Pos
		X Expr
	}

	// Unary is `-X` or `not X`.
	Unary struct {
		Pos
		Op string
		X  Expr
	}

	// Binary is `X Op Y`, for an operator that has a Precedence.
	Binary struct {
		Pos
		Op   string
		X, Y Expr
	}

	// Call is `Func(Args)`.
	Call struct {
		Pos
		Func *Name
		Args []Expr

		Heading string // where the compiler has spelled out a table's heading, how that reads
	}

	// In is `X in (Items)`, or `X not in (Items)`.
	In struct {
		Pos
		X     Expr
		Not   bool
		Items []Expr
	}

	// Attribute is `Of.Name`.
	Attribute struct {
		Pos
		Of, Name *Name
	}

	// Is is `Subject is Hedges Owner.Term^Power`. The hedge nearest to the term
	// applies first, after the power. Owner and Power may be nil.
	Is struct {
		Pos
		Subject     Expr
		Hedges      []*Name
		Owner, Term *Name
		Power       *Number
	}
)

func (*Name) isExpr()      {}
func (*Number) isExpr()    {}
func (*String) isExpr()    {}
func (*List) isExpr()      {}
func (*Paren) isExpr()     {}
func (*Unary) isExpr()     {}
func (*Binary) isExpr()    {}
func (*Call) isExpr()      {}
func (*Attribute) isExpr() {}
func (*In) isExpr()        {}
func (*Is) isExpr()        {}

// Levels of binding, loosest first.
const (
	OrLevel = iota + 1
	AndLevel
	NotLevel
	CompareLevel
	SumLevel
	ProductLevel
	SignLevel
	PowerLevel
	OperandLevel
)

// Precedence returns the level of a binary operator, or 0 for anything else.
func Precedence(op string) int {
	switch op {
	case "or":
		return OrLevel
	case "and":
		return AndLevel
	case "=", "!=", "<", "<=", ">", ">=", "is":
		return CompareLevel
	case "+", "-":
		return SumLevel
	case "*", "/", "%":
		return ProductLevel
	case "^":
		return PowerLevel
	}
	return 0
}

// Unparen strips the parentheses around e.
func Unparen(e Expr) Expr {
	for {
		paren, ok := e.(*Paren)
		if !ok {
			return e
		}
		e = paren.X
	}
}

// Operands flattens a chain of one operator, so `a and (b and c)` gives a, b, c.
func Operands(e Expr, op string) []Expr {
	return appendOperands(make([]Expr, 0, countOperands(e, op)), e, op)
}

func countOperands(e Expr, op string) int {
	if chain, ok := Unparen(e).(*Binary); ok && chain.Op == op {
		return countOperands(chain.X, op) + countOperands(chain.Y, op)
	}
	return 1
}

func appendOperands(list []Expr, e Expr, op string) []Expr {
	if chain, ok := Unparen(e).(*Binary); ok && chain.Op == op {
		return appendOperands(appendOperands(list, chain.X, op), chain.Y, op)
	}
	return append(list, Unparen(e))
}

// Assignment splits `name = value`, and returns nils for anything else.
func Assignment(e Expr) (*Name, Expr) {
	if equation, ok := e.(*Binary); ok && equation.Op == "=" {
		if name, ok := equation.X.(*Name); ok {
			return name, equation.Y
		}
	}
	return nil, nil
}
