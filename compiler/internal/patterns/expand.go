package patterns

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/fzr-lang/fzr/compiler/internal/check"
	"github.com/fzr-lang/fzr/compiler/internal/tree"
	"github.com/fzr-lang/fzr/internal/kernel/patterns"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// The limits on literals, with the cells expanded.
const (
	maxClauseLiterals = 20_000
	maxBlockLiterals  = 10_000_000
)

// An expansion is a clause with one of its ways to replace each head that its
// body names by that head's own literals.
type expansion struct {
	head      *patternHead // nil for a never clause
	clause    *lang.Clause
	literals  []lang.Expr
	variables []*lang.Name
	parts     []expandedPart
	lowered   *plan.Conjunction
}

type expandedPart struct {
	*expansion
	args map[string]lang.Expr // for its variables
}

// expandHead reports false on a cycle.
func (k *block) expandHead(head *patternHead, use lang.Node) bool {
	if head.state == check.Underway {
		k.Faults.Errorf(use, "cycle", "%s contains itself", lang.Quote(head.name.Text)).
			Hintf("a pattern has a fixed size; define a recursive relation outside the block, and use it here")
		return false
	}
	return k.Once(&head.state, "pattern "+lang.Quote(head.name.Text), "", use, func() {
		for _, clause := range head.clauses {
			if len(clause.Body) > 0 {
				head.forms = append(head.forms, k.expandClause(head, clause)...)
			}
		}
		for i := 0; head.class != patterns.NoClass && head.arity > 0 && i < len(head.forms); i++ {
			if head.relation = k.OwnRelation(k.owner, head.forms[i].clause.Heads[0], head.forms[i].literals); head.relation == nil {
				return
			}
			if head.relation.Symmetric {
				k.Faults.Errorf(head.name, "declaration", "a class cannot be symmetric").Hintf("its embeddings give both ways round wherever both match")
			}
		}
	})
}

// included returns the head that a literal names, or nil. A relation of the same
// name comes first, unless it is that head's own.
func (k *block) included(literal lang.Expr) (*patternHead, []lang.Expr) {
	name, args := lang.Atom(literal)
	if name == nil {
		return nil, nil
	}
	if r := k.Relations[name.Text]; r != nil && (r.Role == lang.Input || r.Owner != k.owner.Variable && r.HasClauses()) {
		return nil, nil
	}
	return k.heads[name.Text], args
}

func (k *block) expandClause(head *patternHead, clause *lang.Clause) []*expansion {
	forms := []*expansion{{head: head, clause: clause}}
	body, _ := counted(clause)
	for _, literal := range tree.Conjuncts(body) {
		if part, args := k.included(literal); part != nil && part.class != patterns.NoClass && k.isWeighted() {
			k.Faults.Errorf(literal, "clause", "%s is a sum of weights, and cannot be a part of a clause", lang.Quote(part.name.Text)).
				Hintf("make a cell of what they share, with a name that starts with _")
			continue
		} else if part != nil {
			forms = k.include(forms, part, literal, args)
			continue
		}
		literal = k.withoutBlanks(literal, clause)
		for _, form := range forms {
			form.literals = append(form.literals, literal)
		}
		k.literals += len(forms)
	}
	for _, form := range forms {
		if !k.fits(len(form.literals), clause) {
			return nil
		}
		k.findVariables(form)
	}
	k.expanded = append(k.expanded, forms...)
	return forms
}

func (k *block) fits(literals int, at lang.Node) bool {
	switch {
	case literals > maxClauseLiterals:
		k.Faults.Errorf(at, "limit", "a pattern has at most %d literals, with its cells expanded", maxClauseLiterals)
	case k.literals > maxBlockLiterals:
		k.Faults.Errorf(at, "limit", "a block has at most %d literals, with its cells expanded", maxBlockLiterals)
	default:
		return true
	}
	return false
}

func (k *block) isVariable(e lang.Expr) bool {
	name, ok := e.(*lang.Name)
	return ok && lang.IsLogicVariable(name.Text) && k.NameInput(name) == nil
}

// findVariables lists those of the positive atoms, in the order of the clause as written.
func (k *block) findVariables(form *expansion) {
	seen, written := map[string]bool{}, map[string]int{}
	body, _ := counted(form.clause)
	for _, part := range slices.Concat(form.clause.Heads, body) {
		_, args := lang.Atom(part)
		for _, arg := range args {
			if k.isVariable(arg) && written[tree.Spelling(arg)] == 0 {
				written[tree.Spelling(arg)] = math.MinInt32 + len(written)
			}
		}
	}
	for _, literal := range form.literals {
		atom, positive := tree.Unnegated(literal)
		if r, args := k.Atom(atom); r != nil && positive {
			for _, arg := range args {
				if name, _ := arg.(*lang.Name); k.isVariable(arg) && !seen[name.Text] {
					seen[name.Text], form.variables = true, append(form.variables, name)
				}
			}
		}
	}
	slices.SortStableFunc(form.variables, func(a, b *lang.Name) int { return cmp.Compare(written[a.Text], written[b.Text]) })
}

