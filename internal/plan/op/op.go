// Package op is the table of the operations that a plan's expressions apply. A plan
// holds only an operation's number. All that the compiler, the back ends and the
// editors know of it stands in its row, so a new built-in function is one more row
// at the end of table.go.
package op

import (
	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/plan/column"
)

// Op is an operation: the number of its row in the table.
type Op uint8

// The operations that the compiler applies by itself. Functions that only a model
// calls need no constant.
const (
	Add = Op(fuzzy.ByNilpotentMax) + 1 + iota
	Subtract
	Multiply
	Divide
	Modulo
	Power
	Equal
	Unequal
	Less
	AtMost
	Greater
	AtLeast
	Not
	Square
	Extremely
	Seldom
	Any
	Unit
	IfFired
	Decisive
	Missing
	NotFinite
	Otherwise
	When
	ExactSum
	ExactDifference
	ExactProduct
	ExactQuotient
	ExactPower
	Least
	Greatest
	Clamp
	Sqrt
	Log
)

// The commonest norms. The table starts with the norms, each in the row of its number.
const (
	Min     = Op(fuzzy.ByMin)
	Product = Op(fuzzy.ByProduct)
	Max     = Op(fuzzy.ByMax)
)

// Row is all that is known of an operation.
type Row struct {
	// Name is how a model writes it: an operator such as "<=", or a signature such as
	// "atan2(y, x)". Two parameters and "…" fold from the left. It is empty for an
	// operation that only the compiler applies.
	Name string
	Doc  string // of a function, for the manual and the editors

	Func  Func   // its meaning
	Go    string // a Go operator, or the function of package math or of a kernel that Func is
	Total bool   // finite arguments give it a value, short of overflow

	// Typed stands in place of Func where arguments or the result are no numbers: a kernel's
	// function of strings and floats, whose last argument may point to a prepared constant.
	Typed     any
	Twin      string // the Go of the row that stands for this one where the last argument is a constant
	Condition bool   // it gives 1 or 0
	Costly    bool   // it is worth skipping where it does not matter
	Zoned     bool   // a second argument may name a zone

	// Vector computes it on columns, with the same roundings as Func. Without it a
	// batch calls Func for each record.
	Vector func(b *column.Builder, x, y, z column.ID) column.ID
}

// Func is a function of one, two or three numbers. Just one of the fields is set.
type Func struct {
	Unary   func(x float64) float64
	Binary  func(x, y float64) float64
	Ternary func(x, y, z float64) float64
}

// Row returns the operation's row, which must not be changed.
func (o Op) Row() *Row { return &table[o] }

// Arity is how many arguments the operation takes.
func (o Op) Arity() int {
	switch f := o.Row().Func; {
	case f.Unary != nil:
		return 1
	case f.Binary != nil:
		return 2
	}
	return 3
}

// All lists the operations on numbers.
func All() []Op { return where(func(row *Row) bool { return row.Typed == nil }) }

// Functions lists the operations that a model calls by name.
func Functions() []Op { return where(func(row *Row) bool { return row.Doc != "" }) }

func where(wanted func(*Row) bool) (list []Op) {
	for i := range table {
		if wanted(&table[i]) {
			list = append(list, Op(i))
		}
	}
	return list
}

// Norm returns the operation that a t-norm or an s-norm is.
func Norm(n fuzzy.Norm) Op { return Op(n) }

// Operator returns the operation of an arithmetic operator or a comparison.
func Operator(symbol string) Op {
	for o := Add; o <= AtLeast; o++ {
		if table[o].Name == symbol {
			return o
		}
	}
	panic("op: no operator " + symbol)
}
