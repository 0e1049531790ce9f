package plan

import (
	"slices"

	"github.com/fzr-lang/fzr/lang"
)

// Promise is what must hold for all records that meet its conditions.
type Promise struct {
	lang.Pos
	Name     string
	Given    []Premise
	Expected []Expectation
}

// Reads visits the slots that the promise needs.
func (p *Promise) Reads(visit func(Slot)) {
	for _, premise := range p.Given {
		Reads(premise.Truth, visit)
	}
	for _, claim := range p.Expected {
		Reads(claim.Subject, visit)
		Reads(claim.Limit, visit)
	}
}

// Premise is a condition of a promise. It holds where Truth is 1.
type Premise struct {
	Syntax lang.Expr
	Truth  Expr
}

// Expectation is a part of a promise's claim, about the number Subject.
type Expectation struct {
	Syntax  *lang.Claim
	Kind    Expecting
	Subject Expr
	Limit   Expr      // of a Bounded subject
	Along   *Variable // the input of a Trending one
	Sign    float64   // 1 for at most and for rises, -1 for at least and for falls
	Strict  bool      // the subject must not reach its limit
	Within  float64   // NaN where the claim leaves it to the prover
}

// Expecting is a kind of Expectation.
type Expecting uint8

// The kinds.
const (
	Holding Expecting = iota // the subject is 1
	Bounded
	Trending
	Continuous
)

// Promised is what only promises need, and so costs the model nothing.
type Promised struct {
	Steps    []Step
	Memories []Memory
}

// WithPromises returns a model whose Steps fill every slot that a promise may read.
func (m *Model) WithPromises() *Model {
	whole := *m
	whole.Steps, whole.Details = slices.Concat(m.Steps, m.Details, m.Promised.Steps), nil
	whole.Memories, whole.Promised = slices.Concat(m.Memories, m.Promised.Memories), Promised{}
	return &whole
}