// include returns each form with each way to expand a head.
func (k *block) include(forms []*expansion, head *patternHead, atom lang.Expr, args []lang.Expr) (longer []*expansion) {
	if len(args) != head.arity {
		k.Faults.Errorf(atom, "arguments", "%s has %d arguments on line %d", lang.Quote(head.name.Text), head.arity, head.name.Line()).See(head.name)
		return nil
	}
	if !k.expandHead(head, atom) {
		return nil
	}
	args = k.named(args)
	for _, part := range head.forms {
		values := k.argumentsFor(part, args)
		literals := substituteAll(part.literals, values)
		for _, form := range forms {
			if k.literals += len(form.literals) + len(literals); !k.fits(len(form.literals)+len(literals), atom) {
				return nil
			}
			next := *form
			next.literals, next.parts = slices.Concat(form.literals, literals), append(slices.Clip(form.parts), expandedPart{part, values})
			longer = append(longer, &next)
		}
	}
	return longer
}

// argumentsFor maps a part's variables to a use's arguments, or else to new ones.
func (k *block) argumentsFor(part *expansion, args []lang.Expr) map[string]lang.Expr {
	values := make(map[string]lang.Expr, len(part.variables))
	_, parameters := lang.Atom(part.clause.Heads[0])
	for i, parameter := range parameters {
		if !k.isVariable(parameter) || values[tree.Spelling(parameter)] != nil {
			k.Faults.Errorf(parameter, "clause", "a head that another clause uses has distinct variables for its arguments")
			continue
		}
		values[tree.Spelling(parameter)] = args[i]
	}
	for _, v := range part.variables {
		if values[v.Text] == nil {
			values[v.Text] = k.invent(v)
		}
	}
	return values
}

// invent returns a variable that is like no other.
func (k *block) invent(like *lang.Name) *lang.Name {
	k.invented++
	return &lang.Name{Pos: like.Pos, Text: fmt.Sprint(like.Text, plan.InventedMark, k.invented)}
}

// named gives each _ among some arguments a variable of its own.
func (k *block) named(args []lang.Expr) []lang.Expr {
	args = slices.Clone(args)
	for i, arg := range args {
		if tree.IsBlank(arg) {
			args[i] = k.invent(lang.Unparen(arg).(*lang.Name))
		}
	}
	return args
}

// withoutBlanks rewrites a literal that has _ for an argument. Under not, it
// stands for any value, so a hidden relation takes the other columns.
func (k *block) withoutBlanks(literal lang.Expr, clause *lang.Clause) lang.Expr {
	atom, positive := tree.Unnegated(literal)
	if part, _ := k.included(atom); part != nil {
		k.Faults.Errorf(literal, "clause", "a pattern cannot negate %s, which is of its own block", lang.Quote(part.name.Text)).
			Hintf("negate a class in a rule or a clause outside the block")
	}
	name, args := lang.Atom(atom)
	switch {
	case !slices.ContainsFunc(args, tree.IsBlank):
		return literal
	case positive:
		return &lang.Call{Pos: atom.Position(), Func: name, Args: k.named(args)}
	}
	at, columns, pattern := atom.Position(), []lang.Expr{}, slices.Clone(args)
	for i, arg := range args {
		if !tree.IsBlank(arg) {
			pattern[i] = &lang.Name{Pos: arg.Position(), Text: fmt.Sprint("_", i)}
			columns = append(columns, pattern[i])
		}
	}
	hidden := &lang.Name{Pos: at, Text: fmt.Sprint(k.owner.Name, " some ", len(k.Model.Relations))}
	if r := k.HiddenClause(hidden.Text, columns, []lang.Expr{&lang.Call{Pos: at, Func: name, Args: pattern}}, clause); r != nil {
		k.projected[r] = &lang.Call{Pos: at, Func: name, Args: args}
	}
	return &lang.Unary{Pos: literal.Position(), Op: "not", X: &lang.Call{Pos: at, Func: hidden, Args: slices.DeleteFunc(slices.Clone(args), tree.IsBlank)}}
}

// asWritten undoes what withoutBlanks did to a negation.
func (k *block) asWritten(literal lang.Expr) lang.Expr {
	atom, _ := tree.Unnegated(literal)
	r, args := k.Atom(atom)
	if k.projected[r] == nil {
		return literal
	}
	call := *k.projected[r]
	call.Args = slices.Clone(call.Args)
	for i, arg := range call.Args {
		if !tree.IsBlank(arg) {
			call.Args[i], args = args[0], args[1:]
		}
	}
	return &lang.Unary{Pos: literal.Position(), Op: "not", X: &call}
}

func substituteAll(list []lang.Expr, values map[string]lang.Expr) []lang.Expr {
	list = slices.Clone(list)
	for i, e := range list {
		list[i] = lang.Substitute(e, func(name *lang.Name) lang.Expr { return values[name.Text] })
	}
	return list
}
