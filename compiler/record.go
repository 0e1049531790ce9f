package compiler

import (
	"cmp"
	"maps"
	"slices"

	"github.com/fzr-lang/fzr/internal/plan/symbol"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/stdlib"
)

// Names are recorded where they are looked up: in lookup, lookupTerm, element, hasArity
// and constantIn. Code that finds its names through those needs nothing from this file.

// planning reports whether tables are worth making: the model is sound so far, and may be run.
func (c *compiler) planning() bool { return len(c.faults) == 0 && !c.namesOnly }

// forNames queues a check that the plan has no need of, such as that of a repeated
// condition. It runs only if names are recorded, and its faults are dropped.
func (c *compiler) forNames(check func()) {
	if c.record != nil {
		c.queued = append(c.queued, check)
	}
}

// skip records the names in a number, or a list of them, that is not lowered.
func (c *compiler) skip(e lang.Expr) {
	if c.record == nil || e == nil {
		return
	}
	items := []lang.Expr{e}
	if list, ok := e.(*lang.List); ok {
		items = list.Items
	} else if call := intervalCall(e); call != nil {
		items = call.Args
	}
	for _, item := range items {
		c.forNames(func() { c.spelledNumber(item) })
	}
}

// tieElements records that the elements of two variables must keep the same names.
func (c *compiler) tieElements(a, b *variable) {
	for i := 0; c.record != nil && i < len(a.Elements); i++ {
		if other := b.termOf[a.Elements[i]]; other != nil {
			symbol.Tie(c.record.Of(a.termOf[a.Elements[i]].Term), c.record.Of(other.Term))
		}
	}
}

// recordLogic records the logic variables in a statement's parts. One statement may become
// several clauses, so their registers cannot serve. For arguments, see logicOf.
func (c *compiler) recordLogic(parts []lang.Expr, arguments ...lang.Expr) {
	if c.record == nil {
		return
	}
	c.forNames(func() { c.recordScope(c.logicOf(parts, arguments...), parts, map[string]*symbol.Symbol{}) })
}

func (c *compiler) recordScope(logic logicSet, parts []lang.Expr, known map[string]*symbol.Symbol) {
	var inner []*lang.Aggregate
	for _, part := range parts {
		lang.Inspect(part, func(e lang.Expr) bool {
			if name, ok := e.(*lang.Name); ok && logic[name.Text] && name.Text != "_" {
				if known[name.Text] == nil {
					known[name.Text] = &symbol.Symbol{Declared: name.Pos, Name: name.Text, Kind: symbol.Logic}
				}
				c.record.Note(name, known[name.Text])
			}
			aggregate, isAggregate := e.(*lang.Aggregate)
			if isAggregate {
				inner = append(inner, aggregate)
			}
			return !isAggregate
		})
	}
	for _, aggregate := range inner {
		c.recordScope(logic, slices.Concat(aggregate.Values, aggregate.Body), maps.Clone(known))
	}
}

// finishRecord runs the checks that were queued for their names.
func (c *compiler) finishRecord() {
	faults := c.faults
	for i := 0; i < len(c.queued); i++ {
		c.faults = nil
		c.queued[i]()
	}
	if c.faults = faults; len(faults) > 0 && c.namesOnly {
		c.guessNames()
	}
}

// guessNames gives the plainest meaning to the names that a fault kept from being looked up.
func (c *compiler) guessNames() {
	seen := make(map[lang.Expr]bool, len(c.record.Uses))
	for _, use := range c.record.Uses {
		seen[use.Expr] = true
	}
	guess := func(e lang.Expr) bool {
		if seen[e] {
			return true
		}
		seen[e] = true
		switch e := e.(type) {
		case *lang.Name:
			c.findVariable(e)
		case *lang.Attribute:
			c.findTerm(c.findVariable(e.Of), e.Name)
		case *lang.Is:
			if owner, _ := lang.Unparen(e.Subject).(*lang.Name); e.Owner != nil || owner != nil {
				c.findTerm(c.findVariable(cmp.Or(e.Owner, owner)), e.Term)
			}
		case *lang.Call:
			if r := c.relations[e.Func.Text]; r != nil && stdlib.Functions.Find(r.Name) == nil {
				c.record.Refer(e.Func, r.Relation)
			}
			c.record.Note(e.Func, nil)
			for _, arg := range e.Args { // those of an atom are constants
				if stdlib.Functions.Find(e.Func.Text) == nil && c.relations[e.Func.Text] != nil && c.isConstant(nil, arg) {
					seen[arg] = true
				}
			}
		}
		return true
	}
	lang.Rewrite(c.model.Statements, func(e lang.Expr) lang.Expr {
		if _, isName := e.(*lang.Name); !isName && !seen[e] { // a name by itself may be a setting's
			lang.Inspect(e, guess)
		}
		return e
	})
}
