package compiler

import (
	"fmt"
	"slices"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// inputsOf reads a block's arguments as numbers.
func (r *resolver) inputsOf(syntax *lang.Engine) {
	for _, arg := range syntax.Args {
		r.number(arg, scope{})
	}
}

func (*network) resolve(r *resolver, _ *variable, syntax *lang.Engine) {
	r.inputsOf(syntax)
	r.statements(syntax.Body.Items())
}

func (b *resonanceBlock) resolve(r *resolver, v *variable, syntax *lang.Engine) {
	r.inputsOf(syntax)
	for _, category := range b.categories {
		r.term(v, category.Name)
	}
	if from := b.settings["learned_from"]; from != nil {
		r.number(from.Value, scope{})
	}
}

func (e *processEngine) resolve(r *resolver, v *variable, syntax *lang.Engine) {
	r.inputsOf(syntax)
	if clock := r.variables[defaultClock]; e.clock == nil && e.Window == 0 && clock != nil && clock.Kind == plan.Signal && !r.isChannel(clock) {
		r.variableSymbol(clock).Pinned = fmt.Sprintf("%s takes its timestamps from the signal of this name; name one with its setting time", lang.Quote(v.Name))
	}
	for _, item := range syntax.Body.Items() {
		if setting, ok := item.(*lang.Setting); ok && setting.Name.Text == "time" {
			r.number(setting.Value, scope{})
		} else if learned, ok := item.(*lang.Term); ok && learned.Name.Text == "inputs" {
			r.number(learned.Value, scope{})
		} else if ok && learned.Name.Text == "classes" {
			r.listedTerms(v, learned.Value)
		}
	}
}

func (k *classifier) resolve(r *resolver, _ *variable, syntax *lang.Engine) {
	for _, arg := range syntax.Args {
		if name, ok := arg.(*lang.Name); ok {
			r.relation(name)
		} else {
			r.number(arg, scope{})
		}
	}
	for _, item := range syntax.Body.Items() {
		if clause, ok := item.(*lang.Clause); ok {
			r.pattern(k, clause)
		}
	}
}

func (r *resolver) pattern(k *classifier, clause *lang.Clause) {
	b, literals := r.newBody(clause.Parts()), conjuncts(clause.Body)
	for _, atom := range slices.Concat(clause.Heads, literals) {
		if head, args := k.included(atom); head != nil {
			for _, arg := range args {
				b.logic[spelling(arg)] = b.logic[spelling(arg)] || k.isVariable(arg)
			}
		}
	}
	in := r.enter(b, clause.Parts(), literals)
	for _, atom := range clause.Heads {
		if name, _ := lang.Atom(atom); name != nil && k.heads[name.Text] != nil {
			r.patternHead(k, atom, in)
		}
	}
	for _, literal := range literals {
		if head, _ := k.included(literal); head != nil {
			r.patternHead(k, literal, in)
		} else {
			r.condition(literal, in)
		}
	}
}

// patternHead reads an atom of a cell, or of a class, which with arguments is a relation too.
func (r *resolver) patternHead(k *classifier, atom lang.Expr, in scope) {
	name, args := lang.Atom(atom)
	head := k.heads[name.Text]
	if r.means(name, CellSymbol); isCellName(name.Member()) {
		r.mention(name, r.symbol(head, Symbol{Declared: head.name.Pos, Name: name.Text, Kind: CellSymbol}))
	} else if r.term(k.owner, name); head.relation != nil {
		r.relation(name)
	}
	r.arguments(args, in)
}
