package lang

import "slices"

// Relations declares one or more relations alike.
type Relations struct {
	Notes
	Role       Role
	Signatures []*Signature
	Symmetric  bool
	Strict     bool
	Repeats    bool // a sum or a count takes each of their equal rows
	Distinct   bool // it takes those as one
}

// Signature is a relation's name and columns.
type Signature struct {
	Pos
	Name    *Name
	Columns []Column
}

// Column is `Name`, or `Name: Type`.
type Column struct{ Name, Type *Name }

// Tail is `:- Body with Weight cost Cost`, in which each part may be absent.
type Tail struct {
	Body   []Expr // literals, all of which must hold
	Weight Expr
	Cost   Expr
}

// Clause is a head and its Tail. A fact has no body.
type Clause struct {
	Notes
	Heads []Expr // joined by `or`; none for a constraint
	Query bool   // it starts with `query`, so its relation can be asked for by name
	Never bool   // a constraint that is spelled `never Body`
	Bound bool   // it only fills a used model's input relation from the one that it is bound to
	Tail
}

// Parts lists the clause's expressions.
func (c *Clause) Parts() []Expr {
	return slices.DeleteFunc(slices.Concat(c.Heads, c.Body, []Expr{c.Weight, c.Cost}), func(e Expr) bool { return e == nil })
}

// Choose is `choose Atoms`, and its Tail.
type Choose struct {
	Notes
	Keep  bool // it is spelled `keep`, and names the atoms of an earlier plan
	Atoms []Expr
	Tail
}

// Sense is the way in which a Bound limits a count.
type Sense string

// The senses, spelled as their keywords.
const (
	Exactly Sense = "exactly"
	AtMost  Sense = "at most"
	AtLeast Sense = "at least"
)

// Bound is `Sense Limit { … }`, and its Tail.
type Bound struct {
	Notes
	Sense   Sense
	Limit   Expr
	Counted *Aggregate // without a Func
	Tail
}

type (
	// Aggregate is `Func { Values : Body }`, or `Func { Body }`.
	Aggregate struct {
		Pos
		Func   *Name
		Values []Expr
		Body   []Expr
	}

	// With is `Fact with Degree`, among the values that are given.
	With struct {
		Pos
		Fact, Degree Expr
	}

	// Engine is `Name(Args) { Body }`, as the whole of a variable's value. Its
	// braces hold settings, terms, clauses, choices and bounds.
	Engine struct {
		Pos
		Name *Name
		Args []Expr // nil without parentheses
		Body *Block // nil without braces
	}
)

func (*Aggregate) isExpr() {}
func (*With) isExpr()      {}
func (*Engine) isExpr()    {}

// IsAggregate reports whether a word names an aggregate where a brace follows it.
func IsAggregate(word string) bool {
	return slices.Contains([]string{"count", "sum", "min", "max"}, word)
}

// Atom splits `name(args)` or a bare `name`, and returns nils for anything else.
func Atom(e Expr) (*Name, []Expr) {
	switch e := Unparen(e).(type) {
	case *Call:
		return e.Func, e.Args
	case *Name:
		return e, nil
	}
	return nil, nil
}
