package repl

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/runtime"
)

// How many answers are listed, and how many are proved.
const mostListed, mostProved = 100, 10

// isQuestion reports whether some atom in a list has a logic variable to be found.
func (s *Session) isQuestion(list []lang.Expr) bool {
	return slices.ContainsFunc(list, func(e lang.Expr) bool {
		return slices.ContainsFunc(lang.Operands(e, "and"), func(literal lang.Expr) bool {
			name, args := lang.Atom(literal)
			return name != nil && s.model.Relation(name.Text) != nil && slices.ContainsFunc(args, s.isUnknown)
		})
	})
}

func (s *Session) isUnknown(arg lang.Expr) bool {
	return isLogicVariable(arg) && lang.Text(arg) != "_" && !s.isInput(lang.Text(arg))
}

func (s *Session) planQuery(literals []lang.Expr, forProofs bool) (*plan.Query, trial, error) {
	query, err := compiler.Query(s.model.File, literals, forProofs)
	if err != nil {
		return nil, trial{}, err
	}
	t, err := s.prepareAll(runtime.NewProgram(query.Model))
	return query, t, err
}

func (s *Session) query(literals []lang.Expr) error {
	query, t, err := s.planQuery(literals, false)
	if err == nil {
		err = t.Run(t.state)
	}
	if err != nil {
		return err
	}
	answers, listed := t.Relation(query.Answers), 0
	if answers.Unknown {
		return errors.New("a relation that it reads has no value")
	}
	for fact := range t.Facts(query.Answers) {
		if listed++; listed > mostListed {
			s.say("and %d more; fzr query lists all", answers.Len()-mostListed)
			break
		}
		var values []string
		for i, name := range query.Names {
			values = append(values, name+" = "+plan.Constant(fact.Args[i]))
		}
		switch line := strings.Join(values, ", "); {
		case line == "":
			s.say("%.6g", fact.Degree)
		case fact.Degree < 1:
			s.say("%s with %.6g", line, fact.Degree)
		default:
			s.say("%s", line)
		}
	}
	if listed == 0 {
		s.say("no answers")
	}
	return nil
}

func (s *Session) prove(question string) error {
	literals, err := parseList(strings.TrimSuffix(question, "."))
	if err != nil {
		return err
	}
	query, t, err := s.planQuery(literals, true)
	if err != nil {
		return err
	}
	proofs, err := t.Prove(query, t.state, mostProved)
	if err != nil {
		return err
	}
	for _, proof := range proofs {
		fmt.Fprint(s.out, proof)
	}
	if more := t.Relation(query.Answers).Len() - mostProved; more > 0 {
		s.say("and %d more", more)
	}
	return nil
}

// absentFact returns a fact of degree 0, which defines a relation and adds nothing to it.
func absentFact(signature *lang.Signature) lang.Statement {
	head := &lang.Call{Func: signature.Name}
	for range signature.Columns {
		head.Args = append(head.Args, &lang.Number{})
	}
	return &lang.Clause{Heads: []lang.Expr{head}, Tail: lang.Tail{Weight: &lang.Number{}}}
}
